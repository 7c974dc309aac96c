"""How Google's client reaches Perspective: its routes, discovery document and multipart batches."""

import asyncio
import re
import secrets
from email.message import Message
from email.parser import BytesParser
from http import HTTPStatus
from typing import Any

from fastapi import APIRouter, Request, Response
from starlette.datastructures import Headers

from hatesieve.server.perspective import Perspective
from hatesieve.server.replies import Refusal, json_reply
from hatesieve.server.service import MOST_TEXTS, Service

_PREFIX = "/v1alpha1/comments:"
_SCHEMAS = {"analyze": "AnalyzeComment", "suggestscore": "SuggestCommentScore"}
_PARTS_AT_ONCE = 16


def discovery_document(root: str) -> dict[str, Any]:
    """It names no OAuth scope, or the client would look for Google's credentials."""
    names = [f"{name}{side}" for name in _SCHEMAS.values() for side in ("Request", "Response")]
    methods = {
        method: {
            "id": f"commentanalyzer.comments.{method}",
            "path": _PREFIX[1:] + method,
            "httpMethod": "POST",
            "parameters": {},
            "parameterOrder": [],
            "request": {"$ref": f"{name}Request"},
            "response": {"$ref": f"{name}Response"},
        }
        for method, name in _SCHEMAS.items()
    }
    queries = ("key", "alt", "fields", "prettyPrint", "quotaUser", "$.xgafv")
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": "commentanalyzer:v1alpha1",
        "name": "commentanalyzer",
        "version": "v1alpha1",
        "protocol": "rest",
        "rootUrl": root,
        "baseUrl": root,
        "servicePath": "",
        "batchPath": "batch",
        "parameters": {name: {"type": "string", "location": "query"} for name in queries},
        "schemas": {name: {"id": name, "type": "object", "properties": {}} for name in names},
        "resources": {"comments": {"methods": methods}},
    }


def _batch_parts(content_type: str, body: bytes) -> list[tuple[str, bytes]]:
    """Each part's id and HTTP request. Split by hand: a mail parser would follow nested parts."""
    heading = Message()
    heading["content-type"] = content_type
    boundary = heading.get_boundary() if heading.get_content_type() == "multipart/mixed" else None
    pieces = (
        body.split(b"--" + boundary.encode(errors="replace"), MOST_TEXTS + 2)[1:-1]
        if boundary
        else []
    )
    if not 0 < len(pieces) <= MOST_TEXTS:
        raise Refusal(
            400, "INVALID_REQUEST", f"A batch is multipart/mixed, with 1 to {MOST_TEXTS:,} parts."
        )
    parts = (_headers_and_body(piece.lstrip()) for piece in pieces)
    return [(headers.get("content-id", ""), content) for headers, content in parts]


def _headers_and_body(message: bytes) -> tuple[dict[str, str], bytes]:
    head, body, *_ = [*re.split(rb"\r?\n\r?\n", message, maxsplit=1), b""]
    fields = BytesParser().parsebytes(head[:16_384], headersonly=True).items()
    spelt = ((name.lower(), " ".join(str(value).split())) for name, value in fields)
    return {name: value for name, value in spelt if (name + value).isascii()}, body


def perspective_routes(service: Service) -> APIRouter:
    router, perspective = APIRouter(include_in_schema=False), Perspective(service)
    methods = {
        _PREFIX + "analyze": perspective.analyze,
        _PREFIX + "suggestscore": perspective.suggestscore,
    }

    async def single(request: Request) -> Response:
        return json_reply(await methods[request.scope["path"]](await request.body()))

    for path in methods:
        router.add_api_route(path, single, methods=["POST"])

    @router.get("/$discovery/rest")
    async def discovery(request: Request) -> Response:
        return json_reply(discovery_document(str(request.base_url)))

    async def answer_part(outer: Request, content: bytes) -> Response:
        request_line, _, rest = content.partition(b"\n")
        address = re.match(
            r"POST (?:https?://[^/ ]*)?([^? ]*)\??(\S*)", request_line.decode("latin-1")
        )
        headers, body = _headers_and_body(b"X-Part: 1\n" + rest)
        try:
            if address is None or address[1] not in methods:
                raise Refusal(404, "INVALID_REQUEST", "There is no such method.")
            queries = f"{address[2]}&{outer.scope['query_string'].decode('latin-1')}"
            service.access.check_key(Headers(dict(outer.headers) | headers), queries)
            return json_reply(await methods[address[1]](body))
        except Refusal as refusal:
            return refusal.reply(_PREFIX)

    @router.post("/batch")
    async def batch(request: Request) -> Response:
        parts = _batch_parts(request.headers.get("content-type", ""), await request.body())
        # A few at a time, so that one batch does not fill the queue and refuse its own parts.
        room = asyncio.Semaphore(_PARTS_AT_ONCE)
        boundary = f"batch_{secrets.token_hex(12)}"

        async def answered(identity: str, content: bytes) -> bytes:
            async with room:
                reply = await answer_part(request, content)
            head = (
                f"--{boundary}\r\nContent-Type: application/http\r\n"
                f"Content-ID: <response-{identity.strip('<>')}>\r\n\r\n"
                f"HTTP/1.1 {reply.status_code} {HTTPStatus(reply.status_code).phrase}\r\n"
                "Content-Type: application/json; charset=UTF-8\r\nContent-Length: "
                f"{len(reply.body)}\r\n\r\n"
            )
            return head.encode() + reply.body + b"\r\n"

        answers = await asyncio.gather(*(answered(*part) for part in parts))
        content = b"".join(answers) + f"--{boundary}--\r\n".encode()
        return Response(content, media_type=f"multipart/mixed; boundary={boundary}")

    return router
