// Builds the page and keeps it steady. Strings become text nodes: nothing here is ever parsed as markup.

const SVG_TAGS = ['svg', 'polygon', 'polyline'];
const HOLD_MILLIS = 1500;

const byId = id => document.getElementById(id);
const nodesOf = children => children.flat(Infinity).filter(Boolean).map(child => child instanceof Node ? child : new Text(child));

// The name is a tag with its classes, such as 'td.number'. A plain object after it holds attributes.
function h(name, ...children) {
  const [tag, ...classes] = name.split('.');
  const made = SVG_TAGS.includes(tag) ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);
  made.classList.add(...classes);
  const {onclick, ...attributes} = children[0]?.constructor === Object ? children.shift() : {};
  made.onclick = onclick ?? null;
  Object.entries(attributes).filter(([, value]) => value).forEach(([key, value]) => made.setAttribute(key, value));
  made.append(...nodesOf(children));
  return made;
}

const keyOf = node => node?.dataset?.key;

// Changes a node in place, so that the focus, a selection and a click under way all survive.
function morph(old, next) {
  if (old instanceof Text) {
    old.data === next.data || (old.data = next.data);
    return;
  }
  old.getAttributeNames().filter(name => !next.hasAttribute(name)).forEach(name => old.removeAttribute(name));
  [...next.attributes].filter(({name, value}) => old.getAttribute(name) !== value).forEach(({name, value}) => old.setAttribute(name, value));
  old.onclick = next.onclick;
  patch(old, [...next.childNodes]);
}

function patch(parent, nodes) {
  const keyed = new Map([...parent.childNodes].filter(keyOf).map(node => [keyOf(node), node]));
  nodes.forEach((next, index) => {
    const present = parent.childNodes[index] ?? null;
    const old = keyOf(next) ? keyed.get(keyOf(next)) : !keyOf(present) && present?.nodeName === next.nodeName && present;
    old && morph(old, next);
    (old || next) === present || parent.insertBefore(old || next, present);
  });
  [...parent.childNodes].slice(nodes.length).forEach(node => node.remove());
}

// If the focus was on something that has gone, it goes to the heading and not to the next row's button.
function show(id, ...children) {
  const parent = byId(id);
  const focused = parent.contains(document.activeElement) && document.activeElement;
  patch(parent, nodesOf(children));
  if (focused && focused !== document.activeElement) {
    (focused.isConnected ? focused : parent.closest('section')?.querySelector('h2'))?.focus({preventScroll: true});
  }
}

let pointer = {rows: null, at: 0};

// Rows keep their places while the pointer is moving among them, so that a click lands on the row that it was aimed at.
function showRows(id, rows) {
  const body = byId(id);
  const held = pointer.rows === body && performance.now() - pointer.at < HOLD_MILLIS;
  if (!held) {
    show(id, rows);
  } else {
    const fresh = new Map(rows.map(row => [keyOf(row), row]));
    [...body.rows].forEach(row => fresh.has(keyOf(row)) ? morph(row, fresh.get(keyOf(row))) : row.classList.add('gone'));
  }
  body.parentElement.hidden = body.rows.length === 0;
}

for (const type of ['pointermove', 'pointerdown']) {
  addEventListener(type, event => pointer = {rows: event.target.closest?.('tbody'), at: performance.now()});
}

// The second click of a double click, and the repeats of a held key, would act on whatever has come next.
addEventListener('click', event => {
  if (event.detail > 1 && event.target.closest('button')) {
    event.stopPropagation();
    event.preventDefault();
  }
}, true);
addEventListener('keydown', event => event.repeat && event.key === 'Enter' && event.preventDefault(), true);
