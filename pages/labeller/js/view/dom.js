// Builds elements. Strings only ever become text nodes, so a review cannot inject markup.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

const ICONS = {
  back: "M15 18l-6-6 6-6",
  check: "M5 12.5l4.5 4.5L19 7.5",
  clock: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2",
  cross: "M7 7l10 10M17 7L7 17",
  flag: "M6 21V4h12l-3 4.5 3 4.5H6",
  info: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 11v5M12 7.5v.5",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  skip: "M6 6l7 6-7 6M17 6v12",
  undo: "M9 14L4 9l5-5M4 9h10a5.5 5.5 0 0 1 0 11h-3",
  warning: "M12 4l9 16H3zM12 10v4M12 17v.5",
};

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value === true ? "" : value);
  }
  setChildren(node, children);
  return node;
}

/** Replace a node's children. Nested lists are flattened, and falsy entries left out. */
export function setChildren(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

export function el(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS(SVG_NAMESPACE, tag), attributes, children);
}

export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: ICONS[name] }));
}

/** A button that a click does not focus, so that Enter goes on meaning "save". */
export function button(attributes, ...children) {
  const onmousedown = (event) => event.preventDefault();
  return el("button", { type: "button", onmousedown, ...attributes }, children);
}

export function classes(...names) {
  return names.filter(Boolean).join(" ");
}

export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}
