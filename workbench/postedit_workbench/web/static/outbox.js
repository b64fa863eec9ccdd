// Edits that the server has not acknowledged. They wait in localStorage too, for a page that is opened later.
//
// An entry's `edit` is sent unchanged until it is answered, since the server may have saved it and the answer been
// lost. Newer typing waits in `next`. `trouble` is an outcome that only a person can settle.

import { call } from "./api.js";

const BATCH = { edits: 200, characters: 500_000 };
const [RETRY, PATIENCE] = [1000, 30_000]; // milliseconds
const TAB = crypto.getRandomValues(new Uint32Array(2)).join("-");

const prefix = (key) => `postedit/${key}/`;

function stored(key) {
  try {
    return Object.keys(localStorage).filter((name) => name.startsWith(prefix(key)));
  } catch {
    return []; // the browser allows no storage
  }
}

export const forget = (key) => stored(key).forEach((name) => localStorage.removeItem(name));

export class Outbox {
  entries = new Map();
  failure = null;
  #key;
  #answered;
  #sending = null;
  #retry;

  /** `answered` gets each outcome with its segment's id, and nothing when sending fails or ends. */
  constructor(key, answered) {
    [this.#key, this.#answered] = [key, answered];
  }

  latest(id) {
    const entry = this.entries.get(id);
    return entry && (entry.next ?? entry.edit);
  }

  /** Takes over what other pages left, one entry a segment. Gives those segments' ids. */
  recover() {
    const ids = [];
    for (const name of stored(this.#key)) {
      const { edit, next } = JSON.parse(localStorage.getItem(name)) ?? {};
      if (!edit || this.entries.has(edit.id)) continue;
      this.#keep(edit.id, { edit, next });
      localStorage.removeItem(name);
      ids.push(edit.id);
    }
    this.flush();
    return ids;
  }

  put({ id, saved: { version }, target, confirmed }) {
    const entry = this.entries.get(id);
    this.#keep(id, entry ? { ...entry, next: { target, confirmed } } : { edit: { id, version, target, confirmed } });
    this.flush();
  }

  drop(id) {
    this.#keep(id, null);
  }

  /** Ends when all that can be sent is saved, or the server has failed once. */
  flush() {
    return (this.#sending ??= Promise.resolve().then(() => this.#drain()));
  }

  async #drain() {
    try {
      for (let edits; (edits = this.#batch()).length;) {
        const outcomes = await this.#send(edits);
        this.failure = null;
        outcomes.forEach((outcome, index) => this.#settle(edits[index].id, outcome));
      }
    } catch (error) {
      this.failure = error;
      clearTimeout(this.#retry);
      this.#retry = setTimeout(() => this.flush(), RETRY);
    }
    this.#sending = null;
    this.#answered();
  }

  /** What is too large now always will be, and must not hold up the edits behind it. */
  #send(edits) {
    const path = `/documents/${this.#key}/segments`;
    return call("PATCH", path, edits, AbortSignal.timeout(PATIENCE)).catch((error) => {
      if (error.status !== 413) throw error;
      return edits.map(() => ({ status: "refused", reason: error.message }));
    });
  }

  #batch() {
    let characters = 0;
    const ready = this.entries.values().filter((entry) => !entry.trouble);
    const edits = ready.take(BATCH.edits).map((entry) => entry.edit);
    return [...edits].filter((edit, index) => (characters += edit.target.length) < BATCH.characters || !index);
  }

  #settle(id, outcome) {
    const { edit, next } = this.entries.get(id);
    if (outcome.status !== "saved") this.#keep(id, { edit, next, trouble: outcome });
    else this.#keep(id, next && { edit: { id, version: outcome.segment.version, ...next } });
    this.#answered(id, outcome);
  }

  #keep(id, entry) {
    if (entry) this.entries.set(id, entry);
    else this.entries.delete(id);
    const name = `${prefix(this.#key)}${id}/${TAB}`;
    try {
      if (entry) localStorage.setItem(name, JSON.stringify({ edit: entry.edit, next: entry.next }));
      else localStorage.removeItem(name);
    } catch {
      // Storage is full or forbidden. The entry is still sent, and the page warns before it closes.
    }
  }
}
