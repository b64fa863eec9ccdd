// The list of segments, and which one is being worked on. It announces "selection".

import { $ } from "./dom.js";
import { Finder } from "./finder.js";
import { List } from "./list.js";
import { Row } from "./row.js";
import { View } from "./view.js";

export class Desk extends EventTarget {
  active = null;
  marking = false; // gestures mark words, and the keyboard is away
  composing = false; // an input method owns the active field
  spelling = false;

  constructor(job) {
    super();
    const describe = () => job.describe([...this.list.rows.keys()]);
    this.job = job;
    this.list = new List($("main"), $("#rows"), (segment) => new Row(this, segment), describe);
    this.finder = new Finder(this);
    this.view = new View(this);
    job.on("synced", describe);
    job.on("segment", (segment) => this.update(segment));
    job.on("order", () => {
      this.view.extend();
      if (this.active && !job.get(this.active.id)) this.activate(null);
      this.updateAll();
    });
    $("#rows").addEventListener("focusin", ({ target }) => this.activate(this.rowOf(target).segment));
    $("#rows").addEventListener("click", ({ target }) => {
      const segment = this.rowOf(target)?.segment;
      if (segment && segment !== this.active && getSelection().isCollapsed) this.go(segment);
    });
  }

  get row() {
    return this.list.rows.get(this.active);
  }

  rowOf(node) {
    return this.list.rows.get(this.job.get(Number(node.closest?.(".row")?.dataset.id)));
  }

  update(segment) {
    this.list.rows.get(segment)?.update();
    this.list.refresh();
    if (segment === this.active) this.dispatchEvent(new Event("selection"));
  }

  updateAll() {
    for (const segment of this.list.rows.keys()) this.update(segment);
  }

  activate(segment) {
    const before = this.active;
    if (segment === before) return;
    this.active = this.list.pinned = segment;
    this.update(before);
    this.update(segment);
  }

  /** Brings a segment into view, past any filter, and gives it the keyboard. */
  go(segment, selection = segment.selection) {
    if (this.list.indexOf(segment) < 0) this.view.reset();
    this.activate(segment);
    this.list.reveal(segment);
    this.row.field.focus({ preventScroll: true });
    this.select(selection);
    this.row.select(selection);
  }

  select(selection) {
    this.active.selection = selection;
    this.update(this.active);
  }

  /** The shown segments after the active one, and then those before it. */
  ahead() {
    const [{ items }, index] = [this.list, this.list.indexOf(this.active)];
    return [...items.slice(index + 1), ...items.slice(0, index + 1)];
  }

  setMarking(marking) {
    this.marking = document.body.classList.toggle("marking", marking);
    $("[data-command=mode]").ariaPressed = marking;
    this.updateAll();
    if (this.row) this.go(this.active);
  }
}
