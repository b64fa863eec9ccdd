// One segment on the screen.

import { button, element, fill } from "./dom.js";
import { paint, rangeOf, read, selectionIn } from "./painting.js";
import { caret } from "./segment.js";
import { isMark } from "./spans.js";
import { overlap, plain, widened } from "./tagged.js";
import { describe, STATES } from "./wording.js";

const [FAIR, GOOD] = [0.6, 0.8]; // qualities

export class Row {
  preview = []; // spans for a gesture in progress
  #desk;
  #selection;
  #number = element("span", { className: "number" });
  source = element("div", { className: "source text" });
  #notes = element("div", { className: "notes" });
  #verdict = element("div", { className: "verdict" });

  constructor(desk, segment) {
    [this.#desk, this.segment] = [desk, segment];
    const { source_lang, target_lang } = desk.job.document;
    const common = { dir: "auto", translate: false };
    this.field = element("div", {
      className: "target text",
      role: "textbox",
      tabIndex: 0,
      writingSuggestions: "false",
    });
    Object.assign(this.source, common, { lang: source_lang.replaceAll("_", "-") });
    Object.assign(this.field, common, { lang: target_lang.replaceAll("_", "-") });
    this.side = element("div", { className: "side" }, this.field, this.#notes);
    this.element = element(
      "div",
      { className: "row", role: "listitem" },
      this.#number,
      this.source,
      this.side,
      this.#verdict,
    );
    this.element.dataset.id = segment.id;
    this.update();
  }

  update() {
    const { segment, field } = this;
    const { active, marking, composing, spelling, finder } = this.#desk;
    const [isActive, meanings] = [segment === active, segment.detail?.tags];
    this.element.classList.toggle("active", isActive);
    this.element.dataset.state = segment.state;
    Object.assign(this.#number, { textContent: segment.number, title: segment.detail?.place ?? "" });
    const editable = marking ? "false" : "plaintext-only";
    if (field.contentEditable !== editable) field.contentEditable = editable;
    Object.assign(field, {
      spellcheck: spelling,
      ariaLabel: `Target ${segment.number}`,
      ariaDescription: this.#spoken(),
    });
    fill(
      this.source,
      paint(segment.source, [...(isActive ? heat(segment) : []), ...finder.matches(segment.source)], meanings),
    );
    if (!(isActive && composing)) this.#repaint(paint(segment.target, this.#spans(isActive), meanings));
    fill(this.#notes, [...this.#conflict(), ...problems(segment), ...changes(segment)]);
    fill(this.#verdict, verdict(segment));
  }

  /** The browser reports a new selection late, so its own counts unless the segment's has just changed. */
  #repaint(nodes) {
    const { field, segment } = this;
    const settled =
      document.activeElement === field && segment.selection === this.#selection && read(field) === segment.target;
    const [selection, { direction }] = [(settled && selectionIn(field)) || segment.selection, getSelection()];
    this.#selection = segment.selection;
    if (fill(field, nodes)) this.select(selection, direction);
  }

  select(selection, direction) {
    if (document.activeElement !== this.field || !this.field.isContentEditable) return;
    const range = rangeOf(this.field, selection);
    const ends = [
      [range.startContainer, range.startOffset],
      [range.endContainer, range.endOffset],
    ];
    getSelection().setBaseAndExtent(...(direction === "backward" ? ends.reverse() : ends).flat());
  }

  #spans(isActive) {
    const { spans, confirmed, selection, target } = this.segment;
    const shown = [...spans, ...this.preview].filter((span) => (confirmed ? isMark(span) : span.kind !== "link"));
    const landings = shown.filter((span) => span.to !== undefined).map(({ to }) => ({ kind: "landing", ...caret(to) }));
    const picked =
      isActive && this.#desk.marking && selection.start < selection.end ? [{ kind: "picked", ...selection }] : [];
    return [...shown, ...landings, ...picked, ...this.#desk.finder.matches(target)];
  }

  /** The underlines and marks, for a screen reader. */
  #spoken() {
    const { target, source } = this.segment;
    const words = ({ start, end }) =>
      start < end
        ? plain(target.slice(start, end))
        : `a word after ${plain(target.slice(target.lastIndexOf(" ", start - 1) + 1, start))}`;
    return [plain(source), ...this.#spans(false).map((span) => `${span.kind}: ${words(span)}.`)].join(" ");
  }

  #conflict() {
    const [{ job }, { id, saved }] = [this.#desk, this.segment];
    const trouble = job.outbox.entries.get(id)?.trouble;
    if (!trouble) return [];
    const choice = (label, mine) =>
      button(label, () => {
        job.resolve(id, mine);
        this.field.focus();
      });
    const cause = trouble.reason
      ? `Not saved: ${trouble.reason}. The saved text is:`
      : "Meanwhile, this was saved elsewhere:";
    const theirs = element("p", { className: "text", lang: this.field.lang }, ...paint(saved.target));
    return [
      element(
        "div",
        { className: "conflict" },
        element("strong", {}, cause),
        theirs,
        choice("Keep mine", true),
        choice("Take theirs", false),
      ),
    ];
  }
}

/** The source words behind the selection, in three degrees. */
function heat({ spans, selection, target }) {
  const words = widened(target, selection);
  const links = spans.filter((span) => span.kind === "link" && words && overlap(span, words));
  return links.map(({ source: [start, end], weight }) => ({
    kind: `heat heat${Math.ceil(3 * weight) || 1}`,
    start,
    end,
  }));
}

const problems = (segment) =>
  segment.problems.map((problem) => element("span", { className: "problem" }, describe(problem)));

function changes({ spans, target, confirmed }) {
  return spans
    .filter((span) => span.kind === "change" && !confirmed)
    .map(({ by, old, start, end }, index) => {
      const [was, is] = [old, target.slice(start, end)].map((text) => plain(text).trim());
      const parts = [was && element("del", {}, was), is && (was ? " → " : "+ "), is && element("ins", {}, is)];
      return element("span", { className: "changed" }, !index && `${by}: `, ...parts);
    });
}

function verdict({ quality, state }) {
  const label = element("span", { className: "state" }, STATES[state]);
  if (quality === null || state === "confirmed") return [label];
  const className = `quality ${quality < FAIR ? "poor" : quality < GOOD ? "fair" : "good"}`;
  return [element("span", { className, title: "Estimated quality" }, `${Math.round(100 * quality)}%`), label];
}
