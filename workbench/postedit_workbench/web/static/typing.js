// The browser edits the field, so that input methods work. What it leaves there becomes an edit of the segment.

import { $ } from "./dom.js";
import { read, selectionIn } from "./painting.js";
import { difference, escape, plain } from "./tagged.js";
import { write } from "./tags.js";

const CLIPBOARD = "application/x-postedit"; // tagged text, so that tags can be cut and pasted

export function enableTyping(desk) {
  const on = (type, listener) =>
    $("#rows").addEventListener(type, (event) => {
      if (desk.row?.field.contains(event.target) && !desk.marking) listener(event, desk.active, desk.row.field);
    });

  function followSelection() {
    const selection = desk.row && !desk.marking && selectionIn(desk.row.field);
    const { start, end } = desk.active?.selection ?? {};
    if (selection && (selection.start !== start || selection.end !== end)) desk.select(selection);
  }

  // The browser reports a new selection late, and a key may come first.
  document.addEventListener("selectionchange", followSelection);
  document.addEventListener("keydown", followSelection, true);

  on("beforeinput", (event, segment) => {
    followSelection();
    if (/^(history|format|insertParagraph|insertLineBreak|insertFromDrop)/.test(event.inputType))
      event.preventDefault();
    if (event.inputType === "historyUndo") segment.undo();
    if (event.inputType === "historyRedo") segment.redo();
  });
  on("input", (_, segment, field) => {
    const [text, selection] = [read(field), selectionIn(field)];
    if (text !== segment.target) write(segment, difference(segment.target, text, selection?.end), { typing: true });
    if (selection && text === segment.target) segment.selection = selection;
    desk.update(segment);
  });
  on("compositionstart", () => (desk.composing = true));
  on("compositionend", (_, segment) => {
    desk.composing = false;
    desk.update(segment);
  });
  on("dragstart", (event) => event.preventDefault());
  on("paste", (event, segment) => {
    event.preventDefault();
    followSelection();
    const outside = event.clipboardData
      .getData("text/plain")
      .toWellFormed()
      .replace(/\p{Cc}+/gu, " ");
    write(segment, { ...segment.selection, text: event.clipboardData.getData(CLIPBOARD) || escape(outside) });
  });
  for (const type of ["copy", "cut"]) {
    on(type, (event, segment) => {
      followSelection();
      const text = segment.target.slice(segment.selection.start, segment.selection.end);
      if (!text) return;
      event.preventDefault();
      event.clipboardData.setData("text/plain", plain(text));
      event.clipboardData.setData(CLIPBOARD, text);
      if (type === "cut") write(segment, { ...segment.selection, text: "" });
    });
  }
}
