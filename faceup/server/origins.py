"""Opening the routes that keep nothing, and only those, to the pages of other sites (CORS)."""

import re
from collections.abc import Iterable

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from faceup.errors import OptionError
from faceup.values import brief

STATELESS = {"/api/v1/move": "POST", "/api/v1/opponents": "GET", "/api/v1/health": "GET"}
ANY = "*"

# Any scheme, since the pages of mobile apps have their own, such as `capacitor://localhost`.
_ORIGIN = re.compile(r"([a-z][a-z0-9+.-]*)://([a-z0-9_.-]+|\[[0-9a-f:.]+\])(?::([0-9]{1,5}))?/?")
_USUAL_PORTS = {"http": "80", "https": "443"}


def checked_origins(urls: Iterable[str]) -> frozenset[str]:
    """The sites as browsers name them."""
    return frozenset(url if url == ANY else _origin(url) for url in urls)


def _origin(url: str) -> str:
    if not (found := _ORIGIN.fullmatch(url.strip().lower())):
        raise OptionError(
            f"{brief(url)} is not an origin; `allow_origin=` takes a scheme and a host with no "
            "path, such as https://example.com or http://localhost:8000, or * for every site"
        )
    scheme, host, port = found.groups()
    return f"{scheme}://{host}" + ("" if port in (None, _USUAL_PORTS.get(scheme)) else f":{port}")


class AllowedOrigins:
    """Goes outside `Guard`, so that an allowed page can read its refusals too."""

    def __init__(self, app: ASGIApp, origins: frozenset[str]) -> None:
        self._app, self._origins = app, origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        method = STATELESS.get(scope["path"]) if scope["type"] == "http" else None
        origin = Headers(scope=scope).get("origin") if method else None
        if not (method and origin and self._origins & {origin.lower(), ANY}):
            await self._app(scope, receive, send)
            return

        async def send_readable(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["access-control-allow-origin"] = origin
                headers["access-control-expose-headers"] = "retry-after"
                headers.add_vary_header("origin")
            await send(message)

        if scope["method"] == "OPTIONS":
            await _preflight(method)(scope, receive, send_readable)
        else:  # with no origin it is a program's request, which `Guard` lets in
            others = [header for header in scope["headers"] if header[0] != b"origin"]
            await self._app({**scope, "headers": others}, receive, send_readable)


def _preflight(method: str) -> Response:
    headers = {
        "access-control-allow-methods": method,
        "access-control-allow-headers": "content-type",
        "access-control-max-age": "600",
    }
    return Response(status_code=204, headers=headers)
