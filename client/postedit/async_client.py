"""The SDK. The blocking client runs this one."""

import asyncio
import contextlib
import itertools
import random
from collections.abc import AsyncIterator, Callable, Mapping, Sequence, Sized
from typing import Any, Self, TypedDict, Unpack, overload

import msgspec

from postedit import actions as marks
from postedit import batching, transports, wire
from postedit.errors import InvalidInput, Overloaded, Timeout, Unavailable
from postedit.glossary import Glossary, indexed
from postedit.results import Alignment, Link, Segment, Suggestion, Translation

DEFAULT_TIMEOUT, DEFAULT_RETRIES = 600.0, 4
_IN_FLIGHT = 8  # requests of one call
_FIRST_PAUSE, _LONGEST_PAUSE = 0.2, 5.0
_REPAIR = 4
_RESTART = 60  # seconds for which a call waits for a server that has gone, rather than lose the answers that it has
_NOTHING = batching.tail([])

Texts = list[str] | tuple[str, ...]
Context = wire.Previous | Sequence[wire.Previous] | None  # the second is for a list of separate items
Progress = Callable[[float], object]


class CallOptions(TypedDict, total=False):
    source_lang: str
    target_lang: str
    format: wire.Format
    timeout: float | None  # seconds, for the whole call
    progress: Progress | None  # is told the share that is done


class GlossaryOptions(CallOptions, total=False):
    glossary: wire.Glossary | None


class TranslateOptions(GlossaryOptions, total=False):
    beam: int
    formality: wire.Formality | None
    document: bool
    previous: Context
    context: bool
    post_edit: bool
    estimate: bool
    align: bool


class PostEditOptions(GlossaryOptions, total=False):
    estimate: bool


class RefineOptions(GlossaryOptions, total=False):
    adjust: bool
    estimate: bool


class AsyncClient:
    """`url` is HOST:PORT for Triton's gRPC, or the http:// or https:// address of Triton or a workbench.

    `api_key` is the workbench's, by default from POSTEDIT_API_KEY. `timeout` bounds each request that a call makes.
    """

    def __init__(
        self,
        url: str = wire.DEFAULT_URL,
        *,
        api_key: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        retries: int = DEFAULT_RETRIES,
    ) -> None:
        self._url, self._api_key, self._timeout, self._retries = url, api_key, _seconds(timeout), retries
        self._transport: transports.Transport | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        transport, self._transport = self._transport, None
        if transport:
            await transport.close()

    @overload
    async def translate(self, text: str, **options: Unpack[TranslateOptions]) -> Translation: ...
    @overload
    async def translate(self, text: Texts, **options: Unpack[TranslateOptions]) -> list[Translation]: ...
    async def translate(
        self, text: str | Texts, **options: Unpack[TranslateOptions]
    ) -> Translation | list[Translation]:
        """Translates a text of any length, or each text of a list."""
        texts, previous = _listed("text", text), options.pop("previous", None)
        wire.check_texts("text", texts)
        settings = _parsed(options, wire.TranslateOptions)
        parts = []
        for index, item in enumerate(texts):
            with wire.naming(wire.item_name("text", index, texts)):
                parts.append(batching.parts(item, settings))
        documents = [[part.request for part in own] for own in parts]
        requests = [request for document in documents for request in document]
        contexts = _contexts(previous, None if settings.document or isinstance(text, str) else len(texts))
        if settings.document:
            groups, tails = _in_order([len(request) + 1 for request in requests], contexts[0], requests)
        else:
            whole = [([*context, *own], len(context)) for context, own in zip(contexts, documents, strict=True)]
            groups, tails = None, [batching.tail(own, end) for own, first in whole for end in range(first, len(own))]
        columns = {"text": requests} | (_context_column(tails) if settings.context else {})
        results = iter(await self._call("translate", columns, options, settings, Translation, groups=groups))
        joined = [batching.join(item, [next(results) for _ in item]) for item in parts]
        return joined[0] if isinstance(text, str) else joined

    @overload
    async def estimate(self, source: str, target: str, **options: Unpack[CallOptions]) -> Segment: ...
    @overload
    async def estimate(self, source: Texts, target: Texts, **options: Unpack[CallOptions]) -> list[Segment]: ...
    async def estimate(
        self, source: str | Texts, target: str | Texts, **options: Unpack[CallOptions]
    ) -> Segment | list[Segment]:
        """Marks anyone's translation, or each of a list."""
        results = await self._call("estimate", _pairs(source, target), options, _parsed(options, wire.Options), Segment)
        return results[0] if isinstance(source, str) else results

    @overload
    async def align(self, source: str, target: str, **options: Unpack[CallOptions]) -> list[Link]: ...
    @overload
    async def align(self, source: Texts, target: Texts, **options: Unpack[CallOptions]) -> list[list[Link]]: ...
    async def align(
        self, source: str | Texts, target: str | Texts, **options: Unpack[CallOptions]
    ) -> list[Link] | list[list[Link]]:
        """Links the words of anyone's translation to those of its source, or of each of a list."""
        results = await self._call("align", _pairs(source, target), options, _parsed(options, wire.Options), Alignment)
        return results[0].links if isinstance(source, str) else [result.links for result in results]

    @overload
    async def score(
        self, source: str, target: str, previous: Context = None, **options: Unpack[CallOptions]
    ) -> float: ...
    @overload
    async def score(
        self, source: Texts, target: Texts, previous: Context = None, **options: Unpack[CallOptions]
    ) -> list[float]: ...
    async def score(
        self, source: str | Texts, target: str | Texts, previous: Context = None, **options: Unpack[CallOptions]
    ) -> float | list[float]:
        """The translation model's log-probability of that target, or of each of a list."""
        columns = _pairs(source, target)
        contexts = _contexts(previous, None if isinstance(source, str) else len(source))
        columns |= _context_column([batching.tail(context) for context in contexts])
        results = await self._call("align", columns, options, _parsed(options, wire.Options), Alignment)
        return results[0].score if isinstance(source, str) else [result.score for result in results]

    async def post_edit(
        self, targets: Texts, sources: Texts | None = None, **options: Unpack[PostEditOptions]
    ) -> list[Segment]:
        """Repairs consecutive sentences of anyone's translation. Given their sources, it can do more."""
        if isinstance(targets, str) or isinstance(sources, str):
            raise InvalidInput("post_edit takes lists of consecutive sentences, not a string")
        columns = _pairs([""] * len(_listed("target", targets)) if sources is None else sources, targets)
        sizes = [sum(map(len, pair)) + 1 for pair in zip(*columns.values(), strict=True)]
        # Repair takes far longer than its size says.
        groups, tails = _in_order([size * (1 if sources is None else _REPAIR) for size in sizes], [], targets)
        columns = ({"target": targets} if sources is None else columns) | _context_column(tails)
        settings = _parsed(options, wire.PostEditOptions)
        return await self._call("post_edit", columns, options, settings, Segment, groups=groups)

    async def suggest(
        self,
        source: str,
        target: str,
        start: int,
        end: int,
        k: int = wire.DEFAULT_K,
        **options: Unpack[GlossaryOptions],
    ) -> list[Suggestion]:
        """Up to `k` things to put in the place of `target[start:end]`, the best first. An empty span inserts."""
        settings = _parsed(options, wire.SuggestOptions, start=start, end=end, k=k)
        wire.check_selection(source, target, settings)
        columns = {"source": [source], "target": [target]}
        return (await self._call("suggest", columns, options, settings, list[Suggestion]))[0]

    async def refine(
        self,
        source: str,
        target: str,
        actions: Sequence[marks.Action],
        *,
        rejected: Texts = (),
        **options: Unpack[RefineOptions],
    ) -> Segment:
        """Redoes what is marked, and leaves the rest. No new words will be among those in `rejected`."""
        wire.check_pairs([source], [target])
        marks.decode(encoded := marks.encode(actions), target)
        wire.check_rejected(offers := _listed("rejected", rejected))
        columns = {"source": [source], "target": [target], "actions": [encoded]}
        shared, settings = {"rejected": offers} if offers else None, _parsed(options, wire.RefineOptions)
        return (await self._call("refine", columns, options, settings, Segment, shared))[0]

    async def _call[Result](
        self,
        model: str,
        columns: transports.Columns,
        given: CallOptions,
        options: wire.Options,
        result: type[Result],
        shared: transports.Columns | None = None,
        groups: list[list[int]] | None = None,
    ) -> list[Result]:
        """Sends the items in requests of a good size, several at a time."""
        clock, timeout, progress = asyncio.get_running_loop().time, given.get("timeout"), given.get("progress")
        deadline = None if timeout is None else clock() + _seconds(timeout)
        sizes = [sum(map(len, item)) + 1 for item in zip(*columns.values(), strict=True)]
        groups, results, size, done = groups or batching.groups(sizes), dict[int, Result](), sum(sizes), 0
        waiting, queue, glossary = iter(groups), _Queue(), _glossary(given, options, columns)

        async def work() -> None:
            nonlocal done
            for group in waiting:
                part = {name: [texts[index] for index in group] for name, texts in columns.items()}
                inputs = {**part, **(shared or {}), **(_glossary_column(glossary, part) if glossary else {})}
                async with queue.turn() as refused:
                    end = deadline or clock() + self._timeout
                    answers = await self._request(model, inputs, options, end, refused, results)
                for index, answer in zip(group, answers, strict=True):
                    results[index] = msgspec.json.decode(answer, type=result)
                    done += sizes[index]
                if progress:
                    progress(done / size)

        try:
            async with asyncio.TaskGroup() as tasks:
                for _ in groups[:_IN_FLIGHT]:
                    tasks.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return [results[index] for index in range(len(sizes))]

    async def _request(
        self,
        model: str,
        columns: transports.Columns,
        options: wire.Options,
        deadline: float,
        refused: Callable[[], None],
        answered: Sized,
    ) -> list[bytes]:
        """No request changes anything on the server, so sending one again is always safe."""
        clock = asyncio.get_running_loop().time
        self._transport = transport = self._transport or transports.connect(self._url, self._api_key)
        failures: list[float] = []
        for attempt in itertools.count():
            # Triton cannot cancel a step that is running, so the deadline travels with the request.
            parameters = msgspec.to_builtins(options) | {"timeout_ms": max(1, int(1000 * (deadline - clock())))}
            pause = random.uniform(0.5, 1) * min(_FIRST_PAUSE * 2 ** min(attempt, 10), _LONGEST_PAUSE)
            try:
                async with asyncio.timeout_at(deadline):
                    return await transport.infer(model, columns, parameters)
            except TimeoutError:
                raise Timeout(f"{self._url} did not answer before the deadline") from None
            except (Overloaded, Unavailable) as error:
                failures = [*failures, clock()] if isinstance(error, Unavailable) else []  # a busy one will get to it
                is_gone = len(failures) > self._retries and not (answered and clock() < failures[0] + _RESTART)
                if clock() + pause > deadline or not self._retries or is_gone:
                    raise
            refused()
            await asyncio.sleep(pause)
        raise AssertionError


class _Queue:
    """Holds a call's new requests back while any is refused, or they would take each place that comes free."""

    def __init__(self) -> None:
        self._refused: set[asyncio.Event] = set()

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[Callable[[], None]]:
        """Gives what to call on a refusal."""
        while self._refused:
            await next(iter(self._refused)).wait()
        over = asyncio.Event()
        try:
            yield lambda: self._refused.add(over)
        finally:
            self._refused.discard(over)
            over.set()


def _listed(name: str, value: str | Texts) -> Sequence[str]:
    if not isinstance(value, str | list | tuple):
        raise InvalidInput(f"{name} must be a string or a list of strings, not {type(value).__name__}")
    return [value] if isinstance(value, str) else value


def _parsed[Kind: wire.Options](given: CallOptions, kind: type[Kind], **arguments: int) -> Kind:
    own = ("timeout", "progress", *["glossary"] * (kind is not wire.Options))
    sent = {name: value for name, value in given.items() if name not in own}
    return wire.parse_options(sent | arguments, kind)


def _pairs(source: str | Texts, target: str | Texts) -> dict[str, Sequence[str]]:
    columns = {"source": _listed("source", source), "target": _listed("target", target)}
    if isinstance(source, str) != isinstance(target, str):
        raise InvalidInput("source and target must be two strings or two lists")
    wire.check_pairs(columns["source"], columns["target"])
    return columns


def _contexts(previous: Any, documents: int | None) -> Sequence[wire.Previous]:
    """One for each of a list of separate documents, or else the only one."""
    if previous is None:
        return [[]] * (1 if documents is None else documents)
    if documents is not None and not (isinstance(previous, list | tuple) and len(previous) == documents):
        raise InvalidInput(f"previous needs a list for each of the {documents:,} items, unless they are one document")
    contexts: Sequence[wire.Previous] = [previous] if documents is None else previous
    for context in contexts:
        wire.check_previous(context)
    return contexts


def _in_order(sizes: list[int], context: wire.Previous, items: Sequence[str]) -> tuple[list[list[int]], list[str]]:
    """The requests for consecutive items, and each item's `previous`. Only a request's first needs one."""
    groups, whole, tails = batching.runs(sizes), [*context, *items], [_NOTHING] * len(items)
    for first, *_ in groups:
        tails[first] = batching.tail(whole, len(context) + first)
    return groups, tails


def _context_column(tails: list[str]) -> dict[str, Sequence[str]]:
    return {"previous": tails} if any(tail != _NOTHING for tail in tails) else {}


def _glossary(given: Mapping[str, object], options: wire.Options, columns: transports.Columns) -> Glossary | None:
    if (entries := given.get("glossary")) is None:
        return None
    glossary = indexed(entries, options.source_lang, options.target_lang)
    return glossary if columns.keys() & {"text", "source"} else glossary.of_targets


def _glossary_column(glossary: Glossary, part: transports.Columns) -> transports.Columns:
    """The sentences before are translated again for their context, so their terms count too."""
    tails = (msgspec.json.decode(tail) for tail in part.get("previous", []))
    before = [item for tail in tails for item in tail if isinstance(item, str)]
    needed = glossary.needed([*before, *(part.get("text") or part.get("source") or part["target"])])
    return {"glossary": [msgspec.json.encode(needed).decode()]} if needed else {}


def _seconds(timeout: float) -> float:
    if not (isinstance(timeout, int | float) and 0 < timeout < 1e9):
        raise InvalidInput(f"timeout must be a positive number of seconds, not {timeout!r}")
    return timeout
