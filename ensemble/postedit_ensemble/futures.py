"""Chains futures, so that a step can answer later without holding a thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future


def start[Result](action: Callable[[], Result | Future[Result]]) -> Future[Result]:
    """What `action` comes to, whether it returns, raises or gives a future."""
    result: Future[Result] = Future()
    _settle(result, action)
    return result


def then[Value, Result](first: Future[Value], action: Callable[[Value], Result | Future[Result]]) -> Future[Result]:
    result: Future[Result] = Future()
    first.add_done_callback(lambda done: _settle(result, lambda: action(done.result())))
    return result


def gather[Value](futures: list[Future[Value]]) -> Future[list[Value]]:
    result: Future[list[Value]] = Future()
    others = threading.Semaphore(len(futures))  # the one caller that finds it empty is the last

    def count(_: object) -> None:
        if not others.acquire(blocking=False):
            _settle(result, lambda: [future.result() for future in futures])

    for future in futures:
        future.add_done_callback(count)
    count(None)
    return result


def _settle[Result](result: Future[Result], action: Callable[[], Result | Future[Result]]) -> None:
    try:
        value = action()
    except Exception as error:
        result.set_exception(error)
        return
    if isinstance(value, Future):
        value.add_done_callback(lambda done: _settle(result, done.result))
    else:
        result.set_result(value)
