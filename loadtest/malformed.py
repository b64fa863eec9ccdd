"""Seeded requests to each ensemble with something wrong in them: in the text, an option, a tensor or the JSON."""

import json
import random
import re
import struct
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from loadtest.findings import Finding
from loadtest.served import request
from postedit import wire

CANARY = "Zwiebelfisch"  # in the texts, and never in a log

_PAIR = {"source": f"A {CANARY}.", "target": f"Ein {CANARY}."}
_CONTEXT = {"previous": f'["{CANARY}"]'}
_MODELS: dict[str, tuple[dict[str, str], type[wire.Options]]] = {
    "translate": ({"text": f"A {CANARY}."} | _CONTEXT, wire.TranslateOptions),
    "estimate": (_PAIR, wire.Options),
    "align": (_PAIR | _CONTEXT, wire.Options),
    "post_edit": (_PAIR | _CONTEXT, wire.PostEditOptions),
    "suggest": (_PAIR, wire.SuggestOptions),
    "refine": (_PAIR | {"actions": '[{"action":"delete","start":0,"end":3}]', "rejected": "Der"}, wire.RefineOptions),
}
_TEXTS = [
    *(b"", b" \r\n", b"\0", b"\xff\xfe", b"\xed\xa0\x80", b"\xc3", "\ufeff\u202e\u0301\U0010ffff".encode()),
    *(b"<b>", b"</b>", b"<a href='", b"&#xD800;", b"&#0;", b"<!--", b"<![CDATA[", b"<!DOCTYPE x [", b"<b>" * 300),
    *(b"{0}", b"%s", b"```", b"</s>", b"<unk>", b"<mask>", b"<extra_id_0>", b"X0", b"null", b"[]", b"{}", b"[[]]"),
    *(b'[["a"]]', b'[["a","b","c"]]', b'["\\ud800"]', b"[" * 5000, b'[{"action":"insert","at":-1}]'),
    *(b'[{"action":"move","start":0,"end":3,"to":1}]', b'[{"action":"delete","start":0,"end":99999999999999999999}]'),
]
_VALUES: list[object] = [
    -1,
    0,
    3,
    2**31,
    2**63 - 1,
    2**64,
    1.5,
    True,
    False,
    None,
    "",
    "xml",
    "html",
    "x" * 5000,
    "\ud800",
    "\0",
]
_VALUES += [[], {}, '"', "\\", "\n", "[]", '{"a":1}', '{"":""}', CANARY]

_UNREAD = re.compile(rb'\{"error":"(failed to parse the request JSON|Unable to parse \'|attempt to access JSON)')
_PASSING = re.compile(f"{wire.EXPIRED}|{wire.OVERLOADED}".encode())

type Request = dict[str, Any]


def _bad_text(request: Request, chance: random.Random) -> None:
    for tensor in chance.sample(request["inputs"], min(1, len(request["inputs"]))):
        text, at = b"".join(tensor["data"]), chance.randrange(12)
        junk = chance.choice(_TEXTS)
        tensor["data"], tensor["shape"] = [chance.choice([junk, text[:at] + junk + text[at:]])], [1]
    request["parameters"]["format"] = chance.choice(["text", "html", "xml"])


def _bad_option(request: Request, chance: random.Random) -> None:
    request["parameters"][chance.choice([*request["options"], "", "nested"])] = chance.choice(_VALUES)


def _bad_tensor(request: Request, chance: random.Random) -> None:
    if not (inputs := request["inputs"]):
        return
    tensor, count = chance.choice(inputs), chance.choice([0, 2, 3])
    changes: list[Request] = [
        {"data": tensor["data"][:1] * count, "shape": [count]},
        {"shape": chance.choice([[], [0], [2], [-1], [1, 1], [10**4]])},
        {"datatype": chance.choice(["INT64", "FP32", "BOOL", "STRING"])},
        {"name": chance.choice(["", "work", "text", "source"])},
    ]
    tensor |= chance.choice(changes)
    if chance.random() < 0.2:
        inputs.remove(tensor)


def _bad_output(request: Request, chance: random.Random) -> None:
    request["outputs"] = [{"name": chance.choice(["", "done", "result", "sentences", "quality"])} for _ in range(2)]


_FAULTS: dict[Callable[[Request, random.Random], None], int] = {
    _bad_text: 4,
    _bad_option: 4,
    _bad_tensor: 3,
    _bad_output: 1,
}


def generated(seed: int) -> tuple[str, bytes, dict[str, str]]:
    """A path, a body and its headers. The tensors are binary, so they can hold what JSON cannot."""
    chance = random.Random(seed)
    model, (texts, options) = chance.choice(list(_MODELS.items()))
    inputs = [
        {"name": name, "datatype": "BYTES", "shape": [1], "data": [text.encode()]} for name, text in texts.items()
    ]
    parameters = {"start": 0, "end": 3} if model == "suggest" else {}
    message: Request = {"inputs": inputs, "parameters": parameters, "options": options.__struct_fields__}
    for fault in chance.choices(list(_FAULTS), list(_FAULTS.values()), k=chance.randint(1, 3)):
        fault(message, chance)
    del message["options"]
    binary = b""
    for tensor in message["inputs"]:
        binary += (data := b"".join(struct.pack("<I", len(item)) + item for item in tensor.pop("data")))
        tensor["parameters"] = {"binary_data_size": len(data)}
    head = json.dumps(message).encode()
    if chance.random() < 0.01:
        head = head[: chance.randrange(1, len(head))]
    return f"/v2/models/{model}/infer", head + binary, {"Inference-Header-Content-Length": str(len(head))}


def malformed(port: int, log: Path, count: int) -> list[Finding]:
    """Some of the requests are only odd, and are answered. A deadline of a millisecond gives 503."""

    def send(seed: int) -> tuple[int, bytes]:
        return request(port, *generated(seed))

    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(send, range(count)))
    unread = {seed for seed, (status, body) in enumerate(answers) if status == 500 and _UNREAD.match(body)}
    statuses = Counter(status for seed, (status, _) in enumerate(answers) if seed not in unread)
    failed = [
        Finding(f"the request of seed {seed}", f"{status} {body[:200]!r}", "no 500", False)
        for seed, (status, body) in enumerate(answers)
        if status not in (200, 400) and seed not in unread and not _PASSING.search(body)
    ]
    measured = ", ".join(f"{count:,} with {status}" for status, count in sorted(statuses.items()))
    is_whole = b"ready" in request(port, "/v2/models/monitor/generate", b'{"probe": ""}')[1]
    is_silent = CANARY.encode() not in log.read_bytes()
    return [
        Finding(f"{count - len(unread):,} malformed requests", measured, "no 500", not failed),
        *failed[:20],
        Finding("JSON that Triton cannot read, and that reaches no ensemble", f"{len(unread):,} with its own 500"),
        Finding("dead processes", "none" if is_whole else "some", "none", is_whole),
        Finding("their text in Triton's log", "none" if is_silent else "some", "none", is_silent),
    ]
