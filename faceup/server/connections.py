"""Taking connections: no more than there are files for, and none that keeps the server waiting.

uvicorn's own listener takes every connection, and times none before its first request is whole.
"""

import asyncio
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import uvicorn
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from faceup.server.limits import Limits

GRACE_SECONDS = 0.25  # a newcomer has so long to speak before the next may take its place
SWEEP_SECONDS = 1
CLOSING_SECONDS = 2  # for answers that are under way when the server stops
_POLL_SECONDS = 0.05

Protocols = Callable[[dict[str, Any]], asyncio.Protocol]
"""Makes a connection's protocol, which hands the given state on to each of its requests."""


class Connections:
    """Wraps the app, to learn which connections are being worked for and which are waited for."""

    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self._app, self._limits = app, limits
        self._open: dict[socket.socket, asyncio.Transport] = {}
        self._awaited: dict[socket.socket, float] = {}  # since when; the longest first

    async def serve(self, listener: socket.socket, protocols: Protocols) -> None:
        listener.setblocking(False)
        await asyncio.gather(
            self._accept_clients(listener, protocols), self._drop_stalled_clients()
        )

    def drop_all(self) -> None:
        """Drop every connection. uvicorn would cancel their requests, with a traceback each."""
        for client in self._open:
            self._drop(client)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (client := scope.get("state", {}).get("client")) is None:
            return await self._app(scope, receive, send)
        has_spoken = False

        async def timed_receive() -> Message:
            nonlocal has_spoken
            message = await receive()
            if message["type"] != "websocket.connect" and not message.get("more_body"):
                has_spoken = True  # a whole request, or a socket's hello
                self._awaited.pop(client, None)
            return message

        async def timed_send(message: Message) -> None:
            self._wait_for(client)  # sending blocks on a client that doesn't read
            await send(message)
            if has_spoken:
                self._awaited.pop(client, None)

        self._wait_for(client)
        try:
            await self._app(scope, timed_receive, timed_send)
        finally:
            self._wait_for(client)

    def _wait_for(self, client: socket.socket) -> None:
        self._awaited.pop(client, None)
        self._awaited[client] = time.monotonic()

    async def _accept_clients(self, listener: socket.socket, protocols: Protocols) -> None:
        loop = asyncio.get_running_loop()
        while True:
            try:
                client, _ = await loop.sock_accept(listener)
            except OSError:  # it gave up already, or something else has used our files
                self._drop_longest_awaited(GRACE_SECONDS)
                await asyncio.sleep(_POLL_SECONDS)
                continue
            await self._make_room()
            self._wait_for(client)
            with suppress(OSError):
                new_protocol = partial(protocols, {"client": client})
                self._open[client], _ = await loop.connect_accepted_socket(new_protocol, client)

    async def _make_room(self) -> None:
        while len(self._open) >= self._limits.connections:
            self._forget_closed()
            if len(self._open) >= self._limits.connections:
                dropped = self._drop_longest_awaited(GRACE_SECONDS)
                await asyncio.sleep(0 if dropped else _POLL_SECONDS)

    async def _drop_stalled_clients(self) -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            self._forget_closed()
            # A little late, so that a slow body or hello is refused in words first.
            while self._drop_longest_awaited(self._limits.wait_seconds + SWEEP_SECONDS):
                pass

    def _drop_longest_awaited(self, at_least: float) -> bool:
        client = next(iter(self._awaited), None)
        if client is None or time.monotonic() - self._awaited[client] < at_least:
            return False
        self._drop(client)
        return True

    def _drop(self, client: socket.socket) -> None:
        self._awaited.pop(client, None)
        if client not in self._open:
            client.close()
        elif client.fileno() >= 0:
            self._open[client].abort()

    def _forget_closed(self) -> None:
        for client in [client for client in self._open if client.fileno() < 0]:
            del self._open[client]
            self._awaited.pop(client, None)


class LimitedUvicorn(uvicorn.Server):
    """uvicorn, with `Connections` in place of its own listener."""

    def __init__(
        self, config: uvicorn.Config, connections: Connections, listener: socket.socket
    ) -> None:
        super().__init__(config)
        self._connections, self._listener = connections, listener

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets=[])
        self._serving = asyncio.create_task(self._connections.serve(self._listener, self._protocol))

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._serving.cancel()
        asyncio.get_running_loop().call_later(CLOSING_SECONDS, self._connections.drop_all)
        await super().shutdown()

    def _protocol(self, state: dict[str, Any]) -> asyncio.Protocol:
        return H11Protocol(self.config, self.server_state, state)
