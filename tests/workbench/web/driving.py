"""A person at the page: with keyboard and mouse at a desk, or with a finger on a phone."""

import os
import re
import sys
import time
from pathlib import Path

from playwright.sync_api import expect

from tests.workbench.web.serving import bilingual, until

_AXE = Path(sys.prefix, "node_modules/axe-core/axe.min.js")
HAS_AXE = _AXE.exists() or bool(os.environ.get("CI"))

_BOX = """(field, word) => {
    if (word.startsWith(".")) return field.querySelector(word).getBoundingClientRect().toJSON();
    const walker = document.createTreeWalker(field, NodeFilter.SHOW_TEXT), range = new Range();
    for (let start = field.textContent.indexOf(word); walker.nextNode(); start -= walker.currentNode.length) {
        if (start >= walker.currentNode.length) continue;
        range.setStart(walker.currentNode, start);
        range.setEnd(walker.currentNode, Math.min(start + word.length, walker.currentNode.length));
        return range.getClientRects()[0].toJSON();
    }
}"""
_MOUSE = {"touchStart": "mousePressed", "touchMove": "mouseMoved", "touchEnd": "mouseReleased"}


class Translator:
    def __init__(self, page, workbench, phone):
        self.page, self.workbench, self.phone = page, workbench, phone
        self._input = page.context.new_cdp_session(page)

    def open(self, *pairs):
        """An XLIFF of these sources and targets, so that the test knows every word."""
        self.visit(self.workbench.add("job.xlf", bilingual(*pairs)))

    def visit(self, path):
        self.page.goto(self.workbench.url + path)
        expect(self.page.locator(".active")).to_be_visible()

    def row(self, number):
        return self.page.locator(".row", has=self.page.get_by_label(f"Target {number}", exact=True))

    def target(self, number=1):
        return self.row(number).locator(".target")

    def press(self, locator):
        locator = self.page.get_by_role("button", name=locator, exact=True) if isinstance(locator, str) else locator
        locator.tap() if self.phone else locator.click()

    def command(self, name, keys):
        """By its keys at a desk, and by its button on a phone."""
        if not self.phone:
            return self.page.keyboard.press(keys)
        button = self.page.locator(f"[data-command={name}]:visible")
        if not button.count():
            self.press("More")
        return self.press(button)

    def mode(self, marking):
        switch, pressed = self.page.locator(".switch"), str(marking).lower()
        if switch.get_attribute("aria-pressed") != pressed:
            self.command("mode", "Alt+g")
            expect(switch).to_have_attribute("aria-pressed", pressed)

    def keys(self, *chords):
        for chord in chords:
            self.page.keyboard.press(chord)

    def write(self, number, text):
        self.mode(marking=False)
        self.target(number).focus()
        self.keys("Control+a")
        self.page.keyboard.insert_text(text)

    def point(self, word, share=0.5):
        """That far along a word of the active target, or along the element there that has a class."""
        box = self.page.locator(".active .target").evaluate(_BOX, word)
        return {"x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}

    def caret_after(self, word):
        self.mode(marking=False)
        self.page.mouse.click(**self.point(word, 0.98))

    def stroke(self, start, end=None, hold=0.0, steps=4):
        """The events carry their own times, so that a slow machine makes the same gesture."""
        began = time.time()
        self._send("touchStart", start, began)
        self.page.wait_for_timeout(1000 * hold)
        for step in range(1, steps + 1) if end else ():
            point = {axis: start[axis] + (end[axis] - start[axis]) * step / steps for axis in "xy"}
            self._send("touchMove", point, began + hold + step / 100)
        self._send("touchEnd", end or start, began + hold + steps / 100)

    def _send(self, kind, point, timestamp):
        if self.phone:
            event = {"type": kind, "touchPoints": [] if kind == "touchEnd" else [point]}
        else:
            event = {"type": _MOUSE[kind], "button": "left", "clickCount": 1, **point}
        self._input.send(f"Input.dispatch{'Touch' if self.phone else 'Mouse'}Event", event | {"timestamp": timestamp})

    def saved(self):
        """The targets that the server has, once the page says that all is saved."""
        expect(self.page.locator("#saving")).to_have_text("Saved")
        return [segment["target"] for segment in self.workbench.segments(self.path)]

    def estimated(self):
        """The estimate can move the words, so a test waits for it before it aims at one."""
        until(lambda: all(segment["quality"] is not None for segment in self.workbench.segments(self.path)))
        expect(self.page.locator(".active .quality")).to_be_visible()

    def audit(self):
        """Fails if axe, where it was fetched, finds anything serious in the page as it now is."""
        if HAS_AXE and not self.page.evaluate("'axe' in window"):
            self.page.evaluate(_AXE.read_text(encoding="utf-8"))
        for scheme in ("light", "dark") * HAS_AXE:
            self.page.emulate_media(color_scheme=scheme)
            rules = "{}" if scheme == "light" else "{ runOnly: ['color-contrast'] }"
            violations = self.page.evaluate(f"axe.run({rules}).then((result) => result.violations)")
            serious = [v for v in violations if v["impact"] in ("serious", "critical")]
            assert [(v["id"], node["html"], node["failureSummary"]) for v in serious for node in v["nodes"]] == []

    @property
    def path(self):
        return re.search(r"/documents/\w+", self.page.url)[0]
