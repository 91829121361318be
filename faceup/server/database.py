"""An SQLite file that is upgraded and repaired as it opens, and written to from the event loop."""

import asyncio
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import count
from pathlib import Path
from typing import Any

from faceup.errors import FileError
from faceup.files import cause_of
from faceup.server import logger
from faceup.server.limits import Refusal

_DAMAGE = (sqlite3.DatabaseError, UnicodeError, MemoryError)  # the last from a damaged length
_DAMAGE_CODES = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")

Statement = tuple[str, tuple[Any, ...]]


class Database:
    """Each write returns once it is on disk. Those that wait together share one commit.

    Args:
        path: The file.
        upgrades: For each format from 1 on, the script that makes it from the one before.
    """

    def __init__(self, path: Path, upgrades: Sequence[str]) -> None:
        try:
            with ExitStack() as on_failure:
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.touch(mode=0o600)  # it holds the undrawn cards
                self._db = sqlite3.connect(path, timeout=0.2, check_same_thread=False)
                on_failure.callback(self._db.close)
                self._prepare(path, upgrades)
                on_failure.pop_all()
        except (sqlite3.Error, OSError, ValueError, MemoryError) as error:
            raise _unusable(path, error) from None
        self._thread = ThreadPoolExecutor(1, "store")
        self._waiting: list[tuple[Sequence[Statement], asyncio.Future[bool]]] = []
        self._writer: asyncio.Task[None] | None = None

    def _prepare(self, path: Path, upgrades: Sequence[str]) -> None:
        self._db.execute("PRAGMA locking_mode = EXCLUSIVE")  # one server to a store
        version = max(0, self._db.execute("PRAGMA user_version").fetchone()[0])
        if version > len(upgrades):
            raise FileError(f"its format {version} needs a newer faceup")
        if not version and self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise FileError("it is another program's database")
        # On macOS, only `fullfsync` gets past the drive's own cache.
        self._db.executescript("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")
        with closing(sqlite3.connect(":memory:")) as empty:
            _upgrade(empty, upgrades[:version], 0)
            _salvage(self._db, path, empty)
        self._db.execute("PRAGMA journal_mode = WAL")
        _upgrade(self._db, upgrades, version)
        self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # what a killed server left in the log

    def close(self) -> None:
        """Finish the writes. SQLite then folds its log into the one file."""
        self._thread.shutdown()
        self._db.close()

    def read_now(self, query: str, *values: Any) -> list[Any]:
        """A query's rows, before the event loop runs."""
        return self._db.execute(query, values).fetchall()

    async def read(self, query: str, *each_values: tuple[Any, ...]) -> list[Any]:
        """A query's rows for each set of values. Damage costs only the set that meets it."""

        def read_all() -> list[Any]:
            rows = []
            for values in each_values:
                try:
                    rows += self.read_now(query, *values)
                except sqlite3.Error as error:  # text that is not UTF-8, say
                    logger.warning("a row of the table store is damaged: %.80s", error)
            return rows

        return await asyncio.wrap_future(self._thread.submit(read_all))

    async def write(self, *statements: Statement) -> None:
        written: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._waiting.append((statements, written))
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

    def _commit(self, statements: list[Statement]) -> bool:
        try:
            with self._db:
                for statement in statements:
                    self._db.execute(*statement)
        except sqlite3.Error as error:
            logger.error("can't write to the table store: %s", error)
            return False
        return True


def _upgrade(db: sqlite3.Connection, upgrades: Sequence[str], version: int) -> None:
    """Go from this version to the last, whole or not at all."""
    steps = "".join(upgrades[version:])
    db.executescript(f"BEGIN; {steps} PRAGMA user_version = {len(upgrades)}; COMMIT;")


def _unusable(path: Path, error: Exception) -> FileError:
    cause, cure = " ".join(cause_of(error).split()), "choose another folder with `data=`"
    code = getattr(error, "sqlite_errorname", "")
    if isinstance(error, FileExistsError | NotADirectoryError):
        cause = "a file is in the way"
    elif "locked" in cause:
        cause = "another server is using it"
    elif code in _DAMAGE_CODES or isinstance(error, UnicodeError | MemoryError):
        cause = f"it is damaged beyond repair ({cause[:80] or 'impossible sizes'})"
        cure = f"move it away, or {cure}"
    return FileError(f"can't keep tables in {path}: {cause}; {cure}")


def _salvage(db: sqlite3.Connection, path: Path, empty: sqlite3.Connection) -> None:
    """If `db` is damaged, rebuild it in the `empty` one of its format from the rows that it can.

    One damaged key can hide other rows from a search, and a write to a damaged page spreads the
    harm. A file that is beyond repair raises, and is left untouched.
    """
    columns = {
        table: [row[1] for row in empty.execute(f"PRAGMA table_info({table})")]
        for (table,) in empty.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
    }
    for table, names in columns.items():  # raises if the schema itself is damaged
        db.execute(f"SELECT {', '.join(names)} FROM {table} LIMIT 0")
    with suppress(*_DAMAGE):
        if db.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]:
            return
    with empty:
        for table, names in columns.items():
            insert = f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(names))})"
            empty.executemany(insert, _readable_rows(db, table, names))
    worthwhile = columns.keys() - {"moves"}  # which are worth nothing without their tables
    if not any(empty.execute(f"SELECT 1 FROM {table}").fetchone() for table in worthwhile):
        raise FileError("it is damaged beyond repair, so move it away")
    copies = (path.with_name(f"{path.name}.damaged-{number}") for number in count(1))
    copy = next(copy for copy in copies if not copy.exists())
    copy.touch(mode=0o600, exist_ok=False)
    with closing(sqlite3.connect(copy)) as aside:
        db.backup(aside)  # page for page, with what is in the log
    empty.backup(db)
    logger.warning("%s was damaged, and has been rebuilt; the old file is %s", path, copy.name)


def _readable_rows(db: sqlite3.Connection, table: str, names: Sequence[str]) -> list[list[Any]]:
    """Read from each end as far as the damage. Text that is not UTF-8 comes back as bytes."""
    rows: list[list[Any]] = []

    def keep(*pairs: Any) -> None:
        rows.append([_restored(*pair) for pair in zip(pairs[::2], pairs[1::2], strict=True)])

    # A function sees every good row. A cursor reads ahead, and would lose the one before an error.
    db.create_function("keep", -1, keep)
    values = ", ".join(
        f"typeof({name}), CASE typeof({name}) WHEN 'text' THEN CAST({name} AS BLOB) ELSE {name} END"
        for name in names
    )
    for backwards in ("OFF", "ON"):
        db.execute(f"PRAGMA reverse_unordered_selects = {backwards}")
        with suppress(*_DAMAGE):
            db.execute(f"SELECT keep({values}) FROM {table}").fetchall()
    db.execute("PRAGMA reverse_unordered_selects = OFF")
    return rows


def _restored(kind: str, value: Any) -> Any:
    with suppress(UnicodeError):
        return value.decode() if kind == "text" else value
    return value
