// What a memory or a glossary holds: the concordance, and the list of terms.

import { call } from "./api.js";
import { $, attempt, button, count, element } from "./dom.js";
import { paint } from "./painting.js";
import { escape, matches, patternOf, plain } from "./tagged.js";

const MOST = 50; // that the server gives
const SETTLE = 150; // milliseconds after a key

/** Opens a dialog that lists the pairs with a field's text, and gives the function that looks again. */
function browse(dialog, field, collection, { part, noun, tagged, identity, changed }) {
  const [error, status, list] = [".error", "[role=status]", "ul"].map((selector) => dialog.querySelector(selector));
  const path = `/collections/${collection.id}/${part}`;
  let [request, timer] = [];

  const side = (text, lang) => {
    const found = matches(text, patternOf(field.value.trim()));
    return element("p", { dir: "auto", lang: lang.replaceAll("_", "-") }, ...paint(text, found));
  };

  function item(pair) {
    const [source, target] = [pair.source, pair.target].map((text) => (tagged ? text : escape(text)));
    const remove = button("Remove", null, "quiet");
    remove.ariaLabel = `Remove ${plain(source)}`;
    remove.onclick = () => {
      if (remove.className === "quiet")
        return Object.assign(remove, { className: "danger", textContent: "Sure?", ariaLabel: "Sure? Remove it" });
      attempt(error, async () => {
        await call("DELETE", `${path}?${new URLSearchParams(identity(pair))}`);
        field.focus();
        changed();
        await search();
      });
    };
    return element("li", {}, side(source, collection.source_lang), side(target, collection.target_lang), remove);
  }

  async function search() {
    request?.abort();
    const { signal } = (request = new AbortController());
    const query = new URLSearchParams({ text: field.value });
    const pairs = await call("GET", `${path}?${query}`, undefined, signal).catch((failure) => {
      if (!signal.aborted) throw failure;
    });
    if (signal.aborted) return;
    list.replaceChildren(...pairs.map(item));
    status.textContent = pairs.length < MOST ? count(pairs.length, ...noun) : `The first ${count(MOST, ...noun)}`;
  }

  field.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => attempt(error, search), SETTLE);
  };
  dialog.onclose = () => (clearTimeout(timer), request?.abort());
  list.replaceChildren();
  status.textContent = "";
  dialog.showModal();
  field.select();
  attempt(error, search);
  return search;
}

export function concordance(memory, changed, text = "") {
  const field = Object.assign($("#concordance input"), { value: text });
  $("#concordance h2").textContent = `Concordance: ${memory.name}`;
  const identity = ({ id }) => ({ entry: id });
  browse($("#concordance"), field, memory, {
    part: "entries",
    noun: ["entry", "entries"],
    tagged: true,
    identity,
    changed,
  });
}

/** The source term that is being typed filters the list, so that a term which it already has is seen. */
export function terms(glossary, changed, proposal = { source: "", target: "" }) {
  const form = $("#term");
  const { source, target } = form.elements;
  [source.value, target.value] = [proposal.source, proposal.target];
  [source.lang, target.lang] = [glossary.source_lang, glossary.target_lang].map((tag) => tag.replaceAll("_", "-"));
  $("#terms h2").textContent = `Glossary: ${glossary.name}`;
  const identity = ({ source }) => ({ source });
  const search = browse($("#terms"), source, glossary, { part: "terms", noun: ["term"], identity, changed });
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt($("#terms .error"), async () => {
      const term = { source: source.value, target: target.value };
      await call("PUT", `/collections/${glossary.id}/terms`, term);
      form.reset();
      source.focus();
      await search();
      changed(term);
    });
  };
}
