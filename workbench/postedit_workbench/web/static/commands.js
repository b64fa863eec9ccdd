// Everything that a person can ask for, with its keys. `here` ones need a segment.
// One that gives false has not used its key.

import { MATCH_KEYS } from "./aids.js";
import { join, split } from "./cutting.js";
import { $, notify } from "./dom.js";
import { review } from "./export.js";
import { markMove, markSelection, refine } from "./marks.js";
import { caret } from "./segment.js";
import { isDoubt } from "./spans.js";
import { nudge, placeMissing } from "./tags.js";

export function commandsOf(desk, suggestions, aids) {
  const { job, finder, list } = desk;
  const here = (run) => (event) => (desk.active ? run(desk.active, event) : notify("Choose a segment first."));

  function goTo(wanted, otherwise) {
    const segment = desk.ahead().find(wanted);
    if (segment) desk.go(segment);
    else notify(otherwise);
  }

  function step(direction) {
    const segment = list.items[list.indexOf(desk.active) + direction];
    if (segment) desk.go(segment);
  }

  function confirm(segment) {
    if (segment.state === "pending") return notify("This segment has no translation yet.");
    segment.confirm(true);
    goTo(
      (next) => !next.confirmed,
      list.items.length < job.segments.length ? "All of these are confirmed." : "Every segment is confirmed.",
    );
  }

  function nextDoubt(segment) {
    const doubts = segment.spans.filter(isDoubt).sort((a, b) => a.start - b.start || a.end - b.end);
    const { start, end } = segment.selection;
    const doubt = doubts.find((next) => next.start > start || (next.start === start && next.end > end)) ?? doubts[0];
    if (!doubt) return notify("Nothing is doubtful in this segment.");
    desk.go(segment, { start: doubt.start, end: doubt.end });
    suggestions.ask();
  }

  function overwrite(segment, text) {
    if (!text) notify("This segment has no draft.");
    else if (!segment.rewrite(text, { selection: caret(0) })) notify("That would break a pair of tags.");
  }

  function escape({ target }) {
    if (suggestions.isOpen) suggestions.close();
    else if (!$("#finder").hidden) closeFinder();
    else if (target.matches(".target")) $("main").focus();
    else if (desk.active) desk.go(desk.active);
  }

  function closeFinder() {
    finder.clear();
    if (list.items.length) desk.go(desk.active ?? list.items[0]);
  }

  function spelling() {
    $("[data-command=spelling]").ariaPressed = desk.spelling = !desk.spelling;
    desk.updateAll();
  }

  return {
    "Move on": {
      confirm: ["Confirm, and go to the next", ["Ctrl+Enter"], here(confirm)],
      reopen: ["Take back a confirmation", ["Alt+U"], here((segment) => segment.confirm(false))],
      next: ["Next segment", ["Ctrl+ArrowDown"], () => step(1)],
      previous: ["Previous segment", ["Ctrl+ArrowUp"], () => step(-1)],
      doubtful: [
        "Next doubtful segment",
        ["Alt+N"],
        () => goTo((next) => next.doubtful, "No doubtful segment is left."),
      ],
      doubt: ["Next doubtful word or gap", ["Alt+W"], here(nextDoubt)],
      escape: ["Close, or leave the text", ["Escape"], escape],
    },
    Suggestions: {
      suggest: ["Suggest for the selection or gap", ["Alt+S"], here(() => suggestions.ask())],
      pick: [
        "Take a suggestion",
        [..."12345"].map((digit) => `Alt+${digit}`),
        ({ code }) => suggestions.pick(code.at(-1) - 1),
      ],
      browse: [
        "Go through them",
        ["ArrowDown", "ArrowUp"],
        ({ key }) => suggestions.step(key === "ArrowDown" ? 1 : -1),
      ],
      take: ["Take that one", ["Enter"], () => suggestions.pick()],
    },
    "Memory and glossary": {
      match: ["Use a match", MATCH_KEYS, here((_, { code }) => aids.take(MATCH_KEYS.indexOf(`Alt+${code.at(-1)}`)))],
      concordance: ["Search the memory", ["Ctrl+K"], () => aids.search()],
      term: ["Add the selection as a term", ["Alt+Q"], () => aids.addTerm()],
      retranslate: ["Retranslate drafts that lack a term", ["Alt+H"], () => aids.redo()],
      attach: ["Choose memory and glossary", ["Alt+Y"], () => aids.choose()],
    },
    Marks: {
      substitute: ["Mark as wrong", ["Alt+R"], here((segment) => markSelection(segment, "substitute"))],
      delete: ["Mark for deletion", ["Alt+X"], here((segment) => markSelection(segment, "delete"))],
      insert: ["Mark a missing word", ["Alt+I"], here((segment) => markSelection(segment, "insert"))],
      move: ["Lift words, then set them down", ["Alt+M"], here(markMove)],
      refine: ["Refine: apply the marks", ["Alt+Enter"], here((segment) => refine(job, segment))],
      unmark: ["Clear the marks", ["Alt+C"], here((segment) => segment.mark([]))],
      mode: ["Switch between typing and gestures", ["Alt+G"], () => desk.setMarking(!desk.marking)],
    },
    Text: {
      undo: ["Undo", ["Ctrl+Z"], here((segment) => segment.undo())],
      redo: ["Redo", ["Ctrl+Y", "Ctrl+Shift+Z"], here((segment) => segment.redo())],
      tag: ["Place the next missing tag", ["Alt+T"], here(placeMissing)],
      tagLeft: ["Move the nearest tag left", ["Alt+,"], here((segment) => nudge(segment, -1))],
      tagRight: ["Move the nearest tag right", ["Alt+."], here((segment) => nudge(segment, 1))],
      source: ["Copy the source", ["Alt+O"], here((segment) => overwrite(segment, segment.source))],
      draft: ["Go back to the draft", ["Alt+B"], here((segment) => overwrite(segment, segment.detail?.segment.draft))],
      spelling: ["Check spelling, with the browser", ["Alt+L"], spelling],
    },
    Document: {
      join: ["Join with the next segment", ["Alt+J"], here(() => join(desk))],
      split: ["Split this segment", ["Alt+K"], here(() => split(desk))],
      filter: ["Filter and sort", ["Alt+V"], () => $("#filter").focus()],
      find: ["Find and replace", ["Ctrl+F"], () => finder.open()],
      findNext: ["Next match", ["F3"], () => finder.next()],
      replace: ["Replace this match", ["Alt+P"], () => finder.replace()],
      replaceAll: ["Replace all", ["Alt+A"], () => finder.replaceAll()],
      undoAll: ["Undo Replace all", ["Alt+Z"], () => finder.undoAll()],
      closeFinder: ["Close", [], closeFinder],
      export: ["Export", ["Ctrl+E"], () => review(desk)],
      help: ["List the keys", ["?", "F1"], () => $("#help").showModal()],
    },
  };
}
