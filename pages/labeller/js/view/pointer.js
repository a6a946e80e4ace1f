// Click or drag to mark, click a span to remove it. The right button uses the other label.

import { otherLabel } from "../state/spans.js";

export function watchPointer(screen, surface) {
  const { desk } = screen;
  let drag = null;

  surface.addEventListener("contextmenu", (event) => {
    if (desk.editable && screen.stage.wordAt(event, false) !== null) event.preventDefault();
  });

  surface.addEventListener("pointerdown", (event) => {
    const word = desk.editor && desk.editable ? screen.stage.wordAt(event, false) : null;
    if (word === null || event.button === 1) return;
    drag = { editor: desk.editor, from: word, other: event.button === 2 || event.altKey };
    surface.setPointerCapture(event.pointerId);
    desk.perform(() => desk.editor.moveTo(word));
  });

  surface.addEventListener("pointermove", (event) => {
    const { editor } = desk;
    if (!editor) return;
    const dragging = drag?.editor === editor;
    const word = screen.stage.wordAt(event, dragging);
    if (word === editor.pointed) return;
    editor.pointed = word;
    if (editor.spanOn(word)) editor.rows.choose(null);
    if (dragging) editor.moveTo(word, true);
    surface.classList.toggle("on-word", word !== null && desk.editable);
    screen.paintStage();
  });

  surface.addEventListener("pointerup", () => {
    const { editor, from, other } = drag ?? {};
    drag = null;
    if (!editor?.selection || editor !== desk.editor) return;
    desk.perform(() => {
      const clicked = editor.selection.head === from;
      const under = clicked && editor.spanOn(from);
      if (other) editor.mark(otherLabel(under ? under.label : desk.pen));
      else if (clicked) editor.toggle(desk.pen);
      else editor.mark(desk.pen);
      editor.selection = null;
    });
  });

  surface.addEventListener("pointercancel", () => {
    if (drag) desk.perform(() => (drag.editor.selection = null));
    drag = null;
  });

  surface.addEventListener("pointerleave", () => {
    if (!desk.editor) return;
    desk.editor.pointed = null;
    screen.paintStage();
  });
}
