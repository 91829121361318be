"""Finished games, which outlive their tables. Each is written once, and never changed."""

import time
from collections.abc import Mapping
from contextlib import suppress

from pydantic import BaseModel, TypeAdapter

from faceup.games import Game
from faceup.server.limits import DAY, Limits, Refusal
from faceup.server.store import Move, Saved, Setup, Store

_MOVES = TypeAdapter(list[Move])


class Outcome(BaseModel):
    """What a list of games shows, so that none has to be replayed for it."""

    game: str
    rules: dict[str, bool | int | str | None]
    winner: int | None
    ending: str | None
    scores: list[int]


class Archive:
    def __init__(self, store: Store, limits: Limits) -> None:
        self._store, self._limits = store, limits

    async def add(self, saved: Saved, game: Game) -> None:
        outcome = _outcome(game)
        moves = saved.moves[: len(game.history)]  # not a shuffle that follows the game
        setup = saved.setup
        texts = (
            setup.model_dump_json(),
            outcome.model_dump_json(),
            _MOVES.dump_json(moves).decode(),
        )
        row = (saved.id, setup.round, setup.ended, *texts)
        await self._store.write(("INSERT OR IGNORE INTO games VALUES (?, ?, ?, ?, ?, ?)", row))

    async def load(self, table: str, number: int) -> Saved:
        """A table as it stood when its game of this number ended."""
        query = "SELECT setup, moves FROM games WHERE table_id = ? AND round = ?"
        [rows] = await self._store.read((query, (table, number)))
        if not rows:
            days = self._limits.keep_games / DAY
            raise Refusal("not_found", f"there is no such game; they are kept for {days:g} days")
        setup, moves = rows[0]
        return Saved(table, Setup.model_validate_json(setup), None, 0, _MOVES.validate_json(moves))

    async def played_by(self, keys: Mapping[str, str]) -> list[tuple[str, int]]:
        """The games in which these keys, by table, had a seat: table and round, newest first."""
        query = "SELECT ended, table_id, round FROM games WHERE table_id = ? AND instr(setup, ?)"
        found = await self._store.read(*((query, pair) for pair in keys.items()))
        rows = [row for rows in found for row in rows if isinstance(row[0], float)]
        return [(table, number) for _, table, number in sorted(rows, key=lambda row: -row[0])]

    async def outcomes(self, games: list[tuple[str, int]]) -> list[tuple[str, Setup, Outcome]]:
        query = "SELECT table_id, setup, outcome FROM games WHERE table_id = ? AND round = ?"
        found = []
        for rows in await self._store.read(*((query, game) for game in games)):
            for table, setup, outcome in rows:
                with suppress(ValueError):  # a damaged row costs only its own game
                    read = Setup.model_validate_json(setup), Outcome.model_validate_json(outcome)
                    found.append((table, *read))
        return found

    async def prune(self) -> None:
        surplus = "SELECT rowid FROM games ORDER BY ended DESC LIMIT -1 OFFSET ?"
        await self._store.write(
            ("DELETE FROM games WHERE ended < ?", (time.time() - self._limits.keep_games,)),
            (f"DELETE FROM games WHERE rowid IN ({surplus})", (self._limits.games,)),
        )


def _outcome(game: Game) -> Outcome:
    return Outcome(
        game=game.name, rules=game.rules, winner=game.winner, ending=game.ending, scores=game.scores
    )
