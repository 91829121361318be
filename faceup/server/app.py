"""Putting the server together, and running it."""

import asyncio
import errno
import ipaddress
import socket
from collections.abc import AsyncIterator, Iterable
from contextlib import ExitStack, asynccontextmanager, closing
from pathlib import Path
from typing import Any
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException

import faceup
from faceup.errors import FaceupError, OptionError
from faceup.files import as_path
from faceup.games import position_schema
from faceup.server import api, pages
from faceup.server.boards import rehearse
from faceup.server.connections import Connections, LimitedUvicorn
from faceup.server.guard import Guard, checked_host, checked_origin, refusal_response
from faceup.server.limits import Limits, Refusal
from faceup.server.lobby import Lobby
from faceup.server.messages import first_fault
from faceup.server.opponents import Opponents
from faceup.server.store import Store
from faceup.server.thinking import Thinker
from faceup.values import brief, whole_number


class Server:
    """Making one takes the port and the store, or says in one line why it can't."""

    def __init__(
        self,
        host: str,
        port: int,
        data: Path,
        opponents: Path | None = None,
        limits: Limits = Limits(),  # noqa: B008
        allow_origin: Iterable[str] = (),
        allow_host: Iterable[str] = (),
    ) -> None:
        origins = [checked_origin(url) for url in allow_origin]
        hosts = [host.lower(), *map(checked_host, allow_host)]
        opponents = None if opponents is None else as_path(opponents)
        if opponents is not None and opponents.is_file():
            raise OptionError(f"{opponents} is a file; `opponents=` takes the folder that holds it")
        limits = limits.within_open_files()
        with ExitStack() as held:
            self._socket = held.enter_context(_listen(host, port))
            store = held.enter_context(closing(Store(data)))
            thinker = Thinker(Opponents(opponents, limits.playouts), limits)
            rehearse()
            app = Guard(_build_app(Lobby(store, thinker, limits)), limits, hosts, origins)
            connections = Connections(app, limits)
            config = uvicorn.Config(
                connections,
                loop="asyncio",  # uvloop would take our sockets from us
                log_config=None,
                log_level="error",
                access_log=False,
                server_header=False,
                ws_max_size=limits.message_bytes,
                ws_ping_interval=10,  # so that a player who has dropped out is soon seen to be away
                ws_per_message_deflate=False,  # costs more time and memory than it saves
                timeout_graceful_shutdown=5,
            )
            self._uvicorn = LimitedUvicorn(config, connections, self._socket)
            self._held = held.pop_all()

    @property
    def url(self) -> str:
        host, port = self._socket.getsockname()[:2]
        if ipaddress.ip_address(host).is_unspecified:
            host = "localhost"
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def run(self) -> None:
        """Serve until Ctrl-C or `stop`."""
        with self._held:
            self._uvicorn.run()

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    address = (host, whole_number("port", port, 0, 65535))
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server(address, family=family, backlog=1024)
    except (OSError, TypeError, ValueError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise OptionError(f"port {port} is in use; choose another with `port=`") from None
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0].lower()
        raise OptionError(
            f"can't listen on {brief(host)}, port {port}: {cause}; check `host=` and `port=`"
        ) from None
    # Accepted sockets inherit this. Without it a state waits 40 ms behind its acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        found = super().openapi()
        # Put in afterwards, since older versions of FastAPI refuse a list of types.
        request = found["components"]["schemas"]["MoveRequest"]
        request["properties"]["position"]["anyOf"][0] = position_schema()
        return found


def _build_app(lobby: Lobby) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        chores = lobby.sweep(), lobby.save_clocks(), lobby.thinker.warm_up()
        tasks = [asyncio.create_task(chore) for chore in chores]
        yield
        for task in tasks:
            task.cancel()

    app = _App(
        title="faceup table",
        summary="Opponents for other games' servers, and tables for people and bots.",
        version=faceup.__version__,
        lifespan=lifespan,
        docs_url=None,  # FastAPI's own pages load their scripts from other sites
        redoc_url=None,
        redirect_slashes=False,  # it would name a scheme, which behind a proxy may be wrong
        exception_handlers=dict.fromkeys(
            (FaceupError, RequestValidationError, HTTPException), _refuse
        ),
    )
    app.state.lobby = lobby
    app.include_router(api.router)
    app.router.routes += pages.routes()
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, FaceupError):
        return refusal_response(error)
    if isinstance(error, RequestValidationError):
        return refusal_response(first_fault(error.errors()))
    assert isinstance(error, HTTPException)
    if error.status_code == 404 and (path := request.scope["path"]).endswith("/"):
        query = request.scope["query_string"].decode("latin-1")
        return RedirectResponse(f"/{quote(path.strip('/'))}?{query}".removesuffix("?"))
    code = "not_found" if error.status_code == 404 else "invalid"
    return refusal_response(Refusal(code, f"{error.detail.lower()}; see /docs"), error.status_code)
