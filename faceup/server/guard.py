"""What every request passes first: its host, its origin, its sender's rate and its size."""

import asyncio
import json
import re
import socket
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from faceup.errors import FaceupError, OptionError
from faceup.server.limits import STATUSES, Limits, RateLimit, Refusal, describe
from faceup.values import brief

ADDRESSES_REMEMBERED = 10_000
STATELESS = ("/api/v1/move", "/api/v1/opponents", "/api/v1/health")

_HOST = r"([a-z0-9_.-]+|\[[0-9a-f:.]+\])(?::([0-9]{1,5}))?"
# Any scheme, since the pages of mobile apps have their own, such as `capacitor://localhost`.
_ORIGIN = rf"([a-z][a-z0-9+.-]*)://{_HOST}/?"
_USUAL_PORTS = {"http": "80", "https": "443"}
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


def address_of(scope: Mapping[str, Any]) -> str:
    """What the limits tell clients apart by. In IPv6 one client has a whole /64."""
    given = str(scope["client"][0]) if scope.get("client") else ""
    try:
        address = IPv6Address(given)
    except ValueError:
        return given
    return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))


def checked_origin(url: str) -> str:
    """A site as browsers name it."""
    if url == "*":
        return url
    if not (found := re.fullmatch(_ORIGIN, url.strip().lower())):
        raise OptionError(
            f"{brief(url)} is not an origin; `allow_origin=` takes a scheme and a host with no "
            "path, such as https://example.com or http://localhost:8000, or * for every site"
        )
    scheme, host, port = found.groups()
    return f"{scheme}://{host}" + ("" if port in (None, _USUAL_PORTS.get(scheme)) else f":{port}")


def checked_host(name: str) -> str:
    """A name, or a pattern such as `*.example.com`, without its port."""
    if name == "*":
        return name
    if not (found := re.fullmatch(rf"(\*\.)?{_HOST}", name.strip().lower())):
        raise OptionError(
            f"{brief(name)} is not a host's name; `allow_host=` takes one with no scheme or path, "
            "such as cards.example.com or *.example.com"
        )
    return (found[1] or "") + found[2].rstrip(".")


class Guard:
    """Lets in the server's own pages and programs, and the `origins` to the stateless routes."""

    def __init__(
        self, app: ASGIApp, limits: Limits, hosts: Iterable[str], origins: Iterable[str]
    ) -> None:
        self._app, self._limits = app, limits
        machine = socket.gethostname().lower()
        short = machine.partition(".")[0]
        self._hosts = ["localhost", "*.localhost", machine, short, f"{short}.local", *hosts]
        self._rate_of = lru_cache(ADDRESSES_REMEMBERED)(
            lambda _address: RateLimit(limits.requests_a_second, limits.burst_seconds)
        )
        # CORS wraps the checks, so that an allowed page can read its refusals too.
        self._cors = CORSMiddleware(
            self._check, list(origins), ["GET", "POST"], expose_headers=["retry-after"]
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif self._is_invited(scope):
            await self._cors(scope, receive, send)
        else:
            await self._check(scope, receive, send)

    def _is_invited(self, scope: Scope) -> bool:
        origin = Headers(scope=scope).get("origin", "")
        return scope["path"] in STATELESS and self._cors.is_allowed_origin(origin)

    async def _check(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        host = headers.get("host", "localhost").lower()
        try:
            self._check_host(host)
            if scope["path"].startswith("/api/"):
                # Browsers name the page that a request comes from. Programs name none.
                ours = ("", f"http://{host}", f"https://{host}")
                if headers.get("origin", "").lower() not in ours and not self._is_invited(scope):
                    raise Refusal("forbidden", "another site's page may not use this server")
                self._rate_of(address_of(scope)).spend("requests")
            if scope["type"] == "http":
                receive = await self._whole_body(headers, receive)
        except Refusal as refusal:
            await refusal_response(refusal)(scope, receive, send_with_headers)
        else:
            await self._app(scope, receive, send_with_headers)

    def _check_host(self, host: str) -> None:
        """Another site can point its own name at this server, and so pass for its page.

        Starlette's `TrustedHostMiddleware` can neither admit every address nor name the cure.
        """
        name = found[1].rstrip(".") if (found := re.fullmatch(_HOST, host)) else host
        try:
            ip_address(name.strip("[]"))
        except ValueError:
            if not (found and any(fnmatchcase(name, allowed) for allowed in self._hosts)):
                cure = f"serve with --allow-host {name if found else 'NAME'} if it should"
                problem = f"this server doesn't answer to {brief(name)}; {cure}"
                raise Refusal("forbidden", problem) from None

    async def _whole_body(self, headers: Headers, receive: Receive) -> Receive:
        """Read a body within the limits, and return what hands it on."""
        body, more, most = b"", True, self._limits.body_bytes
        declared = int(headers.get("content-length", 0))  # the HTTP parser checked it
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
