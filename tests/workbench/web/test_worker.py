import asyncio

import pytest

from postedit import Error, InvalidInput, Unavailable
from postedit_workbench.store.records import Segment
from postedit_workbench.web.worker import each


def answers(error, fails):
    async def call(segments):
        if any(fails(segment.source) for segment in segments):
            raise error
        return [segment.source for segment in segments]

    return asyncio.run(each(call, [Segment(unit=0, start=0, source=source) for source in ("one", "bad", "two")]))


@pytest.mark.parametrize("error", [InvalidInput("too long"), Error("a model failed")])
def test_a_segment_that_the_models_cannot_take_fails_alone(error):
    assert answers(error, lambda source: source == "bad") == ["one", error, "two"]


@pytest.mark.parametrize("error", [Unavailable("no server"), Error("a model is dead")])
def test_no_segment_is_given_up_for_a_fault_of_the_server(error):
    with pytest.raises(type(error)):
        answers(error, lambda _: True)
