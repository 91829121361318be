"""What outlives the server: its tables, and their finished games.

A table is its setup, which holds the deal as a record's headers, and the moves made since.
Fields that a later format added have defaults that suit the earlier ones. Each row ends in a
checksum, which is null if it was written before format 4.
"""

import json
import time
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, FiniteFloat, TypeAdapter, model_validator

from faceup.files import StrPath, as_path
from faceup.games import game_spec
from faceup.server.boards import Board, Move
from faceup.server.database import Database, Statement

FILE_NAME = "tables.sqlite3"

_FORMAT_1 = """
CREATE TABLE tables (id TEXT PRIMARY KEY, setup TEXT NOT NULL, clock REAL, visited REAL NOT NULL);
CREATE TABLE moves (
    table_id TEXT NOT NULL,
    number INTEGER NOT NULL,
    line TEXT NOT NULL,
    picked TEXT NOT NULL,
    stand_in INTEGER NOT NULL,
    PRIMARY KEY (table_id, number)
) WITHOUT ROWID;
"""
_FORMAT_2 = """
CREATE TABLE games (
    table_id TEXT NOT NULL,
    round INTEGER NOT NULL,
    ended REAL NOT NULL,
    setup TEXT NOT NULL,
    outcome TEXT NOT NULL,
    moves TEXT NOT NULL,
    PRIMARY KEY (table_id, round)
);
CREATE INDEX games_by_age ON games (ended);
"""
_FORMAT_3 = "ALTER TABLE games ADD COLUMN address TEXT;"
_FORMAT_4 = """
ALTER TABLE tables ADD COLUMN checksum INTEGER;
ALTER TABLE moves ADD COLUMN checksum INTEGER;
ALTER TABLE games ADD COLUMN checksum INTEGER;
UPDATE games SET outcome = replace(outcome, '"ending":"time"', '"ending":"stopped"')
    WHERE moves LIKE '%"time","picked":[],"stand_in":false}]';
"""
_FORMATS = [_FORMAT_1, _FORMAT_2, _FORMAT_3, _FORMAT_4]

# The addresses take turns to keep a game, as do the tables of each, newest first.
_DELETE_SURPLUS = """
DELETE FROM games WHERE rowid IN (
    SELECT id FROM (
        SELECT rowid AS id, ended, coalesce(address, table_id) AS owner,
            row_number() OVER (PARTITION BY table_id ORDER BY ended DESC) AS age
        FROM games WHERE (SELECT count(*) FROM games) > ?
    )
    ORDER BY row_number() OVER (PARTITION BY owner ORDER BY age, ended DESC), ended DESC
    LIMIT -1 OFFSET ?
)
"""
_TIMES = TypeAdapter(tuple[FiniteFloat | None, FiniteFloat])
_PICKED = TypeAdapter(tuple[int, ...])
_MOVES = TypeAdapter(list[Move])


class Occupant(BaseModel):
    """Who has a seat. It keeps its name and its wins for as long as its game is on show."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str | None = None  # none while the seat is free
    agent: str | None = None
    key: str | None = None  # the hash of a person's token
    wins: int = 0  # in earlier rounds
    rematch: bool = False
    handed_over: bool = False  # an agent plays for this person until they return
    former_key: str | None = None  # of a person who has left

    @property
    def left(self) -> bool:
        return self.former_key is not None

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Setup(BaseModel):
    """All of a table but its moves."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    seats: list[Occupant]
    deal: str
    seed: int
    clock: float | None
    pace: float
    listed: bool
    winnable: bool
    address: str | None = None  # of the client who asked for this deal, and whose shares it uses
    round: int = 1
    first_state: int = 0
    by_elevens: bool = False
    photographed: bool = False
    open_discards: bool = False
    practice: bool = False  # a move was taken back
    ended: FiniteFloat | None = None  # when, once the game is among the finished


@dataclass
class Saved:
    id: str
    setup: Setup
    clock: float | None  # seconds left
    visited: float
    moves: list[Move] = field(default_factory=list)


class GameSummary(BaseModel):
    """What a list of finished games shows, so that none has to be replayed for it."""

    game: str
    rules: dict[str, bool | int | str | None]
    winner: int | None
    ending: str | None
    scores: list[int]
    won_by_stand_in: bool = False

    @model_validator(mode="after")
    def _with_rules_added_since(self) -> Self:
        self.rules = dict(vars(game_spec(self.game).configure(self.rules)))
        return self


class Store:
    def __init__(self, folder: StrPath) -> None:
        self._db = Database(as_path(folder) / FILE_NAME, _FORMATS)

    def close(self) -> None:
        self._db.close()

    # ---- Tables

    def ids(self) -> list[str]:
        rows = self._db.read_now("SELECT CAST(id AS BLOB) FROM tables")
        return [(name or b"").decode(errors="replace") for (name,) in rows]

    def load(self, table: str) -> Saved:
        """Read a table. A damaged one raises, and nothing else is the worse for it."""
        query = "SELECT setup, clock, visited, checksum FROM tables WHERE id = ?"
        [(setup, clock, visited, checksum)] = self._db.read_now(query, table)
        times = _TIMES.validate_python((clock, visited))
        saved = Saved(table, Setup.model_validate_json(setup), *times)
        query = "SELECT * FROM moves WHERE table_id = ? ORDER BY number"
        for _, number, line, picked, stand_in in map(_verified, self._db.read_now(query, table)):
            if number != len(saved.moves) or not isinstance(line, str):
                raise ValueError(f"move {len(saved.moves) + 1} is missing")
            saved.moves.append(Move(line, _PICKED.validate_json(picked), bool(stand_in)))
        _verified((table, setup, clock, len(saved.moves), checksum))
        return saved

    async def save(self, saved: Saved) -> None:
        """Write a table's setup. It loses the moves that were undone, or made before a new deal."""
        await self._db.write(
            _replace_table(saved, len(saved.moves)),
            ("DELETE FROM moves WHERE table_id = ? AND number >= ?", (saved.id, len(saved.moves))),
        )

    async def add_move(self, saved: Saved, move: Move) -> None:
        """Write the move that follows `saved.moves`."""
        row = (saved.id, len(saved.moves), move.line, json.dumps(move.picked), int(move.stand_in))
        await self._db.write(
            ("REPLACE INTO moves VALUES (?, ?, ?, ?, ?, ?)", (*row, _checksum(row))),
            _replace_table(saved, len(saved.moves) + 1),
        )

    async def delete(self, table: str) -> None:
        await self._db.write(
            ("DELETE FROM moves WHERE table_id = ?", (table,)),
            ("DELETE FROM tables WHERE id = ?", (table,)),
        )

    # ---- Finished games. Each is written once, and never changed.

    async def add_game(self, saved: Saved, board: Board) -> None:
        setup, game = saved.setup, board.game
        moves = saved.moves[: len(game.history)]  # not a shuffle that follows
        summary = GameSummary(
            game=game.name,
            rules=game.rules,
            winner=game.winner,
            ending=board.ending,
            scores=game.scores,
            won_by_stand_in=board.won_by_stand_in,
        )
        texts = setup.model_dump_json(), summary.model_dump_json(), _MOVES.dump_json(moves).decode()
        row = (saved.id, setup.round, setup.ended, *texts, setup.address)
        insert = "INSERT OR IGNORE INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        await self._db.write((insert, (*row, _checksum(row))))

    async def load_game(self, table: str, number: int | None) -> Saved | None:
        """A table as it stood when its game of this number ended, or with None its last."""
        query = """SELECT * FROM games WHERE table_id = ? AND round = coalesce(?, round)
            ORDER BY round DESC LIMIT 1"""
        for row in await self._db.read(query, (table, number)):
            *_, setup, _, moves, _ = _verified(row)
            read = Setup.model_validate_json(setup)
            return Saved(table, read, None, 0, _MOVES.validate_json(moves))
        return None

    async def games_of(self, keys: Mapping[str, str]) -> list[tuple[str, int]]:
        """The games in which these keys, by table, had a seat: table and round, newest first."""
        query = "SELECT ended, table_id, round FROM games WHERE table_id = ? AND instr(setup, ?)"
        rows = [row for row in await self._db.read(query, *keys.items()) if type(row[0]) is float]
        return [(table, number) for _, table, number in sorted(rows, key=lambda row: -row[0])]

    async def summaries(self, games: list[tuple[str, int]]) -> list[tuple[str, Setup, GameSummary]]:
        query = "SELECT * FROM games WHERE table_id = ? AND round = ?"
        found = []
        for row in await self._db.read(query, *games):
            with suppress(ValueError):  # a damaged row costs only its own game
                table, _, _, setup, summary, *_ = _verified(row)
                read = Setup.model_validate_json(setup), GameSummary.model_validate_json(summary)
                found.append((table, *read))
        return found

    async def prune_games(self, seconds: float, most: int) -> None:
        await self._db.write(
            ("DELETE FROM games WHERE ended < ?", (time.time() - seconds,)),
            (_DELETE_SURPLUS, (most, most)),
        )


def _replace_table(saved: Saved, moves: int) -> Statement:
    """The checksum covers the number of moves, so that the last can't go missing unseen."""
    row = (saved.id, saved.setup.model_dump_json(), saved.clock)
    checksum = _checksum((*row, moves))
    return "REPLACE INTO tables VALUES (?, ?, ?, ?, ?)", (*row, saved.visited, checksum)


def _checksum(values: Sequence[Any]) -> int:
    """Of values in the types that SQLite gives back. Damage can turn text into bytes."""
    return zlib.crc32(json.dumps(values, default=repr).encode())


def _verified(row: Sequence[Any]) -> Sequence[Any]:
    """A row's values, without the checksum."""
    *values, checksum = row
    if checksum not in (None, _checksum(values)):
        raise ValueError("a row does not match its checksum")
    return values
