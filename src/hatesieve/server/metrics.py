"""Prometheus metrics. They count routes and statuses, never anything that a client wrote."""

import time
from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class Metrics:
    def __init__(
        self, app: ASGIApp, registry: CollectorRegistry, queued: Callable[[], float]
    ) -> None:
        self._app = app
        self._requests = Counter(
            "hatesieve_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "hatesieve_request_seconds", "Time to a reply.", ["route"], registry=registry
        )
        Gauge(
            "hatesieve_queued_characters", "Text waiting or being scored.", registry=registry
        ).set_function(queued)
        ProcessCollector(registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "path", "other")
                self._requests.labels(route, message["status"]).inc()
                self._seconds.labels(route).observe(time.perf_counter() - started)
            await send(message)

        await self._app(scope, receive, counted)
