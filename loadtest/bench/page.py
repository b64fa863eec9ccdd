"""Opens a long document in Chromium, scrolls it and types in it. It needs no models, and has a store of its own."""

import contextlib
import os
import random
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from postedit import Link, Word
from postedit_ensemble.text.words import word_spans
from postedit_workbench import server
from postedit_workbench.documents import Unit
from postedit_workbench.store import Store
from postedit_workbench.store.records import Analysis
from postedit_workbench.web import app
from postedit_workbench.web.guard import Access

MEASURES = {
    "page/open": "the first screen, with an empty cache",
    "page/scroll": "a frame, scrolling 40 pixels",
    "page/jump": "a frame, jumping a screen",
    "page/key": "from a key to its paint",
}
_ROUNDS, _FRAMES = 5, 300
_TYPED = " Die Pumpe darf niemals ohne Wasser laufen, sonst nimmt sie Schaden."
_WORDS = "die Pumpe läuft seit gestern ohne Wasser und das Gehäuse wird dabei ungewöhnlich warm"
_AFTER_PAINT = "new Promise((painted) => requestAnimationFrame(() => setTimeout(() => painted(performance.now()))))"
_FIRST_SCREEN = f"""window.firstScreen = new Promise((done) => {{
    const look = () => (document.querySelector(".row .doubtful") ? done({_AFTER_PAINT}) : setTimeout(look, 5));
    look();
}})"""
_SCROLL = """async ([frames, pixels]) => {
    const times = [];
    for (let frame = 0; frame <= frames; frame++) {
        document.querySelector("main").scrollTop += pixels;
        times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, frame) => time - times[frame]);
}"""
_KEYS = f"""window.keys = [];
addEventListener("keydown", ({{ timeStamp }}) => keys.push({_AFTER_PAINT}.then((time) => time - timeStamp)), true)"""


def chromium_path() -> str | None:
    names = [os.environ.get("POSTEDIT_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium_path()) as browser:
        yield browser


def long_document(store: Store, segments: int) -> str:
    """Its key. Every word has an estimate and a link, and every third segment a pair of tags."""
    chance, units = random.Random(0), []
    for number in range(segments):
        words = chance.choices(_WORDS.split(), k=chance.randint(4, 36))
        words[1] = words[1] if number % 3 else f"<g1>{words[1]}</g1>"
        units.append(Unit(f"{' '.join(words)}.", f"{' '.join(words).capitalize()}."))
    key = store.create("Manual.xlf", b"", units, "en", "de").id
    analyses = []
    for segment in store.contents(key)[2]:
        spans = word_spans(segment.target.replace("<g1>", " " * 4).replace("</g1>", " " * 5))
        scored = [Word(segment.target[start:end], start, end, chance.random() ** 8) for start, end in spans]
        links = [Link(span, span, 0.9) for span in spans]
        analyses.append((segment, Analysis(chance.uniform(0.5, 1), scored, [0.0] * (len(spans) + 1), links)))
    store.estimated(key, analyses)
    return key


def milliseconds(segments: int) -> dict[str, list[float]]:
    """The times of each of `MEASURES`."""
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(Store(Path(folder))) as store,
        server.listen(0) as listener,
        app.served(app.application(store, server.ANY_PORTS.claimed().grpc_url, ["en-de"], Access()), listener),
        chromium() as browser,
    ):
        url = f"http://{server.HOST}:{listener.getsockname()[1]}/documents/{long_document(store, segments)}"
        opening = []
        for _ in range(_ROUNDS):
            with _opened(browser, url) as page:
                opening.append(page.evaluate("firstScreen"))
        with _opened(browser, url) as page:
            page.evaluate("firstScreen")
            frames = [page.evaluate(_SCROLL, [_FRAMES, pixels]) for pixels in (40, 800)]
            return dict(zip(MEASURES, [opening, *frames, _typing(page)], strict=True))


@contextlib.contextmanager
def _opened(browser: Browser, url: str) -> Iterator[Page]:
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.add_init_script(_FIRST_SCREEN)
        context.add_init_script(_KEYS)
        page = context.new_page()
        page.goto(url)
        yield page


def _typing(page: Page) -> list[float]:
    targets = page.locator(".target")
    targets.nth(targets.count() // 2).click()
    page.keyboard.type(_TYPED * 2, delay=80)
    page.locator("#saving.saved").wait_for()
    times: list[float] = page.evaluate("Promise.all(keys)")
    return times
