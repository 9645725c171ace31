"""Correcting. The drafts live in the server, so a closed tab loses not even unsaved edits."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Response

from tierwork.api.viewing.steps import Step
from tierwork.web.app import as_json
from tierwork.web.routes import Number, Viewing

router = APIRouter()


@router.get("/limits")
def limits(
    viewer: Viewing, recording: str, tier: Number, item: Number, edge: Literal["start", "end"], alone: bool = False
) -> Response:
    return as_json(viewer.desk.limits(recording, tier, item, edge, alone=alone))


@router.post("/edit")
def edit(viewer: Viewing, recording: str, revision: str, step: Annotated[Step, Body(discriminator="step")]) -> Response:
    return as_json(viewer.desk.edit(recording, revision, step))


@router.post("/merge")
def merge(
    viewer: Viewing, recording: str, textgrid: Annotated[bytes, Body(media_type="application/octet-stream")]
) -> Response:
    return as_json(viewer.desk.merge(recording, textgrid))


@router.post("/save")
def save(viewer: Viewing) -> Response:
    return as_json(viewer.desk.save())


@router.post("/discard")
def discard(viewer: Viewing, recording: str) -> Response:
    viewer.desk.discard(recording)
    return as_json({"unsaved": viewer.desk.unsaved()})
