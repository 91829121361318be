"""A digest of all that Numba builds into a kernel: its bytecode, its constants and its callees.

It is taken from the live objects, so it makes no difference how they were imported or computed.
"""

import dis
import functools
import hashlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types

_LIBRARIES = {"numba", "numpy", *sys.stdlib_module_names}  # known by their versions
_MEMBERS = "_fields", "__members__"  # of a named tuple or an enum


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@functools.cache
def file_digest(path: Path) -> str:
    return digest(path.read_bytes()) if path.is_file() else ""


def fingerprint(function: Any, signature: Any, *, afresh: bool = False) -> str:
    """Changes whenever the function would compile differently for these types of argument.

    Globals count as they were when first read, as in compiled code, unless `afresh`.
    """
    reached = [function]  # it grows as `describe` meets callees and record types
    text = describe(signature, reached)
    places: dict[Any, int] = {}
    while waiting := dict.fromkeys(item for item in reached if item not in places):
        for item in waiting:
            places[item] = len(places)
            if callable(item):
                contents, more = (_contents.__wrapped__ if afresh else _contents)(item)
                text, reached = text + contents, reached + more
        # A `by_game` function leads to the kernel of each game whose state has been met.
        records = [item for item in places if isinstance(item, np.dtype)]
        for find in [item.find_kernel for item in places if hasattr(item, "find_kernel")]:
            for record in records:
                with suppress(Exception):  # not every record is a game's state
                    text += describe(find(record), reached)
    return digest(f"{text}{[places[item] for item in reached]}".encode())


def describe(value: Any, reached: list[Any]) -> str:
    """A constant or a type as text. The functions and record types in it are added to `reached`."""
    if isinstance(value, tuple | types.BaseTuple):
        kind = getattr(value, "instance_class", type(value))
        return describe(kind, reached) + " ".join(describe(item, reached) for item in value) + ";"
    if isinstance(value, types.Array):
        return f"{value}{describe(value.dtype, reached)}"
    if isinstance(value, types.Dispatcher):
        return describe(value.dispatcher, reached)
    if isinstance(value, types.Record | np.dtype):
        reached += _records_in(getattr(value, "dtype", value))
    if isinstance(value, np.ndarray | np.void):
        return f"{describe(value.dtype, reached)}{value.shape}{digest(value.tobytes())}"
    if isinstance(value, CodeType):
        constants = describe(value.co_consts, reached)
        return f"{value.co_code.hex()}{value.co_names}{value.co_varnames}{constants}"
    if isinstance(value, type):
        return repr([value, *(getattr(value, name, "") for name in _MEMBERS)])
    function = value if isinstance(value, FunctionType) else getattr(value, "__wrapped__", None)
    if not isinstance(function, FunctionType):
        return getattr(value, "__qualname__", repr(value))
    name = f"{function.__module__}.{function.__qualname__}"
    if name.partition(".")[0] in _LIBRARIES and not hasattr(value, "py_func"):
        return name
    reached.append(function)
    # Numba learns of a plain function from an `overload`, which is usually in the same file.
    source = Path(function.__code__.co_filename)
    options = getattr(value, "targetoptions", None) or file_digest(source)
    return f"{name}{options}"


def _records_in(dtype: Any) -> list[Any]:
    inner = (record for name in dtype.names or () for record in _records_in(dtype[name].base))
    return [dtype, *inner] if dtype.names else []


@functools.cache
def _contents(function: FunctionType) -> tuple[str, list[Any]]:
    if function.__globals__.get("__package__") == __package__:
        return "", []  # every entry depends on this package's source as a whole
    code, reached = function.__code__, list[Any]()
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    scope = function.__globals__ | dict(zip(code.co_freevars, cells, strict=True))
    return describe((code, function.__defaults__, *_values_read(code, scope)), reached), reached


def _values_read(code: CodeType, scope: dict[str, Any]) -> Iterator[Any]:
    """The globals that code reads. For `rules.LIMIT` that is the limit, not the module."""
    for name, *attributes in _names_read(code):
        value = scope.get(name)
        for attribute in attributes:
            value = getattr(value, attribute, None) if isinstance(value, ModuleType) else value
        if isinstance(value, ModuleType):  # held in a variable, so any attribute may be read
            value = tuple(getattr(value, attribute, None) for attribute in code.co_names)
        yield value


@functools.cache
def _names_read(code: CodeType) -> list[list[str]]:
    """Each global or enclosed name that code loads, with the attributes that it then takes."""
    names: list[list[str]] = []
    dotted: list[str] = []
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            names.append(dotted := [step.argval])
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            dotted.append(step.argval)
        elif step.opname != "EXTENDED_ARG":
            dotted = []
            names += _names_read(step.argval) if isinstance(step.argval, CodeType) else []
    return names
