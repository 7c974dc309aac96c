"""Our own API."""

from types import SimpleNamespace
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hatesieve import __version__
from hatesieve.detector import MAX_TEXT_BYTES
from hatesieve.result import Span
from hatesieve.server.guard import LARGEST_BODY, LARGEST_UPLOAD
from hatesieve.server.replies import Refusal, json_reply
from hatesieve.server.service import MOST_TEXTS, Service, refuse_if_too_long


class CheckRequest(BaseModel):
    """Either `text` or `texts`."""

    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"text": "Good morning!"}]}
    )
    text: str | None = None
    texts: list[str] | None = Field(None, max_length=MOST_TEXTS, fail_fast=True)

    @model_validator(mode="after")
    def _one_of_them(self) -> "CheckRequest":
        if (self.text is None) == (self.texts is None):
            raise ValueError("give either text or texts")
        return self


class Result(BaseModel):
    """Offsets count Unicode code points."""

    label: str
    scores: dict[str, float]
    targets: dict[str, float]
    spans: list[Span]
    share: float
    language: str


class Results(BaseModel):
    results: list[Result]


class Correction(BaseModel):
    model_config = ConfigDict(extra="forbid")
    text: str
    label: str = Field(examples=["clean"])


class Receipt(BaseModel):
    stored: bool


async def _checked(service: Service, request: CheckRequest) -> Response:
    texts = [request.text] if request.text is not None else request.texts or []
    for text in texts:
        refuse_if_too_long(text)
    results = [result.to_dict() for result in await service.lanes.check(texts)]
    return json_reply({"results": results} if request.text is None else results[0])


class CheckShortcut:
    """Answers a well-formed check itself: FastAPI's routing costs as much as scoring most texts.

    Anything else goes on to the app, so that every complaint is worded there.
    """

    _ROUTE = SimpleNamespace(path="/v1/check")

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        plain = (b"content-type", b"application/json") in scope.get("headers", ())
        if not plain or (scope.get("method"), scope["path"]) != ("POST", self._ROUTE.path):
            return await self._app(scope, receive, send)
        unread = [first := await receive()]
        whole = b"" if first.get("more_body") else first.get("body", b"")
        try:
            request = CheckRequest.model_validate_json(whole)
        except ValidationError:

            async def replayed() -> Message:
                return unread.pop() if unread else await receive()

            return await self._app(scope, replayed, send)
        scope["route"] = self._ROUTE
        try:
            reply = await _checked(self._service, request)
        except Refusal as refusal:
            reply = refusal.reply(scope["path"])
        await reply(scope, receive, send)


def native_routes(service: Service) -> APIRouter:
    router, detector = APIRouter(prefix="/v1"), service.detector
    manifest = detector.manifest

    @router.post("/check", response_model=Result | Results)
    async def check(request: CheckRequest) -> Response:
        """Score one text, or up to 1,000."""
        return await _checked(service, request)

    @router.post("/feedback")
    async def feedback(correction: Correction) -> Receipt:
        """Say which label a text should have. It is kept only if the server has --feedback."""
        labels = [*manifest.labels, manifest.otherwise]
        if correction.label not in labels:
            raise Refusal(422, "INVALID_REQUEST", f"label: it must be one of {', '.join(labels)}.")
        refuse_if_too_long(correction.text)
        return Receipt(stored=await service.correct(correction.text, correction.label, "api"))

    @router.get("/model")
    async def model() -> dict[str, Any]:
        """The model, its thresholds, and this server's limits."""
        return {
            "version": __version__,
            "name": manifest.name,
            "mode": detector.mode,
            "labels": [*manifest.labels, manifest.otherwise],
            "positive": manifest.positive,
            "scores": manifest.scores,
            "targets": manifest.targets,
            "thresholds": detector.thresholds,
            "feedback": service.feedback is not None,
            "limits": {
                "text_bytes": MAX_TEXT_BYTES,
                "texts": MOST_TEXTS,
                "body_bytes": LARGEST_BODY,
                "upload_bytes": LARGEST_UPLOAD,
            },
        }

    return router
