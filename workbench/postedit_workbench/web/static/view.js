// Which segments are shown, and in what order. A segment keeps its place while it is being worked on.

import { $, count } from "./dom.js";
import { STATES } from "./wording.js";

const below =
  (limit) =>
  ({ quality }) =>
    quality !== null && quality < limit;

const FILTERS = {
  all: () => true,
  unconfirmed: (segment) => !segment.confirmed,
  edited: (segment) => segment.state === "person",
  confirmed: (segment) => segment.confirmed,
  doubtful: (segment) => segment.doubtful,
  problems: (segment) => segment.problems.length > 0,
  below80: below(0.8),
  below60: below(0.6),
};

const RANKS = {
  document: () => 0,
  worst: (segment) => segment.quality ?? 2,
  best: (segment) => -(segment.quality ?? -1),
  state: (segment) => Object.keys(STATES).indexOf(segment.state),
};

export class View {
  #desk;
  #ranks = new Map(); // of the segments shown, as they were when first shown
  #waiting = []; // those among them that were not yet translated

  constructor(desk) {
    this.#desk = desk;
    for (const choice of [$("#filter"), $("#sort")]) choice.addEventListener("change", () => this.apply());
  }

  apply() {
    this.#ranks.clear();
    $("main").scrollTop = 0;
    this.extend();
    if (this.#desk.list.indexOf(this.#desk.active) < 0) this.#desk.activate(null);
    this.#desk.updateAll();
  }

  reset() {
    $("#filter").value = "all";
    this.#desk.finder.clear();
  }

  /** Takes in new segments. */
  extend() {
    const { job, finder, list } = this.#desk;
    const [passes, rank, ranks] = [FILTERS[$("#filter").value], RANKS[$("#sort").value], this.#ranks];
    for (const segment of this.#waiting) if (segment !== this.#desk.active) ranks.delete(segment);
    const shown = job.segments.filter((segment) => ranks.has(segment) || (passes(segment) && finder.passes(segment)));
    for (const segment of shown) if (!ranks.has(segment)) ranks.set(segment, rank(segment));
    this.#waiting = shown.filter((segment) => segment.state === "pending");
    list.show(shown.sort((a, b) => ranks.get(a) - ranks.get(b)));
    $("#shown").textContent = shown.length < job.segments.length ? count(shown.length, "segment") : "";
    $("#nothing").hidden = shown.length > 0;
  }
}
