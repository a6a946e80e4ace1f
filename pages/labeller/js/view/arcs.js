// The dependency arcs over one line. Most recede, and those that matter now are named.

import { setChildren, svg } from "./dom.js";

/** @import { Arc } from "./layout.js" */

/**
 * @typedef {object} Look How one arc is shown for the moment.
 * @property {"head" | "path" | "dependent" | "near" | ""} role
 * @property {string} [name]
 */

const FIRST_LEVEL = 14;
const LEVEL_HEIGHT = 9;
const TALLEST = 60;
const CORNER = 7;
const ARROW = 4;
const NAME_HEIGHT = 13;
const ROLES = ["head", "path", "dependent", "near"];

/**
 * @param {Arc} arc
 * @param {number} top
 * @param {number} floor
 */
function outline({ from, to }, top, floor) {
  const tip = floor - ARROW;
  if (from === null) return `M${to} ${top}V${tip}`;
  const radius = Math.min(CORNER, Math.abs(to - from) / 2);
  const turn = Math.sign(to - from) * radius;
  return (
    `M${from} ${floor}V${top + radius}q0 ${-radius} ${turn} ${-radius}` +
    `H${to - turn}q${turn} 0 ${turn} ${radius}V${tip}`
  );
}

export class Arcs {
  /**
   * @param {Arc[]} arcs
   * @param {number} width
   * @param {boolean} isSteady Whether to take the full height, however low the tree is.
   * @param {(name: string) => number} widthOf
   */
  constructor(arcs, width, isSteady, widthOf) {
    this.width = width;
    this.widthOf = widthOf;
    const steps = Math.max(0, ...arcs.map((arc) => arc.level - 1));
    const step = Math.min(LEVEL_HEIGHT, (TALLEST - FIRST_LEVEL) / Math.max(steps, 1));
    const height = isSteady ? TALLEST : FIRST_LEVEL + steps * step;
    const floor = arcs.length ? height + NAME_HEIGHT / 2 : 0;
    this.drawn = arcs.map((arc) => {
      const top = floor - FIRST_LEVEL - (arc.level - 1) * step;
      const isFar = arc.from === null && arc.head >= 0;
      /** @type {SVGElement} */
      const element = svg(
        "g",
        { class: isFar ? "arc far" : "arc", "data-dependent": arc.dependent },
        svg("path", { class: "line", d: outline(arc, top, floor) }),
        svg("path", { class: "arrow", d: `M${arc.to} ${floor}l-2.6 ${-ARROW - 1}h5.2z` }),
      );
      return { arc, top, element };
    });
    this.names = svg("g");
    const attributes = { class: "arcs", height: floor, "aria-hidden": "true" };
    this.element = svg("svg", attributes, ...this.drawn.map((one) => one.element), this.names);
  }

  /** A name that would cover another moves up, or is left out if nobody asked for it.
   * @param {(arc: Arc) => Look} lookOf
   */
  light(lookOf) {
    const looks = this.drawn.map((one) => ({ ...one, ...lookOf(one.arc) }));
    /** @type {{ x: number, y: number, half: number }[]} */
    const placed = [];
    const names = [];
    looks.sort((first, second) => ROLES.indexOf(first.role) - ROLES.indexOf(second.role));
    for (const { arc, top, element, role, name } of looks) {
      element.dataset.lit = role;
      if (!name) continue;
      const half = this.widthOf(name) / 2 + 2;
      const x = Math.max(half, Math.min(((arc.from ?? arc.to) + arc.to) / 2, this.width - half));
      let y = top;
      /** @param {(typeof placed)[number]} one */
      const isCovered = (one) =>
        Math.abs(one.x - x) < one.half + half && Math.abs(one.y - y) < NAME_HEIGHT;
      if (role === "near" && placed.some(isCovered)) continue;
      while (placed.some(isCovered)) y -= 1;
      placed.push({ x, y, half });
      names.push(
        svg(
          "g",
          { class: "relation", "data-lit": role },
          svg("rect", { x: x - half, y: y - 6, width: 2 * half, height: 12, rx: 4 }),
          svg("text", { x, y: y + 3.5 }, name),
        ),
      );
    }
    setChildren(this.names, names);
  }
}
