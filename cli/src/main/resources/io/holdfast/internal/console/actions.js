// Asks the console, and makes the operator's changes.

const BASE = location.pathname.replace(/\/*$/, '/api/');

let token = takeTokenFromUrl() ?? sessionStorage.getItem(BASE) ?? '';
const running = new Set();

// The token leaves the address bar, so that a copied link has none. URLSearchParams would read a plus as a space.
function takeTokenFromUrl() {
  const given = /[?#]token=([^&#]*)/.exec(location.href);
  if (given) {
    sessionStorage.setItem(BASE, decodeURIComponent(given[1]));
    history.replaceState(null, '', location.origin + location.pathname + (location.hash.startsWith('#token=') ? '' : location.hash));
  }
  return given && sessionStorage.getItem(BASE);
}

async function ask(path, query, options = {}) {
  const response = await fetch(location.origin + BASE + path + '?' + new URLSearchParams(query), {...options, headers: {Authorization: 'Bearer ' + token}})
      .catch(() => null);
  const answer = await response?.json().catch(() => null) ?? null;
  if (answer === null || !response.ok) {
    const unknown = options.method ? ' The change may or may not have been made.' : '';
    throw Object.assign(new Error(answer?.error ?? 'The console does not answer.' + unknown), {status: response?.status});
  }
  return answer;
}

const post = (verb, query) => ask(verb, query, {method: 'POST'});

function tell(text, tone = 'plain') {
  show('notice', text && h('p.' + tone, text, ' ', h('button', {onclick: () => tell('')}, 'Dismiss')));
}

// Resolves to the queue's name if one is asked for, to true, or to false for Cancel.
function askOperator(title, text, yes, asksForQueue = false) {
  const dialog = byId('question');
  // One answer must never stand for two questions.
  if (dialog.open) {
    return Promise.reject(new Error(`${title} was not done, since another question was open.`));
  }
  show('question-title', title);
  show('question-text', text);
  show('yes', yes);
  byId('yes').className = asksForQueue ? '' : 'danger';
  byId('answer-label').hidden = !asksForQueue;
  Object.assign(byId('answer'), {value: '', required: asksForQueue});
  dialog.returnValue = '';
  dialog.showModal();
  byId(asksForQueue ? 'answer' : 'no').focus();
  return new Promise(resolve => dialog.addEventListener('close',
      () => resolve(dialog.returnValue === 'yes' && (!asksForQueue || byId('answer').value)), {once: true}));
}

// The work says what it has done, or nothing if the operator has cancelled. One button has one change under way at most.
function action(label, subject, work, tone = '') {
  const key = label + JSON.stringify(subject);
  const onclick = async () => {
    if (running.has(key)) {
      return;
    }
    running.add(key);
    render();
    try {
      tell(await work());
    } catch (failure) {
      // The notice would be behind an open message.
      byId('message').close();
      tell(failure.message, 'bad');
    }
    await refresh();
    running.delete(key);
    render();
  };
  return overview.mayChange && h('button' + tone, {type: 'button', onclick, 'data-key': key, 'aria-disabled': running.has(key) && 'true'}, label);
}

// A target is a store, a key and a title, with a selector or one message's id and sequence if it is not the whole queue.
async function change(verb, did, {title, ...target}, more = {}) {
  tell('Working on it.');
  const {done, left, remark} = await post(verb, {...target, ...more});
  changed(target, done > 0 ? did : left === 0 && 'Gone');
  const why = (verb === 'retry' ? 'with no origin that exists, ' : '') + 'being delivered, or in doubt';
  return done + left === 0 ? `Nothing was done: ${target.id ? 'that message is no longer' : 'no such message is'} in ${title}.`
      : `${did} ${plural(done)} of ${title}.${left ? ` Left ${plural(left)}: ${why}.` : ''} ${remark}`;
}

const whichOf = target => target.id ? `message ${target.id}` : target.selector ? 'all messages that match' : 'all messages';

const retryButton = (label, target) => action(label, target, () => change('retry', 'Retried', target));

const moveButton = (label, target) => action(label, target, async () => {
  const queue = await askOperator('Move', `Move ${whichOf(target)} of ${target.title}?`, 'Move', true);
  return queue && change('move', 'Moved', target, {target: queue});
});

// The count fixes which messages go, so those that arrive while the operator thinks are spared.
const deleteButton = (label, target) => action(label, target, async () => {
  tell('Counting.');
  const {ticket, messages} = await post('count', target);
  tell('');
  const which = target.id ? `: ${target.id}` : target.selector ? ', which match the search' : '';
  let agreed = false;
  try {
    agreed = messages > 0 && await askOperator('Delete', `This deletes ${plural(messages)} from ${target.title}${which}. It cannot be undone.`, `Delete ${plural(messages)}`);
  } finally {
    agreed || await post('cancel', {ticket});
  }
  return agreed ? change('delete', 'Deleted', target, {ticket}) : messages === 0 && `There is nothing to delete in ${target.title}.`;
}, '.danger');

function pauseButton({info, topicPaused}) {
  const [key, title] = topicPaused ? ['T' + info.topic, `topic '${info.topic}'`] : [info.key, titleOf(info)];
  const made = action(topicPaused ? 'Resume the topic' : info.paused ? 'Resume' : 'Pause', key, async () => {
    await post(info.paused ? 'resume' : 'pause', {store: info.store, key});
    return `${info.paused ? 'Resumed' : 'Paused'} ${title}.`;
  });
  // One key for both, so that the focus stays.
  made && (made.dataset.key = 'pause');
  return made;
}

function settleButton(label, verb, {store, xid, preparedAt, node}, consequence) {
  const warning = verb === 'forget' ? 'Its transaction manager can then no longer learn what you decided.'
      : `Do this only if node '${node}' is gone for good, and decide as the transaction's other resources did.`;
  return action(label, xid, async () => {
    if (await askOperator(label, [h('code', xid), h('br'), consequence, ' ', warning], label)) {
      const {state} = await post(verb, {store, xid, preparedAt});
      return verb === 'forget' ? 'The branch is forgotten.' : `The branch is ${state}.`;
    }
  });
}
