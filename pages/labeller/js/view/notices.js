// Says whether work is saved, and shows whatever the server refused.

import { button, counted, el, icon } from "./dom.js";
import { isOffline } from "./streamlit.js";

const PATIENCE_MS = 3000;

export function isOverdue(item) {
  return Date.now() - item.time > PATIENCE_MS;
}

export function saveStatus(outbox, edited, hasSentence) {
  const { items } = outbox;
  const status = (state, picture, text) =>
    el("span", { class: "status", "data-state": state }, icon(picture), text);
  if (items.some((item) => item.refusal)) {
    return status("refused", "warning", `${counted(items.length, "change")} not saved`);
  }
  if (items.some(isOverdue) || (items.length && isOffline())) {
    const where = outbox.durable ? "kept in this browser" : "do not close this tab";
    return status("unsaved", "warning", `${items.length} unsaved, ${where}`);
  }
  if (items.length) return status("saving", "clock", "Saving…");
  const offline = hasSentence ? "Offline. You can go on" : "Offline";
  if (isOffline()) return status("offline", "warning", offline);
  if (outbox.remark && !edited) return status("saved", "info", "Saved, with a note below");
  return edited ? status("edited", "clock", "Not saved yet") : status("saved", "check", "Saved");
}

/** What became of a saved label that does not simply count. */
export function remarkNotice(outbox) {
  if (!outbox.remark) return null;
  const { remark, text } = outbox.remark;
  return el(
    "div",
    { class: "remark", role: "status" },
    el("div", {}, el("strong", {}, remark), el("blockquote", {}, text)),
    button({ class: "quiet", onclick: () => outbox.dismissRemark() }, "OK"),
  );
}

/** A refused item stays until the person retries or discards it. */
export function refusals(outbox) {
  const notice = (item) =>
    el(
      "div",
      { class: "refusal", role: "alert" },
      el(
        "div",
        {},
        el("strong", {}, "Not saved. "),
        item.refusal,
        el("blockquote", {}, item.text, item.summary && el("small", {}, item.summary)),
      ),
      button({ onclick: () => outbox.retry(item) }, "Try again"),
      button({ class: "quiet", onclick: () => outbox.discard(item) }, "Discard"),
    );
  const delay = outbox.waiting.length > 0 && outbox.delay;
  const retrying = el("div", {}, el("strong", {}, "Not saved yet; still trying. "), delay);
  return [
    delay && el("div", { class: "refusal", role: "alert" }, retrying),
    outbox.items.filter((item) => item.refusal).map(notice),
  ];
}
