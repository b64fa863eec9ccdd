import asyncio

from postedit import AsyncClient, Overloaded, async_client, batching, transports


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
