import { byId, html, svg } from './dom.js';

const SPAN_SECONDS = 60;
const HEIGHT = 150;
const LEFT = 56;
const TOP = 8;
const BOTTOM = HEIGHT - 20;

/** Lines over the last minute. Each of `lines` is a label and a class. */
export class Plot {
  #points = [];

  constructor(id, lines, format) {
    Object.assign(this, { id, lines, format });
  }

  /** Takes a value for each line. */
  add(millis, values) {
    this.#points = this.#points.filter((point) => point.millis >= millis - 1000 * SPAN_SECONDS);
    this.#points.push({ millis, values });
    const width = byId(this.id).clientWidth;
    const most = ceiling(Math.max(...this.#points.flatMap((point) => point.values)));
    const x = (ago) => LEFT + (width - LEFT - 2) * (1 - ago / SPAN_SECONDS);
    const y = (value) => BOTTOM - ((BOTTOM - TOP) * value) / most;
    byId(this.id).replaceChildren(
      html('dl', {}, this.lines.map(([label, style], i) =>
        html('div', { class: style }, html('dt', {}, label), html('dd', {}, this.format(values[i]))))),
      svg('svg', { viewBox: `0 0 ${width} ${HEIGHT}`, 'aria-hidden': true },
        [0, most / 2, most].flatMap((level) => [
          svg('line', { x1: LEFT, x2: width, y1: y(level), y2: y(level) }),
          svg('text', { x: LEFT - 8, y: y(level) + 4 }, this.format(level)),
        ]),
        [45, 30, 15, 0].map((ago) => svg('text', { x: x(ago), y: HEIGHT - 3 }, ago ? `${ago} s ago` : 'now')),
        this.lines.map(([, style], i) => svg('polyline', {
          class: style,
          points: this.#points.map((point) => `${x((millis - point.millis) / 1000)},${y(point.values[i])}`).join(' '),
        }))));
  }

  clear() {
    this.#points = [];
  }
}

/** A round number, with a whole half, that is at least this one. */
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 10)));
  return power * [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].find((factor) => factor * power >= value);
}
