"""Kernels with a disk cache of our own, by way of Numba's private hooks.

Numba's cache looks only at a function's file, so an edited rule would live on inside every cached
caller. It also trusts damaged files, and loses entries when two processes compile at once.
"""

import functools
import logging
import multiprocessing
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba import config
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.misc.appdirs import user_cache_dir

from faceup.errors import FileError
from faceup.files import write_atomically
from faceup.jit.fingerprint import describe, digest, file_digest, fingerprint
from faceup.jit.linking import LinkedKernel

_SOURCES = sorted(Path(__file__).parent.glob("*.py"))


class CachedKernel(LinkedKernel):
    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function, options)
        self._cache = _Cache(function)

    def __reduce__(self) -> str:
        return str(self.py_func.__qualname__)  # pickled by name, to keep the cache


class _Cache(NullCache):  # type: ignore[misc]
    """A file for each signature, read from any of `_folders` and saved in the first that can be.

    A file opens with a checksum of its code and of that code's fingerprint, so that a stale entry
    and a damaged one both fail the same test.
    """

    saving = True

    def __init__(self, function: Any) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        for path in self._paths(signature, context):
            with suppress(OSError):
                checksum, _, code = path.read_bytes().partition(b"\n")
                if checksum == _checksum(fingerprint(self._function, signature), code):
                    return CompileResult._rebuild(context, *pickle.loads(code))
        _announce_compiling()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        as_compiled = fingerprint(self._function, signature)
        # Once a global has been changed, code may hold its old value, its new one, or both.
        _Cache.saving &= as_compiled == fingerprint(self._function, signature, afresh=True)
        if not _Cache.saving or compiled.library.has_dynamic_globals:
            return
        for path in self._paths(signature, compiled.target_context):
            # A full disk, or an argument with no importable name, costs only the next run's time.
            with suppress(FileError, pickle.PicklingError):
                code = serialize.dumps(compiled._reduce())
                write_atomically(path, _checksum(as_compiled, code) + b"\n" + code)
                return

    def _paths(self, signature: Any, context: Any) -> list[Path]:
        closure = tuple(cell.cell_contents for cell in self._function.__closure__ or ())
        target = context.codegen().magic_tuple(), bool(config.BOUNDSCHECK), int(config.OPT)
        variant = describe((signature, closure, target, sys.implementation.cache_tag), [])
        source = Path(self._function.__code__.co_filename).absolute()
        name = f"{source.stem}.{self._function.__name__}-{digest(variant.encode())[:16]}.nbc"
        return [folder / name for folder in _folders(source)]


def _folders(source: Path) -> list[Path]:
    """`NUMBA_CACHE_DIR` or else the one beside the source, and then the user's own."""
    if not source.is_file():  # typed at a prompt
        return []
    subfolder = digest(bytes(source.parent))[:16]
    beside = source.with_name("__pycache__")
    first = Path(config.CACHE_DIR, subfolder) if config.CACHE_DIR else beside
    return [first, Path(user_cache_dir("faceup"), subfolder)]


def _checksum(fingerprint: str, code: bytes) -> bytes:
    versions = [library.__version__ for library in (llvmlite, numba, np)]
    return digest(
        f"{versions}{list(map(file_digest, _SOURCES))}{fingerprint}".encode() + code
    ).encode()


@functools.cache
def _announce_compiling() -> None:
    # A warning reaches standard error even where nobody has set logging up. Workers keep quiet.
    level = logging.DEBUG if multiprocessing.parent_process() else logging.WARNING
    logging.getLogger("faceup").log(level, "Compiling on first use. Later runs start at once.")
