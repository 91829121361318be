"""A disk cache for compiled functions that notices edits to the modules they import.

Numba's own looks only at a function's file, so an edited rule would live on inside every cached
caller. Its shared index also loses entries when two processes compile at once.
"""

import functools
import hashlib
import logging
import pickle
import re
import uuid
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize, types

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (faceup[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)

# Numba names symbols after a record type's serial number in the compiling process. Two games
# cached by two processes could then share a symbol, and a third would run the wrong one.
types.Record.mangling_args = property(  # type: ignore[method-assign,assignment]
    lambda record: ("Record", (zlib.crc32(record.name.encode()),))
)


def cache_for(function: Any) -> Any:
    """The cache of one function: beside its source, else per user, else none."""
    try:
        return _Cache(function)
    except (RuntimeError, OSError):
        return caching.NullCache()


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        source = Path(function.__code__.co_filename)
        name = f"{source.stem}.{function.__name__}"
        self._cache_file = _Entries(Path(self.cache_path), name, _fingerprint(source))


class _Entries:
    """One file for each compiled signature, named by all that the code depends on."""

    def __init__(self, folder: Path, name: str, fingerprint: str) -> None:
        self._folder, self._name, self._fingerprint = folder, name, fingerprint

    def load(self, key: object) -> Any:
        try:
            return pickle.loads(self._path(key).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            _announce_compiling()
            return None

    def save(self, key: object, compiled: object) -> None:
        with suppress(OSError):  # a full disk costs only the next run's time
            for entry in self._folder.glob(f"{self._name}-*.nbc"):
                if self._fingerprint not in entry.name:
                    entry.unlink(missing_ok=True)
            unfinished = self._folder / f"{uuid.uuid4().hex}.tmp"
            unfinished.write_bytes(serialize.dumps(compiled))
            unfinished.replace(self._path(key))

    def _path(self, key: object) -> Path:
        variant = _digest(f"{numba.__version__}{key}")
        return self._folder / f"{self._name}-{self._fingerprint}-{variant}.nbc"


@functools.cache
def _announce_compiling() -> None:
    logging.getLogger("faceup").info("Compiling on first use. Later runs start at once.")


@functools.cache
def _fingerprint(source: Path) -> str:
    """A digest of a module and of every module of this package that it imports, at any depth."""
    found, waiting = set(), {source}
    while waiting:
        found.add(path := waiting.pop())
        waiting |= _imports(path) - found
    return _digest("".join(sorted(map(_text, found))))


@functools.cache
def _imports(source: Path) -> frozenset[Path]:
    found = set()
    for module, names in _IMPORT.findall(_text(source)):
        base = _ROOT.joinpath(*module.split("."))
        for name in re.findall(r"(\w+)(?: as \w+)?", names):
            homes = base / f"{name}.py", base.with_suffix(".py"), base / "__init__.py"
            found.update([home for home in homes if home.is_file()][:1])
    return frozenset(found)


@functools.cache
def _text(source: Path) -> str:
    return source.read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
