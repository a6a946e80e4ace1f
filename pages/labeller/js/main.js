// The entry point. Streamlit calls it again with each new `data`, so listeners go on only once.

import { Resender } from "./view/resender.js";
import { Desk } from "./view/desk.js";
import { handleKey } from "./state/keys.js";
import { keepKeyboard, onReconnect } from "./view/streamlit.js";

const BEAT_MS = 250;
// How much of the window's bottom must be clear for the last words or rows to show above the buttons.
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

  keepKeyboard(desk, signal);
  // A reload, or a tab that is put to sleep, may give no later chance.
  document.addEventListener("visibilitychange", () => desk.remember(), { signal });
  window.addEventListener("pagehide", () => desk.remember(), { signal });
  signal.addEventListener("abort", () => desk.remember());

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
  // Streamlit may draw a replacement before it cleans up what that replaces.
  unmountDetached();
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
  const timer = setInterval(
    () => (root.host.isConnected ? view.beat() : unmountFrom(root)),
    BEAT_MS,
  );
  signal.addEventListener("abort", () => clearInterval(timer));
  window.addEventListener("storage", (event) => view.storageChanged(event), { signal });
  const warnOfLoss = (event) => {
    const losesItems = !view.outbox.durable && view.outbox.items.length;
    if (losesItems || view.remember?.() === false) event.preventDefault();
  };
  window.addEventListener("beforeunload", warnOfLoss, { signal });
  if (view instanceof Desk) attachDesk(view, signal);
  // A restarted server ignores the Label screen's fragment until the whole page has run. The
  // resender is outside it, so any message from there brings that about.
  else onReconnect(() => view.outbox.flush(true), signal);
  return mount;
}

function unmountFrom(root) {
  const mount = mounts.get(root);
  mount?.listeners.abort();
  mount?.view.element.remove();
  mounts.delete(root);
}

function unmountDetached() {
  for (const root of [...mounts.keys()]) if (!root.host.isConnected) unmountFrom(root);
}

export default function render({ parentElement: root, data, setStateValue }) {
  const identity = JSON.stringify([data.mode, data.owner, data.project, data.place]);
  if (mounts.get(root)?.identity !== identity) unmountFrom(root);
  const mount = mounts.get(root) ?? mountIn(root, data, identity);
  mount.setStateValue = setStateValue;
  mount.view.update(data);
  // Streamlit also cleans up after a call that newer data overtook, while the component lives on.
  return unmountDetached;
}
