// Marks on a target, and the refinement that applies them.

import { explain, toPoints } from "./api.js";
import { hush, notify } from "./dom.js";
import { caret } from "./segment.js";
import { changed, estimated } from "./spans.js";
import { nearestGap, overlap, untagged, widened, words } from "./tagged.js";
import { describe } from "./wording.js";

const MAX_REJECTED = 20;
const busy = new Set();

const same = (one, other) => ["kind", "start", "end", "to"].every((key) => one[key] === other[key]);
const isComplete = (mark) => mark.kind !== "move" || mark.to !== undefined;

/** The same mark again takes it away. Another takes the place of those that it contradicts. */
export function toggle(segment, mark) {
  const { marks } = segment;
  if (marks.some((old) => same(old, mark))) return segment.mark(marks.filter((old) => !same(old, mark)));
  const contradicts = (old) => overlap(old, mark) && (old.kind === "move") === (mark.kind === "move");
  segment.mark([...marks.filter((old) => !contradicts(old)), mark]);
}

export function markSelection(segment, kind) {
  const gap = nearestGap(segment.target, segment.selection.start);
  const where = kind === "insert" ? caret(gap) : widened(segment.target, segment.selection);
  if (where) toggle(segment, { kind, ...where });
  else notify("Select the words first.");
}

/** The first call lifts the selected words, and the second sets them down at the caret. */
export function markMove(segment) {
  const lifted = segment.marks.find((mark) => !isComplete(mark));
  if (!lifted) {
    notify("Put the caret where these words belong, and choose Move again.");
    return markSelection(segment, "move");
  }
  hush();
  toggle(segment, moved(segment, lifted, nearestGap(segment.target, segment.selection.start)) ?? lifted);
}

/** Null if the words would land where they are. */
export function moved({ target }, { start, end }, to) {
  return nearestGap(target, start) <= to && to <= end ? null : { kind: "move", start, end, to };
}

export async function refine(job, segment) {
  const { source, target } = segment;
  const marks = segment.marks.filter(isComplete);
  if (!marks.length) return notify("Mark some words first: as wrong, missing, to delete or to move.");
  if (busy.has(segment)) return;
  const replaced = marks
    .filter(({ kind }) => kind === "substitute")
    .flatMap(({ start, end }) => words(target.slice(start, end)));
  const rejected = [...new Set(replaced.flatMap(({ text }) => segment.offers.get(text) ?? []))].slice(-MAX_REJECTED);
  const result = await whileBusy(
    segment,
    job.ask(segment, "refine", { target, actions: marks.map((mark) => action(mark, target)), rejected }),
  );
  if (!result) return;
  if (segment.target !== target || segment.source !== source)
    return notify("The text changed meanwhile, so it was not refined.");
  const now = segment.marks.filter(isComplete);
  if (now.length !== marks.length || !now.every((mark, i) => same(mark, marks[i])))
    return now.length && refine(job, segment);
  const changes = changed(result.analysis, result.target, "Refined");
  for (const { start, end, old } of changes) {
    const earlier = [...rejected, untagged(old).trim()].filter(Boolean);
    for (const { text } of words(result.target.slice(start, end))) segment.offers.set(text, earlier);
  }
  const spans = [...changes, ...estimated(result.analysis, source, result.target, job.thresholds)];
  if (!segment.rewrite(result.target, { spans })) notify("Those marks would break a pair of tags.");
  else if (result.problems.length) notify(result.problems.map(describe).join(". "));
}

async function whileBusy(segment, answer) {
  document.body.classList.toggle("refining", busy.add(segment).size > 0);
  const result = await answer.catch((error) => notify(explain(error)));
  busy.delete(segment);
  document.body.classList.toggle("refining", busy.size > 0);
  return result;
}

function action(mark, target) {
  const [start, end, to] = [mark.start, mark.end, mark.to].map((offset) => offset && toPoints(target, offset));
  return mark.kind === "insert" ? { action: "insert", at: start } : { action: mark.kind, start, end, to };
}
