// What is said around the sentence: why it was chosen, and the review that it comes from.

import { isRightToLeft } from "../state/direction.js";
import { el, icon } from "./dom.js";

export function detail(title, ...content) {
  return el("div", { class: "detail" }, el("h3", {}, title), el("div", {}, content));
}

export function reasonLine({ card, saved }, mode) {
  const revisited = saved && mode !== "edit";
  const reason = revisited ? ["Saved earlier", "Change it and save again, or go on."] : card.reason;
  const [title, explanation] = reason;
  return (title || explanation) && [icon("info"), title && el("strong", {}, title), explanation];
}

export function reviewContext({ before, after, text }) {
  if (!before.length && !after.length) return null;
  const around = (sentences) => el("span", { class: "faint" }, sentences.join(" "));
  const dir = isRightToLeft(text) && "rtl";
  const review = el("p", { class: "review", dir }, around(before), " ", text, " ", around(after));
  return detail("Context", review);
}
