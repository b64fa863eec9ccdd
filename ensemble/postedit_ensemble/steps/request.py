"""What every ensemble's first step reads from a request."""

import time

from postedit import wire
from postedit.errors import InvalidInput
from postedit_ensemble.steps.work import Tensors

_NO_DEADLINE_MS = 24 * 3600 * 1000


def deadline(options: wire.Options) -> float:
    return time.time() + (options.timeout_ms or _NO_DEADLINE_MS) / 1000


def check_pair(options: wire.Options, job: str, trained: str) -> None:
    if options.pair != trained:
        raise InvalidInput(f"{job} was trained for {trained} only, not for {options.pair}")


def texts(inputs: Tensors) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {name: [] for name in inputs}
    for name, tensor in inputs.items():
        if (count := tensor.size) > wire.MAX_ITEMS:
            raise InvalidInput(f"the request has {count:,} items; the limit is {wire.MAX_ITEMS:,}")
        items = tensor.ravel().tolist()
        for index, item in enumerate(items):
            try:
                columns[name].append(item.decode())
            except UnicodeDecodeError as error:
                label = wire.item_name(name, index, items)
                raise InvalidInput(f"{label} is not valid UTF-8, at byte {error.start}") from None
    if (size := sum(len(text) for column in columns.values() for text in column)) > wire.MAX_REQUEST:
        raise InvalidInput(f"the request has {size:,} characters; the limit is {wire.MAX_REQUEST:,}")
    return columns
