"""Short forms of the load tests, on the real models. They assert no times."""

import asyncio

import pytest

from loadtest import calls, limits, malformed, sweep, traffic
from postedit_ensemble.runtime import cores


@pytest.fixture(scope="module")
def urls(running):
    return [running.grpc_url, running.http_url]


def test_locust_users_get_right_answers_over_both_protocols(urls):
    samples = sweep.locust(urls, 4, 2, ["GrpcTranslator", "HttpTranslator"], thinking=0.1)
    assert set(traffic.outcomes(samples)) == {traffic.RIGHT}


def test_a_flood_gets_only_right_answers_and_refusals(urls):
    async def flood():
        async with traffic.arriving(urls, 1000, {calls.suggest: 5, calls.refine: 1}, retries=0) as samples:
            while not samples or len(samples) < 10 * cores():
                await asyncio.sleep(0.01)
        return samples

    assert set(traffic.outcomes(asyncio.run(flood()))) == {traffic.RIGHT, "Overloaded"}


def test_malformed_requests_harm_nothing_and_stay_out_of_the_log(running):
    assert [found for found in malformed.malformed(running.ports.http, running.log, 150) if not found.holds] == []


@pytest.mark.parametrize("limit", limits.MODEL_LIMITS, ids=lambda limit: limit.name)
def test_ten_times_a_limit_is_refused_by_name(running, limit):
    status, answer, _ = limits.tried(limit, 10 * limit.size, running.ports.http)
    assert (status, b"limit" in answer) == (400, True)
