// Turns figures and names into words and small charts.

const amount = value => value.toLocaleString('en', {maximumFractionDigits: value < 100 ? 1 : 0});
const plural = (value, noun = 'message') => `${amount(value)} ${noun}${value === 1 ? '' : 's'}`;
const time = millis => new Date(millis).toISOString().slice(0, 19).replace('T', ' ') + ' UTC';
const badge = (text, tone = 'plain') => h('span.badge.' + tone, text);
const tile = (label, ...value) => h('div', label, h('b', value));
const inStore = store => store && ` in store '${store}'`;

function age(millis) {
  const [size, unit] = [[86400000, 'd'], [3600000, 'h'], [60000, 'min']].find(([least]) => millis >= 2 * least) ?? [1000, 's'];
  return Math.floor(millis / size) + '\u00a0' + unit;
}

function titleOf({store, name, topic, clientId}) {
  return (topic ? `subscription '${name}'${clientId && ` of '${clientId}'`} on topic '${topic}'` : `queue '${name}'`) + inStore(store);
}

// Shows where a string ends, and each character that would otherwise look like a space or like nothing.
function quoted(text) {
  const escaped = JSON.stringify(text).replace(/(?! )[\p{Z}\p{Cc}\p{Cf}]/gu, mark => `\\u{${mark.codePointAt(0).toString(16)}}`);
  return h('code', escaped.split(/((?<=^") +| +(?="$)| {2,})/).map((part, index) => index % 2 ? h('span.spaces', part) : part));
}

// Until there are three minutes of history, what there is fills the width.
function chart(points, label, ...series) {
  const most = Math.max(1, ...points.flatMap(point => series.map(name => point[name])));
  const span = points.at(-1).at - points[0].at;
  return h('svg', {viewBox: '0 0 120 26', role: 'img', 'aria-label': label}, series.map(name => {
    const height = point => (25 - 24 * point[name] / most).toFixed(1);
    const line = span === 0 ? `0,${height(points[0])} 120,${height(points[0])}`
        : points.map(point => `${(120 * (point.at - points[0].at) / span).toFixed(1)},${height(point)}`).join(' ');
    return [h('polygon.' + name, {points: `0,25 ${line} 120,25`}), h('polyline.' + name, {points: line})];
  }));
}
