// Whether the work is saved, how far it has come, and whatever stands in its way.

import { $, button, count, element, fill } from "./dom.js";
import { plain } from "./tagged.js";

export function showStatus(desk) {
  const { job } = desk;
  const { entries } = job.outbox;
  let due = false; // many changes in one turn, as from replacing in every segment, are shown once
  const troubled = () => [...entries].filter(([, entry]) => entry.trouble).map(([id]) => id);

  function saving() {
    if (troubled().length) return ["trouble", `Not saved: ${count(troubled().length, "conflict")}`];
    if (entries.size) return job.outbox.failure ? ["trouble", "Not saved yet"] : ["saving", "Saving…"];
    return ["saved", "Saved"];
  }

  function* notices() {
    const notice = (...children) => element("p", {}, ...children);
    const failure = (entries.size && job.outbox.failure) || job.failure;
    if (failure?.status === 401) yield notice("You are signed out.", element("a", { href: "/login" }, "Sign in"));
    else if (failure?.status === 404)
      yield notice("This document has been deleted.", element("a", { href: "/" }, "All documents"));
    else if (failure)
      yield notice(
        `${failure.status ? `${failure.message}.` : "The server does not answer."} Your typing is kept here, and will be sent again.`,
      );
    else if (job.stalled) yield notice("The models are not answering. Typing, saving and export still work.");
    for (const id of troubled()) {
      const segment = job.get(id);
      if (!segment) {
        const text = element("q", {}, plain(job.outbox.latest(id).target));
        yield notice(
          "A segment was joined to another elsewhere, before this was saved:",
          text,
          button("Discard", () => job.resolve(id)),
        );
      } else if (segment !== desk.active) {
        yield notice(
          `Segment ${segment.number} has a conflict.`,
          button("Show", () => desk.go(segment)),
        );
      }
    }
  }

  function show() {
    due = false;
    const [state, words] = saving();
    $("#saving").className = state;
    fill($("#saving"), [new Text(words)]);
    fill($("#notices"), [...notices().take(3)]);
    if (!job.document) return;
    const { length } = job.segments;
    const [confirmed, pending] = ["confirmed", "pending"].map(
      (state) => job.segments.filter((s) => s.state === state).length,
    );
    Object.assign($("#progress progress"), { value: confirmed, max: length });
    $("#progress span").textContent = pending ? `Translating: ${pending} to go` : `${confirmed} of ${length} confirmed`;
  }

  job.on("status", () => {
    if (!due) queueMicrotask(show);
    due = true;
  });
  addEventListener("beforeunload", (event) => entries.size && event.preventDefault());
}
