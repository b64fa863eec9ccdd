// The open document, kept in step with the server. It announces "segment", "order", "synced", "filled" and "status".

import { call } from "./api.js";
import { Outbox } from "./outbox.js";
import { Segment } from "./segment.js";

const [POLL, PATIENCE] = [800, 30_000]; // milliseconds
const DETAILS = 200; // segments in one request

export class Job extends EventTarget {
  document = null;
  segments = [];
  stalled = false;
  failure = null;
  #byId = new Map();
  #asked = new WeakMap(); // for a segment, the revision at which its detail was asked for
  #syncing = Promise.resolve();

  constructor(key) {
    super();
    this.path = `/documents/${key}`;
    this.outbox = new Outbox(key, (id, outcome) => this.#answered(id, outcome));
  }

  on(type, listener) {
    this.addEventListener(type, (event) => listener(event.detail));
  }

  get(id) {
    return this.#byId.get(id);
  }

  async open() {
    do await this.sync();
    while (!this.document && (await pause(POLL)));
    for (const id of this.outbox.recover()) this.#show(this.get(id), this.outbox.latest(id));
    this.#announce("status");
    this.#poll();
  }

  sync() {
    return (this.#syncing = this.#syncing.then(() => this.#fetchNews()));
  }

  /** Asks a model about a segment, or changes its cut. */
  ask(segment, verb, body, signal) {
    return call("POST", `${this.path}/segments/${segment.id}/${verb}`, body, signal);
  }

  /** Only segments that come into view get their estimates and alignment. */
  async describe(segments) {
    const due = segments.filter((s) => this.#asked.get(s) !== s.saved.revision).slice(0, DETAILS);
    if (!due.length) return;
    for (const segment of due) this.#asked.set(segment, segment.saved.revision);
    try {
      for (const detail of await call("GET", `${this.path}/segments?${due.map(({ id }) => `id=${id}`).join("&")}`)) {
        const segment = this.get(detail.segment.id);
        segment?.describe(detail, this.thresholds);
        if (segment) this.#announce("segment", segment);
      }
    } catch {
      for (const segment of due) this.#asked.delete(segment);
    }
  }

  edited(segment, toSave) {
    if (toSave) this.outbox.put(segment);
    this.#announce("segment", segment);
    this.#announce("status");
  }

  /** Ends a conflict, for this page's text or the server's. */
  resolve(id, mine) {
    this.outbox.drop(id);
    const segment = this.get(id);
    if (mine) this.outbox.put(segment);
    else this.#show(segment, segment?.saved);
    if (segment) this.#announce("segment", segment);
    this.#announce("status");
  }

  async #poll() {
    while (await pause(POLL)) if (!document.hidden) await this.sync();
  }

  async #fetchNews() {
    try {
      const since = this.document?.revision ?? 0;
      const news = await call("GET", `${this.path}?since=${since}`, undefined, AbortSignal.timeout(PATIENCE));
      Object.assign(this, {
        document: news.document,
        stalled: news.stalled,
        thresholds: news.thresholds,
        failure: null,
      });
      const reordered =
        news.removed.length || news.segments.some(({ id }) => (this.get(id)?.state ?? "pending") === "pending");
      for (const saved of news.segments) {
        if (this.get(saved.id)) this.#accept(saved);
        else this.#byId.set(saved.id, new Segment(this, saved));
      }
      for (const id of news.removed) this.#byId.delete(id);
      if (reordered) this.#order();
      this.#announce("synced");
    } catch (error) {
      this.failure = error;
    }
    this.#announce("status");
  }

  #order() {
    this.segments = [...this.#byId.values()].sort(({ saved: a }, { saved: b }) => a.unit - b.unit || a.start - b.start);
    this.segments.forEach((segment, index) => (segment.number = index + 1));
    this.#announce("order");
  }

  /** The server's text replaces this page's only when no edit is on its way. */
  #accept(saved) {
    const segment = this.get(saved.id);
    if (!segment) return;
    if (saved.revision >= segment.saved.revision) segment.saved = saved;
    const { target, confirmed } = this.outbox.entries.has(saved.id) ? segment : segment.saved;
    this.#show(segment, { source: segment.saved.source, target, confirmed });
  }

  #show(segment, text) {
    if (!segment) return;
    segment.adopt(text);
    this.#announce("segment", segment);
  }

  #answered(id, outcome) {
    if (outcome?.segment) this.#accept(outcome.segment);
    else if (this.get(id)) this.#announce("segment", this.get(id));
    if (outcome?.filled) this.sync().then(() => this.#announce("filled", outcome.filled));
    this.#announce("status");
  }

  #announce(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds, true));
