"""The work behind the routes. It waits for busy or restarting models, where the workbench's own API refuses."""

import asyncio
import sys
from pathlib import PurePath
from typing import Any

from postedit import AsyncClient, Client, InvalidInput, Timeout, Translation, batching, wire
from postedit.async_client import CallOptions
from postedit_workbench import documents
from postedit_workbench.documents import tagged, translation
from postedit_workbench.documents.model import base_language
from postedit_workbench.documents.xliff import Xliff
from postedit_workbench.web.api import file_name
from postedit_workbench.web.libretranslate import detection
from postedit_workbench.web.libretranslate.alternatives import alternatives
from postedit_workbench.web.libretranslate.downloads import Downloads, File
from postedit_workbench.web.libretranslate.fields import AUTO, FileJob, TextJob
from postedit_workbench.web.turns import FILES, Turns

WAIT, SLOWEST = 18, 100  # seconds, just under Weblate's 20; and a second more for so many characters
_SHORT, _SMALL_LIST = 1000, 6000  # bytes: of a request for the lane `short`, and of a list that is cut into those
_UNTIL_THE_DEADLINE = sys.maxsize  # retries


class Service:
    def __init__(self, triton_url: str, pairs: list[str]) -> None:
        self.pairs = [(source, target) for source, _, target in (pair.partition("-") for pair in pairs)]
        self.downloads = Downloads()
        self._url, self._client = triton_url, AsyncClient(triton_url, retries=_UNTIL_THE_DEADLINE)
        self._files = Turns("files", *FILES)
        self._short, self._long = Turns("short texts", 32, 1000), Turns("long texts", 8, 100)

    async def aclose(self) -> None:
        await self._client.close()

    async def translate(self, job: TextJob) -> dict[str, list[Any]]:
        """The fields of the answer, each with an item for every text."""
        texts, source, answer = job.texts, job.source, dict[str, list[Any]]()
        if source == AUTO:
            found = self._detect("\n".join(texts), job.target, is_html=job.format == "html")
            source, answer["detectedLanguage"] = base_language(found.language), [found] * len(texts)
        if job.alternatives > 0:
            answer["alternatives"] = [[] for _ in texts]
        if source == job.target:
            return answer | {"translatedText": texts}
        varies = job.alternatives > 0 and job.format == "text"
        options: CallOptions = {"source_lang": source, "target_lang": job.target, "format": job.format}
        options["timeout"] = seconds = WAIT + sum(map(len, texts)) // SLOWEST + varies * (len(texts) - 1)
        pieces = _pieces(texts, _SHORT // 2 if varies else _SHORT)  # an estimate nearly doubles the cost
        client, glossary, results = self._client, job.glossary, list[Translation]()
        try:
            async with asyncio.timeout(seconds), (self._short if pieces else self._long).turn():
                for piece in pieces or [texts]:  # one at a time, to leave others room in the lane
                    results += await client.translate(piece, glossary=glossary, estimate=varies, align=False, **options)
                if varies:
                    answer["alternatives"] = [
                        await alternatives(client, result, job.alternatives, glossary, options) for result in results
                    ]
        except TimeoutError:
            raise Timeout(f"the models did not answer in {seconds} seconds") from None
        return answer | {"translatedText": [result.text for result in results]}

    async def translate_file(self, job: FileJob) -> File:
        async with self._files.turn():
            client = Client(self._url, retries=_UNTIL_THE_DEADLINE)
            thread = asyncio.create_task(asyncio.to_thread(self._translated, client, job))
            try:
                with client:  # if the caller has gone, closing it stops the thread, which has the turn until then
                    return await asyncio.shield(thread)
            finally:
                await asyncio.gather(thread, return_exceptions=True)

    def _translated(self, client: Client, job: FileJob) -> File:
        path = PurePath(file_name(job.file))
        asked, data = None if job.source == AUTO else job.source, job.file.file.read()
        document = documents.read(path.name, data, asked)
        with wire.naming(path.name):
            text = "\n".join(tagged.plain(unit.source) for unit in document.units)
            source = asked or self._detect(text[: wire.MAX_REQUEST], job.target).language
            source, target = map(base_language, translation.languages(document, source, job.target))
            if source == target:
                raise InvalidInput(f"it is in {detection.name(target)} already")
            results = translation.translate(
                client,
                document,
                source_lang=source,
                target_lang=target,
                glossary=job.glossary,
                estimate=isinstance(document, Xliff),  # no other format holds a score
                align=False,
            )
            return File(f"{path.stem}.{target}{path.suffix}", document.write(translation.targets(results), target))

    def _detect(self, text: str, target: str, *, is_html: bool = False) -> detection.Detection:
        sources = [source for source, into in self.pairs if into == target]
        found = detection.source(text, [*sources, target], is_html=is_html)
        if not (sources or found.confidence):
            raise InvalidInput(f"no model translates into {detection.name(target)}; /languages lists the pairs")
        return found


def _pieces(texts: list[str], most: int) -> list[list[str]]:
    """For the lane `short`, if they can be. As bulk work they could wait behind a document longer than Weblate does."""
    sizes = [len(text.encode()) + 1 for text in texts]
    if sum(sizes) > _SMALL_LIST or max(sizes) > most:
        return []
    return [[texts[index] for index in run] for run in batching.runs(sizes, most)]
