"""Transcribing a long recording on its timeline."""

from inspect import signature

from fastapi import APIRouter, Response
from pydantic import BaseModel

from tierwork.api.timeline import Timeline
from tierwork.api.viewing.timelines import Step
from tierwork.web.app import as_json
from tierwork.web.routes.transcribing import Bench

router = APIRouter()


class Arguments(BaseModel):
    """Those of any of `Timeline`'s steps."""

    line: int = 0
    time: float = 0.0
    offset: int | None = None
    text: str = ""
    type: str = "report"
    speaker: str = ""
    name: str | None = None
    sex: str | None = None


@router.get("/timeline")
def timeline(bench: Bench, recording: str, author: str = "") -> Response:
    return as_json(bench.timelines.timeline(recording, author))


@router.post("/timeline")
def step(bench: Bench, recording: str, revision: str, step: Step, arguments: Arguments, author: str = "") -> Response:
    taken = arguments.model_dump(include={*signature(getattr(Timeline, step)).parameters})
    return as_json(bench.timelines.step(recording, revision, author, step, taken))
