"""The review page's files, and the API's reference. Neither loads anything from elsewhere."""

import json
from collections.abc import Callable
from html import escape
from importlib.resources import files
from typing import Any

from fastapi import APIRouter, Response

from hatesieve.server.replies import Refusal

_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'; "
    "base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def _reference(schema: dict[str, Any]) -> str:
    def block(title: str, note: str, content: object) -> str:
        shown = escape(json.dumps(content, indent=2))
        details = f"<details><summary>Schema</summary><pre>{shown}</pre></details>"
        return f"<h2>{escape(title)}</h2><p>{escape(note)}</p>{details}"

    operations = [
        block(f"{method.upper()} {path}", operation.get("description", ""), operation)
        for path, methods in schema["paths"].items()
        for method, operation in methods.items()
    ]
    shapes = [
        block(
            name,
            f"{shape.get('description', '')} Fields: {', '.join(shape.get('properties', ()))}.",
            shape,
        )
        for name, shape in schema["components"]["schemas"].items()
    ]
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>hatesieve API</title>'
        '<link rel="stylesheet" href="page/style.css"><main><h1>hatesieve API</h1>'
        f'<p>For tools: <a href="openapi.json">openapi.json</a>.</p>'
        f"{''.join(operations + shapes)}</main>"
    )


def page_routes(schema: Callable[[], dict[str, Any]]) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    assets = {entry.name: entry.read_bytes() for entry in (files(__package__) / "page").iterdir()}

    @router.get("/page/{name}")
    async def asset(name: str) -> Response:
        if name not in assets:
            raise Refusal(404, "NOT_FOUND", "Not Found")
        return Response(assets[name], headers=_HEADERS, media_type=_TYPES[name.rpartition(".")[2]])

    @router.get("/")
    async def index() -> Response:
        return await asset("index.html")

    @router.get("/docs")
    async def docs() -> Response:
        return Response(_reference(schema()), headers=_HEADERS, media_type="text/html")

    return router
