// Joining and splitting segments. The server does both, once it has every edit.

import { $, element, notify } from "./dom.js";
import { paint } from "./painting.js";
import { caret } from "./segment.js";

async function recut(desk, segment, verb, body) {
  const { job } = desk;
  await job.outbox.flush();
  if (job.outbox.entries.size) return notify(`Every edit must be saved before a ${verb}.`);
  try {
    await job.ask(segment, verb, { ...body, version: segment.saved.version });
    await job.sync();
    desk.go(segment, caret(0));
  } catch (error) {
    notify(`Cannot ${verb}: ${error.message}.`);
  }
}

export const join = (desk) => recut(desk, desk.active, "join");

/** Asks where to cut each side. The first guess is at the caret, and at the source words that belong there. */
export function split(desk) {
  const segment = desk.active;
  const { source, target, selection, spans } = segment;
  const [inSource, inTarget] = [cuts(source), [...cuts(target), target.length]];
  if (!inSource.length) return notify("One word cannot be split.");
  const before = spans.filter((span) => span.kind === "link" && span.end <= selection.start);
  const guess = before.length
    ? Math.max(...before.map((link) => link.source[1]))
    : (source.length * selection.start) / (target.length || 1);
  $("#split-source").replaceChildren(...choices("source_at", source, inSource, guess));
  $("#split-target").replaceChildren(...choices("target_at", target, inTarget, selection.start));
  $("#split form").onsubmit = ({ target: form, submitter }) => {
    const offsets = [...new FormData(form)].map(([name, value]) => [name, Number(value)]);
    if (submitter.value && segment.target === target) recut(desk, segment, "split", Object.fromEntries(offsets));
  };
  $("#split").showModal();
  $("#split-source :checked").focus();
}

/** After a space, a break, or a stop with no space after it. */
const cuts = (text) => [...text.matchAll(/(?<=\s|<br\d+\/>|[.!?。](?=\p{L}))(?=\S)/gu)].map(({ index }) => index);

function choices(name, text, offsets, guess) {
  const best = offsets.reduce((a, b) => (Math.abs(b - guess) < Math.abs(a - guess) ? b : a));
  let points = 0;
  const pieces = offsets.map((offset, index) => {
    const words = text.slice(offsets[index - 1] ?? 0, offset);
    const cut = element("input", {
      type: "radio",
      name,
      value: (points += [...words].length),
      checked: offset === best,
    });
    return element("label", {}, ...paint(words.trim()), cut);
  });
  return [...pieces, ...paint(text.slice(offsets.at(-1)))];
}
