import asyncio
import contextlib
import itertools

import pytest

from postedit import AsyncClient, Overloaded, Unavailable, async_client, batching, transports


def test_a_bulk_calls_new_requests_do_not_starve_those_that_were_refused(monkeypatch):
    served = []

    class OneAtATime:
        is_busy = False

        async def infer(self, model, columns, parameters):
            if self.is_busy:
                raise Overloaded("busy")
            self.is_busy = True
            await asyncio.sleep(0.002)
            self.is_busy = False
            served.append(int(columns["text"][0]))
            return [b'{"text": "", "segments": [], "models": {}}']

    monkeypatch.setattr(transports, "connect", lambda *_: OneAtATime())
    monkeypatch.setattr(async_client, "_LONGEST_PAUSE", 0.005)
    monkeypatch.setattr(batching, "REQUEST_ITEMS", 1)
    asyncio.run(AsyncClient().translate([f"{number:02}" for number in range(60)]))
    assert sorted(served) == list(range(60))
    assert max(place - number for place, number in enumerate(served)) < 16


@pytest.mark.parametrize(("answers_first", "retries", "finishes"), [(1, 4, True), (0, 4, False), (1, 0, False)])
def test_a_call_that_has_some_answers_waits_for_a_restart(monkeypatch, answers_first, retries, finishes):
    requests = itertools.count()

    class Restarting:
        async def infer(self, model, columns, parameters):
            if answers_first <= next(requests) < 30:
                raise Unavailable("gone")
            return [b'{"text": "", "segments": [], "models": {}}']

    monkeypatch.setattr(transports, "connect", lambda *_: Restarting())
    monkeypatch.setattr(async_client, "_LONGEST_PAUSE", 0.001)
    monkeypatch.setattr(batching, "REQUEST_ITEMS", 1)
    with contextlib.nullcontext() if finishes else pytest.raises(Unavailable):
        assert len(asyncio.run(AsyncClient(retries=retries).translate(["a", "b"]))) == 2


@pytest.mark.parametrize("refusal", [Unavailable, Overloaded])
def test_a_retry_leaves_a_stopping_or_full_replica_whose_admitted_call_still_finishes(monkeypatch, refusal):
    opened, admitted, finish = [], asyncio.Event(), asyncio.Event()

    class Connection:
        is_closed = False

        def __init__(self, *_):
            opened.append(self)

        async def infer(self, model, columns, parameters):
            if columns["text"] == ["slow"]:
                admitted.set()
                await finish.wait()
            elif self is opened[0]:
                raise refusal("not here")
            return [b'{"text": "done", "segments": [], "models": {}}']

        async def close(self):
            self.is_closed = True

    async def run():
        async with asyncio.timeout(30), AsyncClient("127.0.0.1:1", retries=1) as client:
            slow = asyncio.create_task(client.translate("slow"))
            await admitted.wait()
            assert (await client.translate("late")).text == "done"
            assert [connection.is_closed for connection in opened] == [False, False]
            finish.set()
            assert (await slow).text == "done"
            assert [connection.is_closed for connection in opened] == [True, False]
        assert opened[1].is_closed

    monkeypatch.setattr(transports, "Grpc", Connection)
    monkeypatch.setattr(transports, "_STAY_SECONDS", 0)
    asyncio.run(run())
