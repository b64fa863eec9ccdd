// Memories and glossaries: choosing one, and making a new one.

import { call } from "./api.js";
import { $, attempt } from "./dom.js";

export const KINDS = ["memory", "glossary"];
const NEW = "new";

const base = (tag) => tag.toLowerCase().split(/[-_]/)[0];

export const listCollections = () => call("GET", "/collections");

/** Asks for its name. Null if the person thinks better of it. */
export function create(kind, { source_lang, target_lang }) {
  const [dialog, form, error] = [$("#naming"), $("#naming form"), $("#naming .error")];
  const { promise, resolve } = Promise.withResolvers();
  form.reset();
  [$("#naming h2").textContent, error.textContent] = [`New ${kind}`, ""];
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(error, async () => {
      resolve(await call("POST", "/collections", { kind, name: $("#naming input").value, source_lang, target_lang }));
      dialog.close();
    });
  };
  dialog.onclose = () => resolve(null);
  dialog.showModal();
  return promise;
}

/** Fills a select with those of its kind for a pair of languages. `created` is told of a new one. */
export function offer(select, collections, pair, chosen = select.value, created = () => {}) {
  const kind = select.name;
  const fits = (one) =>
    one.kind === kind && ["source_lang", "target_lang"].every((s) => base(one[s]) === base(pair[s]));
  const option = ({ id, name }) => new Option(name, id, false, `${id}` === `${chosen}`);
  select.replaceChildren(new Option("None", ""), ...collections.filter(fits).map(option), new Option("New…", NEW));
  select.onchange = async () => {
    if (select.value !== NEW) return (chosen = select.value);
    select.value = chosen ?? "";
    const made = await create(kind, pair);
    if (!made) return;
    offer(select, [...collections, made], pair, made.id, created);
    created();
  };
}
