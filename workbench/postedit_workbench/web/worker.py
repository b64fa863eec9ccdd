"""The models' work in the background. The store is its queue, so after a restart it goes on where it stopped."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from itertools import accumulate

from postedit import AsyncClient, Error, InvalidInput, Timeout, Translation, Unauthorized, wire
from postedit.async_client import CallOptions
from postedit.batching import PART_CHARACTERS, PART_ITEMS
from postedit_workbench.documents.model import base_language
from postedit_workbench.store import NotFound, Store, checks
from postedit_workbench.store.records import Analysis, Document, Segment

_FIRST_BATCH = 600  # characters, so that the first segments come early. Only large batches go at full speed
_CONTEXT, _ESTIMATES = 3, 48  # segments; so many count as bulk work, and give way to suggestions
_REST, _IDLE, _RETRY = 0.7, 0.2, 2.0  # seconds: after typing, between looks at the queue, after a failure
_HARMLESS = Segment(unit=0, start=0, source="Yes.", target="Yes.")

log = logging.getLogger(__name__)


def options(source_lang: str, target_lang: str) -> CallOptions:
    return {"source_lang": base_language(source_lang), "target_lang": base_language(target_lang), "format": "xml"}


def is_passing(error: Error) -> bool:
    """Whether it says nothing about the text that was sent."""
    return error.retryable or isinstance(error, Timeout | Unauthorized)


class Worker:
    def __init__(self, store: Store, client: AsyncClient) -> None:
        self._store, self._client = store, client
        self._begun = ""  # the document of the last batch
        self._failing: set[object] = set()
        self._woken = asyncio.Event()

    @property
    def stalled(self) -> bool:
        return bool(self._failing)

    def wake(self) -> None:
        """Has it look at the queue now."""
        self._woken.set()
        self._woken.clear()

    async def run(self) -> None:
        await asyncio.gather(self._repeat(self._translate), self._repeat(self._estimate))

    async def _repeat(self, step: Callable[[], Awaitable[bool]]) -> None:
        while True:
            try:
                pause = 0 if await step() else _IDLE
                self._failing.discard(step)
            except NotFound:  # deleted meanwhile
                pause = 0
            except Exception as error:  # the work stays queued, through an absent Triton or a full disk
                if step not in self._failing:
                    log.error("postedit: work in the background failed with %s", type(error).__name__)
                self._failing.add(step)
                pause = _RETRY
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._woken.wait(), pause)

    async def _translate(self) -> bool:
        if not (work := await asyncio.to_thread(self._store.to_translate, PART_ITEMS, _CONTEXT)):
            return False
        document, pending, before = work
        limit, self._begun = PART_CHARACTERS if self._begun == document.id else _FIRST_BATCH, document.id
        fitting = sum(size <= limit for size in accumulate(len(segment.source) for segment in pending))
        previous = [(checks.without_tags(s.source), checks.without_tags(s.target)) for s in before if _is_context(s)]
        glossary = await asyncio.to_thread(self._store.glossaries.terms, document.glossary)

        async def translate(segments: Sequence[Segment]) -> list[Translation]:
            return await self._client.translate(
                [segment.source for segment in segments],
                document=True,
                previous=previous,
                align=True,
                formality=document.formality,
                glossary=glossary,
                **options(document.source_lang, document.target_lang),
            )

        batch = pending[: max(1, fitting)]
        results = list(zip(batch, await each(translate, batch), strict=True))
        await asyncio.to_thread(self._store.translated, document.id, results)
        return True

    async def _estimate(self) -> bool:
        if not (work := await asyncio.to_thread(self._store.to_estimate, _ESTIMATES, _REST)):
            return False
        document, segments = work
        results = list(zip(segments, await self._analyses(document, segments), strict=True))
        await asyncio.to_thread(self._store.estimated, document.id, results)
        return True

    async def _analyses(self, document: Document, segments: Sequence[Segment]) -> list[Analysis]:
        """A pair of languages may have alignment but no estimate."""
        client, pair = self._client, options(document.source_lang, document.target_lang)
        estimates, alignments = await asyncio.gather(
            each(lambda some: client.estimate([s.source for s in some], [s.target for s in some], **pair), segments),
            each(lambda some: client.align([s.source for s in some], [s.target for s in some], **pair), segments),
        )
        return [
            replace(
                Analysis() if isinstance(estimate, Error) else Analysis.of(estimate),
                alignment=[] if isinstance(links, Error) else links,
            )
            for estimate, links in zip(estimates, alignments, strict=True)
        ]


def _is_context(segment: Segment) -> bool:
    return bool(segment.target) and max(len(segment.source), len(segment.target)) <= wire.MAX_SIDE


async def each[Result](
    call: Callable[[Sequence[Segment]], Awaitable[list[Result]]], segments: Sequence[Segment]
) -> list[Result | Error]:
    """A segment that the models refuse fails alone."""
    try:
        return list(await call(segments))
    except Error as error:
        if is_passing(error):
            raise
        if len(segments) == 1:
            if not isinstance(error, InvalidInput):
                await call([_HARMLESS])  # raises if the server is at fault, whatever the text
            return [error]
    return [result for segment in segments for result in await each(call, [segment])]
