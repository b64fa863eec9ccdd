// Binds commands to their keys and buttons, and lists them.

import { $, element } from "./dom.js";

// On a Mac, Option types characters, so Control stands in for Alt, and Command for Ctrl.
const MAC = /Mac|iP/.test(navigator.platform);
const SHOWN = { ArrowDown: "↓", ArrowUp: "↑", Escape: "Esc", ...(MAC && { Ctrl: "⌘", Alt: "⌃" }) };

export const shown = (chord) => chord.replace(/\w+/g, (name) => SHOWN[name] ?? name);

function chordOf(event) {
  const [control, alt, other] = MAC
    ? [event.metaKey, event.ctrlKey, event.altKey]
    : [event.ctrlKey, event.altKey, event.metaKey];
  if (other) return null;
  if (!control && !alt && event.key.length === 1) return event.key;
  // Where a layout has no Latin letter or no plain digit on a key, the key's place counts.
  const [, letter, digit] = event.code.match(/^(?:Key(.)|Digit(.))$/) ?? [];
  const key = digit ?? (event.key.length > 1 ? event.key : event.key < "\x7f" ? event.key.toUpperCase() : letter);
  return [control && "Ctrl", alt && "Alt", event.shiftKey && "Shift", key].filter(Boolean).join("+");
}

/** A key that types, or that a control needs, is left to it. */
function isTaken(chord, target) {
  if (chord === "?") return target.isContentEditable || target.matches("input");
  if (/^(Arrow\w+|Enter)$/.test(chord)) return !target.matches(".target");
  return /^Ctrl.*[YZ]$/.test(chord) && target.matches("input");
}

export function bind(groups) {
  const commands = new Map(Object.values(groups).flatMap(Object.entries));
  const chords = new Map(commands.values().flatMap(([, keys, run]) => keys.map((chord) => [chord, run])));

  document.addEventListener("keydown", (event) => {
    if (!event.key || event.isComposing || $("dialog[open], :popover-open")) return;
    const chord = chordOf(event);
    if (chords.has(chord) && !isTaken(chord, event.target) && chords.get(chord)(event) !== false)
      event.preventDefault();
  });

  for (const button of document.querySelectorAll("[data-command]")) {
    const [label, [chord], run] = commands.get(button.dataset.command);
    button.title = chord ? `${label} (${shown(chord)})` : label;
    if (button.closest("#more")) button.append(label, element("kbd", {}, shown(chord)));
    else if (!button.textContent.trim()) button.ariaLabel = label;
    button.addEventListener("click", (event) => {
      button.closest("[popover]")?.hidePopover();
      run(event);
    });
  }
  // The text keeps its selection, and a phone its keyboard.
  $("#dock").addEventListener("mousedown", (event) => event.preventDefault());

  const entry = ([label, keys]) => {
    const names = keys.length > 2 ? [`${shown(keys[0])} … ${keys.at(-1).at(-1)}`] : keys.map(shown);
    return keys.length
      ? [element("dt", {}, label), element("dd", {}, ...names.map((name) => element("kbd", {}, name)))]
      : [];
  };
  const section = ([title, group]) =>
    element("section", {}, element("h3", {}, title), element("dl", {}, ...Object.values(group).flatMap(entry)));
  $("#keys").prepend(...Object.entries(groups).map(section));
}
