"""The routes behind the page's review of a file."""

import asyncio
import secrets
import tempfile
import threading
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from hatesieve.detector import Detector
from hatesieve.errors import HatesieveError
from hatesieve.scanning.options import ScanOptions
from hatesieve.server.guard import UPLOAD_PATH
from hatesieve.server.replies import Refusal, busy, json_reply
from hatesieve.server.review import Review
from hatesieve.tables import ReadOptions

_MOST_REVIEWS, _MOST_SCANNING, _KEPT_SECONDS = 4, 2, 3600
Threshold = Annotated[float | None, Field(ge=0, le=1)]


class Download(BaseModel):
    format: Literal["csv", "xlsx", "jsonl"] = "csv"
    threshold: Threshold = None
    corrections: dict[int, Annotated[str, Field(max_length=100)]] = {}


class _Shelf:
    """Reviews by an unguessable id. One goes an hour after its last use, or to make room."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[Review, asyncio.TimerHandle]] = {}

    def put(self, key: str, review: Review) -> None:
        if key in self._held:
            self._held.pop(key)[1].cancel()
        self._held[key] = (
            review,
            asyncio.get_running_loop().call_later(_KEPT_SECONDS, self.remove, key),
        )
        if len(self._held) > _MOST_REVIEWS:
            self.remove(next(iter(self._held)))

    def get(self, key: str, *, done: bool = True) -> Review:
        if key not in self._held:
            raise Refusal(404, "NOT_FOUND", "The server no longer holds this file. Add it again.")
        review = self._held[key][0]
        self.put(key, review)
        if done and review.status["state"] != "done":
            raise Refusal(409, "NOT_READY", "The file's scan has not finished.")
        return review

    def remove(self, key: str) -> None:
        if key in self._held:
            review, timer = self._held.pop(key)
            timer.cancel()
            review.abandoned.set()

    def scanning(self) -> int:
        return sum(review.status["state"] == "scanning" for review, _ in self._held.values())


def review_routes(detector: Detector) -> APIRouter:
    router, shelf = APIRouter(prefix=UPLOAD_PATH, include_in_schema=False), _Shelf()

    @router.post("")
    async def upload(
        request: Request,
        name: Annotated[str, Query(max_length=255)],
        column: str | None = None,
        sheet: str | None = None,
    ) -> dict[str, str]:
        if shelf.scanning() >= _MOST_SCANNING:
            raise busy()
        key, review = secrets.token_urlsafe(), Review(name, detector)
        shelf.put(key, review)
        copy = tempfile.TemporaryFile()  # noqa: SIM115 - the scan closes it.
        try:
            async for block in request.stream():
                copy.write(block)
        except BaseException:
            copy.close()
            shelf.remove(key)
            raise
        options = ScanOptions(column=column or None, reading=ReadOptions(sheet=sheet or None))
        threading.Thread(target=review.scan, args=(copy, options), daemon=True).start()
        return {"id": key}

    @router.get("/{key}")
    async def status(key: str) -> Response:
        return json_reply(dict(shelf.get(key, done=False).status))

    @router.delete("/{key}")
    async def close(key: str) -> dict[str, Any]:
        shelf.remove(key)
        return {}

    @router.get("/{key}/rows")
    async def rows(
        key: str,
        threshold: Threshold = None,
        label: str | None = None,
        start: Annotated[int, Query(ge=0)] = 0,
        count: Annotated[int, Query(ge=1, le=200)] = 50,
    ) -> Response:
        return json_reply(
            await asyncio.to_thread(shelf.get(key).rows, threshold, label or None, start, count)
        )

    @router.post("/{key}/download")
    async def download(key: str, wanted: Download) -> Response:
        try:
            content = await asyncio.to_thread(
                shelf.get(key).export, wanted.threshold, wanted.corrections, wanted.format
            )
        except HatesieveError as error:
            raise Refusal(422, "INVALID_REQUEST", str(error)) from error
        return Response(content, media_type="application/octet-stream")

    return router
