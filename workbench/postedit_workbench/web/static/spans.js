// What is known of stretches of a target, as {kind, start, end}, and how it follows an edit.

import { fromPoints } from "./api.js";

export const ESTIMATED = ["doubtful", "wrong", "link"];
const MARKS = ["substitute", "delete", "insert", "move"];

export const isMark = (span) => MARKS.includes(span.kind);
export const isDoubt = (span) => span.kind === "doubtful" || span.kind === "wrong";

/** Doubts about words and gaps, and links to the source. */
export function estimated({ words, gaps, alignment }, source, target, { yellow, red }) {
  const [inSource, inTarget] = [source, target].map(fromPoints);
  const span = (start, end) => ({ start: inTarget(start), end: inTarget(end) });
  const doubt = (error, ...where) =>
    error < yellow ? [] : { kind: error < red ? "doubtful" : "wrong", ...span(...where) };
  const gap = (index) => words[index - 1]?.end ?? words[0]?.start ?? 0;
  return [
    ...words.flatMap((word) => doubt(word.error, word.start, word.end)),
    ...gaps.flatMap((error, index) => doubt(error, gap(index), gap(index))),
    ...alignment.map((link) => ({
      kind: "link",
      ...span(...link.target),
      source: link.source.map(inSource),
      weight: link.weight,
    })),
  ];
}

/** `by` names what made the changes. */
export function changed({ changes }, target, by) {
  const at = fromPoints(target);
  return changes.map(({ start, end, old }) => ({ kind: "change", start: at(start), end: at(end), old, by }));
}

export const shifted = (offset, { start, end, text }) =>
  offset >= end ? offset + text.length - (end - start) : Math.min(offset, start);

/** A span goes when the edit reaches into it, lengthens its word or fills its gap. */
export function follow(spans, edit) {
  const adjoins = ({ start, end }) =>
    start === end
      ? edit.start <= start + 1 && start <= edit.end
      : (edit.start === end && /^[\p{L}\p{N}]/u.test(edit.text)) ||
        (edit.end === start && /[\p{L}\p{N}]$/u.test(edit.text));
  return spans
    .filter((span) => !(edit.start < span.end && span.start < edit.end) && !adjoins(span))
    .map((span) => {
      const start = shifted(span.start, edit);
      return { ...span, start, end: start + span.end - span.start, to: span.to && shifted(span.to, edit) };
    });
}
