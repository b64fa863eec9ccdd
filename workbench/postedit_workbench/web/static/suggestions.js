// The list of other words for the selection. It belongs to one text and one selection, and closes if either changes.

import { explain, fromPoints, toPoints } from "./api.js";
import { $, element } from "./dom.js";
import { shown } from "./keys.js";
import { rangeOf } from "./painting.js";
import { plain, words } from "./tagged.js";
import { write } from "./tags.js";

const SETTLE = 250; // milliseconds that a selection must rest
const PHRASE = 8; // words; a longer selection is about to be typed over or copied

export class Suggestions {
  #desk;
  #box = $("#suggestions");
  #subject = "";
  #edits = [];
  #chosen = -1;
  #request;
  #timer;

  constructor(desk) {
    this.#desk = desk;
    desk.addEventListener("selection", () => this.#follow());
    desk.addEventListener("suggest", () => this.ask());
    this.#box.addEventListener("mousedown", (event) => event.preventDefault()); // the field keeps its selection
  }

  get isOpen() {
    return !this.#box.hidden;
  }

  /** When only a selection asked, a failure is not worth a message. */
  async ask(quietly = false) {
    this.close();
    const { active: segment, job } = this.#desk;
    const { target, selection } = segment;
    const { signal } = (this.#request = new AbortController());
    this.#show(element("p", { className: "waiting" }, "Looking for words…"));
    try {
      const [start, end] = [selection.start, selection.end].map((offset) => toPoints(target, offset));
      const found = await job.ask(segment, "suggest", { target, start, end }, signal);
      if (signal.aborted) return;
      const at = fromPoints(target);
      this.#edits = found.map(({ start, end, text }) => ({ start: at(start), end: at(end), text }));
      this.#show(found.length ? this.#options() : element("p", {}, "Nothing to suggest here."));
    } catch (error) {
      if (signal.aborted) return;
      if (quietly) this.close();
      else this.#show(element("p", {}, explain(error)));
    }
  }

  close() {
    clearTimeout(this.#timer);
    this.#request?.abort();
    [this.#edits, this.#chosen, this.#box.hidden] = [[], -1, true];
    this.#box.parentNode?.querySelector(".target")?.removeAttribute("aria-activedescendant");
  }

  /** These two give false if there is nothing to act on, and the key then does what it always does. */
  pick(index = this.#chosen) {
    const edit = this.#edits[index];
    if (edit) write(this.#desk.active, edit);
    return Boolean(edit);
  }

  step(direction) {
    const { length } = this.#edits;
    if (!length) return false;
    this.#chosen = (Math.max(this.#chosen, direction < 0 ? 0 : -1) + direction + length) % length;
    this.#show(this.#options());
    this.#desk.row.field.setAttribute("aria-activedescendant", `suggestion${this.#chosen}`);
    return true;
  }

  #follow() {
    const { active, marking, finder } = this.#desk;
    const { start, end } = active?.selection ?? {};
    const subject = JSON.stringify([active?.id, active?.target, start, end]);
    if (subject === this.#subject) return;
    this.#subject = subject;
    this.close();
    const isMatch = active && finder.matches(active.target).some((match) => match.start === start && match.end === end);
    const isPhrase = start < end && words(active.target.slice(start, end)).length <= PHRASE;
    if (isPhrase && !marking && !isMatch) this.#timer = setTimeout(() => this.ask(true), SETTLE);
  }

  #options() {
    const options = this.#edits.map(({ text }, index) => {
      const wording = plain(text).trim();
      const properties = { id: `suggestion${index}`, role: "option", ariaSelected: index === this.#chosen };
      const label = wording
        ? element("span", { lang: this.#desk.row.field.lang }, wording)
        : element("em", {}, "Leave out");
      return element(
        "div",
        { ...properties, onclick: () => this.pick(index) },
        label,
        element("kbd", { ariaHidden: true }, shown(`Alt+${index + 1}`)),
      );
    });
    return element("div", { role: "listbox", ariaLabel: "Suggestions" }, ...options);
  }

  /** Under the target and at the selection, or above it if there is no room. */
  #show(content) {
    const [{ row, active }, box] = [this.#desk, this.#box];
    if (!row) return;
    box.replaceChildren(content);
    row.side.append(Object.assign(box, { hidden: false }));
    const [selected, field, main] = [rangeOf(row.field, active.selection), row.field, $("main")].map((it) =>
      it.getBoundingClientRect(),
    );
    box.style.setProperty(
      "--left",
      `${Math.max(0, Math.min(selected.left - field.left, field.width - box.offsetWidth))}px`,
    );
    box.style.setProperty("--top", `${field.height}px`);
    box.classList.toggle(
      "above",
      field.bottom + box.offsetHeight > main.bottom && field.top - box.offsetHeight > main.top,
    );
  }
}
