// The document's memory and glossary: what they have for the active segment, and the commands that use them.

import { call } from "./api.js";
import { concordance, terms } from "./browsing.js";
import { KINDS, listCollections, offer } from "./collections.js";
import { $, attempt, button, count, element, fill, notify } from "./dom.js";
import { shown } from "./keys.js";
import { paint, selectionIn } from "./painting.js";
import { caret } from "./segment.js";
import { escape, overlap, plain, widened } from "./tagged.js";
import { write } from "./tags.js";

export const MATCH_KEYS = ["Alt+7", "Alt+8", "Alt+9"];
const SURE = 0.4; // links from this weight on make the best alignment
const NOTHING = { matches: [], terms: [] };

export class Aids {
  #desk;
  #box = $("#aids");
  #found = NOTHING;
  #subject = "";
  #named = "";
  #request;

  constructor(desk) {
    this.#desk = desk;
    desk.addEventListener("selection", () => this.#follow());
    desk.job.on("synced", () => (this.#follow(), this.#name()));
    this.#box.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
  }

  take(index) {
    const [match, segment] = [this.#matches[index], this.#desk.active];
    if (!match) notify("The memory has no such match.");
    else if (!segment.rewrite(match.target, { selection: caret(0) })) notify("That would break a pair of tags.");
    this.#desk.go(segment);
  }

  async search() {
    const { source, target, inSource } = this.#selected();
    const memory = await this.#attached("memory");
    if (!memory) return;
    this.#returnFrom($("#concordance"));
    concordance(memory, () => this.#load(), inSource ? source : target);
  }

  async addTerm() {
    const proposal = this.#selected();
    const glossary = await this.#attached("glossary");
    if (!glossary) return;
    this.#returnFrom($("#terms"));
    terms(glossary, (added) => this.#termsChanged(added), proposal);
  }

  async choose(reason = "") {
    const [{ job }, form, error] = [this.#desk, $("#attach form"), $("#attach .error")];
    const collections = await listCollections().catch((failure) => notify(failure.message));
    if (!collections) return;
    for (const kind of KINDS) offer(form.elements[kind], collections, job.document, job.document[kind]);
    [$("#attach-reason").textContent, error.textContent] = [reason, ""];
    form.onsubmit = (event) => {
      event.preventDefault();
      attempt(error, async () => {
        const chosen = KINDS.map((kind) => [kind, Number(form.elements[kind].value) || null]);
        await job.outbox.flush();
        await call("PATCH", job.path, Object.fromEntries(chosen));
        $("#attach").close();
        await job.sync();
        this.#offerRedo("");
      });
    };
    $("#attach").showModal();
  }

  async redo() {
    const { job } = this.#desk;
    try {
      await job.outbox.flush();
      const drafts = await call("POST", `${job.path}/redo`);
      notify(drafts ? `Translating ${count(drafts, "draft")} again.` : "No untouched draft lacks a term.");
      await job.sync();
    } catch (error) {
      notify(error.message);
    }
  }

  /** An exact match that is in use is no news. */
  get #matches() {
    return this.#found.matches.filter(({ percent, target }) => percent < 100 || target !== this.#desk.active.target);
  }

  /** A dialog's field takes the browser's selection, so the segment's is put back. */
  #returnFrom(dialog) {
    const { active } = this.#desk;
    const selection = active?.selection;
    dialog.addEventListener("close", () => active && this.#desk.go(active, selection), { once: true });
  }

  async #attached(kind) {
    const id = this.#desk.job.document?.[kind];
    const found = (await listCollections().catch(() => [])).find((collection) => collection.id === id);
    if (!found) this.choose(`This document has no ${kind} yet.`);
    return found;
  }

  /** The selected words of either side, and those of the other side that are linked to them. */
  #selected() {
    const anchor = getSelection().anchorNode?.parentElement?.closest(".source");
    const inSource = anchor && !getSelection().isCollapsed && selectionIn(anchor);
    const segment = inSource ? this.#desk.rowOf(anchor).segment : this.#desk.active;
    const { start, end } = inSource || segment?.selection || caret(0);
    const [own, other] = inSource ? ["source", "target"] : ["target", "source"];
    const span = start < end && widened(segment[own], { start, end });
    if (!span) return { source: "", target: "" };
    const linked = segment.spans
      .filter(({ kind, weight }) => kind === "link" && weight >= SURE)
      .map((link) => ({ target: link, source: { start: link.source[0], end: link.source[1] } }))
      .filter((link) => overlap(link[own], span))
      .map((link) => link[other]);
    const counterpart = {
      start: Math.min(...linked.map((s) => s.start)),
      end: Math.max(0, ...linked.map((s) => s.end)),
    };
    const words = (side, { start, end }) => plain(segment[side].slice(start, end)).replace(/\s+/g, " ").slice(0, 200);
    return { [own]: words(own, span), [other]: words(other, counterpart), inSource };
  }

  async #termsChanged(added) {
    if (added) $("#terms").close();
    this.#load();
    await this.#desk.job.sync();
    if (added) this.#offerRedo(`Added ${added.source} → ${added.target}. `);
  }

  #offerRedo(news) {
    const lacks = ({ state, problems }) => state === "machine" && problems.some(({ kind }) => kind === "missing_term");
    const { length } = this.#desk.job.segments.filter(lacks);
    const redo = button("Translate again", () => this.redo());
    if (length) notify(`${news}A term is missing in ${count(length, "draft")}.`, redo);
    else if (news) notify(news);
  }

  /** The header says whose memory and glossary these are. */
  async #name() {
    const ids = KINDS.map((kind) => this.#desk.job.document[kind]);
    if (`${ids}` === this.#named) return;
    this.#named = `${ids}`;
    const all = ids.some(Boolean) ? await listCollections().catch(() => []) : [];
    const names = all.filter(({ id }) => ids.includes(id)).map(({ kind, name }) => `${kind} ${name}`);
    $("#attached").textContent = names.length ? `With ${names.join(" and ")}` : "";
  }

  #follow() {
    const { active, job } = this.#desk;
    const subject = JSON.stringify([active?.id, active?.source, job.document?.memory, job.document?.glossary]);
    if (subject !== this.#subject) {
      [this.#subject, this.#found] = [subject, NOTHING];
      this.#load();
    }
    this.#show();
  }

  /** After the edits before it, since a segment that was just confirmed is often the best match. */
  async #load() {
    const { active, job } = this.#desk;
    this.#request?.abort();
    if (!active || !(job.document.memory || job.document.glossary)) return;
    const { signal } = (this.#request = new AbortController());
    await job.outbox.flush();
    const found = await call("GET", `${job.path}/segments/${active.id}/aids`, undefined, signal).catch(() => null);
    if (signal.aborted) return;
    this.#found = found ?? NOTHING;
    this.#show();
  }

  #show() {
    const [{ row, list }, box] = [this.#desk, this.#box];
    const parts = row ? [...this.#matches.map((match, index) => this.#match(match, index)), ...this.#terms()] : [];
    if (row && box.parentNode !== row.element) row.element.append(box);
    box.hidden = !parts.length;
    if (fill(box, parts)) list.refresh();
  }

  #match({ percent, differences, target }, index) {
    const { source, field } = this.#desk.row;
    const steps = differences.flatMap(({ old, new: now }) =>
      old === now ? paint(old) : [old && element("del", {}, ...paint(old)), now && element("ins", {}, ...paint(now))],
    );
    const use = button("Use", () => this.take(index));
    Object.assign(use, { ariaLabel: `Use match ${index + 1}`, title: `Use this match (${shown(MATCH_KEYS[index])})` });
    return element(
      "div",
      { className: "match" },
      element("span", { className: "percent", title: "Match in the memory" }, `${percent}%`),
      element("p", { className: "was", dir: "auto", lang: source.lang }, ...steps),
      element("p", { className: "became", dir: "auto", lang: field.lang }, ...paint(target)),
      use,
    );
  }

  #terms() {
    const term = ({ source, target }) => {
      const insert = button(`${source} → `, () => {
        const { active } = this.#desk;
        const { start, end } = active.selection;
        const [before, after] = [plain(active.target.slice(0, start)), plain(active.target.slice(end))];
        const spaces = [/[\p{L}\p{N},.;:!?]$/u.test(before), /^[\p{L}\p{N}]/u.test(after)].map((is) => (is ? " " : ""));
        write(active, { start, end, text: spaces.join(escape(target)) });
        this.#desk.go(active);
      });
      insert.append(element("b", {}, target));
      return Object.assign(insert, { title: "Put this term at the selection" });
    };
    return this.#found.terms.length ? [element("div", { className: "terms" }, ...this.#found.terms.map(term))] : [];
  }
}
