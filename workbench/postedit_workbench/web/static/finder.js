// Find and replace. Only the segments that match are shown, and tags are never matched.

import { $, button, count, notify } from "./dom.js";
import { escape, matches, patternOf } from "./tagged.js";

export class Finder {
  #desk;
  #pattern = null;
  #undoings = [];

  constructor(desk) {
    this.#desk = desk;
    for (const id of ["#find", "#match-case", "#whole-words"]) $(id).addEventListener("input", () => this.#search());
    $("#finder").addEventListener("submit", (event) => {
      event.preventDefault();
      this.next();
    });
  }

  matches(text) {
    return matches(text, this.#pattern);
  }

  passes({ source, target }) {
    return !this.#pattern || [source, target].some((text) => this.matches(text).length);
  }

  open() {
    $("#finder").hidden = false;
    $("#find").select();
    $("#find").focus();
  }

  clear() {
    $("#finder").hidden = true;
    $("#find").value = "";
    this.#search();
  }

  /** Selects the next match in a target. */
  next() {
    const { active } = this.#desk;
    const here = active && this.matches(active.target).find(({ start }) => start >= active.selection.end);
    const segment = here ? active : this.#desk.ahead().find(({ target }) => this.matches(target).length);
    if (!segment) return notify("No target has a match.");
    const { start, end } = here || this.matches(segment.target)[0];
    this.#desk.go(segment, { start, end });
  }

  replace() {
    const { active } = this.#desk;
    const selected = ({ start, end }) => start === active.selection.start && end === active.selection.end;
    const match = active && this.matches(active.target).find(selected);
    if (match) active.edit(replacing([match]));
    this.next();
  }

  replaceAll() {
    const work = this.#desk.list.items
      .map((segment) => [segment, this.matches(segment.target)])
      .filter(([, found]) => found.length);
    if (!work.length) return notify("No target has a match.");
    this.#undoings = work.map(([segment, found]) => {
      const { confirmed } = segment;
      segment.edit(replacing(found));
      const { target } = segment;
      return () => {
        if (segment.target !== target) return;
        segment.undo();
        if (confirmed) segment.confirm(true);
      };
    });
    const undo = button("Undo", () => this.undoAll());
    notify(
      `Made ${count(work.flatMap(([, found]) => found).length, "replacement")} in ${count(work.length, "segment")}.`,
      undo,
    );
  }

  /** Takes back the last `replaceAll`, in each segment that has not changed since. */
  undoAll() {
    notify(this.#undoings.length ? "The replacements are undone." : "There are no replacements to undo.");
    for (const undoing of this.#undoings.splice(0)) undoing();
  }

  #search() {
    this.#pattern = patternOf($("#find").value, $("#match-case").checked, $("#whole-words").checked);
    this.#desk.view.apply();
  }
}

const replacing = (matches) => matches.map(({ start, end }) => ({ start, end, text: escape($("#replacement").value) }));
