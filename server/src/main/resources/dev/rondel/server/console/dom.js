// Every string reaches the page as a text node or an attribute's value, so none can become markup.

export const byId = (id) => document.getElementById(id);

export const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat());
  return element;
}

export const note = (text) => html('p', { class: 'note' }, text);

export const pill = (mood, text) => html('span', { class: `pill ${mood}` }, text);

export const table = (headings, rows) =>
  html('table', {},
    html('thead', {}, html('tr', {}, headings.map((heading) => html('th', {}, heading)))),
    html('tbody', {}, rows.map((cells) => html('tr', {}, cells.map((cell) => html('td', {}, cell))))));

/** Leaves the page alone if nothing has changed, so that a selection or a tooltip lasts. */
export function show(id, ...children) {
  const old = byId(id).childNodes;
  if (old.length === children.length && children.every((child, i) => child.isEqualNode(old[i]))) return;
  byId(id).replaceChildren(...children);
}

export const count = (number) => Math.round(number).toLocaleString('en');

// Green, amber and red are kept for health.
const COLOURS = ['#3f7fe8', '#a56de2', '#2cb8c9', '#e868a8', '#8794ad', '#4b47b8', '#9ccbf5', '#8f3a78', '#1d6f82', '#d9b8f0'];

/** The colour of the member at this position. */
export const colour = (position) => COLOURS[position % COLOURS.length];

export const swatch = (fill) =>
  svg('svg', { class: 'swatch', viewBox: '0 0 10 10' }, svg('rect', { width: 10, height: 10, rx: 3, fill }));

export async function getJson(path) {
  // From the origin, as fetch refuses a path relative to an address that holds a password.
  const response = await fetch(location.origin + path, { signal: AbortSignal.timeout(10_000) });
  const text = await response.text();
  if (!response.ok) throw new Error(`${response.status}: ${text}`, { cause: response.status });
  return JSON.parse(text, exactly);
}

/** A counter may be too large for a JavaScript number. */
const exactly = (name, value, context) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) && context ? context.source : value;
