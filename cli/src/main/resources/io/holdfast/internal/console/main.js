// Polls the console, and shows the view that the URL's fragment names.

const POLL_MILLIS = 1000;
const ANSWER_MILLIS = 4000;

let refused = false;
let lastAsked = 0;
let lastShown = 0;

function render() {
  byId('sign-in').hidden = !refused;
  byId('overview').hidden = refused || list !== null;
  byId('browser').hidden = refused || list === null;
  showHeader();
  list ? showList() : showOverview();
  byId('message').open && showMessage();
  document.documentElement.style.scrollPaddingTop = document.querySelector('header').offsetHeight + 24 + 'px';
}

// An answer that was overtaken by a later one is dropped.
async function refresh() {
  const number = ++lastAsked;
  const query = {...order, filter: byId('filter').value, store: list?.store ?? '', key: list?.key ?? ''};
  const answer = await ask('overview', query, {signal: AbortSignal.timeout(ANSWER_MILLIS)}).catch(failure => failure);
  if (number > lastShown) {
    lastShown = number;
    refused = answer.status === 401;
    silence = answer instanceof Error ? answer.message : '';
    if (!silence) {
      overview = answer;
      receivedAt = performance.now();
      remember();
    }
    render();
  }
}

async function poll() {
  const began = performance.now();
  document.hidden || await refresh();
  setTimeout(poll, Math.max(POLL_MILLIS / 4, POLL_MILLIS - (performance.now() - began)));
}

function navigate() {
  token = takeTokenFromUrl() ?? token;
  const asked = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  byId('message').close();
  if (asked.key || asked.text) {
    openList(asked);
    byId('browsed').focus();
  } else {
    list = null;
    render();
    document.querySelector(`h2[id="${CSS.escape(location.hash.slice(1))}"]`)?.focus();
  }
}

function onSubmit(id, handler) {
  byId(id).addEventListener('submit', event => {
    event.preventDefault();
    handler();
  });
}

function search(store, key, text) {
  const hash = linkTo(store, key, {text});
  hash === location.hash ? navigate() : location.hash = hash;
}

onSubmit('find', () => search('', '', byId('find-text').value));
onSubmit('search', () => search(list.store, list.key, byId('search-text').value.trim() && byId('search-text').value));
onSubmit('token-form', async () => {
  token = byId('token').value.trim();
  sessionStorage.setItem(BASE, token);
  await refresh();
  tell(refused && 'That is not the console\'s token.', 'bad');
  refused || navigate();
});
byId('filter').addEventListener('input', () => reorder({offset: 0}));
byId('no').addEventListener('click', () => byId('question').close());
addEventListener('hashchange', navigate);
addEventListener('visibilitychange', render);
setInterval(render, POLL_MILLIS);
navigate();
poll();
