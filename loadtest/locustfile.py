"""A user who calls each ensemble, for each protocol. Every answer is checked.

Start it through loadtest.run: gRPC hangs under gevent's monkey patching, which has to be switched off.
"""

import os
import random
import time
from collections.abc import Callable

import gevent
from locust import User, between, task

from postedit import Client, Error, Substitute

_SOURCES = (
    "The crew replaced {} valves before the night shift began.",
    "Please send the signed form to our office within {} days.",
    "Although it rained all week, about {} people came to the opening of the new library.",
)


class Translator(User):
    abstract = True
    wait_time = between(0.1, 0.5)
    protocol = ""

    def on_start(self) -> None:
        self._client = Client(os.environ[f"POSTEDIT_{self.protocol.upper()}_URL"], timeout=60, retries=0)

    def on_stop(self) -> None:
        self._client.close()

    @task(3)
    def translate(self) -> None:
        number = str(random.randint(13, 999))
        source = random.choice(_SOURCES).format(number)

        def is_right() -> bool:
            (segment,) = self._client.translate(source).segments
            return number in segment.target and segment.target != source and segment.quality is not None

        self._measure("translate", is_right)

    @task
    def estimate(self) -> None:
        count = random.randint(2, 99)
        source, target = f"We sold {count} chairs.", f"Wir haben {count} Stühle verkauft."
        self._measure(
            "estimate", lambda: [w.text for w in self._client.estimate(source, target).words][2] == str(count)
        )

    @task(2)
    def suggest(self) -> None:
        count = random.randint(2, 99)
        source, target = f"Anna sold {count} chairs.", f"Peter hat {count} Stühle verkauft."

        def is_right() -> bool:
            return "Anna" in [s.text for s in self._client.suggest(source, target, 0, len("Peter"))]

        self._measure("suggest", is_right)

    @task(2)
    def refine(self) -> None:
        count = random.randint(2, 99)
        source, target = f"Anna sold {count} chairs.", f"Peter hat {count} Stühle verkauft."

        def is_right() -> bool:
            return self._client.refine(source, target, [Substitute(0, 5)]).target == target.replace("Peter", "Anna")

        self._measure("refine", is_right)

    @task
    def post_edit(self) -> None:
        count = random.randint(2, 99)
        targets = [f"Wir haben {count} Stühle verkauft.", "Sie stehen jetzt in die Küche."]

        def is_right() -> bool:
            edited = [segment.target for segment in self._client.post_edit(targets)]
            return edited == [targets[0], "Sie stehen jetzt in der Küche."]

        self._measure("post_edit", is_right)

    @task
    def align(self) -> None:
        count = random.randint(10, 99)
        source, target = f"Anna sold {count} chairs.", f"{count} Stühle hat Anna verkauft."

        def is_right() -> bool:
            return ((10, 12), (0, 2)) in [(link.source, link.target) for link in self._client.align(source, target)]

        self._measure("align", is_right)

    def _measure(self, name: str, is_right: Callable[[], bool]) -> None:
        def attempt() -> Exception | None:
            try:
                return None if is_right() else Error("a wrong answer")
            except Error as error:
                return error

        threads = gevent.get_hub().threadpool
        threads.maxsize = max(threads.maxsize, self.environment.runner.user_count)
        start = time.perf_counter()
        failure = threads.apply(attempt)
        self.environment.events.request.fire(
            request_type=self.protocol,
            name=name,
            response_time=1000 * (time.perf_counter() - start),
            response_length=0,
            exception=failure,
        )


class GrpcTranslator(Translator):
    protocol = "grpc"


class HttpTranslator(Translator):
    protocol = "http"
