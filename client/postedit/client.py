"""The blocking client."""

import asyncio
import threading
from collections.abc import Coroutine, Sequence
from concurrent.futures import CancelledError
from typing import Any, Self, Unpack, overload

from postedit.actions import Action
from postedit.async_client import (
    DEFAULT_RETRIES,
    DEFAULT_TIMEOUT,
    AsyncClient,
    CallOptions,
    Context,
    GlossaryOptions,
    PostEditOptions,
    RefineOptions,
    Texts,
    TranslateOptions,
)
from postedit.errors import Error
from postedit.results import Link, Segment, Suggestion, Translation
from postedit.wire import DEFAULT_K, DEFAULT_URL


class Client:
    """`AsyncClient` on an event loop of its own. Any number of threads may share it."""

    def __init__(
        self,
        url: str = DEFAULT_URL,
        *,
        api_key: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        retries: int = DEFAULT_RETRIES,
    ) -> None:
        self._client = AsyncClient(url, api_key=api_key, timeout=timeout, retries=retries)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="postedit", daemon=True)
        self._closing, self._lock = False, threading.Lock()
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:  # a call either is cancelled below or sees the flag; none waits on a stopped loop
            was_open, self._closing = not self._closing, True
        if was_open and self._thread.is_alive():
            asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    @overload
    def translate(self, text: str, **options: Unpack[TranslateOptions]) -> Translation: ...
    @overload
    def translate(self, text: Texts, **options: Unpack[TranslateOptions]) -> list[Translation]: ...
    def translate(self, text: Any, **options: Unpack[TranslateOptions]) -> Any:
        """Translates a text of any length, or each text of a list."""
        return self._run(self._client.translate(text, **options))

    @overload
    def estimate(self, source: str, target: str, **options: Unpack[CallOptions]) -> Segment: ...
    @overload
    def estimate(self, source: Texts, target: Texts, **options: Unpack[CallOptions]) -> list[Segment]: ...
    def estimate(self, source: Any, target: Any, **options: Unpack[CallOptions]) -> Any:
        """Marks anyone's translation, or each of a list."""
        return self._run(self._client.estimate(source, target, **options))

    @overload
    def align(self, source: str, target: str, **options: Unpack[CallOptions]) -> list[Link]: ...
    @overload
    def align(self, source: Texts, target: Texts, **options: Unpack[CallOptions]) -> list[list[Link]]: ...
    def align(self, source: Any, target: Any, **options: Unpack[CallOptions]) -> Any:
        """Links the words of anyone's translation to those of its source, or of each of a list."""
        return self._run(self._client.align(source, target, **options))

    @overload
    def score(self, source: str, target: str, previous: Context = None, **options: Unpack[CallOptions]) -> float: ...
    @overload
    def score(
        self, source: Texts, target: Texts, previous: Context = None, **options: Unpack[CallOptions]
    ) -> list[float]: ...
    def score(self, source: Any, target: Any, previous: Context = None, **options: Unpack[CallOptions]) -> Any:
        """The translation model's log-probability of that target, or of each of a list."""
        return self._run(self._client.score(source, target, previous, **options))

    def post_edit(
        self, targets: Texts, sources: Texts | None = None, **options: Unpack[PostEditOptions]
    ) -> list[Segment]:
        """Repairs consecutive sentences of anyone's translation. Given their sources, it can do more."""
        return self._run(self._client.post_edit(targets, sources, **options))

    def suggest(
        self, source: str, target: str, start: int, end: int, k: int = DEFAULT_K, **options: Unpack[GlossaryOptions]
    ) -> list[Suggestion]:
        """Up to `k` things to put in the place of `target[start:end]`, the best first. An empty span inserts."""
        return self._run(self._client.suggest(source, target, start, end, k, **options))

    def refine(
        self,
        source: str,
        target: str,
        actions: Sequence[Action],
        *,
        rejected: Texts = (),
        **options: Unpack[RefineOptions],
    ) -> Segment:
        """Redoes what is marked, and leaves the rest. No new words will be among those in `rejected`."""
        return self._run(self._client.refine(source, target, actions, rejected=rejected, **options))

    def _run[Result](self, call: Coroutine[Any, Any, Result]) -> Result:
        with self._lock:
            if self._closing or not self._thread.is_alive():
                call.close()
                raise Error("this client is closed, or was made before the process forked")
            future = asyncio.run_coroutine_threadsafe(call, self._loop)
        try:
            return future.result()
        except CancelledError:
            raise Error("the client was closed during the call") from None
        finally:
            future.cancel()  # after Ctrl-C

    async def _shut_down(self) -> None:
        calls = asyncio.all_tasks() - {asyncio.current_task()}
        for call in calls:
            call.cancel()
        await asyncio.gather(*calls, return_exceptions=True)
        await self._client.close()
