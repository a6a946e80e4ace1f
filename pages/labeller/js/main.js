// The entry point. Streamlit calls it again with each new `data`, so listeners go on only once.

import { Resender } from "./view/resender.js";
import { handleKey } from "./view/keyboard.js";
import { Screen } from "./view/screen.js";
import { keepKeyboard, onReconnect } from "./view/streamlit.js";

const BEAT_MS = 250;
// How much of the window's bottom must be clear for the last words or rows to show above the buttons.
const COVERED = 36;

const mounts = new Map();
let keyboardOwner = null;

function editableScreens() {
  return [...mounts.values()].map((mount) => mount.view).filter((view) => view.editable);
}

function attachScreen(screen, signal) {
  let width = screen.element.clientWidth;
  const resizes = new ResizeObserver(() => {
    if (screen.element.clientWidth !== width) screen.redraw();
    width = screen.element.clientWidth;
  });
  resizes.observe(screen.element);
  signal.addEventListener("abort", () => resizes.disconnect());
  document.fonts.addEventListener("loadingdone", () => screen.redraw(), { signal });
  if (!screen.editable) return;
  window.addEventListener("resize", () => screen.redraw(), { signal });
  window.addEventListener("click", (event) => screen.guardLeaving(event), { capture: true, signal });

  const noteOverflow = (entries) => {
    const { isIntersecting, boundingClientRect } = entries.at(-1);
    screen.element.classList.toggle("overflowing", !isIntersecting && boundingClientRect.top > 0);
  };
  const ending = new IntersectionObserver(noteOverflow, { rootMargin: `0px 0px -${COVERED}px` });
  ending.observe(screen.part.end);
  signal.addEventListener("abort", () => ending.disconnect());

  keepKeyboard(screen, signal);
  // A reload, or a tab that is put to sleep, may give no later chance.
  document.addEventListener("visibilitychange", () => screen.remember(), { signal });
  window.addEventListener("pagehide", () => screen.remember(), { signal });
  signal.addEventListener("abort", () => screen.remember());

  const claimKeyboard = () => (keyboardOwner = screen);
  const onKey = (event) => {
    const owner = editableScreens().includes(keyboardOwner) ? keyboardOwner : editableScreens()[0];
    if (owner === screen && event.key && screen.host.checkVisibility()) handleKey(screen, event);
  };
  screen.element.addEventListener("focusin", claimKeyboard);
  window.addEventListener("keydown", onKey, { capture: true, signal });
  window.addEventListener("pointermove", () => (screen.desk.lastAction = performance.now()), { signal });
}

function mountIn(root, data, identity) {
  // Streamlit may draw a replacement before it cleans up what that replaces.
  unmountDetached();
  const listeners = new AbortController();
  const { signal } = listeners;
  const mount = { identity, listeners };
  const send = (message) => mount.setStateValue("message", message);
  const nobodyElseDelivers = () =>
    !editableScreens().some((screen) => screen.outbox.prefix === mount.view.outbox.prefix);
  const view =
    data.mode === "resender"
      ? new Resender(data, send, nobodyElseDelivers)
      : new Screen(root.host, data, send);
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
  if (view instanceof Screen) attachScreen(view, signal);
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
  // The server was upgraded under this tab, where the former scripts are still running.
  if (!mounts.has(root) && root.querySelector(".labeller")) return location.reload();
  const mount = mounts.get(root) ?? mountIn(root, data, identity);
  mount.setStateValue = setStateValue;
  mount.view.update(data);
  // Streamlit also cleans up after a call that newer data overtook, while the component lives on.
  return unmountDetached;
}
