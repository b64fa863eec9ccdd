// Tagged text as nodes and back, and its offsets as places in those nodes and on the screen.

import { element } from "./dom.js";
import { escape, tags, unescape } from "./tagged.js";

/** Each span's `kind` becomes a class. An empty span becomes a sign that takes no room. */
export function paint(text, spans = [], meanings = {}) {
  const chips = new Map(tags(text).map((tag) => [tag.start, tag]));
  const edges = [...spans, ...chips.values()].flatMap(({ start, end }) => [start, end]);
  const cuts = [...new Set([0, ...edges, text.length])].sort((a, b) => a - b);
  const starting = Map.groupBy(spans, ({ start }) => start);
  const nodes = [];
  let [open, done] = [[], 0];
  for (const [index, start] of cuts.entries()) {
    const fresh = starting.get(start) ?? [];
    open = [...open, ...fresh].filter(({ end }) => end > start);
    if (start < done) continue;
    for (const { kind, end } of fresh) if (end === start) nodes.push(element("span", { className: `sign ${kind}` }));
    done = chips.get(start)?.end ?? cuts[index + 1] ?? start;
    if (chips.has(start)) nodes.push(chip(chips.get(start), meanings));
    else if (start < done) nodes.push(stretch(text.slice(start, done), open));
  }
  return nodes;
}

function stretch(text, spans) {
  const className = [...new Set(spans.map(({ kind }) => kind))].join(" ");
  return className ? element("span", { className }, unescape(text)) : new Text(unescape(text));
}

function chip({ text, name, kind }, meanings) {
  const number = name.match(/\d+/)[0];
  const title = `${{ open: "Start of tag", close: "End of tag", point: "Tag" }[kind]} ${number}`;
  const label = name.startsWith("br") ? `↵${number}` : number;
  const made = element("span", { className: `chip ${kind}`, contentEditable: "false", role: "img" }, label);
  made.title = meanings[name] ? `${title}: ${meanings[name]}` : title;
  made.dataset.tag = text;
  return made;
}

export function read(node) {
  if (node instanceof Text) return escape(node.data.toWellFormed());
  return node.dataset?.tag ?? [...node.childNodes].map(read).join("");
}

function offsetOf(field, node, offset) {
  const before = new Range();
  before.setStart(field, 0);
  before.setEnd(node, offset);
  return read(before.cloneContents()).length;
}

/** The selection's offsets, if all of it is in that field. */
export function selectionIn(field) {
  const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
  if (!range || !field.contains(range.commonAncestorContainer)) return null;
  const start = offsetOf(field, range.startContainer, range.startOffset);
  return { start, end: offsetOf(field, range.endContainer, range.endOffset) };
}

export function rangeOf(field, { start, end }) {
  const range = new Range();
  range.setStart(...position(field, start, start < end));
  range.setEnd(...position(field, end, false));
  return range;
}

/** Where two nodes meet, `later` takes the second. */
function position(field, offset, later) {
  for (const [index, child] of [...field.childNodes].entries()) {
    const text = read(child);
    if (child.dataset?.tag && offset === 0) return [field, index];
    if (text && !child.dataset?.tag && (later ? offset < text.length : offset <= text.length)) {
      return [child.firstChild ?? child, unescape(text.slice(0, offset)).length];
    }
    offset = Math.max(0, offset - text.length);
  }
  return [field, field.childNodes.length];
}

/**
 * A function that gives the span nearest to a pointer, with `after` if that is past its middle. The spans are
 * measured once, since a gesture's preview can push a word to the next line, away from the finger.
 */
export function locator(field, spans) {
  const origin = field.getBoundingClientRect();
  const boxes = spans.flatMap((span) => [...rangeOf(field, span).getClientRects()].map((box) => ({ ...span, box })));
  return ({ clientX, clientY }) => {
    const { left, top } = field.getBoundingClientRect();
    const [x, y] = [clientX - left + origin.left, clientY - top + origin.top];
    let best = null;
    for (const { box, ...span } of boxes) {
      const across = Math.max(box.left - x, x - box.right, 0);
      const distance = across + 1000 * Math.round(Math.abs(y - (box.top + box.bottom) / 2) / box.height);
      if (!best || distance < best.distance) best = { ...span, distance, box, after: x > (box.left + box.right) / 2 };
    }
    return best;
  };
}
