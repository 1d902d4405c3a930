import { byId, count, getJson, html, note, pill, show, table } from './dom.js';

const NAMES = ['type', 'bucket', 'key'];
const MOST_ROWS = 50;
const MOST_CHARACTERS = 2000;
const MOODS = { current: 'good', reachable: 'good', behind: 'warn', silent: 'bad', unreachable: 'bad', absent: '' };

let lookups = 0;

export function startInspector() {
  byId('lookup').addEventListener('submit', (event) => {
    event.preventDefault();
    history.pushState(null, '', `#${new URLSearchParams(new FormData(event.target))}`);
    inspectAgain();
  });
  addEventListener('hashchange', followLink);
  followLink();
}

export function inspectAgain() {
  if (asked().every(Boolean)) inspect(asked().map(encodeURIComponent));
}

/** The key is kept after the # of the address, so that it can be linked to. */
const asked = () => NAMES.map((name) => new URLSearchParams(location.hash.slice(1)).get(name));

function followLink() {
  asked().forEach((text, i) => {
    if (text) byId('lookup').elements[NAMES[i]].value = text;
  });
  inspectAgain();
}

async function inspect([type, bucket, key]) {
  const lookup = ++lookups;
  const parts = [];
  try {
    const report = await getJson(`/console/key?type=${type}&bucket=${bucket}&key=${key}`);
    parts.push(heading('Replicas', html('small', {}, `at ${new Date().toLocaleTimeString()}`)), replicas(report));
    const live = report.siblings.filter((sibling) => !sibling.replaced).length;
    const path = `/types/${type}/buckets/${bucket}`;
    if (report.transactional) parts.push(heading('Versions'), await versions(path, key));
    else if (report.datatype) parts.push(heading('Value'), await value(path, key, report.datatype));
    else parts.push(heading(live > 1 ? `${live} siblings` : 'Value'), siblings(report));
  } catch (error) {
    parts.push(error.cause === 404 ? note('The key has no value.') : html('p', { class: 'error' }, error.message));
  }
  if (lookup === lookups) show('key', ...parts);
}

const heading = (...children) => html('h3', {}, children);

const code = (text) => html('pre', {}, text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text);

const when = (micros) => new Date(Number(micros) / 1000).toISOString().replace('T', ' ').replace('Z', '');

const replicas = (report) =>
  table(['Node', 'Partition', 'Role', 'Copy', 'Size'], report.replicas.map((replica) => [
    replica.node,
    replica.partition,
    replica.primary ? 'primary' : 'fallback',
    pill(MOODS[replica.state], replica.state),
    replica.bytes ? `${count(replica.bytes)} B` : '',
  ]));

function siblings(report) {
  if (!report.siblings.length) return note('No replica that answered holds an object.');
  return table(['Value', 'Content type', 'Written (UTC)', 'Held by'], report.siblings.map((sibling) => [
    [
      sibling.deleted ? pill('', 'deleted') : code(sibling.preview + (sibling.cut ? `… (${count(sibling.bytes)} B)` : '')),
      sibling.replaced ? pill('warn', 'replaced on another replica') : '',
    ],
    sibling.content_type,
    when(sibling.time),
    sibling.held_by.map((node) => html('div', {}, node)),
  ]));
}

async function versions(path, key) {
  const page = await getJson(`${path}/scan?start=${key}&end=${key}&window=through&max_results=${MOST_ROWS}`);
  if (!page.rows.length) return note('The key has no versions.');
  return html('div', {},
    table(['Value', 'Committed (UTC)', 'Time'], page.rows.map((row) => [version(row), when(row.time), row.time])),
    page.continuation ? note('Older versions are not shown.') : []);
}

function version({ value, value_base64: base64 }) {
  if (base64 !== undefined) return code(`base64: ${base64}`);
  if (value === null) return pill('', 'deleted');
  return code(typeof value === 'string' ? value : JSON.stringify(value));
}

async function value(path, key, datatype) {
  const limit = datatype === 'counter' || datatype === 'hll' ? '' : `?max_results=${MOST_ROWS}`;
  const page = await getJson(`${path}/datatypes/${key}${limit}`);
  return html('div', {},
    code(JSON.stringify(page.value, null, 1)),
    page.continuation ? note(`Only the first ${MOST_ROWS} are shown.`) : []);
}
