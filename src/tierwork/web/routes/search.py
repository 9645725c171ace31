"""Searching, and reviewing the hits."""

from typing import Annotated

from fastapi import APIRouter, Body, Response

from tierwork.api.viewing.review import Verdict
from tierwork.base.errors import QueryError
from tierwork.web.app import as_download, as_json
from tierwork.web.routes import Number, Size, Viewing

router = APIRouter()


@router.get("/search")
def search(viewer: Viewing, query: str, afresh: bool = False) -> Response:
    """A slip in the query is an answer like any other, which the page shows in place."""
    try:
        return as_json(viewer.search(query, afresh=afresh).summary())
    except QueryError as error:
        return as_json({"error": error.message, "column": error.column})


@router.get("/hits")
def hits(viewer: Viewing, query: str, first: Number = 0, size: Size = 200) -> Response:
    return as_json(viewer.search(query).rows(first, size))


@router.get("/hit")
def hit(viewer: Viewing, id: str) -> Response:
    return as_json(viewer.place_of_hit(id))


@router.get("/queues")
def queues(viewer: Viewing) -> Response:
    return as_json(viewer.queues())


@router.post("/queue/visit")
def visit(viewer: Viewing, query: Annotated[str, Body()], n: Annotated[int, Body()]) -> Response:
    viewer.search(query).go(n)
    return as_json(viewer.place_in_queue(query, n))


@router.post("/queue/judge")
def judge(
    viewer: Viewing,
    query: Annotated[str, Body()],
    n: Annotated[int, Body()],
    verdict: Annotated[Verdict | None, Body()] = None,
) -> Response:
    found = viewer.search(query)
    found.judge(n, verdict)
    return as_json(found.summary())


@router.get("/queue.csv")
def download(viewer: Viewing, query: str) -> Response:
    return as_download(viewer.search(query).csv(), "review.csv")
