// The last look before a file leaves: what is missing or changed, and then the download.

import { download } from "./api.js";
import { $, attempt, button, count, element } from "./dom.js";
import { describe } from "./wording.js";

const SERIOUS = ["missing_tag", "lost_number", "invented_number", "missing_term", "empty"];
const LISTED = 200;

export async function review(desk) {
  const { job } = desk;
  await job.outbox.flush();
  await job.sync();
  if (!job.document) return;
  const faults = (segment) => (segment.state === "pending" ? [{ kind: "empty" }] : segment.problems);
  const findings = job.segments.flatMap((segment) =>
    faults(segment)
      .filter(({ kind }) => SERIOUS.includes(kind))
      .map((problem) => [segment, problem]),
  );
  const items = findings.slice(0, LISTED).map(([segment, problem]) => {
    const visit = button(`Segment ${segment.number}`, () => {
      $("#export").close();
      desk.go(segment);
    });
    return element("li", {}, visit, describe(problem));
  });
  if (findings.length > LISTED) items.push(element("li", {}, `and ${findings.length - LISTED} more`));
  const [open, unsaved] = [job.segments.filter((segment) => !segment.confirmed).length, job.outbox.entries.size];
  $("#findings").replaceChildren(...items);
  $("#summary").textContent = [
    findings.length
      ? `${count(findings.length, "thing")} to check.`
      : "No missing tags or terms, changed numbers or empty targets.",
    open ? `${count(open, "segment")} not confirmed.` : "Every segment is confirmed.",
  ].join(" ");
  $("#export .error").textContent = unsaved ? `The file will lack ${count(unsaved, "unsaved edit")}.` : "";
  $("#as-original").textContent = `Download ${job.document.name.match(/\.(\w{1,9})$/)?.[1].toUpperCase() ?? "text"}`;
  $("#as-original").onclick = () => save(job, "original");
  $("#as-xliff").onclick = () => save(job, "xliff");
  $("#export").showModal();
}

const save = (job, format) =>
  attempt($("#export .error"), async () => {
    await download(`${job.path}/export?format=${format}`);
    $("#export").close();
  });
