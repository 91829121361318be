"""The SQLite file in which tables outlive the server.

A table is its setup, which holds the deal as a record's headers, and the moves made since.
Format 2 added finished games, and fields of `Setup` and `Seat` whose defaults suit format 1.
"""

import asyncio
import json
import logging
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, FiniteFloat, TypeAdapter

from faceup.errors import FileError
from faceup.files import StrPath, as_path, cause_of
from faceup.server.limits import Refusal
from faceup.server.salvage import salvage

FORMAT = 2
FILE_NAME = "tables.sqlite3"

_TABLES = """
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
_GAMES = """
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
# What each format added: its script, and its tables' columns.
_FORMATS: list[tuple[str, dict[str, tuple[str, ...]]]] = [
    (
        _TABLES,
        {
            "tables": ("id", "setup", "clock", "visited"),
            "moves": ("table_id", "number", "line", "picked", "stand_in"),
        },
    ),
    (_GAMES, {"games": ("table_id", "round", "ended", "setup", "outcome", "moves")}),
]
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
_TIMES = TypeAdapter(tuple[FiniteFloat | None, FiniteFloat])
_PICKED = TypeAdapter(tuple[int, ...])

Statement = tuple[str, tuple[Any, ...]]
logger = logging.getLogger(__name__)


class Seat(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str | None = None  # none while the seat is free
    agent: str | None = None
    key: str | None = None  # the hash of a person's token
    wins: int = 0  # in earlier rounds
    rematch: bool = False
    former_key: str | None = None  # of a person who has left

    @property
    def left(self) -> bool:
        return self.former_key is not None


class Setup(BaseModel):
    """All of a table but its moves."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    seats: tuple[Seat, ...]
    deal: str
    seed: int
    clock: float | None
    pace: float
    listed: bool
    winnable: bool
    round: int = 1
    first_state: int = 0
    by_elevens: bool = False
    photographed: bool = False
    open_discards: bool = False
    practice: bool = False  # a move was taken back
    ended: FiniteFloat | None = None  # when, once the game is in the archive


@dataclass(frozen=True)
class Move:
    line: str  # as a record has it
    picked: tuple[int, ...] = ()
    stand_in: bool = False


@dataclass
class Saved:
    id: str
    setup: Setup
    clock: float | None  # seconds left
    visited: float
    moves: list[Move] = field(default_factory=list)


class Store:
    """Each write returns once it is on disk. Those that wait together share one commit."""

    def __init__(self, folder: StrPath) -> None:
        folder = as_path(folder)
        path = folder / FILE_NAME
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)  # it holds the undrawn cards
            self._db = sqlite3.connect(path, timeout=0.2, check_same_thread=False)
        except (OSError, sqlite3.Error) as error:
            raise _unusable(path, error) from None
        try:
            self._prepare(path)
        except (sqlite3.Error, OSError, ValueError, MemoryError) as error:
            self._db.close()
            raise _unusable(path, error) from None
        self._thread = ThreadPoolExecutor(1, "store")
        self._waiting: list[tuple[list[Statement], asyncio.Future[bool]]] = []
        self._writer: asyncio.Task[None] | None = None

    def _prepare(self, path: Path) -> None:
        self._db.execute("PRAGMA locking_mode = EXCLUSIVE")  # one server to a store
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise FileError(f"its format {version} needs a newer faceup")
        if version < 1 and self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise FileError("it is another program's database")
        # On macOS, only `fullfsync` gets past the drive's own cache.
        self._db.executescript("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")
        if version >= 1:
            columns = {name: row for _, new in _FORMATS[:version] for name, row in new.items()}
            salvage(self._db, path, _upgrade(0, version), columns, details="moves")
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.executescript(_upgrade(max(version, 0), FORMAT))
        self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # what a killed server left in the log

    def ids(self) -> Iterator[str]:
        rows = self._db.execute("SELECT CAST(id AS BLOB) FROM tables").fetchall()
        return ((name or b"").decode(errors="replace") for (name,) in rows)

    def load(self, table: str) -> Saved:
        """Read a table. A damaged one raises, and nothing else is the worse for it."""
        query = "SELECT setup, clock, visited FROM tables WHERE id = ?"
        if not (row := self._db.execute(query, (table,)).fetchone()):
            raise ValueError("its name is unreadable")
        saved = Saved(table, Setup.model_validate_json(row[0]), *_TIMES.validate_python(row[1:]))
        query = "SELECT number, line, picked, stand_in FROM moves WHERE table_id = ? ORDER BY 1"
        for number, line, picked, stand_in in self._db.execute(query, (table,)).fetchall():
            if number != len(saved.moves) or not isinstance(line, str):
                raise ValueError(f"move {len(saved.moves) + 1} is missing")
            saved.moves.append(Move(line, _PICKED.validate_json(picked), bool(stand_in)))
        return saved

    async def save(self, saved: Saved) -> None:
        """Write a table's setup. It loses the moves that were undone, or made before a new deal."""
        row = (saved.id, saved.setup.model_dump_json(), saved.clock, saved.visited)
        await self.write(
            ("REPLACE INTO tables VALUES (?, ?, ?, ?)", row),
            ("DELETE FROM moves WHERE table_id = ? AND number >= ?", (saved.id, len(saved.moves))),
        )

    async def add_move(self, saved: Saved, move: Move) -> None:
        """Write the move that follows `saved.moves`."""
        row = (saved.id, len(saved.moves), move.line, json.dumps(move.picked), move.stand_in)
        times = (saved.clock, saved.visited, saved.id)
        await self.write(
            ("REPLACE INTO moves VALUES (?, ?, ?, ?, ?)", row),
            ("UPDATE tables SET clock = ?, visited = ? WHERE id = ?", times),
        )

    async def delete(self, table: str) -> None:
        await self.write(
            ("DELETE FROM moves WHERE table_id = ?", (table,)),
            ("DELETE FROM tables WHERE id = ?", (table,)),
        )

    def close(self) -> None:
        """Finish the writes. SQLite then folds its log into the one file."""
        self._thread.shutdown()
        self._db.close()

    async def read(self, *queries: Statement) -> list[list[Any]]:
        """Each query's rows."""
        return await asyncio.wrap_future(self._thread.submit(lambda: [*map(self._rows, queries)]))

    async def write(self, *statements: Statement) -> None:
        written: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._waiting.append((list(statements), written))
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write_waiting())
        if not await asyncio.shield(written):
            raise Refusal("busy", "the server can't write to its disk, so nothing changed")

    async def _write_waiting(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            statements = [statement for write, _ in batch for statement in write]
            committed = await asyncio.wrap_future(self._thread.submit(self._commit, statements))
            for _, written in batch:
                written.set_result(committed)

    def _rows(self, query: Statement) -> list[Any]:
        try:
            return self._db.execute(*query).fetchall()
        except sqlite3.Error as error:  # text that is not UTF-8, say
            logger.warning("a row of the table store is damaged: %s", str(error)[:80])
            return []

    def _commit(self, statements: list[Statement]) -> bool:
        try:
            with self._db:
                for statement in statements:
                    self._db.execute(*statement)
        except sqlite3.Error as error:
            logger.error("can't write to the table store: %s", error)
            return False
        return True


def _upgrade(old: int, new: int) -> str:
    """The script from one format to another, which happens whole or not at all."""
    steps = "".join(script for script, _ in _FORMATS[old:new])
    return f"BEGIN; {steps} PRAGMA user_version = {new}; COMMIT;"


def _unusable(path: Path, error: Exception) -> FileError:
    cause, cure = " ".join(cause_of(error).split()), "choose another folder with `data=`"
    code = getattr(error, "sqlite_errorname", "")
    if isinstance(error, FileExistsError | NotADirectoryError):
        cause = "a file is in the way"
    elif "locked" in cause:
        cause = "another server is using it"
    elif code in _DAMAGE or isinstance(error, UnicodeError | MemoryError):
        cause = f"it is damaged beyond repair ({cause[:80] or 'impossible sizes'})"
        cure = f"move it away, or {cure}"
    return FileError(f"can't keep tables in {path}: {cause}; {cure}")
