"""Transcribing a long recording on its timeline."""

from inspect import signature

from fastapi import APIRouter, Response
from pydantic import BaseModel

from tierwork.base.errors import UsageError
from tierwork.transcribe.timeline import Timeline
from tierwork.web.app import as_json
from tierwork.web.routes.transcribing import Bench
from tierwork.web.viewer.timelines import Seen, Step

router = APIRouter()


class Arguments(BaseModel):
    """What the page showed, which names the line, and the other arguments of any of `Timeline`'s steps."""

    seen: Seen
    unicode: bool = False
    time: float = 0.0
    start: float = 0.0
    end: float = 0.0
    offset: int | None = None
    text: str = ""
    type: str = "report"
    speaker: str = ""
    keep_typed: bool = True
    name: str | None = None
    sex: str | None = None


@router.get("/timeline")
def timeline(bench: Bench, recording: str, author: str = "") -> Response:
    return as_json(bench.timelines.timeline(recording, author))


@router.post("/timeline")
def step(bench: Bench, recording: str, step: Step, arguments: Arguments, author: str = "") -> Response:
    parameters = signature(getattr(Timeline, step)).parameters
    if ("line" in parameters) != (arguments.seen.line is not None):
        raise UsageError(f"the step {step} is about {'one line' if 'line' in parameters else 'no single line'}")
    taken = arguments.model_dump(include={*parameters})
    return as_json(bench.timelines.step(recording, arguments.seen, author, step, taken, unicode=arguments.unicode))


@router.post("/timeline/unfinished")
def keep(bench: Bench, recording: str, arguments: Arguments, author: str = "") -> Response:
    return as_json(bench.timelines.keep(recording, arguments.seen, author, arguments.text))
