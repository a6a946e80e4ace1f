// Keys are read from the window, so they work wherever a closed dialog left the focus.

import { keyName, press } from "../state/keys.js";
import { isOutageDialog } from "./streamlit.js";

/** @import { Screen } from "./screen.js" */

const TYPING = "input, textarea, select, [contenteditable], [role=dialog], [role=listbox], canvas";

/**
 * @param {Screen} screen
 * @param {KeyboardEvent} event
 */
export function handleKey(screen, event) {
  const { desk, panels } = screen;
  const [first] = event.composedPath();
  const target = first instanceof Element ? first : document.body;
  const key = keyName(event);
  if (panels.isOpen) {
    event.stopPropagation();
    return panels.handleKey(event, key);
  }
  const field = target.closest(TYPING);
  const control = ["enter", " "].includes(key) && target.closest("button, a, summary");
  // A held key presses a button that has the focus again and again.
  if (control && event.repeat) event.preventDefault();
  if ((control || (field && !field.contains(screen.host))) && !isOutageDialog(field)) return;
  const { editor } = desk;
  if (key === "escape" && !editor?.selection && !editor?.rows.chosen && !editor?.typed) return;
  // AltGr, which some layouts need for brackets, arrives as Ctrl and Alt.
  const chord = event.ctrlKey || event.metaKey || event.altKey;
  if (chord && !event.getModifierState("AltGraph") && key !== "z") return;
  if (press(desk, key, event)) {
    event.preventDefault();
    screen.revealCursor();
  }
  // Streamlit has one-letter shortcuts of its own.
  if (event.defaultPrevented || key.length === 1) event.stopPropagation();
}
