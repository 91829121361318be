"""The routes under /api/v1. Their docstrings are the OpenAPI page."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, WebSocket
from fastapi.requests import HTTPConnection
from fastapi.responses import PlainTextResponse

import faceup
from faceup.server.guard import address_of
from faceup.server.history import finished_room, games_of
from faceup.server.lanes import while_connected
from faceup.server.limits import Refusal
from faceup.server.lobby import Lobby
from faceup.server.messages import (
    ChosenMove,
    Health,
    ListedOpponent,
    ListedTable,
    MoveRequest,
    MyGames,
    MySeats,
    NewPlayer,
    NewTable,
    Problem,
    Ticket,
)
from faceup.server.payloads import listing, record_text, review_payload, state_payload
from faceup.server.room_state import RoomState
from faceup.server.sockets import Connection

router = APIRouter(
    prefix="/api/v1",
    responses={
        "4XX": {"model": Problem, "description": "Refused"},
        "503": {"model": Problem, "description": "At one of its limits; try again"},
    },
)


async def _lobby(connection: HTTPConnection) -> Lobby:
    lobby: Lobby = connection.app.state.lobby
    return lobby


TheLobby = Annotated[Lobby, Depends(_lobby)]


Round = Annotated[int | None, Query(ge=1, le=10**9, description="An earlier game, counted from 1.")]


async def _finished(table: str, lobby: TheLobby, round: Round = None) -> RoomState:
    return await finished_room(lobby, table, round)


Finished = Annotated[RoomState, Depends(_finished)]


@router.post("/move", response_model_exclude_none=True)
async def choose_a_move(asked: MoveRequest, request: Request, lobby: TheLobby) -> ChosenMove:
    """An agent's move at the end of a record, or in a position. The server keeps nothing."""
    if (asked.record is None) == (asked.position is None):
        raise Refusal("invalid", "expected either a `record` or a `position`")
    if len(asked.record or "") > (most := lobby.limits.record_characters):
        raise Refusal("too_large", f"a record may have at most {most:,} characters")
    return await while_connected(request.receive, lobby.thinker.answer(asked))


@router.get("/health")
async def health(lobby: TheLobby) -> Health:
    """Answers as long as the server is up."""
    return Health(status="ok", version=faceup.__version__, tables=len(lobby))


@router.get("/opponents")
def list_opponents(lobby: TheLobby) -> list[ListedOpponent]:
    """The built-in agents, and the files that are in the opponents folder now."""
    return lobby.thinker.opponents.listed()


@router.get("/tables")
async def list_tables(lobby: TheLobby) -> list[ListedTable]:
    """The lobby: listed, unfinished tables with a player present, those with a free seat first."""
    return [listing(room) for room in lobby.listed()]


@router.post("/tables", status_code=201)
async def open_a_table(wanted: NewTable, request: Request, lobby: TheLobby) -> Ticket:
    """Deal a game and take a seat. Play over the WebSocket `/api/v1/tables/{table}/socket`."""
    return await lobby.open(wanted, address_of(request.scope), request.receive)


@router.get("/tables/{table}")
async def describe_a_table(table: str, lobby: TheLobby) -> ListedTable:
    """A table's game and seats, whether or not the lobby lists it."""
    return listing(lobby.find(table))


@router.post("/tables/{table}/seats", status_code=201)
async def take_a_seat(table: str, player: NewPlayer, lobby: TheLobby) -> Ticket:
    """Take the first free seat. The game starts when none is left."""
    return Ticket(table=table, token=await lobby.find(table).join(player.name, player.token))


@router.post("/my-games")
async def list_my_games(asked: MySeats, lobby: TheLobby) -> MyGames:
    """The tables and the finished games of whoever holds these tokens. It changes nothing."""
    return await games_of(lobby, asked)


@router.get("/tables/{table}/result")
async def show_the_result(finished: Finished) -> dict[str, Any]:
    """A finished game, as a watcher's `state` message would show it."""
    return state_payload(finished, None, 0)


@router.get("/tables/{table}/record")
async def download_the_record(finished: Finished) -> PlainTextResponse:
    """The record of a finished game."""
    game, saved = finished.board.game, finished.saved
    name = f"{game.name}-{saved.id}-{saved.setup.round}.txt"
    return PlainTextResponse(
        record_text(finished), headers={"content-disposition": f'attachment; filename="{name}"'}
    )


@router.get("/tables/{table}/review")
async def review_the_game(finished: Finished, request: Request, lobby: TheLobby) -> dict[str, Any]:
    """Each move of a finished game of 13, with its mover's chance of winning and the best move."""
    game, saved = finished.board.game, finished.saved
    if not finished.board.REVIEWED:
        raise Refusal("conflict", "only a game of 13 has a review")
    reviewed = await while_connected(request.receive, lobby.thinker.review(game))
    return await asyncio.to_thread(review_payload, saved, reviewed)


@router.websocket("/tables/{table}/socket")
async def visit(table: str, socket: WebSocket, lobby: TheLobby) -> None:
    await Connection(socket, lobby).serve(table)
