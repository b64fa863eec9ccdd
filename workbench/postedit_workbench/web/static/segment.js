// One segment as this page has it, which may be ahead of `saved`, the server's last word on it.

import { changed, ESTIMATED, estimated, follow, isMark, shifted } from "./spans.js";
import { difference, tags, unpaired } from "./tagged.js";

const PAUSE = 1000; // milliseconds that end a run of typing, which is undone as one

export const caret = (offset) => ({ start: offset, end: offset });

export class Segment {
  spans = [];
  selection = caret(0);
  detail = null;
  offers = new Map(); // for a word that refinement wrote, what stood in its place before
  #job;
  #past = [];
  #future = [];
  #typed = -Infinity;

  constructor(job, saved) {
    this.#job = job;
    const { id, source, target, confirmed } = saved;
    Object.assign(this, { id, source, target, confirmed, saved });
  }

  get marks() {
    return this.spans.filter(isMark);
  }

  get state() {
    if (this.confirmed) return "confirmed";
    return this.target === this.saved.target ? this.saved.origin : "person";
  }

  get problems() {
    return this.#job.outbox.entries.get(this.id)?.trouble ? [] : this.saved.problems;
  }

  get quality() {
    return this.target === this.saved.target ? this.saved.quality : null;
  }

  get doubtful() {
    return !this.confirmed && this.saved.doubtful;
  }

  /** Takes a text that was not written here. */
  adopt({ source = this.source, target, confirmed }) {
    const isFirst = target && !this.target && !this.#past.length; // a first draft, which undo does not take back
    if (source !== this.source || isFirst) {
      Object.assign(this, { source, target, spans: [], selection: caret(0) });
      [this.#past, this.#future] = [[], []];
    } else if (target !== this.target) {
      this.#remember();
      const edit = difference(this.target, target);
      this.selection = caret(shifted(this.selection.end, edit));
      [this.target, this.spans] = [target, follow(this.spans, edit)];
    }
    this.confirmed = confirmed;
  }

  /** What the models said counts only for the text that they saw. */
  describe(detail, thresholds) {
    this.detail = detail;
    const { source, target, analysis } = detail.segment;
    if (!analysis || source !== this.source || target !== this.target) return;
    const kept = this.spans.filter((span) => !ESTIMATED.includes(span.kind));
    const changes = kept.some((span) => span.kind === "change") ? [] : changed(analysis, target, "Auto-corrected");
    this.spans = [...kept, ...changes, ...estimated(analysis, source, target, thresholds)];
  }

  /** Edits refer to the target as it is. False, and no change, if they would break a pair of tags or double a tag. */
  edit(edits, { selection, spans, typing = false } = {}) {
    const next = { target: this.target, spans: this.spans, selection: this.selection };
    for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end).reverse()) {
      next.target = next.target.slice(0, edit.start) + edit.text + next.target.slice(edit.end);
      next.spans = follow(next.spans, edit);
      next.selection = caret(shifted(next.selection.end, edit));
    }
    const names = tags(next.target).map((tag) => tag.text);
    if (new Set(names).size < names.length || unpaired(next.target) !== unpaired(this.target)) return false;
    const runs = typing && performance.now() - this.#typed < PAUSE && !/^\s/.test(edits[0].text);
    if (!runs) this.#remember();
    this.#typed = typing ? performance.now() : -Infinity;
    this.#become({ target: next.target, spans: spans ?? next.spans, selection: selection ?? next.selection });
    return true;
  }

  rewrite(target, options) {
    return this.edit([difference(this.target, target)], options);
  }

  mark(marks) {
    this.edit([], { spans: [...this.spans.filter((span) => !isMark(span)), ...marks], selection: this.selection });
  }

  confirm(confirmed) {
    this.confirmed = confirmed;
    if (confirmed) this.spans = this.spans.filter((span) => ESTIMATED.includes(span.kind));
    this.#job.edited(this, true);
  }

  undo() {
    this.#travel(this.#past, this.#future);
  }

  redo() {
    this.#travel(this.#future, this.#past);
  }

  #snapshot() {
    return { target: this.target, spans: this.spans, selection: this.selection };
  }

  #remember() {
    this.#past.push(this.#snapshot());
    this.#future = [];
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.#snapshot());
    this.#typed = -Infinity;
    this.#become(from.pop());
  }

  #become(next) {
    const differs = next.target !== this.target;
    Object.assign(this, next, { confirmed: this.confirmed && !differs });
    this.#job.edited(this, differs);
  }
}
