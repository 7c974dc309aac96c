"""Refuse a request before its body is read: a foreign host or origin, no key, or too many bytes."""

import hmac
import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import parse_qs

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hatesieve.server.replies import Refusal, busy

# A text at the limit still fits if JSON spells every character as an escape.
LARGEST_BODY, LARGEST_UPLOAD = 8 << 20, 50 << 20
UPLOAD_PATH = "/v1/files"
_MOST_BYTES_IN_FLIGHT, _SMALL_BODY = 64 << 20, 1 << 16
# A batch carries its keys inside its parts, which are checked one by one.
_PUBLIC = ("/", "/health", "/ready", "/docs", "/openapi.json", "/$discovery/rest", "/batch")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Access:
    """`hosts` are names, besides loopback's, by which the server may be reached; None is any."""

    key: str | None = None
    hosts: Sequence[str] | None = ()

    def check_origin(self, headers: Headers) -> None:
        """Stops another site's page from using this server through the visitor's browser."""
        host = headers.get("host", "").lower()
        name = host if host.endswith("]") else host.rpartition(":")[0] or host
        if self.hosts is not None and not is_loopback(name) and name not in self.hosts:
            raise Refusal(
                403, "FOREIGN_HOST", "The Host header is not this server's. See --allow-host."
            )
        origin = headers.get("origin")
        if origin is not None:
            site = origin.lower().partition("://")[2]
            if site != host and site not in (self.hosts or ()):
                raise Refusal(
                    403, "FOREIGN_ORIGIN", "Pages from other sites may not use this server."
                )

    def check_key(self, headers: Headers, query: str) -> None:
        if self.key is None:
            return
        bearer = headers.get("authorization", "").partition(" ")[2]
        offered = [
            bearer,
            *map(headers.get, ("x-api-key", "x-goog-api-key")),
            *parse_qs(query).get("key", ()),
        ]
        keys = [key for key in offered if key]
        if not keys:
            raise Refusal(401, "API_KEY_MISSING", "This server needs an API key.")
        if not any(hmac.compare_digest(key.encode(), self.key.encode()) for key in keys):
            raise Refusal(401, "API_KEY_INVALID", "API key not valid.")


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        self._bytes_in_flight = 0

    def _admit(self, scope: Scope, headers: Headers) -> tuple[int, int]:
        """The request's limit, and the memory to set aside for it."""
        path = scope["path"]
        self._access.check_origin(headers)
        if path not in _PUBLIC and not path.startswith("/page/"):
            self._access.check_key(headers, scope["query_string"].decode("latin-1"))
        limit = LARGEST_UPLOAD if path == UPLOAD_PATH else LARGEST_BODY
        size = limit if "transfer-encoding" in headers else int(headers.get("content-length", 0))
        if size > limit:
            raise _too_large(limit)
        reserved = 0 if path == UPLOAD_PATH or size <= _SMALL_BODY else size  # Uploads go to disk.
        if self._bytes_in_flight + reserved > _MOST_BYTES_IN_FLIGHT:
            raise busy()
        return limit, reserved

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        try:
            limit, reserved = self._admit(scope, Headers(scope=scope))
        except Refusal as refusal:
            return await refusal.reply(scope["path"])(scope, receive, send)
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
            # A chunked body says its size only as it goes. To the route, the client has left.
            await _too_large(limit).reply(scope["path"])(scope, receive, send)
            return {"type": "http.disconnect"}

        async def unless_refused(message: Message) -> None:
            if received <= limit:
                await send(message)

        self._bytes_in_flight += reserved
        try:
            await self._app(scope, counted, unless_refused)
        finally:
            self._bytes_in_flight -= reserved


def _too_large(limit: int) -> Refusal:
    return Refusal(413, "REQUEST_TOO_LARGE", f"The request is over the limit of {limit >> 20} MB.")
