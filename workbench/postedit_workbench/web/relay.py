"""The ensembles for other machines, in the protocol that the SDK speaks to Triton itself.

The embedded Triton must not meet a stranger's bytes, so each request is built anew from texts and plain options.
What they mean is the ensembles' business, and results pass through unread.
"""

import asyncio
from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field, StrictBool, StrictStr

from postedit import InvalidInput, Timeout, transports, wire
from postedit.async_client import DEFAULT_TIMEOUT
from postedit_workbench.web.refusals import RESPONSES

Model = Literal["translate", "estimate", "suggest", "refine", "post_edit", "align"]
Name = Annotated[str, Field(pattern=r"^[a-z_]{1,40}$")]
Integer = Annotated[int, Field(strict=True, gt=-(2**53), lt=2**53)]

_MOST = 32  # tensors or options; far more than any ensemble takes


class Tensor(BaseModel):
    name: Name
    datatype: Literal["BYTES"] = "BYTES"
    shape: list[int] = []
    data: Annotated[list[str], Field(min_length=1, max_length=wire.MAX_ITEMS)]


class Inference(BaseModel):
    inputs: Annotated[list[Tensor], Field(min_length=1, max_length=_MOST)]
    parameters: Annotated[dict[Name, StrictBool | Integer | StrictStr], Field(max_length=_MOST)] = {}


class Result(BaseModel):
    model_name: Model
    outputs: list[Tensor]


router = APIRouter(responses=RESPONSES)


@router.post("/v2/models/{model}/infer", response_model=Result)
async def infer(request: Request, model: Model, inference: Inference) -> Response:
    """KServe's inference call, in JSON. The one output is `result`, with JSON for each item."""
    triton: transports.Transport = request.state.triton
    columns = {tensor.name: tensor.data for tensor in inference.inputs}
    if len(columns) < len(inference.inputs):
        raise InvalidInput("two inputs have the same name")
    parameters = {"timeout_ms": int(1000 * DEFAULT_TIMEOUT)} | inference.parameters
    for name, texts in [*columns.items(), *((name, [str(value)]) for name, value in parameters.items())]:
        wire.check_texts(name, texts)
    milliseconds = wire.parse_options({"timeout_ms": parameters["timeout_ms"]}, wire.Options).timeout_ms or 0
    try:
        async with asyncio.timeout(milliseconds / 1000):
            results = await triton.infer(model, columns, parameters)
    except TimeoutError:
        raise Timeout(f"{wire.EXPIRED}the models did not answer in time") from None
    output = {"name": "result", "datatype": "BYTES", "shape": [len(results)], "data": list(map(bytes.decode, results))}
    return Response(msgspec.json.encode({"model_name": model, "outputs": [output]}), media_type="application/json")
