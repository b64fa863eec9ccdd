"""What an operator watches of the workbench itself. Its docstrings are the OpenAPI descriptions."""

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse

from postedit_workbench.web.api import Bench

_WATCHED = (500, 503, 504, 507)  # listed from the start, or a rate would miss the first

router = APIRouter()


@router.get("/health")
async def health() -> dict[str, str]:
    """Whether the workbench runs, with or without its models. It needs no key."""
    return {"status": "ok"}


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request, bench: Bench) -> str:
    """For Prometheus: the workbench's answers by their status, and whether its work in the background fails."""
    answers = dict.fromkeys(_WATCHED, 0) | request.state.answers
    lines = [
        "# TYPE postedit_workbench_answers_total counter",
        *(f'postedit_workbench_answers_total{{status="{status:d}"}} {count}' for status, count in answers.items()),
        "# TYPE postedit_workbench_stalled gauge",
        f"postedit_workbench_stalled {bench.worker.stalled:d}",
    ]
    return "".join(f"{line}\n" for line in lines)
