// Tags can be placed, moved and deleted, but never doubled, crossed or halved.

import { $, notify } from "./dom.js";
import { locator } from "./painting.js";
import { caret } from "./segment.js";
import { tags, widened, words } from "./tagged.js";

const removal = ({ start, end }) => ({ start, end, text: "" });
const insertion = (offset, text) => ({ ...caret(offset), text });

function attempt(segment, edits, options) {
  if (!segment.edit(edits, options)) notify("That would break a pair of tags.");
}

/** Puts text in a span. A tag in that text leaves its old place, and half of a pair outlives the words around it. */
export function write(segment, { start, end, text }, options) {
  const present = tags(segment.target);
  for (const tag of tags(text)) {
    if (!(segment.source + segment.target).includes(tag.text)) text = text.replace(tag.text, "");
  }
  const inside = (tag) => start <= tag.start && tag.end <= end;
  const partner = (tag) => present.find((other) => other !== tag && other.name === tag.name);
  const covered = present.filter((tag) => inside(tag) && !text.includes(tag.text));
  const halves = covered.filter((tag) => tag.kind !== "point" && !covered.includes(partner(tag)));
  const moved = present.filter((tag) => !inside(tag) && text.includes(tag.text));
  const chip = !text && halves.find((tag) => tag.start === start && tag.end === end && partner(tag));
  if (chip) return attempt(segment, [chip, partner(chip)].map(removal));
  const left = moved.filter((tag) => tag.end <= start).reduce((sum, tag) => sum + tag.text.length, 0);
  const edits = [{ start, end, text: text + halves.map((tag) => tag.text).join("") }, ...moved.map(removal)];
  attempt(segment, edits, { ...options, selection: caret(start + text.length - left) });
}

/** Puts a tag of the source at the caret, or a pair around the selected words. */
export function place(segment, name) {
  const [first, last] = tags(segment.source).filter((tag) => tag.name === name);
  const { selection, target } = segment;
  const { start, end } = selection.start < selection.end ? selection : (widened(target, selection) ?? selection);
  const placed = last
    ? [insertion(start, first.text), insertion(end, last.text)]
    : [insertion(selection.end, first.text)];
  attempt(segment, [
    ...tags(target)
      .filter((tag) => tag.name === name)
      .map(removal),
    ...placed,
  ]);
}

export function placeMissing(segment) {
  const missing = tags(segment.source).find((tag) => !segment.target.includes(tag.text));
  if (missing) place(segment, missing.name);
  else notify("No tag is missing.");
}

/** Moves the tag that is nearest to the caret by one word, to the left (-1) or right (1). */
export function nudge(segment, direction) {
  const { target, selection } = segment;
  const distance = (tag) => Math.max(tag.start - selection.end, selection.end - tag.end - 0.5);
  const [tag] = tags(target).sort((a, b) => distance(a) - distance(b));
  if (!tag) return notify("This target has no tag.");
  const stops = [0, ...words(target).map((word) => (tag.kind === "open" ? word.start : word.end)), target.length];
  const to = direction < 0 ? stops.findLast((stop) => stop < tag.start) : stops.find((stop) => stop > tag.end);
  if (to !== undefined) write(segment, insertion(to, tag.text));
}

/** A chip of the target is dragged to another word. One of the source is pressed, and comes to the selection. */
export function enableChips(desk) {
  $("#rows").addEventListener("pointerdown", (down) => {
    const [text, row] = [down.target.dataset.tag, desk.rowOf(down.target)];
    if (!text || down.button || !down.target.closest(".source, .target")) return;
    const [{ segment, field }, [tag]] = [row, tags(text)];
    const inSource = !field.contains(down.target);
    if (inSource && segment !== desk.active) return;
    down.preventDefault();
    desk.activate(segment);
    const drag = new AbortController();
    const on = (type, listener) => document.addEventListener(type, listener, { signal: drag.signal });
    const show = (spans) => Object.assign(row, { preview: spans }).update();
    let to, wordAt;
    on("pointermove", (move) => {
      if (!wordAt && Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) < 8) return;
      wordAt ??= locator(field, words(segment.target));
      const word = wordAt(move);
      to = word?.after ? word.end : (word?.start ?? 0);
      show([{ kind: "landing", ...caret(to) }]);
    });
    for (const type of ["pointerup", "pointercancel"]) {
      on(type, () => {
        drag.abort();
        show([]);
        if (type === "pointercancel") return;
        if (to !== undefined) write(segment, insertion(to, text));
        else if (inSource) place(segment, tag.name);
      });
    }
  });
}
