// Tagged text: <g1>…</g1> is a pair, <x2/> a point and <br3/> a break, among words with &amp; &lt; and &gt;.
// An edit is {start, end, text}.

const TAG = /<\/?(?:g|x|br)\d+\/?>/g;
const CHARACTER = /<[^>]*>|&\w+;|./gsu;
const WORD =
  /<[^>]*>|&\w+;|\p{RGI_Emoji}|[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}_]|[\-'’](?=[\p{L}\p{N}])|(?<=\d)[.,:](?=\d))*|\S/gv;

export const escape = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
export const unescape = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
export const untagged = (text) => text.replace(TAG, (tag) => (tag.startsWith("<br") ? " " : ""));
export const plain = (text) => unescape(untagged(text));

const spansOf = (text, pattern) =>
  [...text.matchAll(pattern)].map(({ 0: text, index }) => ({ text, start: index, end: index + text.length }));

export const words = (text) => spansOf(text, WORD).filter((word) => !word.text.startsWith("<"));

export const tags = (text) =>
  spansOf(text, TAG).map((tag) => ({
    ...tag,
    name: tag.text.match(/\w+/)[0],
    kind: tag.text.endsWith("/>") ? "point" : tag.text.startsWith("</") ? "close" : "open",
  }));

/** What finds a plain text, and never finds it in a tag or an escape. Null for none. */
export function patternOf(text, matchCase = false, wholeWords = false) {
  const wanted = RegExp.escape(escape(text));
  const [before, after] = wholeWords ? ["(?<![\\p{L}\\p{N}])", "(?![\\p{L}\\p{N}])"] : ["", ""];
  return wanted ? new RegExp(`${before}(?<found>${wanted})${after}|<[^>]*>|&\\w+;`, matchCase ? "gu" : "giu") : null;
}

export function matches(text, pattern) {
  const found = pattern ? [...text.matchAll(pattern)].filter((match) => match.groups.found) : [];
  return found.map(({ 0: { length }, index }) => ({ kind: "found", start: index, end: index + length }));
}

export const overlap = (one, other) => one.start < other.end && other.start < one.end;

/** The whole words that a selection touches. A caret takes the word that it is in, or else one beside it. */
export function widened(text, { start, end }) {
  const all = words(text);
  const beside = all.filter((word) => word.start <= start && end <= word.end);
  const touched =
    start < end ? all.filter((word) => overlap(word, { start, end })) : [beside.find(isWord) ?? beside[0]];
  return touched[0] && { start: touched[0].start, end: touched.at(-1).end };
}

const isWord = ({ text }) => /^[\p{L}\p{N}]/u.test(text);

/** The place between words that is nearest to an offset. */
export function nearestGap(text, offset) {
  const all = words(text);
  const word = all.findLast(({ start, end }) => (start + end) / 2 <= offset);
  return word?.end ?? all[0]?.start ?? 0;
}

/** The halves of pairs that are left over once each pair that nests properly is taken away. */
export function unpaired(text) {
  const halves = [];
  for (const tag of tags(text)) {
    if (tag.kind === "close" && halves.at(-1) === `<${tag.name}>`) halves.pop();
    else if (tag.kind !== "point") halves.push(tag.text);
  }
  return halves.join("");
}

/** The edit that makes `after` of `before`. Where several would, it is the one that ends at the caret. */
export function difference(before, after, caret = 0) {
  const [old, now] = [before, after].map((text) => text.match(CHARACTER) ?? []);
  let [start, kept] = [0, 0];
  while (old.length && old.at(-1) === now.at(-1) && kept < after.length - caret) {
    kept += old.pop().length;
    now.pop();
  }
  for (let i = 0; i < old.length && old[i] === now[i]; i++) start += old[i].length;
  return { start, end: before.length - kept, text: after.slice(start, after.length - kept) };
}
