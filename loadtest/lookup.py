"""Fuzzy look-up in a large memory, against a full scan with the same score. Times are CPU time."""

import contextlib
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

import psutil
import typer
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from rich.table import Table

from postedit_export.corpora import parallel
from postedit_workbench import session
from postedit_workbench.documents import tagged
from postedit_workbench.memory import fuzzy
from postedit_workbench.memory.entries import Entry
from postedit_workbench.store import Store

_SHOWN = 3  # matches, as in the workbench
_MOST_EDITED = 0.35  # of a query's words


def main(data: session.Data, segments: int = 500_000, queries: int = 2000) -> None:
    chance = random.Random(0)
    real = _sentences(data)
    chance.shuffle(real)
    unseen, real = real[: queries // 2], real[queries // 2 :]
    sources = _filled(real, segments, chance)
    asked = [*unseen, *(_edited(chance.choice(sources), real, chance) for _ in range(queries - len(unseen)))]
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Store(Path(folder))) as store:
        memories = store.memories
        memory = memories.create("benchmark", "en", "de").id
        _, storing = _timed(lambda: memories.add(memory, (Entry(source, source) for source in sources)))
        before = psutil.Process().memory_info().rss
        _, indexing = _timed(lambda: memories.matches(memory, "", _SHOWN))
        size = psutil.Process().memory_info().rss - before
        found, ours = _timed(lambda: [memories.matches(memory, query, _SHOWN) for query in asked])
    coded = _coder()
    everything = list(map(coded, sources))
    best, scan = _timed(lambda: [_scan(coded(query), everything) for query in asked])
    scores = [
        Levenshtein.normalized_similarity(coded(query), coded(matches[0].source)) if matches else None
        for query, matches in zip(asked, found, strict=True)
    ]
    agreed = [score == wanted for score, wanted in zip(scores, best, strict=True) if score or wanted]
    table = Table("with a match", "same best score", "look-up, ms", "full scan, ms", "times faster", box=None)
    table.title = f"{len(asked):,} queries in {len(sources):,} segments, {min(len(real), segments):,} of them real"
    table.caption = f"Storing took {storing:.0f} s, and indexing {indexing:.1f} s and {size / 1e6:.0f} MB"
    milliseconds = (f"{1000 * seconds / len(asked):.2f}" for seconds in (ours, scan))
    table.add_row(f"{len(agreed):,}", f"{sum(agreed) / len(agreed):.2%}", *milliseconds, f"{scan / ours:.0f}")
    session.results.print(table, width=100)


def _sentences(data: Path) -> list[str]:
    files = sorted(data.glob("parallel/*/*.tsv.gz"))
    pairs = (
        pair for file in files for pair in parallel.read(data, file.parent.name, file.name.removesuffix(".tsv.gz"))
    )
    return list(dict.fromkeys(tagged.escape(source) for source, _ in pairs if fuzzy.words(source)))


def _filled(real: list[str], size: int, chance: random.Random) -> list[str]:
    """What the real ones leave is made of one's beginning and another's end, which keeps the words' frequencies."""
    sources = dict.fromkeys(real[:size])
    while len(sources) < size:
        first, second = (sentence.split() for sentence in chance.sample(real, 2))
        sources[" ".join(first[: (len(first) + 1) // 2] + second[len(second) // 2 :])] = None
    return list(sources)


def _edited(source: str, real: Sequence[str], chance: random.Random) -> str:
    """With words replaced, added and left out, so that some queries fall just short of a match."""
    words = source.split()
    for _ in range(max(1, round(len(words) * chance.uniform(0, _MOST_EDITED)))):
        at, (removed, added) = chance.randrange(len(words) + 1), chance.choice([(1, 1), (0, 1), (1, 0)])
        words[at : at + removed] = chance.choices(chance.choice(real).split(), k=added)
    return " ".join(words)


def _coder() -> Callable[[str], str]:
    """A character a word, the form that rapidfuzz scans fastest."""
    characters: defaultdict[str, str] = defaultdict(map(chr, count()).__next__)
    return lambda source: "".join(characters[word] for word in fuzzy.words(source))


def _scan(query: str, everything: list[str]) -> float | None:
    best = process.extractOne(query, everything, scorer=Levenshtein.normalized_similarity, score_cutoff=fuzzy.THRESHOLD)
    return best[1] if best else None


def _timed[Result](work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.process_time()
    return work(), time.process_time() - start


if __name__ == "__main__":
    typer.run(main)
