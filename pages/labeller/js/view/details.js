// What is said around the sentence: why it was chosen, and the review that it comes from.

import { isRightToLeft } from "../state/direction.js";
import { el } from "./dom.js";

/** @import { Editor } from "../state/editor.js" */
/** @import { Card, Mode } from "../state/messages.js" */

/**
 * @param {Editor} editor
 * @param {Mode} mode
 */
export function reasonLine({ card, saved }, mode) {
  const revisited = saved && mode !== "edit";
  const reason = revisited ? ["Saved earlier", "Change it and save again, or go on."] : card.reason;
  const [title, explanation] = reason;
  return [title && el("strong", {}, title), explanation];
}

/** @param {Card} card */
export function reviewContext({ before, after, text, columns }) {
  /** @param {string[]} sentences */
  const around = (sentences) => el("span", { class: "faint" }, sentences.join(" "));
  const dir = isRightToLeft(text) && "rtl";
  const hasReview = before.length + after.length > 0;
  const values = columns.map(([name, value]) =>
    el("span", {}, el("bdi", { class: "faint" }, name), " ", el("bdi", {}, value)),
  );
  return [
    values.length > 0 && el("p", { class: "columns" }, values),
    hasReview && el("p", { class: "review", dir }, around(before), " ", text, " ", around(after)),
  ];
}
