"""Looking back: a finished game, whether or not its table is open, and all of a player's."""

import asyncio
import logging

from faceup.server.limits import DAY, Refusal
from faceup.server.lobby import Lobby, one_line
from faceup.server.messages import MyGames, MySeats
from faceup.server.payloads import my_game, my_table
from faceup.server.room_state import RoomState
from faceup.server.seating import key_of

logger = logging.getLogger(__name__)


async def finished_room(lobby: Lobby, room_id: str, number: int | None) -> RoomState:
    """A room whose game is over: as it is now, or as it was after the game of this number."""
    room = lobby.get(room_id)
    if number is None or (room and room.saved.setup.round == number):
        if (room := lobby.find(room_id)).phase != "over":
            raise Refusal("conflict", "that has to wait until the game is over")
        return room
    try:
        saved = await lobby.archive.load(room_id, number)
        return await asyncio.to_thread(RoomState, saved)
    except Refusal:
        raise
    except Exception as error:  # a damaged row can hold anything
        logger.warning("game %d of table %s is damaged: %s", number, room_id, one_line(error))
        raise Refusal("not_found", "that game is damaged, and can't be shown") from None


async def games_of(lobby: Lobby, asked: MySeats) -> MyGames:
    keys = {table: key_of(token) for table, token in asked.tokens.items()}
    rooms = [room for table in keys if (room := lobby.get(table))]
    seats = [(room, room.seat_of(keys[room.saved.id])) for room in rooms]
    tables = [my_table(room, seat) for room, seat in seats if seat is not None]
    played = await lobby.archive.played_by(keys)
    games = [
        my_game(table, setup, outcome, number)
        for table, setup, outcome in await lobby.archive.outcomes(played[: asked.games])
        for number, seat in enumerate(setup.seats)
        if keys[table] in (seat.key, seat.former_key)
    ]
    # One who left in mid-game will find it among the finished.
    known = {room.saved.id for room in rooms} | {table for table, _ in played}
    return MyGames(
        tables=tables,
        games=games,
        finished=len(played),
        kept_days=lobby.limits.keep_games / DAY,
        gone=[table for table in keys if table not in known],
    )
