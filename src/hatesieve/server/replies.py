"""Replies and refusals, each protocol's in its own shape. Neither ever repeats a text or a key."""

import json
from typing import Any

from pydantic import BaseModel
from starlette.responses import Response

PERSPECTIVE_PATHS = ("/v1alpha1/", "/$discovery/", "/batch")
_GOOGLE_STATUS = {
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    405: "UNIMPLEMENTED",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}
_ERROR_TYPE = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"


class Problem(BaseModel):
    code: str
    message: str


class ErrorReply(BaseModel):
    error: Problem


def json_reply(content: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(content), status, headers, media_type="application/json")


class Refusal(Exception):
    """`code` is in Perspective's spelling where it has one; `details` are for Perspective alone."""

    def __init__(
        self, status: int, code: str, message: str, details: dict[str, Any] | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.details = status, code, details or {}

    def reply(self, path: str) -> Response:
        headers = {"Retry-After": "1"} if self.status in (429, 503) else {}
        if not path.startswith(PERSPECTIVE_PATHS):
            headers |= {"WWW-Authenticate": "Bearer"} if self.status == 401 else {}
            return json_reply(
                {"error": {"code": self.code.lower(), "message": str(self)}}, self.status, headers
            )
        status = {"API_KEY_MISSING": 403}.get(
            self.code, self.status if self.status in _GOOGLE_STATUS else 400
        )
        error = {
            "code": status,
            "message": str(self),
            "status": _GOOGLE_STATUS.get(status, "INVALID_ARGUMENT"),
            "details": [{"@type": _ERROR_TYPE, "errorType": self.code, **self.details}],
        }
        return json_reply({"error": error}, status, headers)


def busy() -> Refusal:
    return Refusal(429, "OVERLOADED", "The server is busy. Try again in a second.")


def invalid(errors: Any) -> Refusal:
    """The first of pydantic's complaints, without the input that it quotes."""
    place = ".".join(str(part)[:40] for part in errors[0]["loc"] if part != "body")
    return Refusal(422, "INVALID_REQUEST", f"{place or 'The body'}: {errors[0]['msg']}.")
