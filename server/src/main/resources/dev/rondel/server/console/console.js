import { byId, colour, count, getJson, html, note, pill, show, swatch, table } from './dom.js';
import { inspectAgain, startInspector } from './key.js';
import { Plot } from './plot.js';
import { ring } from './ring.js';

const POLL_MILLIS = 1000;
const KINDS = ['', '_counter', '_set', '_gset', '_hll', '_map'];

function duration(micros) {
  const [unit, size] = [['s', 1e6], ['ms', 1e3]].find(([, least]) => micros >= least) ?? ['µs', 1];
  return `${+(micros / size).toPrecision(3)} ${unit}`;
}

const throughput = new Plot('throughput', [['Reads', 'reads'], ['Writes', 'writes']], count);
const latency = new Plot('latency', [
  ['Read median', 'reads'], ['Read p99', 'reads tail'], ['Write median', 'writes'], ['Write p99', 'writes tail'],
], duration);

let previous;

async function poll() {
  try {
    draw(await getJson('/console/overview'));
    document.body.classList.remove('stale');
  } catch (error) {
    // A node that restarts begins its clock and its totals again.
    previous = undefined;
    document.body.classList.add('stale');
    verdict('bad', `No answer from this node (${error.message.trim()})`);
  }
  setTimeout(poll, POLL_MILLIS);
}

function draw(now) {
  document.title = `${now.node} · Rondel`;
  show('node', new Text(now.node));
  verdict(...judge(now));
  show('ring-note', new Text(`${now.ring.length} partitions, a band for each replica`));
  show('ring', ...ring(now));
  show('members', members(now));
  show('transfers', ...transfers(now));
  show('types', types(now));
  show('type-names', ...now.types.map((type) => html('option', { value: type.name })));
  // A node has come or gone, or a handoff has begun or ended. Asking every second would move large values needlessly.
  if (previous && JSON.stringify(now.members) !== JSON.stringify(previous.members)) inspectAgain();
  plot(now);
  previous = now;
}

function verdict(mood, text) {
  byId('verdict').className = `pill ${mood}`;
  show('verdict', new Text(text));
}

function judge({ obstacle, members, next_ring: next }) {
  const down = members.filter((member) => !member.reachable).length;
  if (obstacle) return ['bad', `Not ready: ${obstacle}`];
  if (down) return [2 * down < members.length ? 'warn' : 'bad', `${down} of ${members.length} nodes unreachable`];
  if (next) return ['moving', 'Partitions are moving'];
  return members.some((member) => member.owes || member.filling) ? ['moving', 'Handing off'] : ['good', 'Healthy'];
}

function members(now) {
  const vnodes = now.ring.flat();
  return table(['Node', 'State', 'Share', 'Owes'], now.members.map((member, position) => [
    [swatch(colour(position)), member.node, member.rack ? html('small', {}, member.rack) : ''],
    state(member),
    `${((100 * vnodes.filter((owner) => owner === position).length) / vnodes.length).toFixed(1)}%`,
    member.owes ? `${member.owes} ${member.owes > 1 ? 'nodes' : 'node'}` : '',
  ]));
}

function state({ reachable, status, filling }) {
  if (!reachable) return pill('bad', 'unreachable');
  if (status !== 'valid') return pill('moving', status);
  return filling ? pill('moving', 'filling') : pill('good', 'up');
}

function transfers({ transfers, stats }) {
  const rows = transfers.map((transfer) => [
    transfer.target,
    transfer.type,
    count(transfer.keys_left) + (transfer.or_more ? '+' : ''),
    transfer.waiting_for ? pill('warn', `waiting for ${transfer.waiting_for}`) : pill('good', 'running'),
  ]);
  return [
    rows.length ? table(['To', 'Kind', 'Keys left', 'State'], rows) : note('This node owes nothing to another.'),
    note(`Since it started: ${count(stats.hints_stored_total)} hints stored, ${count(stats.hints_delivered_total)} delivered,
      ${count(stats.read_repairs_total)} read repairs, ${count(stats.anti_entropy_repairs_total)} anti-entropy repairs.`),
  ];
}

const types = (now) =>
  table(['Name', 'Holds', 'n', 'r', 'w', ''], now.types.map(({ name, active, transactional, props }) => [
    name,
    (transactional ? 'transactional ' : '') + `${props.datatype ?? 'object'}s`,
    props.n_val,
    props.r,
    props.w,
    active ? '' : pill('warn', 'not active'),
  ]));

function plot(now) {
  const total = ({ stats }, name) => KINDS.reduce((sum, kind) => sum + stats[`${name}${kind}_total`], 0);
  const rate = (name) => Math.max(0, (1000 * (total(now, name) - total(previous, name))) / (now.millis - previous.millis));
  if (previous && now.millis > previous.millis) {
    throughput.add(now.millis, [rate('node_gets'), rate('node_puts')]);
  } else {
    throughput.clear();
    latency.clear();
  }
  latency.add(now.millis, ['get', 'put'].flatMap((op) => ['median', '99'].map((rank) => now.stats[`node_${op}_fsm_time_${rank}`])));
}

startInspector();
poll();
