"""Translators and bulk pipelines, over gRPC and HTTP. With no class named, locust runs a mix. Every answer is checked.

Start it through loadtest.run: gRPC hangs under gevent's monkey patching, which has to be switched off.
"""

import asyncio
import os
import random
import threading
from collections.abc import Coroutine, Mapping
from pathlib import Path
from typing import Any, ClassVar

import gevent
import msgspec
from locust import User, task

from loadtest import calls, traffic
from postedit import AsyncClient

_THINKING = float(os.environ["POSTEDIT_THINKING"])  # seconds between a translator's calls, on average
_SAMPLES = Path(os.environ["POSTEDIT_SAMPLES"])

_loop = asyncio.new_event_loop()  # on which all users' clients run
threading.Thread(target=_loop.run_forever, daemon=True).start()


class Caller(User):
    abstract = True
    protocol: ClassVar[str]
    mix: ClassVar[Mapping[calls.Call, int]]

    def on_start(self) -> None:
        self._client = AsyncClient(os.environ[f"POSTEDIT_{self.protocol.upper()}_URL"], timeout=traffic.TIMEOUT)
        self._chance = random.Random()

    def on_stop(self) -> None:
        self._run(self._client.close())

    @task
    def call(self) -> None:
        (call,) = self._chance.choices(list(self.mix), list(self.mix.values()))
        sample = self._run(traffic.measured(call, self._client, self._chance))
        with _SAMPLES.open("ab") as file:
            file.write(msgspec.json.encode(sample) + b"\n")
        self.environment.events.request.fire(
            request_type=self.protocol,
            name=sample.name,
            response_time=1000 * (sample.end - sample.start),
            response_length=sample.words,
            exception=None if sample.outcome == traffic.RIGHT else sample.outcome,
        )

    def _run[Result](self, call: Coroutine[Any, Any, Result]) -> Result:
        threads = gevent.get_hub().threadpool
        threads.maxsize = max(threads.maxsize, self.environment.runner.user_count)
        result: Result = threads.apply(asyncio.run_coroutine_threadsafe(call, _loop).result)
        return result


class Translator(Caller):
    abstract = True
    mix = calls.TRANSLATOR
    weight = 10

    def on_start(self) -> None:
        super().on_start()
        gevent.sleep(self.wait_time())  # or all would begin at once

    def wait_time(self) -> float:
        return self._chance.expovariate(1 / _THINKING)


class Pipeline(Caller):
    abstract = True
    mix: ClassVar = {calls.bulk: 1}


class GrpcTranslator(Translator):
    protocol = "grpc"


class HttpTranslator(Translator):
    protocol = "http"


class GrpcPipeline(Pipeline):
    protocol = "grpc"


class HttpPipeline(Pipeline):
    protocol = "http"
