"""One bound on the work in a server, and its metrics.

A request is admitted or refused at its ensemble's first step, so no later step throws away work that has been done. It
then carries a ticket, and the step that has it holds its cost on the board. Nothing has to be given back at the end, so
a request that is cancelled between two steps leaks nothing.
"""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

import msgspec
import numpy as np

from postedit.errors import InvalidInput, Overloaded, Timeout, Unavailable
from postedit.wire import MAX_BEAM
from postedit_ensemble import futures
from postedit_ensemble.board import Lane, Member
from postedit_ensemble.runtime import cores, is_bulk
from postedit_ensemble.steps.request import deadline_in
from postedit_ensemble.steps.work import Tensors

# Seconds of work for each core. Each lane has its own bound, so that none can lock out another. That of bulk is
# longer than the SDK's longest pause, so the cores stay busy while a refused caller waits.
BOUNDS: dict[Lane, float] = {"editing": 1.0, "short": 2.0, "bulk": 30.0}
_NESTED, _BULK = "nested", "bulk"  # parameters of a call that a step makes for a request which is admitted already

# Costs are milliseconds of one core, as measured with AVX2. They are rough, since they only size the queues.
_LONGEST_SHORT = 1500
_A_CALL = {"suggest": 250, "refine": 100}
_A_BYTE = {"estimate": 0.35, "align": 0.35, "suggest": 0.05, "refine": 0.6, "post_edit": 0.4}
_A_BYTE_REPAIRED = 2.5
_A_BYTE_SEARCHED, _A_BYTE_WITH = 0.7, {"context": 0.15, "post_edit": 0.2, "estimate": 0.7}
_ANY_CALL, _AN_ITEM, _A_BYTE_SENT = 10, 0.2, 0.01  # the last is for reading a glossary or a long context
_CONTEXT = 400  # bytes: about as much of an item's `previous` as the models work on

_BUCKETS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180, math.inf)


class _Stopping(Unavailable):
    pass


_OUTCOMES = {Overloaded: "refused", _Stopping: "refused", Timeout: "expired", InvalidInput: "invalid"}


class Ticket(msgspec.Struct, frozen=True, array_like=True):
    feature: str
    lane: Lane
    cost: int
    arrival: float
    deadline: float
    is_nested: bool


def ticket_for(feature: str, inputs: Tensors, parameters: dict[str, object], nested_in: Lane | None) -> Ticket:
    """Made before the request is checked, so a parameter may be anything."""
    items = [item for name in ("text", "source", "target") if name in inputs for item in inputs[name].flat]
    rate = _A_BYTE_REPAIRED if feature == "post_edit" and "source" in inputs else _A_BYTE.get(feature)
    if rate is None:
        beam = next((width for width in range(1, MAX_BEAM + 1) if parameters.get("beam") == width), 1)
        rate = _A_BYTE_SEARCHED * (1 + beam) / 2 + sum(r for name, r in _A_BYTE_WITH.items() if parameters.get(name, 1))
    context = sum(min(len(item), _CONTEXT) for item in inputs["previous"].flat) if "previous" in inputs else 0
    worked = sum(map(len, items)) + context
    sent = sum(len(item) for tensor in inputs.values() for item in tensor.flat)
    cost = round(_A_CALL.get(feature, _ANY_CALL) + _AN_ITEM * len(items) + rate * worked + _A_BYTE_SENT * sent)
    lane: Lane = "bulk" if cost > _LONGEST_SHORT else "editing" if feature in _A_CALL else "short"
    timeout = parameters.get("timeout_ms")
    deadline = deadline_in(timeout if isinstance(timeout, int) and timeout > 0 else None)
    return Ticket(feature, nested_in or lane, cost, time.time(), deadline, is_nested=bool(nested_in))


class Gate:
    """Stands before each step. `feature` is the ensemble's name if the step is its first."""

    def __init__(self, board: Member, feature: str | None) -> None:
        self._board, self._feature, self._cores = board, feature, cores()
        self._seal = board.token.encode()
        for outcome in ["answered", "failed", *_OUTCOMES.values()] if feature else []:  # or a rate would miss the first
            board.add("postedit_requests_total", 0, feature=feature or "", outcome=outcome)

    def pass_for_call(self) -> dict[str, object]:
        """The parameters that let a call from this thread past the next gate."""
        return {_NESTED: self._board.token, _BULK: is_bulk()}

    def through(
        self, run: Callable[[Lane], Tensors | Future[Tensors]], inputs: Tensors, parameters: dict[str, object]
    ) -> Tensors | Future[Tensors]:
        """Takes what is its own out of the inputs and parameters, and then runs the step."""
        nested_in: Lane | None = None
        if parameters.pop(_NESTED, None) == self._board.token:
            nested_in = "bulk" if parameters.pop(_BULK, False) else "short"
        if self._feature:
            ticket = ticket_for(self._feature, inputs, parameters, nested_in)
        elif "work" in inputs:
            ticket = self._detach(inputs)
        else:  # the monitor
            return run("short")
        outputs: Future[Tensors] = futures.start(partial(self._enter, ticket, run))
        answer: Future[Tensors] = futures.then(outputs, partial(self._attach, ticket))
        if not ticket.is_nested:
            outputs.add_done_callback(partial(self._count, ticket))
        return answer

    def _enter(self, ticket: Ticket, run: Callable[[Lane], Tensors | Future[Tensors]]) -> Tensors | Future[Tensors]:
        if self._feature and not ticket.is_nested:
            if self._board.is_closed:
                raise _Stopping("the server is stopping")
            if (seconds := self._board.held(ticket.lane) / 1000 / self._cores) >= BOUNDS[ticket.lane]:
                raise Overloaded(f"about {seconds:.0f} seconds of {ticket.lane} work are waiting; try again shortly")
        if time.time() > ticket.deadline:
            raise Timeout("the deadline passed in the queue")
        self._hold(ticket, 1)
        outputs = futures.start(partial(run, ticket.lane))
        outputs.add_done_callback(lambda _: self._hold(ticket, -1))
        return outputs

    def _hold(self, ticket: Ticket, sign: int) -> None:
        if not ticket.is_nested:
            self._board.hold(ticket.lane, sign * ticket.cost)
            self._board.add("postedit_queue_requests", sign, feature=ticket.feature)

    def _attach(self, ticket: Ticket, outputs: Tensors) -> Tensors:
        if "done" not in outputs:
            return outputs
        work = b"".join([self._seal, msgspec.json.encode(ticket), b"\n", outputs["done"].item()])
        return outputs | {"done": np.array([[work]], dtype=object)}

    def _detach(self, inputs: Tensors) -> Ticket:
        head, _, work = inputs["work"].flat[0].partition(b"\n")
        if not head.startswith(self._seal):
            raise InvalidInput("this step is for the ensembles to call")
        inputs["work"] = np.array([[work]], dtype=object)
        return msgspec.json.decode(head.removeprefix(self._seal), type=Ticket)

    def _count(self, ticket: Ticket, outputs: Future[Tensors]) -> None:
        """A request ends at the step that fails, or at the one that hands nothing on."""
        add = partial(self._board.add, feature=ticket.feature)
        if error := outputs.exception():
            outcome = next((name for kind, name in _OUTCOMES.items() if isinstance(error, kind)), "failed")
            add("postedit_requests_total", 1, outcome=outcome)
        elif "done" not in outputs.result():
            seconds = time.time() - ticket.arrival
            add("postedit_requests_total", 1, outcome="answered")
            add("postedit_sentences_total", int(outputs.result().get("sentences", 1)))
            add("postedit_request_seconds_count", 1, lane=ticket.lane)
            add("postedit_request_seconds_sum", seconds, lane=ticket.lane)
            for bound in _BUCKETS:
                le = str(bound).replace("inf", "+Inf")
                add("postedit_request_seconds_bucket", seconds <= bound, lane=ticket.lane, le=le)
