'use strict';

const POLL_MILLIS = 2000;
const HISTORY_MILLIS = 180000;
const MAX_ROWS = 200;
const MAX_BROWSED = 100;
const SVG = 'http://www.w3.org/2000/svg';

const token = new URLSearchParams(location.search).get('token');
const histories = new Map();
let overview = {stores: [], failures: []};
let browsed = null;
let deadLettersShown = null;

const byId = id => document.getElementById(id);

// Strings become text nodes. Nothing on this page is ever parsed as markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

const row = (...cells) => element('tr', '', ...cells);
const cell = (...children) => element('td', '', ...children);
const numberCell = text => element('td', 'number', text);
const badge = (text, tone = '') => element('span', 'badge ' + tone, text);
const amount = value => value.toLocaleString('en', {maximumFractionDigits: value < 100 ? 1 : 0});
const count = value => value + (value === 1 ? ' message' : ' messages');
const time = millis => new Date(millis).toISOString().slice(0, 19).replace('T', ' ') + ' UTC';

function button(className, text, action) {
  const made = element('button', className, text);
  made.addEventListener('click', () => action(made));
  return made;
}

function age(millis) {
  const [size, unit] = [[86400000, 'd'], [3600000, 'h'], [60000, 'min']].find(([least]) => millis >= 2 * least) ?? [1000, 's'];
  return Math.floor(millis / size) + ' ' + unit;
}

async function ask(path, query = {}, method = 'GET') {
  const response = await fetch('/api/' + path + '?' + new URLSearchParams(query), {method, headers: {Authorization: 'Bearer ' + token}});
  const answer = await response.json();
  if (!response.ok) {
    throw new Error(answer.error);
  }
  return answer;
}

const destinations = () => overview.stores.flatMap(store => store.destinations);
const addressOf = ({info}) => ({store: info.store, key: info.key});
const idOf = ({info}) => info.store + '\n' + info.key;

function remember() {
  const present = new Set(destinations().map(idOf));
  [...histories.keys()].filter(id => !present.has(id)).forEach(id => histories.delete(id));
  for (const one of destinations()) {
    const earlier = (histories.get(idOf(one)) ?? []).filter(point => point.at > overview.readAt - HISTORY_MILLIS && point.at !== overview.readAt);
    histories.set(idOf(one), [...earlier, {at: overview.readAt, depth: one.info.depth, in: one.flow.arrivedPerSecond, out: one.flow.leftPerSecond}]);
  }
}

// Until there are three minutes of history, what there is fills the width.
function chart(points, label, ...series) {
  const svg = document.createElementNS(SVG, 'svg');
  svg.setAttribute('viewBox', '0 0 150 26');
  svg.setAttribute('role', 'img');
  svg.setAttribute('aria-label', label);
  const most = Math.max(1, ...points.flatMap(point => series.map(name => point[name])));
  const span = points.at(-1).at - points[0].at;
  for (const name of series) {
    const height = point => 25 - 24 * point[name] / most;
    const line = span === 0 ? `0,${height(points[0])} 150,${height(points[0])}`
        : points.map(point => `${150 * (point.at - points[0].at) / span},${height(point)}`).join(' ');
    for (const [tag, outline] of [['polygon', `0,25 ${line} 150,25`], ['polyline', line]]) {
      const shape = svg.appendChild(document.createElementNS(SVG, tag));
      shape.setAttribute('class', name);
      shape.setAttribute('points', outline);
    }
  }
  return svg;
}

function nodeBadge(status, name) {
  const member = status.members.find(one => one.name === name);
  const role = name === status.master ? 'master' : member?.canBeMaster === false ? 'standby, never master' : 'standby';
  return badge(`${name}: ${role}` + (member?.release ? `, release ${member.release}` : ''), name === status.master ? 'good' : '');
}

function storeCard({status, counted, doubt, destinations: own}) {
  const tile = (label, value) => element('div', '', label, element('b', '', value));
  return element('section', 'store',
      element('h2', '', status.name || 'Store', element('small', '', status.place)),
      element('div', 'nodes', status.master ? '' : badge('no master', 'bad'),
          ...status.nodes.map(name => nodeBadge(status, name))),
      element('div', 'tiles',
          tile('Lease left', status.master ? (status.leaseMillisLeft / 1000).toFixed(1) + ' s' : '-'),
          tile('Epoch', String(status.epoch)),
          tile('Messages', amount(own.reduce((sum, one) => sum + one.info.depth, 0))),
          tile('Commits a second', counted ? amount(counted.batchesPerSecond) : '-'),
          tile('Messages in a commit', counted ? amount(counted.batchSize) : '-'),
          tile('Commit time', counted ? amount(counted.commitMillis) + ' ms' : '-'),
          tile('Branches in doubt', amount(doubt.branches))),
      ...status.warnings.map(warning => element('p', 'note', warning)));
}

// Only the master knows the consumers, so without its answer the cell must not say that there are none.
function consumersCell({info, byNode}) {
  const known = overview.stores.some(store => store.counted && store.status.name === info.store);
  const lines = byNode.map(use => element('div', '', `${use.node}: ${amount(use.consumers)}, with ${amount(use.inFlight)} in flight`));
  return element('td', 'consumers', ...lines.length ? lines : [element('span', 'note', known ? 'none' : '-')]);
}

// Rows are kept between readings, so that a button keeps the focus and a click is not lost.
const destinationRows = new Map();

function destinationRow(one) {
  const {info, flow} = one;
  if (!destinationRows.has(idOf(one))) {
    destinationRows.set(idOf(one), row(cell(button('link', info.name, () => browse(one)),
        info.topic ? element('small', '', 'on ' + info.topic + (info.clientId ? ', of ' + info.clientId : '')) : '',
        info.store ? element('small', '', 'in ' + info.store) : '', badge('paused', 'warn'))));
  }
  const kept = destinationRows.get(idOf(one));
  const points = histories.get(idOf(one));
  kept.querySelector('.badge').hidden = !info.paused;
  [...kept.cells].slice(1).forEach(old => old.remove());
  kept.append(numberCell(amount(info.depth)), cell(chart(points, 'Depth', 'depth')),
      numberCell(amount(flow.arrivedPerSecond)), numberCell(amount(flow.leftPerSecond)), cell(chart(points, 'Rates', 'in', 'out')),
      consumersCell(one),
      numberCell(info.depth > info.delayed ? age(info.oldestAgeMillis) : '-'), numberCell(amount(info.delayed)), numberCell(amount(info.inDoubt)));
  return kept;
}

function showDestinations() {
  const wanted = byId('filter').value.toLowerCase();
  const matching = destinations().filter(({info}) => (info.name + ' ' + info.topic).toLowerCase().includes(wanted));
  const rows = matching.slice(0, MAX_ROWS).map(destinationRow);
  const body = byId('destinations');
  [...destinationRows].filter(([, kept]) => !rows.includes(kept)).forEach(([id]) => destinationRows.delete(id));
  if (rows.length !== body.rows.length || rows.some((kept, index) => kept !== body.rows[index])) {
    body.replaceChildren(...rows);
  }
  byId('destinations-note').textContent = matching.length === 0 ? 'There are none.'
      : matching.length > MAX_ROWS ? `These are the first ${MAX_ROWS} of ${matching.length}. Filter to see others.` : '';
}

function showBranches() {
  const shares = (verb, list) => list.map(share => element('div', '', `${verb(count(share.messages))} ${share.destination}`));
  const branches = overview.stores.flatMap(store => store.branches);
  byId('branches').replaceChildren(...branches.map(branch => row(
      element('td', 'code cut', branch.xid), cell(branch.state), numberCell(age(branch.ageMillis)), cell(branch.node),
      cell(...shares(some => `Sends ${some} to`, branch.sends), ...shares(some => `Consumes ${some} from`, branch.consumes), branch.span, branch.damage))));
  byId('branches-note').textContent = branches.length === 0 ? 'There are none.'
      : "A transaction manager settles these. If it is gone for good, use 'holdfast xa'.";
}

const idCell = message => element('td', 'code cut', button('link', message.id, () => showMessage(message.id)));
const bodyCell = message => element('td', 'code cut', message.bodyIsCut ? `(${amount(message.bodyBytes)} bytes)` : message.body.slice(0, 200));

async function showMessage(id) {
  let fields = [];
  try {
    const message = await ask('message', {id});
    fields = [['Id', message.id], ['State', message.state], ['Type', message.type], ['Priority', String(message.priority)],
      ['Sent', time(message.sentAt)], ['Due', message.dueAt ? time(message.dueAt) : 'now'],
      ['Expires', message.expiresAt ? time(message.expiresAt) : 'never'], ['Deliveries on record', String(message.deliveryCount)],
      ...Object.entries(message.headers), ...Object.entries(message.properties)];
    byId('body').textContent = message.bodyIsCut ? `Its ${amount(message.bodyBytes)} bytes are not shown.` : message.body;
  } catch (failure) {
    byId('body').textContent = failure.message;
  }
  byId('fields').replaceChildren(...fields.flatMap(([name, value]) => [element('dt', '', name), element('dd', '', value)]));
  byId('message').showModal();
}

async function browse(one) {
  if (one !== browsed) {
    byId('selector').value = '';
  }
  browsed = one;
  let messages = [];
  let note;
  try {
    messages = await ask('messages', {...addressOf(one), selector: byId('selector').value});
    note = messages.length === 0 ? 'There are none.' : messages.length === MAX_BROWSED ? `These are the first ${MAX_BROWSED}.` : '';
  } catch (failure) {
    note = failure.message;
  }
  if (one === browsed) {
    byId('browsed').textContent = 'Messages of ' + one.info.name;
    byId('messages').replaceChildren(...messages.map(message =>
        row(idCell(message), cell(time(message.sentAt)), cell(message.state), cell(message.type), bodyCell(message))));
    byId('messages-note').textContent = note;
    byId('browser').hidden = false;
    byId('browser').scrollIntoView({block: 'nearest'});
  }
}

const deadLetterQueues = () => destinations().filter(one => one.deadLetters && one.info.depth > 0);

async function showDeadLetters() {
  const queues = deadLetterQueues();
  const state = JSON.stringify(queues.map(one => [idOf(one), one.info.depth, one.flow.arrived]));
  if (state === deadLettersShown) {
    return;
  }
  const rows = (await Promise.all(queues.map(async queue => (await ask('messages', addressOf(queue))).map(message => row(
      idCell(message), cell(message.properties.HoldfastOrigin ?? ''), cell(message.properties.HoldfastReason ?? ''), bodyCell(message),
      cell(button('', 'Retry', pressed => retry(pressed, [queue], message.id)))))))).flat();
  const total = queues.reduce((sum, one) => sum + one.info.depth, 0);
  byId('dead').replaceChildren(...rows);
  byId('dead-note').textContent = total === 0 ? 'There are none.' : total > rows.length ? `These are the first ${rows.length} of ${total}.` : '';
  byId('retry-all').hidden = total === 0;
  deadLettersShown = state;
}

async function retry(pressed, queues, id) {
  pressed.disabled = true;
  try {
    let done = 0;
    let left = 0;
    for (const queue of queues) {
      const outcome = await ask('retry', {...addressOf(queue), id}, 'POST');
      done += outcome.done;
      left += outcome.left;
    }
    byId('retried').textContent = `Took ${count(done)} back.` + (left ? ` Left ${count(left)}: with no origin that exists, being delivered, or in doubt.` : '');
  } catch (failure) {
    byId('retried').textContent = failure.message;
  }
  pressed.disabled = false;
  deadLettersShown = null;
  await refresh();
}

async function refresh() {
  let problems;
  try {
    overview = await ask('overview');
    problems = overview.failures.map(failure => failure.reason);
    remember();
    byId('stores').replaceChildren(...overview.stores.map(storeCard));
    showDestinations();
    showBranches();
    await showDeadLetters();
    byId('updated').textContent = 'Read at ' + time(overview.readAt);
  } catch (failure) {
    problems = ['What is shown may be out of date. ' + failure.message];
  }
  byId('problems').replaceChildren(...problems.map(problem => element('p', 'problem', problem)));
}

async function poll() {
  if (!document.hidden) {
    await refresh();
  }
  setTimeout(poll, POLL_MILLIS);
}

byId('filter').addEventListener('input', showDestinations);
byId('search').addEventListener('submit', event => {
  event.preventDefault();
  browse(browsed);
});
byId('retry-all').addEventListener('click', event => {
  if (confirm('Take every dead letter back to where it came from?')) {
    retry(event.target, deadLetterQueues(), '');
  }
});
poll();
