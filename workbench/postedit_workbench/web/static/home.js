// The first page: a new document, and the list of those in the store.

import { call } from "./api.js";
import { listCollections, offer } from "./collections.js";
import { $, attempt, button, count, element, fill } from "./dom.js";
import { forget } from "./outbox.js";
import { shelf } from "./shelf.js";
import { pairName } from "./wording.js";

const REFRESH = 2000; // milliseconds, while a document is being translated
const ADDRESSED = "en-de"; // the pair whose model knows Sie and du
const when = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
let timer, collections;

const showShelf = shelf(list, pair, askToDelete);

function pair() {
  const [source_lang, target_lang] = $("#pair").value.split("-");
  return { source_lang, target_lang };
}

async function add(files) {
  const formality = $("#formality").disabled ? "" : $("#formality").value;
  const [memory, glossary] = [$("#memory").value, $("#glossary").value];
  const refusals = [];
  $("#new").ariaBusy = true;
  for (const file of files) {
    const form = new FormData();
    for (const [name, value] of Object.entries({ file, ...pair(), formality, memory, glossary }))
      if (value) form.set(name, value);
    try {
      const { id } = await call("POST", "/documents", form);
      if (files.length === 1) location.assign(`/documents/${id}`);
      else await list();
    } catch (error) {
      refusals.push(error.message);
    }
  }
  $("#new").ariaBusy = false;
  $("#error").textContent = refusals.join("\n");
}

function askToDelete(name, what, path, deleted = () => {}) {
  [$("#doomed").textContent, $("#doomed-too").textContent] = [name, what];
  $("#delete").onclick = () =>
    attempt($("#error"), async () => {
      await call("DELETE", path);
      deleted();
      await list();
    });
  $("#deletion").showModal();
}

function entry(item) {
  const { id, name, source_lang, target_lang, updated, segments, pending, confirmed } = item;
  const work = `and all work on it${item.memory ? ", except what is in its memory," : ""}`;
  const progress = pending
    ? `Translating: ${pending} to go`
    : `${confirmed} of ${count(segments, "segment")} confirmed`;
  return element(
    "li",
    {},
    element("a", { href: `/documents/${id}`, dir: "auto" }, name),
    element("small", {}, `${pairName(source_lang, target_lang)} · ${when.format(1000 * updated)}`),
    element("label", {}, element("progress", { max: segments, value: confirmed }), progress),
    Object.assign(
      button("Delete", () => askToDelete(name, work, `/documents/${id}`, () => forget(id)), "quiet"),
      { ariaLabel: `Delete ${name}` },
    ),
  );
}

async function list() {
  const [{ documents, pairs }, fresh] = await Promise.all([call("GET", "/documents"), listCollections()]);
  if (!$("#pair").length)
    $("#pair").append(
      ...pairs.map((pair) => new Option(pairName(...pair.split("-")), pair, pair === ADDRESSED, pair === ADDRESSED)),
    );
  if (JSON.stringify(fresh) !== JSON.stringify(collections)) {
    showShelf((collections = fresh));
    $("#pair").onchange();
  }
  fill($("#documents ul"), documents.map(entry));
  [$("#documents").hidden, $("#offer").hidden] = [!documents.length, documents.length > 0];
  clearTimeout(timer);
  if (documents.some(({ pending }) => pending)) timer = setTimeout(() => list().catch(() => {}), REFRESH);
}

$("#pair").onchange = () => {
  $("#formality").disabled = $("#pair").value !== ADDRESSED;
  for (const select of [$("#memory"), $("#glossary")])
    offer(select, collections, pair(), select.value, () => attempt($("#error"), list));
};
$("#choose").onclick = () => $("#file").click();
$("#file").onchange = ({ target }) => add([...target.files]).then(() => (target.value = ""));
$("#sample").onclick = () =>
  attempt($("#error"), async () => add([new File([await (await fetch("/static/sample.html")).blob()], "Sample.html")]));
$("#new").onsubmit = (event) => {
  event.preventDefault();
  const text = $("#text").value;
  const title = text
    .match(/[\p{L}\p{N}]+/gu)
    ?.slice(0, 5)
    .join(" ")
    .slice(0, 60)
    .toWellFormed();
  add([new File([text], `${title ?? "Text"}.txt`)]);
};
$("#text").onkeydown = (event) =>
  event.key === "Enter" && (event.ctrlKey || event.metaKey) && $("#new").requestSubmit();
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") add([...event.dataTransfer.files]);
  });
}
addEventListener("pageshow", ({ persisted }) => persisted && attempt($("#error"), list));
attempt($("#error"), list);
