"""The routes under /api/v1. Their docstrings are the OpenAPI page."""

import asyncio
from collections.abc import Awaitable
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Query, Request, WebSocket
from fastapi.requests import HTTPConnection
from fastapi.responses import PlainTextResponse

import faceup
from faceup.games import game_spec, new_game
from faceup.server.guard import address_of
from faceup.server.limits import DAY, Refusal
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
    read_rules,
)
from faceup.server.payloads import listing, my_game, my_table, review_payload, state_payload
from faceup.server.room import Room, key_of, new_token
from faceup.server.sockets import Session
from faceup.server.thinking import Job

Result = TypeVar("Result")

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


async def _finished(table: str, request: Request, lobby: TheLobby, round: Round = None) -> Room:
    return await lobby.finished(address_of(request), table, round)


Finished = Annotated[Room, Depends(_finished)]


async def _while_connected(request: Request, work: Awaitable[Result]) -> Result:
    """Await `work` for a client, and drop it if the client leaves."""
    await request.body()  # after which the only message left is that the client has gone
    job = Job(work)
    departure = asyncio.ensure_future(request.receive())
    departure.add_done_callback(lambda _: job.cancel())
    try:
        if (result := await job.task) is None:
            raise Refusal("conflict", "the client left before its answer")
        return result
    finally:
        departure.cancel()


@router.post("/move", response_model_exclude_none=True)
async def choose_a_move(question: MoveRequest, request: Request, lobby: TheLobby) -> ChosenMove:
    """An agent's move at the end of a record, or in a position. The server keeps nothing."""
    if (question.record is None) == (question.position is None):
        raise Refusal("invalid", "expected either a `record` or a `position`")
    if len(question.record or "") > (most := lobby.limits.record_characters):
        raise Refusal("too_large", f"a record may have at most {most:,} characters")
    return await _while_connected(request, lobby.thinker.answer(address_of(request), question))


@router.get("/health")
async def health(lobby: TheLobby) -> Health:
    """Answers as long as the server is up."""
    return Health(status="ok", version=faceup.__version__, tables=len(lobby))


@router.get("/opponents")
def list_opponents(
    lobby: TheLobby,
    rules: Annotated[str | None, Query(description="A game's rules, as a JSON object.")] = None,
    game: Annotated[str, Query(description="The game that `rules` are for.")] = "thirteen",
) -> list[ListedOpponent]:
    """The built-in agents, and the files that are in the opponents folder now."""
    if rules is None:
        return lobby.thinker.opponents.listed()
    config = game_spec(game).configure(read_rules(rules))
    return lobby.thinker.opponents.listed(new_game(game, seed=0, **vars(config)))


@router.get("/tables")
async def list_tables(lobby: TheLobby) -> list[ListedTable]:
    """The lobby: listed, unfinished tables with a player present, those with a free seat first."""
    return [listing(room) for room in lobby.listed()]


@router.post("/tables", status_code=201)
async def open_a_table(options: NewTable, request: Request, lobby: TheLobby) -> Ticket:
    """Deal a game and take a seat. Play over the WebSocket `/api/v1/tables/{table}/socket`."""
    return await _while_connected(request, lobby.open(address_of(request), options))


@router.get("/tables/{table}")
async def describe_a_table(table: str, lobby: TheLobby) -> ListedTable:
    """A table's game and seats, whether or not the lobby lists it."""
    return listing(lobby.find(table))


@router.post("/tables/{table}/seats", status_code=201)
async def take_a_seat(table: str, player: NewPlayer, lobby: TheLobby) -> Ticket:
    """Take the first free seat. The game starts when none is left."""
    token = player.token or new_token()
    await lobby.find(table).join(player.name, token)
    return Ticket(table=table, token=token)


@router.post("/my-games")
async def list_my_games(query: MySeats, lobby: TheLobby) -> MyGames:
    """The tables and the finished games of whoever holds these tokens. It changes nothing."""
    keys = {table: key_of(token) for table, token in query.tokens.items()}
    rooms = {table: room for table in keys if (room := lobby.get(table))}
    seats = [(room, room.seat_of(keys[table])) for table, room in rooms.items()]
    tables = [my_table(room, seat) for room, seat in seats if seat is not None]
    played = await lobby.store.games_of(keys)
    games = [
        my_game(table, setup, summary, number)
        for table, setup, summary in await lobby.store.summaries(played[: query.games])
        for number, seat in enumerate(setup.seats)
        if keys[table] in (seat.key, seat.former_key)
    ]
    known = rooms.keys() | {table for table, _ in played}
    return MyGames(
        tables=tables,
        games=games,
        finished=len(played),
        kept_days=lobby.limits.keep_games / DAY,
        gone=[table for table in keys if table not in known],
    )


@router.get("/tables/{table}/result")
async def show_the_result(finished: Finished) -> dict[str, Any]:
    """A finished game, as a watcher's `state` message would show it."""
    return state_payload(finished, None, 0)


@router.get("/tables/{table}/record")
async def download_the_record(finished: Finished) -> PlainTextResponse:
    """The record of a finished game."""
    board, saved = finished.board, finished.saved
    name = f"{board.game.name}-{saved.id}-{saved.setup.round}.txt"
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    note = "# practice\n" if saved.setup.practice else ""
    return PlainTextResponse(note + board.record(), headers=headers)


@router.get("/tables/{table}/review")
async def review_the_game(finished: Finished, request: Request, lobby: TheLobby) -> dict[str, Any]:
    """Each move of a finished game of 13, with its mover's chance of winning and the best move."""
    game, saved = finished.board.game, finished.saved
    if not finished.board.REVIEWED:
        raise Refusal("conflict", "only a game of 13 has a review")
    address = address_of(request)
    reviewed = await _while_connected(request, lobby.thinker.review(address, game))
    return await lobby.thinker.run(address, lambda: review_payload(saved, reviewed))


@router.websocket("/tables/{table}/socket")
async def visit(table: str, socket: WebSocket, lobby: TheLobby) -> None:
    await Session(socket, lobby).serve(table)
