import { colour, svg } from './dom.js';

const RIM = 102;
const OUTER = 95;
const INNER = 52;

/** A band for each replica, the first outermost, inside a rim that shows each partition's health. */
export function ring({ members, ring: owners, next_ring: next }) {
  const up = members.filter((member) => member.reachable).length;
  return [
    ...owners.map((primaries, partition) => {
      const arc = (outer, inner, attributes) =>
        svg('path', { d: sector(partition, owners.length, outer, inner), ...attributes });
      const width = (OUTER - INNER) / primaries.length;
      const arrivals = (next?.[partition] ?? []).filter((owner) => !primaries.includes(owner));
      const lines = [
        `Partition ${partition}`,
        ...primaries.map((owner) => members[owner].node + (members[owner].reachable ? '' : ' (unreachable)')),
        ...arrivals.map((owner) => `moving to ${members[owner].node}`),
      ];
      return svg('g', { class: 'partition' },
        svg('title', {}, lines.join('\n')),
        arc(RIM, OUTER + 3, { class: health(primaries, members) }),
        primaries.map((owner, rank) =>
          arc(OUTER - rank * width, OUTER - (rank + 0.93) * width, {
            fill: colour(owner),
            stroke: colour(owner),
            class: members[owner].reachable ? 'up' : 'down',
          })),
        arrivals.length ? arc(INNER - 1, INNER - 4, { class: 'moving' }) : []);
    }),
    svg('text', { class: 'large', y: 3 }, `${up} of ${members.length}`),
    svg('text', { y: 17 }, 'nodes reachable'),
  ];
}

function health(primaries, members) {
  const up = primaries.filter((owner) => members[owner].reachable).length;
  if (up === primaries.length) return 'good';
  return 2 * up > primaries.length ? 'warn' : 'bad';
}

function sector(index, total, outer, inner) {
  const point = (radius, position) => {
    const angle = (2 * Math.PI * position) / total;
    return `${(radius * Math.sin(angle)).toFixed(2)} ${(-radius * Math.cos(angle)).toFixed(2)}`;
  };
  const [from, to] = [index + 0.07, index + 0.93];
  return `M${point(outer, from)} A${outer} ${outer} 0 0 1 ${point(outer, to)}
    L${point(inner, to)} A${inner} ${inner} 0 0 0 ${point(inner, from)}Z`;
}
