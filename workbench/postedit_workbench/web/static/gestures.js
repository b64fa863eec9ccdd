// Touch Editing's gestures, for a finger, pen or mouse: tap, swipe, long-press and drag.
//
// The browser takes a stroke that starts up or down for scrolling, and cancels the pointer. It does not after a hold.

import { $ } from "./dom.js";
import { moved, toggle } from "./marks.js";
import { locator } from "./painting.js";
import { caret } from "./segment.js";
import { nearestGap, overlap, words } from "./tagged.js";

const SLOP = 10; // pixels that a still finger may drift
const HOLD = 450; // milliseconds: a longer press is no tap, and a longer stroke no swipe

export function enableGestures(desk) {
  let tap = null; // It waits for the click, which a touch that only stops the scrolling does not make.
  let claimed = false; // Left to the browser, a quick stroke ends in a fling, which swallows the next tap.

  function commit(segment, mark) {
    const suggests = mark.kind === "substitute" || mark.kind === "insert";
    toggle(segment, mark);
    const stands = segment.marks.includes(mark);
    desk.select(stands && suggests ? { start: mark.start, end: mark.end } : caret(mark.start));
    if (stands && suggests) desk.dispatchEvent(new Event("suggest"));
  }

  $("#rows").addEventListener("pointerdown", (down) => {
    tap = null;
    const row = desk.rowOf(down.target);
    if (!desk.marking || down.button || !down.isPrimary || !down.target.matches(".target")) return;
    const { segment, field } = row;
    const [{ target }, wasActive, scrolled] = [segment, segment === desk.active, $("main").scrollTop];
    const wordAt = locator(field, words(target));
    const first = wordAt(down);
    if (!first) return;
    let strayed = false;

    function markFor(event) {
      const [last, slow] = [wordAt(event), event.timeStamp - down.timeStamp >= HOLD];
      const [across, upright] = [Math.abs(event.clientX - down.clientX), Math.abs(event.clientY - down.clientY)];
      const gap = nearestGap(target, last.after ? last.end : last.start);
      const carried = segment.marks.find((mark) => mark.kind === "move" && overlap(mark, first)) ?? first;
      strayed ||= Math.hypot(across, upright) > SLOP;
      claimed ||= strayed && across > upright;
      if (!strayed)
        return slow ? { kind: "substitute", start: first.start, end: first.end } : { kind: "insert", ...caret(gap) };
      if (slow || upright > first.box.height) return moved(segment, carried, gap);
      return { kind: "delete", start: Math.min(first.start, last.start), end: Math.max(first.end, last.end) };
    }

    const show = (mark) => Object.assign(row, { preview: mark && mark.kind !== "insert" ? [mark] : [] }).update();
    const timer = setTimeout(() => {
      claimed = true;
      if (!strayed) show({ kind: "substitute", start: first.start, end: first.end });
    }, HOLD);
    const gesture = new AbortController();
    const on = (type, listener) => document.addEventListener(type, listener, { signal: gesture.signal });
    function end() {
      clearTimeout(timer);
      gesture.abort();
      claimed = false;
      show(null);
    }

    on("pointermove", (event) => show(markFor(event)));
    on("pointerdown", (event) => event !== down && end()); // a second finger
    on("pointercancel", end);
    on("pointerup", (event) => {
      const mark = segment.target === target && $("main").scrollTop === scrolled && markFor(event);
      end();
      if (!mark) return;
      desk.activate(segment);
      if (mark.kind !== "insert") commit(segment, mark);
      else if (wasActive) tap = () => commit(segment, mark);
    });
  });

  $("#rows").addEventListener("click", () => {
    tap?.();
    tap = null;
  });
  const keep = (event) =>
    (claimed || event.target.matches(".target .chip")) && event.cancelable && event.preventDefault();
  $("#rows").addEventListener("touchmove", keep, { passive: false });
  $("#rows").addEventListener(
    "contextmenu",
    (event) => desk.marking && event.target.matches(".target") && event.preventDefault(),
  );
}
