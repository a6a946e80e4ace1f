// Draws the dependency arcs of one row.

import { svg } from "./dom.js";

const FIRST_LEVEL = 20;
const CORNER = 9;
const ARROW = 5;

function outline(arc, top, floor) {
  const tip = floor - ARROW;
  if (arc.from === null) return `M${arc.to} ${top}V${tip}`;
  const radius = Math.min(CORNER, (arc.right - arc.left) / 2);
  const turn = Math.sign(arc.to - arc.from) * radius;
  return (
    `M${arc.from} ${floor}V${top + radius}q0 ${-radius} ${turn} ${-radius}` +
    `H${arc.to - turn}q${turn} 0 ${turn} ${radius}V${tip}`
  );
}

/** Return the row's picture. Labels are drawn last, so that no line runs through one. */
export function drawArcs(row, leastHeight, levelHeight, measure) {
  const needed = row.levels ? FIRST_LEVEL + (row.levels - 1) * levelHeight + 8 : 0;
  const floor = Math.max(needed, leastHeight);
  const lines = [];
  const labels = [];
  for (const arc of row.arcs) {
    const top = floor - FIRST_LEVEL - (arc.level - 1) * levelHeight;
    const ends = { "data-dependent": arc.dependent, "data-head": arc.head };
    const half = measure.relation(arc.label) / 2 + 3;
    lines.push(
      svg(
        "g",
        { class: arc.from === null && arc.head >= 0 ? "arc far" : "arc", ...ends },
        svg("path", { class: "line", d: outline(arc, top, floor) }),
        svg("path", { class: "arrow", d: `M${arc.to} ${floor}l-3.2 ${-ARROW - 1}h6.4z` }),
      ),
    );
    labels.push(
      svg(
        "g",
        { class: "relation", ...ends },
        svg("rect", { x: arc.middle - half, y: top - 6.5, width: 2 * half, height: 13, rx: 4 }),
        svg("text", { x: arc.middle, y: top + 3.5 }, arc.label),
      ),
    );
  }
  return svg("svg", { class: "arcs", height: floor, "aria-hidden": "true" }, lines, labels);
}
