"""Rebuilding an SQLite file from the rows that can still be read.

One damaged key can hide other rows from a search, and a write to a damaged page spreads the harm.
"""

import logging
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import Any

from faceup.errors import FileError

_DAMAGE = (sqlite3.DatabaseError, UnicodeError, MemoryError)  # the last from a damaged length

logger = logging.getLogger(__name__)


def salvage(
    db: sqlite3.Connection,
    path: Path,
    schema: str,
    columns: Mapping[str, Sequence[str]],
    details: str,
) -> None:
    """Rebuild `db` if it is damaged, and keep a copy of it as it was.

    Args:
        db: The open database. If it is beyond repair, this raises and leaves it untouched.
        path: Its file.
        schema: The script that makes an empty one.
        columns: Each table's columns.
        details: The table whose rows are worth nothing without another's.
    """
    for table, names in columns.items():  # raises if the schema itself is damaged
        db.execute(f"SELECT {', '.join(names)} FROM {table} LIMIT 0")
    with suppress(*_DAMAGE):
        if db.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]:
            return
    with closing(sqlite3.connect(":memory:")) as rebuilt:
        rebuilt.executescript(schema)
        with rebuilt:
            for table, names in columns.items():
                insert = f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(names))})"
                rebuilt.executemany(insert, _readable_rows(db, table, names))
        worthwhile = columns.keys() - {details}
        if not any(rebuilt.execute(f"SELECT 1 FROM {table}").fetchone() for table in worthwhile):
            raise FileError("it is damaged beyond repair, so move it away")
        copy = _copy_aside(db, path)
        rebuilt.backup(db)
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


def _copy_aside(db: sqlite3.Connection, path: Path) -> Path:
    names = (path.with_name(f"{path.name}.damaged-{number}") for number in count(1))
    copy = next(name for name in names if not name.exists())
    copy.touch(mode=0o600, exist_ok=False)
    with closing(sqlite3.connect(copy)) as aside:
        db.backup(aside)  # page for page, with what is in the log
    return copy
