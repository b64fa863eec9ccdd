"""What every ensemble's first step reads from a request."""

import time

import msgspec

from postedit import wire
from postedit.errors import InvalidInput
from postedit.glossary import Glossary, indexed
from postedit_ensemble.steps.work import Tensors

_NO_DEADLINE_MS = 24 * 3600 * 1000


def deadline(options: wire.Options) -> float:
    return deadline_in(options.timeout_ms)


def deadline_in(milliseconds: int | None) -> float:
    return time.time() + min(milliseconds or _NO_DEADLINE_MS, _NO_DEADLINE_MS) / 1000


def check_pair(options: wire.Options, job: str, trained: str) -> None:
    if options.pair != trained:
        raise InvalidInput(f"{job} was trained for {trained} only, not for {options.pair}")


def texts(inputs: Tensors) -> dict[str, list[str]]:
    """Every input but `previous` and `glossary`, which have limits of their own."""
    inputs = {name: tensor for name, tensor in inputs.items() if name not in ("previous", "glossary")}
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


def pairs(inputs: Tensors) -> list[tuple[str, str]]:
    columns = texts(inputs)
    sources = columns.get("source", [""] * len(columns["target"]))
    wire.check_pairs(sources, columns["target"])
    return list(zip(sources, columns["target"], strict=True))


def glossary(inputs: Tensors, options: wire.Options) -> Glossary | None:
    if "glossary" not in inputs:
        return None
    if (size := len(encoded := inputs["glossary"].item())) > wire.MAX_GLOSSARY:
        raise InvalidInput(f"glossary has {size:,} bytes; the limit is {wire.MAX_GLOSSARY:,}")
    try:
        entries = msgspec.json.decode(encoded, type=dict[str, str])
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InvalidInput(f"glossary must be a JSON object of source and target terms: {error}") from None
    return indexed(entries, options.source_lang, options.target_lang)


def previous(inputs: Tensors, count: int) -> list[wire.Previous]:
    """What came before each item, or nothing."""
    items = inputs["previous"].ravel().tolist() if "previous" in inputs else []
    if len(items) not in (0, count):
        raise InvalidInput(f"previous has {len(items):,} items, and needs one for each of the {count:,} others")
    try:
        contexts = [msgspec.json.decode(item, type=wire.Previous) for item in items]
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InvalidInput(f"previous must be a JSON list of sources, or of source and target pairs: {error}") from None
    if (size := sum(map(wire.context_size, contexts))) > wire.MAX_REQUEST:
        raise InvalidInput(f"previous has {size:,} characters; the limit is {wire.MAX_REQUEST:,}")
    for context in contexts:
        wire.check_previous(context)
    return contexts
