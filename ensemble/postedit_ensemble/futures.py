"""Chains futures, so that a step can answer later without holding a thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

_Value = TypeVar("_Value")
_Result = TypeVar("_Result")


def start(action: Callable[[], _Result | Future[_Result]]) -> Future[_Result]:
    """What `action` comes to, whether it returns, raises or gives a future."""
    result: Future[_Result] = Future()
    _settle(result, action)
    return result


def then(first: Future[_Value], action: Callable[[_Value], _Result | Future[_Result]]) -> Future[_Result]:
    result: Future[_Result] = Future()
    first.add_done_callback(lambda _: _settle(result, lambda: action(first.result())))
    return result


def gather(futures: list[Future[_Value]]) -> Future[list[_Value]]:
    result: Future[list[_Value]] = Future()
    others = threading.Semaphore(len(futures))  # the one caller that finds it empty is the last

    def count(_: object) -> None:
        if not others.acquire(blocking=False):
            _settle(result, lambda: [future.result() for future in futures])

    for future in futures:
        future.add_done_callback(count)
    count(None)
    return result


def _settle(result: Future[_Result], action: Callable[[], _Result | Future[_Result]]) -> None:
    try:
        value = action()
    except Exception as error:
        result.set_exception(error)
        return
    if isinstance(value, Future):
        value.add_done_callback(lambda done: _settle(result, done.result))
    else:
        result.set_result(value)
