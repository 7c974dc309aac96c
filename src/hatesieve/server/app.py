"""Put the server together, and run it."""

import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from hatesieve import __version__
from hatesieve.detector import Detector
from hatesieve.errors import HatesieveError
from hatesieve.server.feedback import Feedback
from hatesieve.server.guard import Access, Guard
from hatesieve.server.lanes import Lanes
from hatesieve.server.metrics import Metrics
from hatesieve.server.native import CheckShortcut, native_routes
from hatesieve.server.pages import page_routes
from hatesieve.server.perspective_routes import perspective_routes
from hatesieve.server.replies import ErrorReply, Refusal, invalid
from hatesieve.server.review_routes import review_routes
from hatesieve.server.service import Service

# These reach the network, the word lists and the sentence splitter, which all load on first use.
_WARM_UP = ["Y0u are an idi0t. Go away.", "يا غبي"]


async def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = invalid(error.errors())
    headers = getattr(error, "headers", None) or {}
    if not isinstance(error, Refusal):
        status = getattr(error, "status_code", 400)
        code = "NOT_FOUND" if status == 404 else "INVALID_REQUEST"
        error = Refusal(status, code, getattr(error, "detail", "The request was cut short."))
    reply = error.reply(request.scope["path"])
    reply.headers.update(headers)
    return reply


def create_app(
    detector: Detector,
    access: Access,
    feedback: Feedback | None = None,
    ready: Callable[[], object] = lambda: None,
) -> ASGIApp:
    service, registry = Service(detector, Lanes(detector), access, feedback), CollectorRegistry()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        await service.lanes.check(_WARM_UP)
        ready()
        yield

    errors: dict[int | str, dict[str, Any]] = {
        "4XX": {"model": ErrorReply, "description": "A refusal."}
    }
    app = FastAPI(
        title="hatesieve",
        version=__version__,
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        responses=errors,
    )
    for kind in (Refusal, RequestValidationError, HTTPException, ClientDisconnect):
        app.add_exception_handler(kind, _refused)
    for routes in (
        native_routes(service),
        perspective_routes(service),
        review_routes(detector),
        page_routes(app.openapi),
    ):
        app.include_router(routes)

    @app.get("/health")
    @app.get("/ready")
    async def health() -> dict[str, str]:
        """The server answers nothing until its model is warm, so alive also means ready."""
        return {"status": "ok"}

    @app.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        """Prometheus metrics."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return Metrics(Guard(CheckShortcut(app, service), access), registry, lambda: service.lanes.load)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise HatesieveError(f"Cannot listen on {host}, port {port}: {error}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: ASGIApp, listener: socket.socket) -> None:
    # A thread busy with a long text must hand the interpreter to short requests promptly.
    sys.setswitchinterval(0.001)
    # The access log would hold each ?key=.
    config = uvicorn.Config(
        app, access_log=False, log_level="warning", ws="none", server_header=False
    )
    config.timeout_keep_alive = 75  # Longer than a proxy keeps an idle connection.
    uvicorn.Server(config).run([listener])
