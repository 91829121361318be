"""One client's WebSocket to one room."""

import asyncio
from contextlib import suppress

from anyio.lowlevel import checkpoint_if_cancelled
from pydantic_core import to_json
from starlette.websockets import WebSocket, WebSocketDisconnect

from faceup.errors import FaceupError
from faceup.server.boards import Board, Json
from faceup.server.guard import address_of
from faceup.server.limits import RateLimit, Refusal, describe
from faceup.server.lobby import Lobby
from faceup.server.messages import HandOver, Hello, MakeMove, Message, Ping, read_message
from faceup.server.payloads import hint_payload, state_payload
from faceup.server.room import Room, key_of
from faceup.server.thinking import Job

POLICY_VIOLATION = 1008


class Session:
    """Sending never waits for the client: one that falls far behind is dropped."""

    def __init__(self, socket: WebSocket, lobby: Lobby) -> None:
        self.key: str | None = None
        self.address = address_of(socket)
        self._socket, self._lobby, self._limits = socket, lobby, lobby.limits
        self._rate = RateLimit(self._limits.messages_a_second, self._limits.burst_seconds)
        self._outbox: asyncio.Queue[str | None] = asyncio.Queue()  # None closes the socket
        self._board: Board | None = None
        self._log_sent = 0
        self._hinting: Job[None] | None = None
        self._hint_state = 0
        self._dismissed = False

    def show(self, room: Room) -> None:
        if self._board is not room.board:  # dealt again, or taken back
            self._board, self._log_sent = room.board, 0
        self._send(state_payload(room, self.key, self._log_sent))
        self._log_sent = len(room.board.log)
        if self._hinting and self._hint_state != room.state:
            self._drop_hint()
            self._refuse(Refusal("stale", "the table moved on first"), about="hint")

    def acknowledge(self, state: int) -> None:
        self._send({"type": "ack", "state": state})

    def dismiss(self, reason: FaceupError) -> None:
        if not self._dismissed:
            self._dismissed = True
            self._outbox.put_nowait(to_json({"type": "closed", **describe(reason)}).decode())
            self._outbox.put_nowait(None)

    async def serve(self, room_id: str) -> None:
        await self._socket.accept()
        writer = asyncio.create_task(self._drain_outbox())
        try:
            with self._lobby.sockets.held_by(self.address):
                await self._visit(self._lobby.find(room_id))
        except FaceupError as error:
            self.dismiss(error)
            await asyncio.wait([writer], timeout=self._limits.wait_seconds)
        except WebSocketDisconnect:
            pass
        finally:
            writer.cancel()

    async def _visit(self, room: Room) -> None:
        hello = None
        with suppress(TimeoutError):
            hello = read_message(
                await asyncio.wait_for(self._receive_text(), self._limits.wait_seconds)
            )
        if not isinstance(hello, Hello):
            raise Refusal("invalid", 'the first message must be {"type": "hello"}')
        self.key = None if hello.token is None else key_of(hello.token)
        async with room.visited_by(self):
            try:
                while not self._dismissed:
                    text = await self._receive_text()
                    try:
                        await self._handle_message(room, read_message(text))
                    except FaceupError as error:
                        self._refuse(error)
                raise Refusal("conflict", "this socket was dismissed")
            finally:
                self._drop_hint()

    async def _handle_message(self, room: Room, message: Message) -> None:
        if isinstance(message, Hello):
            raise Refusal("conflict", "hello comes once, as the first message")
        if isinstance(message, Ping):
            self._send({"type": "pong"})
        elif isinstance(message, HandOver):
            await room.hand_over(self, message.seat)
        elif isinstance(message, MakeMove):
            await room.move(self, message.state, message.move, message.picked)
        elif message.type == "start":
            await room.start(self, message.state)
        elif message.type == "hint":
            self._start_hint(room, message.state)
        elif message.type == "undo":
            await room.undo(self, message.state)
        elif message.type in ("rematch", "cancel_rematch"):
            await room.rematch(self, message.state, wants_one=message.type == "rematch")
        elif message.type == "leave":
            await room.leave(self)
        else:
            await room.photograph(self, message.state, aside=message.type == "photograph")

    def _start_hint(self, room: Room, state: int) -> None:
        """In a task of its own, so that the player may move meanwhile."""
        room.check_turn(room.seated(self, state))
        if not room.gives_hints:
            raise Refusal("forbidden", "there are no hints in a game against other people")
        if self._hinting:
            raise Refusal("busy", "your last hint is still on its way")
        self._hinting, self._hint_state = Job(self._send_hint(room, state)), state

    def _drop_hint(self) -> None:
        if self._hinting:
            self._hinting.cancel()
        self._hinting = None

    async def _send_hint(self, room: Room, state: int) -> None:
        try:
            advice = await self._lobby.thinker.hint(self.address, room.board.game)
            room.seated(self, state)
            answer = hint_payload(state, room.board, advice)
        except FaceupError as error:
            answer = {"type": "error", **describe(error), "about": "hint"}
        await checkpoint_if_cancelled()  # a hint that was dropped has had its answer
        self._hinting = None
        self._send(answer)

    def _refuse(self, error: FaceupError, **more: str) -> None:
        self._send({"type": "error", **describe(error), **more})

    def _send(self, message: Json) -> None:
        if self._outbox.qsize() >= self._limits.unsent_messages:
            self.dismiss(Refusal("busy", "you fell too far behind; connect again"))
        if not self._dismissed:
            self._outbox.put_nowait(to_json(message).decode())

    async def _receive_text(self) -> str | bytes:
        event = await self._socket.receive()
        if event["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        self._rate.spend("messages")
        return event.get("text") or event.get("bytes") or ""

    async def _drain_outbox(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # the client went first
            while (text := await self._outbox.get()) is not None:
                await self._socket.send_text(text)
                await asyncio.sleep(0)  # to learn that it has gone, or asyncio logs every write
            await self._socket.close(POLICY_VIOLATION)
