const element = (id) => document.getElementById(id);

// All text reaches the page through textContent, so what a user typed is never read as markup.
function show(id, text, tone = "") {
  element(id).textContent = text;
  element(id).className = tone;
}

async function call(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("the server does not answer");
  });
  const body = await response.json().catch(() => ({}));
  if (!response.ok) {
    throw new Error(body.error ?? `the server answered ${response.status}`);
  }
  return body;
}

function row({ number, item, quantity, fulfilments }) {
  const state = ["Waiting", "Fulfilled"][fulfilments] ?? `Fulfilled ${fulfilments} times`;
  const tr = document.createElement("tr");
  for (const text of [number, item, quantity, state]) {
    tr.insertCell().textContent = text;
  }
  return tr;
}

function showNode({ name, role, master, handled }) {
  const work = `It has handled ${handled} orders.`;
  if (role === "MASTER") {
    show("node", `Master: ${name} (this server). ${work}`, "good");
  } else {
    show("node", `Master: ${master || "none"}. This server is ${role.toLowerCase()}. ${work}`, master ? "" : "bad");
  }
}

async function refresh() {
  try {
    const { counts, latest, node } = await call("status");
    show("placed", counts.placed);
    show("fulfilled", counts.fulfilled);
    show("duplicates", counts.duplicates, counts.duplicates ? "bad" : "");
    showNode(node);
    element("latest").replaceChildren(...latest.map(row));
    element("none").hidden = latest.length > 0;
  } catch (failure) {
    show("node", `No status: ${failure.message}.`, "bad");
  }
  setTimeout(refresh, 1000);
}

element("order").addEventListener("submit", async (event) => {
  event.preventDefault();
  const order = {
    item: element("item").value,
    quantity: element("quantity").valueAsNumber,
    rollBack: event.submitter.value === "rollBack",
    oneCommit: event.submitter.value === "oneCommit",
  };
  try {
    const { number } = await call("orders", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(order),
    });
    show("outcome", order.rollBack ? "Rolled back: no row and no message." : `Order ${number} is committed.`, "good");
  } catch (failure) {
    show("outcome", `Failed: ${failure.message}.`, "bad");
  }
});

refresh();
