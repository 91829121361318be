"""What every request passes first: its origin, its sender's rate and its size."""

import asyncio
import json
from functools import lru_cache

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from faceup.errors import FaceupError
from faceup.server.limits import STATUSES, Allowance, Limits, Refusal, describe

ADDRESSES_REMEMBERED = 10_000

_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",  # so that an upgrade never leaves a page half old
}


def refusal_response(error: FaceupError, status: int | None = None) -> Response:
    problem = describe(error)
    status = status or STATUSES[problem["code"]]
    retry = {"retry-after": "1"} if status in (429, 503) else {}
    return Response(json.dumps(problem), status, retry, "application/json")


def address_of(scope: Scope) -> str:
    return str(scope["client"][0]) if scope.get("client") else ""


class Guard:
    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self._app, self._limits = app, limits
        self._allowance = lru_cache(ADDRESSES_REMEMBERED)(
            lambda _address: Allowance(limits.requests_a_second, limits.burst_seconds)
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            if scope.get("path", "").startswith("/api/"):
                _check_origin(Headers(scope=scope))
                self._allowance(address_of(scope)).spend("requests")
            if scope["type"] == "http":
                receive = await self._whole_body(scope, receive)
        except Refusal as refusal:
            await refusal_response(refusal)(scope, receive, send_with_headers)
        else:
            await self._app(scope, receive, send_with_headers)

    async def _whole_body(self, scope: Scope, receive: Receive) -> Receive:
        """Read a body within the limits, and return what hands it on."""
        body, more, most = b"", True, self._limits.body_bytes
        declared = int(Headers(scope=scope).get("content-length", 0))  # the HTTP parser checked it
        try:
            async with asyncio.timeout(self._limits.wait_seconds):
                while more and max(declared, len(body)) <= most:
                    part = await receive()
                    body, more = body + part.get("body", b""), part.get("more_body", False)
        except TimeoutError:
            raise Refusal("invalid", "the request's body did not arrive in time") from None
        if max(declared, len(body)) > most:
            raise Refusal("too_large", f"a request may have at most {most:,} bytes")
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def hand_on() -> Message:
            return unread.pop() if unread else await receive()

        return hand_on


def _check_origin(headers: Headers) -> None:
    """Browsers name the page that a request comes from. Programs name none, and are let in."""
    if "origin" not in headers:
        return
    scheme, _, host = headers["origin"].lower().partition("://")
    if scheme not in ("http", "https") or host != headers.get("host", "").lower():
        raise Refusal("forbidden", "another site's page may not use this server")
