// Lists a queue's messages or the results of a search, and shows one message. The list never changes by itself.

const LIST_STEP = 100;

// With no key, the list is a search of every store.
let list = null;
let opened = null;

const copyOf = message => [message.store, message.key, message.sequence].join('\n');
const stateOf = row => row && JSON.stringify([row.info.depth, row.info.nonPersistent, row.flow?.arrived, row.flow?.left]);
const openRow = () => overview.open && list && idOf(overview.open.info) === idOf(list) ? overview.open : undefined;
const isListStale = () => openRow() !== undefined && !list.reading && list.state !== stateOf(openRow());

async function openList({store = '', key = '', text = ''}) {
  const own = list = {store, key, text, messages: new Map(), done: new Map(), looked: 0, cursor: '', stores: [], at: performance.now(), reading: true};
  byId('search-text').value = text;
  render();
  await refresh();
  Object.assign(own, {state: stateOf(openRow()), stores: key ? [store] : overview.stores.map(one => one.name)});
  own.failure = own.stores.length ? '' : silence;
  await readOn(own);
}

async function readOn(own) {
  const wanted = own.messages.size + LIST_STEP;
  own.reading = true;
  while (own === list && own.stores.length > 0 && own.messages.size < wanted) {
    render();
    try {
      const found = await ask('messages', {store: own.stores[0], key: own.key, text: own.text, cursor: own.cursor});
      found.messages.forEach(message => own.messages.set(copyOf(message), message));
      Object.assign(own, {cursor: found.cursor, selector: found.selector, notSelector: found.notSelector, looked: own.looked + found.looked});
      // The message with that id has been found. Reading on would find only those that name it.
      if (own.cursor && found.messages.some(message => own.text.trim() && message.id.endsWith(own.text.trim()))) {
        break;
      }
    } catch (failure) {
      Object.assign(own, {cursor: '', failure: failure.message});
    }
    own.cursor || own.stores.shift();
  }
  own.reading = false;
  render();
}

// One message's row stays in its place, and says what became of it.
function changed(target, outcome) {
  if (list && target.id) {
    outcome && list.done.set(copyOf(target), outcome);
    byId('message').close();
  } else if (list) {
    openList(list);
  }
}

const targetOf = ({store, key, id, sequence, destination}) => ({store, key, id, sequence, title: destination + inStore(store)});

function messageRow(message) {
  const outcome = list.done.get(copyOf(message));
  return h('tr' + (outcome ? '.done' : ''), {'data-key': copyOf(message)},
      h('td.text', h('button.link.code', {onclick: () => openMessage(message)}, message.id)),
      h('td.nowrap', time(message.sentAt)),
      h('td.text', !list.key && h('div', h('a', {href: linkTo(message.store, message.key)}, message.destination + inStore(message.store))),
          h('div', message.origin ? 'from ' + message.origin : message.state)),
      h('td.text', h('code.clip', message.bodyIsCut ? `(${message.type}, ${plural(message.bodyBytes, 'byte')})` : message.body.slice(0, 200))),
      h('td.actions', outcome ?? (message.origin && retryButton('Retry', targetOf(message)))));
}

function listNote(row) {
  const {messages, stores, text, reading, failure, looked} = list;
  const unlisted = row ? row.info.nonPersistent : list.key ? 0 : overview.stores.reduce((sum, store) => sum + (store.master?.nonPersistent ?? 0), 0);
  const none = !text ? 'There are no stored messages.' : 'No stored message has that id or correlation id'
      + (!list.notSelector ? ', or matches it as a selector.' : /[\s=<>]/.test(text.trim()) ? '. ' + list.notSelector : '.');
  return [
    failure ? h('span.bad', `Unknown: not all could be read. ${failure}`) : reading ? `Reading, after ${plural(looked)}.`
        : messages.size === 0 ? none : stores.length > 0 && `These are the first ${amount(messages.size)}.`,
    unlisted > 0 && ` ${plural(unlisted, 'non-persistent message')} cannot be listed, since only the master has them.`,
    !reading && stores.length > 0 && [' ', h('button', {onclick: () => readOn(list)}, 'Show more')]];
}

// These act on the search that is listed, and not on what has been typed since.
function listTools(row) {
  const target = {store: list.store, key: list.key, selector: list.text ? list.selector : '', title: titleOf(row.info)};
  const which = list.text ? 'matches' : 'all';
  return target.selector !== undefined && [
    (row.deadLetters || [...list.messages.values()].some(message => message.origin)) && retryButton('Retry ' + which, target),
    moveButton(`Move ${which}\u2026`, target), deleteButton(list.text ? 'Delete matches\u2026' : 'Purge\u2026', target)];
}

function showList() {
  const row = openRow();
  const title = row ? titleOf(row.info) : list.key ? `'${list.key.slice(1)}'` : 'search of all queues';
  show('browsed', title[0].toUpperCase() + title.slice(1), ' ', row && troublesOf(row));
  show('queue-tools', row && pauseButton(row));
  show('facts', row && h('div.tiles', tile('Depth', depthOf(row), partsOf(row)), tile('Oldest', oldestOf(row)),
      tile('In a second', rateOf(row, 'arrivedPerSecond')), tile('Out a second', rateOf(row, 'leftPerSecond')), h('div.double', 'Consumers', h('div.ink', consumersOf(row)))));
  show('list-tools', row && listTools(row));
  const moved = isListStale();
  show('list-age', h(moved ? 'span.warn' : 'span', `This list was read ${age(performance.now() - list.at)} ago`, moved ? ', and the queue has changed since. ' : '. '),
      h('button', {onclick: () => openList(list)}, 'Reload'));
  show('message-rows', [...list.messages.values()].map(messageRow));
  byId('message-rows').parentElement.hidden = list.messages.size === 0;
  show('list-note', listNote(row));
}

async function openMessage(listed) {
  const {title, ...target} = targetOf(listed);
  opened = await ask('message', target).then(message => ({message}), failure => ({failure: failure.message}));
  showMessage();
  byId('message').open || byId('message').showModal();
}

function showMessage() {
  const {message, failure} = opened;
  if (failure) {
    show('message-parts', h('p.bad', failure));
    return;
  }
  const {HoldfastException: type, HoldfastExceptionMessage: said, HoldfastStack: stack, HoldfastFailedOn: node, HoldfastFailedAt: at, HoldfastReason: reason} = message.properties;
  const fields = pairs => h('dl', pairs.filter(([, value]) => value).map(([name, value]) => [h('dt', name), h('dd', value)]));
  const properties = Object.entries(message.properties).filter(([name]) => !message.origin || !/^Holdfast(Exception|Stack|Failed|Reason|Origin)/.test(name));
  const target = targetOf(message);
  show('message-parts',
      h('p.actions', message.origin && retryButton('Retry', target), moveButton('Move\u2026', target), deleteButton('Delete\u2026', target)),
      message.origin && [h('h3', 'Why it is here'),
        fields([['Came from', message.origin], ['Reason', reason], ['Failed on', node], ['Failed at', /^\d{1,15}$/.test(at) && time(Number(at))]]),
        type && h('pre', `${type}: ${said}\n${stack}`)],
      h('h3', 'Headers'),
      fields([['Id', h('code', message.id)], ['In', target.title], ['Sequence', String(message.sequence)], ['State', message.state], ['Priority', String(message.priority)],
        ['Sent', time(message.sentAt)], ['Due', message.dueAt && time(message.dueAt)], ['Expires', message.expiresAt ? time(message.expiresAt) : 'never'],
        ['Deliveries on record', String(message.deliveryCount)],
        ...Object.entries(message.headers).map(([name, value]) => [name, /ID$|Type$/.test(name) ? quoted(value) : value])]),
      properties.length > 0 && [h('h3', 'Properties'), fields(properties.map(([name, value]) =>
        [name, [message.propertyTypes[name] === 'String' ? quoted(value) : h('code', value), ' ', h('small', message.propertyTypes[name])]]))],
      h('h3', 'Body ', h('small', `${message.type}, ${plural(message.bodyBytes, 'byte')}`)),
      h('pre', message.bodyIsCut ? 'It is not shown, since it is large or a serialized object.' : message.body));
}
