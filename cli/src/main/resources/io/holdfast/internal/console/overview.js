// Shows the stores, the dead letters, the branches and the queues.

const OLD_MILLIS = 4000;
const HISTORY_MILLIS = 180000;
const FEW_GROUPS = 5;
const PAGE_ROWS = 50;
const LISTED_BRANCHES = 100;
const TROUBLES = {
  DEAD_LETTERS: ['dead letters', 'bad'], NO_CONSUMER: ['no consumer', 'bad'], OLD: ['old messages', 'warn'],
  GROWING: ['growing', 'warn'], PAUSED: ['paused', 'warn'],
};
const COLUMNS = [
  ['name', 'Name', ''], ['trouble', 'Trouble', ''], ['depth', 'Depth', '.number'], ['', 'Depth, 3 min', '.wide'],
  ['in', 'In/s', '.number.medium.in'], ['out', 'Out/s', '.number.medium.out'], ['', 'Rates, 3 min', '.wide'],
  ['consumers', 'Consumers', '.medium'], ['oldest', 'Oldest', '.number'],
];

let overview = {stores: [], rows: []};
let receivedAt = 0;
let silence = '';
let allGroups = false;
const order = {sort: 'trouble', reverse: false, offset: 0};
const histories = new Map();

const ageOf = reading => reading.ageMillis + performance.now() - receivedAt;
const isFresh = reading => reading.value !== undefined && !reading.failure && ageOf(reading) < OLD_MILLIS;
const idOf = info => info.store + '\n' + info.key;
const linkTo = (store, key, more = {}) => '#' + new URLSearchParams({store, key, ...more});
const valuesOf = part => overview.stores.filter(store => store[part].value).map(store => [store, store[part].value]);
const unlistedLetters = () => overview.stores.flatMap(store => store.master?.unlistedLetters ?? []);
const isKnown = part => overview.stores.length > 0 && overview.stores.every(store => isFresh(store[part]));

// Only a fresh reading of every store can say that there are none.
function noneOf(...parts) {
  const readings = overview.stores.flatMap(store => parts.map(part => store[part]));
  return parts.every(isKnown) ? 'There are none.' : readings.length && readings.every(reading => reading.value !== undefined)
      ? `Unknown. There were none ${age(Math.max(...readings.map(ageOf)))} ago.` : 'Unknown: this could not be read yet.';
}

function healthOf({name, status, silent}) {
  const [text, tone] = !isFresh(status) ? ['Master unknown', 'bad'] : !status.value.master ? ['No master', 'bad']
      : silent ? [`${status.value.master} does not answer`, 'warn'] : [`${status.value.master} is master`, 'good'];
  return badge((name && name + ': ') + text, tone);
}

function outageOf({name, status}) {
  const shown = status.value ? `What is shown is ${age(ageOf(status))} old.` : 'Nothing is known of it yet.';
  return !isFresh(status) && h('p.bad', `The store${name && ` '${name}'`} ${status.failure ? 'cannot be read' : 'does not answer'}. ${shown}`);
}

function agesOf(store) {
  return [['messages', 'Depths'], ['listed', 'Queues'], ['deadLetters', 'Dead letters'], ['branches', 'Branches']]
      .filter(([part]) => isFresh(store.status) && !isFresh(store[part]))
      .map(([part, label]) => badge(`${label}${inStore(store.name)}: ${store[part].value === undefined ? 'not read yet' : age(ageOf(store[part])) + ' old'}`, 'warn'));
}

function showHeader() {
  const total = (part, count, isCut, more = 0) => !isKnown(part) ? '?'
      : amount(valuesOf(part).reduce((sum, [, value]) => sum + count(value), more)) + (valuesOf(part).some(([, value]) => isCut(value)) ? '+' : '');
  const unlisted = unlistedLetters().reduce((sum, info) => sum + info.nonPersistent, 0);
  show('nav', h('a', {href: '#dead'}, `Dead letters (${total('deadLetters', value => value.letters, value => !value.whole, unlisted)})`),
      h('a', {href: '#doubt'}, `In doubt (${total('branches', value => value.listed.length, value => value.listed.length >= LISTED_BRANCHES)})`), h('a', {href: '#queues'}, 'Queues'));
  const waiting = receivedAt > 0 && performance.now() - receivedAt >= OLD_MILLIS;
  show('health', silence ? badge('Master unknown', 'bad') : overview.stores.map(healthOf), receivedAt > 0 && !overview.mayChange && badge('Read-only'));
  show('stale', silence || waiting ? h('p.bad', silence || 'Waiting for the console.', receivedAt > 0 && ` What is shown is ${age(performance.now() - receivedAt)} old.`)
      : overview.stores.map(outageOf));
  show('ages', overview.stores.map(agesOf), overview.stores.some(store => isFresh(store.status) && store.status.value.master && !store.master)
      && badge('Non-persistent messages are not counted', 'warn'), isListStale() && badge(`The queue has changed since this list, ${age(performance.now() - list.at)} ago`, 'warn'));
}

function storeCard(store) {
  const status = isFresh(store.status) && !silence ? store.status.value : null;
  const master = status && store.master;
  const nodeBadge = name => {
    const member = status.members.find(one => one.name === name);
    const role = name === status.master ? 'master' : member?.canBeMaster === false ? 'standby, never master' : 'standby';
    return badge(`${name}: ${role}` + (member?.release ? `, release ${member.release}` : ''), name !== status.master ? 'plain' : store.silent ? 'warn' : 'good');
  };
  const failures = new Set(['status', 'messages', 'listed', 'deadLetters', 'branches'].map(part => store[part].failure).filter(Boolean));
  return h('section.store', {'data-key': 'store ' + store.name},
      h('h2', store.name || 'Store', ' ', h('small', store.place)),
      h('div.nodes', status?.nodes.map(nodeBadge)),
      h('div.tiles',
          tile('Stored messages', store.messages.value === undefined ? '?' : amount(store.messages.value)),
          tile('Non-persistent', master ? amount(master.nonPersistent) : '?'),
          tile('Commits a second', master ? amount(master.batchesPerSecond) : '?'),
          tile('Messages in a commit', master ? amount(master.batchSize) : '?'),
          tile('Commit time', master ? amount(master.commitMillis) + ' ms' : '?'),
          tile('Epoch', status ? amount(status.epoch) : '?')),
      [...failures].slice(0, 1).map(failure => h('p.bad', failure)),
      status?.warnings.map(warning => h('p.note', warning)));
}

function groupRow([store, group]) {
  const target = {store: store.name, key: group.key, selector: group.selector, title: `queue '${group.key.slice(1)}'${inStore(store.name)}`};
  return h('tr', {'data-key': JSON.stringify(target)},
      h('td.number', h('b', amount(group.letters))),
      h('td.text', group.exception && h('code.strong', group.exception), h('div.clip', group.example || (group.exception ? '' : 'No reason is given.')), h('code.faint', group.place)),
      h('td.text', group.origin || 'No origin'),
      h('td', group.at > 0 && [h('div.nowrap', time(group.at)), h('div.faint', 'on ' + group.node)]),
      h('td.actions', h('a', {href: linkTo(store.name, group.key, {text: group.selector})}, 'Show'), group.origin && retryButton('Retry group', target)));
}

function showDeadLetters() {
  const groups = valuesOf('deadLetters').flatMap(([store, value]) => value.groups.map(group => [store, group]));
  const queues = new Map(groups.map(([store, group]) => [idOf({store: store.name, key: group.key}), {store: store.name, key: group.key}]));
  showRows('dead-rows', groups.slice(0, allGroups ? undefined : FEW_GROUPS).map(groupRow));
  show('dead-tools', [...queues.values()].map(({store, key}) => h('a', {href: linkTo(store, key)}, `All in ${key.slice(1)}${inStore(store)}`)));
  const cut = valuesOf('deadLetters').some(([, value]) => !value.whole);
  show('dead-note', groups.length + unlistedLetters().length === 0 && noneOf('deadLetters'),
      unlistedLetters().map(info => [h('a', {href: linkTo(info.store, info.key)}, info.name + inStore(info.store)),
        ` has ${plural(info.nonPersistent, 'non-persistent dead letter')}, which cannot be grouped. `]),
      cut && 'There are more letters than these groups count. A retry takes all that match. ',
      groups.length > FEW_GROUPS && h('button', {onclick: () => (allGroups = !allGroups, render())}, allGroups ? 'Show fewer causes' : `Show all ${groups.length} causes`));
}

function branchRow(branch) {
  const shares = (list, preposition) => list.map(share => `${plural(share.messages)} ${preposition} ${share.destination}`).join(', ');
  const [sends, consumes] = [shares(branch.sends, 'to'), shares(branch.consumes, 'from')];
  const sentence = (verb, what) => what && `${verb} ${what}. `;
  return h('tr', {'data-key': branch.store + branch.xid},
      h('td.text', h('code.xid', branch.xid)),
      h('td', h('div', `${branch.state}, ${age(branch.ageMillis)} old`), h('div.faint', `node ${branch.node}${inStore(branch.store)}`)),
      h('td.text', [sentence('Sends', sends), sentence('Consumes', consumes), branch.span, branch.damage].map(line => h('div', line))),
      h('td.actions', branch.state !== 'prepared' ? settleButton('Forget', 'forget', branch, '') : [
        settleButton('Commit', 'commit', branch, sentence('This sends', sends) + sentence('This consumes', consumes)),
        settleButton('Roll back', 'rollback', branch, sentence('This drops', sends) + sentence('This delivers again', consumes))]));
}

function showBranches() {
  const branches = valuesOf('branches').flatMap(([, value]) => value.listed);
  showRows('doubt-rows', branches.map(branchRow));
  show('doubt-note', branches.length === 0 ? noneOf('branches') : 'These are the oldest. A branch\'s node settles it by itself, once that node runs.');
}

function remember() {
  const at = performance.now();
  for (const {info, flow} of overview.rows) {
    const point = {at, depth: info.depth + info.nonPersistent, in: flow?.arrivedPerSecond ?? 0, out: flow?.leftPerSecond ?? 0};
    histories.set(idOf(info), [...(histories.get(idOf(info)) ?? []).filter(old => old.at > at - HISTORY_MILLIS), point]);
  }
  histories.forEach((points, id) => points.at(-1).at < at - HISTORY_MILLIS && histories.delete(id));
}

const troublesOf = row => row.troubles.map(trouble => badge(...TROUBLES[trouble]));
const depthOf = ({info, counted}) => counted ? amount(info.depth + info.nonPersistent) : '?';
const oldestOf = ({info, counted}) => !counted ? '?' : info.depth > info.delayed ? age(info.oldestAgeMillis) : '-';
const rateOf = (row, name) => row.flow ? amount(row.flow[name]) : '?';

function partsOf({info}) {
  return [[info.nonPersistent, 'non-persistent'], [info.delayed, 'delayed'], [info.inDoubt, 'in doubt']]
      .filter(([count]) => count > 0).map(([count, kind]) => h('small.block', `${amount(count)} ${kind}`));
}

// Only the master knows the consumers, so without its answer the cell must not say that there are none.
function consumersOf({flow, byNode}) {
  return byNode.length ? byNode.map(use => h('div', `${use.node}: ${amount(use.consumers)}, with ${amount(use.inFlight)} in flight`)) : h('span.faint', flow ? 'none' : '?');
}

function queueRow(row) {
  const {info} = row;
  const points = histories.get(idOf(info));
  return h('tr', {'data-key': idOf(info)},
      h('td.text', h('a', {href: linkTo(info.store, info.key)}, info.name), ' ',
          h('small', info.topic && 'on ' + info.topic, info.clientId && ', of ' + info.clientId, info.store && ' in ' + info.store)),
      h('td', troublesOf(row)), h('td.number', depthOf(row), partsOf(row)), h('td.wide', chart(points, 'Depth', 'depth')),
      h('td.number.medium', rateOf(row, 'arrivedPerSecond')), h('td.number.medium', rateOf(row, 'leftPerSecond')),
      h('td.wide', chart(points, 'Rates', 'in', 'out')), h('td.medium', consumersOf(row)), h('td.number', oldestOf(row)));
}

function reorder(change) {
  Object.assign(order, change);
  refresh();
}

function showQueues() {
  show('queue-columns', COLUMNS.map(([sort, label, classes]) => h('th' + classes,
      {'aria-sort': sort === order.sort && ((sort === 'name') !== order.reverse ? 'ascending' : 'descending')},
      sort ? h('button', {onclick: () => reorder({sort, reverse: sort === order.sort && !order.reverse, offset: 0})}, label) : label)));
  const {rows, offset, matching, total} = overview;
  showRows('queue-rows', rows.map(queueRow));
  const turn = (label, to) => h('button', {'aria-disabled': (to < 0 || to >= matching) && 'true', onclick: () => to >= 0 && to < matching && reorder({offset: to})}, label);
  show('queue-note', !total ? noneOf('listed') : matching === 0 ? `None of the ${amount(total)} has that in its name.`
      : matching > PAGE_ROWS && [`${amount(offset + 1)} to ${amount(offset + rows.length)} of ${amount(matching)} `, turn('Previous', offset - PAGE_ROWS), ' ', turn('Next', offset + PAGE_ROWS)]);
}

function showOverview() {
  show('stores', overview.stores.map(storeCard));
  showDeadLetters();
  showBranches();
  showQueues();
}
