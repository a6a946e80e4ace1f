// The entry point. Streamlit calls it again with each new `data`, so listeners go on only once.

import { Resender } from "./resender.js";
import { Desk } from "./desk.js";
import { handleKey } from "./keys.js";

const BEAT_MS = 500;
// How much of the window's bottom must be clear for the last words to show above the buttons.
const COVERED = 36;

const mounts = new Map();
let keyboardOwner = null;

function editableDesks() {
  return [...mounts.values()].map((mount) => mount.view).filter((view) => view.editable);
}

function attachDesk(desk, signal) {
  let width = desk.element.clientWidth;
  const resizes = new ResizeObserver(() => {
    if (desk.element.clientWidth !== width) desk.redraw();
    width = desk.element.clientWidth;
  });
  resizes.observe(desk.element);
  signal.addEventListener("abort", () => resizes.disconnect());
  document.fonts.addEventListener("loadingdone", () => desk.redraw(), { signal });
  if (!desk.editable) return;

  const noteOverflow = (entries) => {
    const { isIntersecting, boundingClientRect } = entries.at(-1);
    desk.element.classList.toggle("overflowing", !isIntersecting && boundingClientRect.top > 0);
  };
  const ending = new IntersectionObserver(noteOverflow, { rootMargin: `0px 0px -${COVERED}px` });
  ending.observe(desk.part.end);
  signal.addEventListener("abort", () => ending.disconnect());

  const claimKeyboard = () => (keyboardOwner = desk);
  const onKey = (event) => {
    const owner = editableDesks().includes(keyboardOwner) ? keyboardOwner : editableDesks()[0];
    if (owner === desk && event.key && desk.host.checkVisibility()) handleKey(desk, event);
  };
  desk.element.addEventListener("focusin", claimKeyboard);
  window.addEventListener("keydown", onKey, { capture: true, signal });
  window.addEventListener("pointermove", () => (desk.lastAction = performance.now()), { signal });
}

function mountIn(root, data, identity) {
  const listeners = new AbortController();
  const { signal } = listeners;
  const mount = { identity, listeners };
  const send = (message) => mount.setStateValue("message", message);
  const nobodyElseDelivers = () =>
    !editableDesks().some((desk) => desk.outbox.prefix === mount.view.outbox.prefix);
  const view =
    data.mode === "resender"
      ? new Resender(data, send, nobodyElseDelivers)
      : new Desk(root.host, data, send);
  mount.view = view;
  mounts.set(root, mount);
  root.append(view.element);
  const timer = setInterval(() => view.beat(), BEAT_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  window.addEventListener("storage", (event) => view.storageChanged(event), { signal });
  const warnOfLoss = (event) => {
    if (!view.outbox.durable && view.outbox.items.length) event.preventDefault();
  };
  window.addEventListener("beforeunload", warnOfLoss, { signal });
  if (view instanceof Desk) attachDesk(view, signal);
  return mount;
}

function unmountFrom(root) {
  const mount = mounts.get(root);
  mount?.listeners.abort();
  mount?.view.element.remove();
  mounts.delete(root);
}

export default function render({ parentElement: root, data, setStateValue }) {
  const { mode, owner, project, options } = data;
  const identity = JSON.stringify([mode, owner, project, options?.links]);
  if (mounts.get(root)?.identity !== identity) unmountFrom(root);
  const mount = mounts.get(root) ?? mountIn(root, data, identity);
  mount.setStateValue = setStateValue;
  mount.view.update(data);
  return () => unmountFrom(root);
}
