// The first page's list of memories and glossaries.

import { call, download } from "./api.js";
import { concordance, terms } from "./browsing.js";
import { create, KINDS } from "./collections.js";
import { $, attempt, button, count, element, fill } from "./dom.js";
import { pairName } from "./wording.js";

const ABOUT = {
  memory: { title: "Memory", noun: ["entry", "entries"], files: ".tmx", open: concordance },
  glossary: { title: "Glossary", noun: ["term"], files: ".csv,.tsv,.txt", open: terms },
};

/** `refresh` lists them again, and `pair` gives the languages of a new one. */
export function shelf(refresh, pair, askToDelete) {
  const [error, status, input] = [$("#collections .error"), $("#collections [role=status]"), $("#import")];

  function load({ id, kind, name }) {
    input.accept = ABOUT[kind].files;
    input.onchange = () =>
      attempt(error, async () => {
        const [[file], form] = [input.files, new FormData()];
        form.set("id", id);
        form.set("file", file);
        [input.value, status.textContent] = ["", `Importing ${file.name}…`];
        const { summary } = await call("POST", "/collections/import", form).finally(() => (status.textContent = ""));
        status.textContent = `${name}: ${summary}.`;
        await refresh();
      });
    input.click();
  }

  function item(collection) {
    const { id, kind, name, source_lang, target_lang, size } = collection;
    const { title, noun, open } = ABOUT[kind];
    const action = (label, run) =>
      Object.assign(button(label, run, "quiet"), { ariaLabel: `${label} ${kind} ${name}` });
    const made = element(
      "li",
      {},
      element("strong", { dir: "auto" }, name),
      element("small", {}, `${title} · ${pairName(source_lang, target_lang)} · ${count(size, ...noun)}`),
      element(
        "div",
        {},
        action("Open", () => open(collection, () => attempt(error, refresh))),
        action("Import", () => load(collection)),
        action("Export", () => attempt(error, () => download(`/collections/${id}/export`))),
        action("Delete", () => askToDelete(name, `and all that this ${kind} holds`, `/collections/${id}`)),
      ),
    );
    made.dataset.id = id;
    return made;
  }

  for (const kind of KINDS)
    $(`#new-${kind}`).onclick = () => attempt(error, async () => (await create(kind, pair())) && refresh());

  /** A row is kept while only its size changes, so that its buttons keep the focus. */
  return (collections) => {
    const list = $("#collections ul");
    const items = collections.map(item);
    for (const made of items)
      list.querySelector(`[data-id="${made.dataset.id}"] small`)?.replaceChildren(made.children[1].textContent);
    fill(list, items);
    list.hidden = !collections.length;
  };
}
