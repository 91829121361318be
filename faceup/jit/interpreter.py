"""Running kernels as plain Python, under `NUMBA_DISABLE_JIT=1`, with Numba's kinds of value.

A kernel's own bytecode runs, so debuggers and coverage follow it. Only the values are stand-ins:
integers are 64 bits wide whatever they were read from, and a record's fields are attributes.
"""

import functools
import threading
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_translated: dict[FunctionType, FunctionType] = {}
_translating = threading.RLock()


def interpreted(function: Any) -> Any:
    """A kernel as Python calls it. Kernels call each other's translations directly."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        with np.errstate(all="ignore"):
            named = {name: _enter(value) for name, value in kwargs.items()}
            return _leave(_translate(function)(*_enter(args), **named))

    call.py_func = function  # type: ignore[attr-defined]
    return call


def _translate(function: FunctionType) -> FunctionType:
    """A copy of a function whose constants and globals are stand-ins."""
    with _translating:
        if function not in _translated:
            code, scope = function.__code__, dict(function.__globals__)
            cells = tuple(CellType() for _ in code.co_freevars)
            defaults = _enter(function.__defaults__)
            # It is listed before it is filled in, since it may call itself.
            _translated[function] = FunctionType(_enter(code), scope, None, defaults, cells)
            scope |= {name: _enter(scope[name]) for name in _names(code) if name in scope}
            for cell, original in zip(cells, function.__closure__ or (), strict=True):
                cell.cell_contents = _enter(original.cell_contents)
        return _translated[function]


def _names(code: CodeType) -> list[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [*code.co_names, *(name for each in inner for name in _names(each))]


def _enter(value: Any) -> Any:
    """A value as a kernel sees it."""
    kind = type(value)
    if kind is int or (isinstance(value, np.integer) and kind is not np.uint64):
        return _Int64(value) if value < 1 << 63 else np.uint64(value)
    if isinstance(value, np.ndarray):
        return value.view(_Array)
    if isinstance(value, np.bool_ | np.floating):
        return value.item()
    if isinstance(value, np.void):
        return _Record(value)
    if isinstance(value, tuple):
        return tuple.__new__(kind, map(_enter, value))
    if isinstance(value, ModuleType):
        return _Module(value)
    if kind is type and issubclass(value, np.number):
        return _Cast(value)
    if kind is CodeType:
        return value.replace(co_consts=_enter(value.co_consts))
    if kind is FunctionType:
        if hasattr(value, "py_func"):
            return _translate(value.py_func)
        return lambda *args, **kwargs: _enter(value(*args, **kwargs))
    return value


def _leave(value: Any) -> Any:
    """A kernel's value as Python sees it."""
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(_leave, value))
    if isinstance(value, _Record):
        return value._record
    if isinstance(value, _Array):
        return np.asarray(value)
    return int(value) if isinstance(value, _Int64) else value


class _Int64(int):
    """An integer whose arithmetic wraps round."""

    __slots__ = ()


def _wrapping(operation: Callable[..., Any]) -> Callable[..., Any]:
    def operate(*operands: Any) -> Any:
        result = operation(*operands)
        return _Int64((result + 2**63) % 2**64 - 2**63) if type(result) is int else result

    return operate


_OPERATORS = "add sub mul floordiv mod pow lshift rshift and or xor"
for _name in _OPERATORS.split():
    for _method in (f"__{_name}__", f"__r{_name}__"):
        setattr(_Int64, _method, _wrapping(getattr(int, _method)))


class _Cast:
    """`np.uint8` and its like, which wrap round where NumPy would raise."""

    def __init__(self, kind: Any) -> None:
        self.dtype = np.dtype(kind)

    def __call__(self, value: Any) -> Any:
        return _enter(np.asarray(value).astype(self.dtype)[()])


class _Array(np.ndarray):
    def __getitem__(self, index: Any) -> Any:
        return _enter(super().__getitem__(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, np.asarray(_leave(value)).astype(self.dtype))

    def __getattr__(self, name: str) -> Any:
        return self[name] if name in (self.dtype.names or ()) else super().__getattribute__(name)

    def __array_wrap__(self, array: Any, *_: Any) -> Any:
        return _enter(np.asarray(array)[()])  # a sum is a number, not an array of no dimensions

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    __str__ = __repr__


class _Record:
    _record: Any

    def __init__(self, record: np.void) -> None:
        vars(self).update(_record=record, dtype=record.dtype)

    def __getitem__(self, name: str) -> Any:
        return _enter(self._record[name])

    def __setitem__(self, name: str, value: Any) -> None:
        self._record[name] = np.asarray(value).astype(self._record.dtype[name].base)

    def __getattr__(self, name: str) -> Any:
        return self[name] if name in self._record.dtype.fields else getattr(self._record, name)

    __setattr__ = __setitem__

    def __repr__(self) -> str:
        return repr({name: self._record[name].tolist() for name in self._record.dtype.names})


class _Module:
    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return vars(self).setdefault(name, _enter(getattr(self._module, name)))
