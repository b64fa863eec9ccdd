// What the page calls states, problems and languages. States are in the order in which they sort.

export const STATES = {
  pending: "Waiting",
  machine: "Draft",
  file: "From file",
  memory: "Memory",
  repetition: "Repetition",
  person: "Edited",
  confirmed: "Confirmed",
};

const PROBLEMS = {
  empty: () => "No translation",
  loop: () => "The model repeated itself",
  copied: () => "Seems to be untranslated",
  too_short: () => "Very short: something may be missing",
  lost_number: (text) => `The number ${text} is missing or written wrongly`,
  invented_number: (text) => `The number ${text} is not in the source`,
  misplaced_span: (text) => `Check the place of ${text}`,
  lost_quotes: () => "Quotation marks are missing",
  formality: () => "Wrong form of address",
  not_filled: () => "The model found no other words",
  missing_term: (text) => `The term ${text} is missing`,
  missing_tag: (text) => `Tag ${text.replace(/\D/g, "")} is missing`,
  not_translated: (text) => `Not translated: ${text}`,
};

export const describe = ({ kind, text }) => PROBLEMS[kind]?.(text) ?? `${kind.replaceAll("_", " ")} ${text}`;

export const pairName = (source, target) => `${language(source)} → ${language(target)}`;

function language(tag) {
  try {
    return new Intl.DisplayNames("en", { type: "language" }).of(tag.replaceAll("_", "-"));
  } catch {
    return tag; // a file may name anything
  }
}
