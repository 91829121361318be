"""Kernels with a disk cache of our own, by way of Numba's private hooks.

Numba's cache looks only at a function's file, so an edited rule would live on inside every cached
caller. It also trusts damaged files, and loses entries when two processes compile at once.

Importing this module raises `ImportError` or `AttributeError` if Numba lacks one of the hooks.
"""

import functools
import logging
import multiprocessing
import pickle
import secrets
import sys
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba import config
from numba.core import serialize
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.cpu import CPUTargetOptions

from faceup.jit.fingerprint import describe, digest, file_digest, fingerprint
from faceup.jit.linking import LinkedKernel

attrgetter("_nrt", "no_cfunc_wrapper")(CPUTargetOptions)
attrgetter("locator", "check_cachable", "reduce", "rebuild")(CompileResultCacheImpl)

# With no heap there are no reference counts, which would cost more than most rules do.
PRIVATE_OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True}

_SOURCES = sorted(Path(__file__).parent.glob("*.py"))


class CachedKernel(LinkedKernel):
    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function, options)
        self._cache = _Cache(function)

    def __reduce__(self) -> str:
        return str(self.py_func.__qualname__)  # pickled by name, to keep the cache


class _Cache(NullCache):  # type: ignore[misc]
    """A file for each signature: beside the source, else per user, else nowhere.

    A file opens with a checksum of its code and of that code's fingerprint, so that a stale entry
    and a damaged one both fail the same test.
    """

    saving = True

    def __init__(self, function: Any) -> None:
        self._function = function

    @functools.cached_property
    def _store(self) -> Any:
        return CompileResultCacheImpl(self._function)  # RuntimeError if no folder is writable

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with suppress(OSError, RuntimeError):
            checksum, _, code = self._path(signature, context).read_bytes().partition(b"\n")
            if checksum == _checksum(fingerprint(self._function, signature), code):
                return self._store.rebuild(context, pickle.loads(code))
        _announce_compiling()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        first = fingerprint(self._function, signature)
        # Once a global has been changed, code may hold its old value, its new one, or both.
        _Cache.saving &= first == fingerprint(self._function, signature, afresh=True)
        # A full disk, or an argument with no importable name, costs only the next run's time.
        with suppress(OSError, RuntimeError, pickle.PicklingError):
            if _Cache.saving and self._store.check_cachable(compiled):
                path = self._path(signature, compiled.target_context)
                code = serialize.dumps(self._store.reduce(compiled))
                unfinished = path.with_name(f"{secrets.token_hex(8)}.tmp")
                unfinished.write_bytes(_checksum(first, code) + b"\n" + code)
                unfinished.replace(path)

    def _path(self, signature: Any, context: Any) -> Path:
        closure = tuple(cell.cell_contents for cell in self._function.__closure__ or ())
        target = context.codegen().magic_tuple(), bool(config.BOUNDSCHECK), int(config.OPT)
        variant = digest(
            describe((signature, closure, target, sys.implementation.cache_tag), []).encode()
        )[:16]
        name = f"{Path(self._function.__code__.co_filename).stem}.{self._function.__name__}"
        return Path(self._store.locator.get_cache_path(), f"{name}-{variant}.nbc")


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
