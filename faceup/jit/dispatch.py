"""Compiling a function, and choosing among the games' versions of one."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba.core import event, types
from numba.core.registry import CPUDispatcher
from numba.core.types.misc import unliteral
from numba.extending import overload

from faceup.jit.cache import cache_for

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# With no heap there are no reference counts, which would cost more than most rules do.
_NO_HEAP = {"_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a function on first use, and cache it on disk.

    A kernel releases the GIL and can't allocate: it takes its arrays as arguments or from
    `scratch`, and copies with loops. It checks no bounds, so callers validate first.
    """
    compiled = _Kernel(function, targetoptions=_OPTIONS | _NO_HEAP)
    compiled._cache = cache_for(function)
    return cast(Function, compiled)


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Numba would compile a callee again for every constant and every width of integer.
        return super().get_call_template(tuple(map(_widen, args)), kws)

    def __reduce__(self) -> str:
        return str(self.py_func.__qualname__)  # pickled by name, to keep the cache


def _widen(kind: Any) -> Any:
    kind = unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind != types.uint64 else kind


def by_game(find: Callable[[Any], Any]) -> Callable[..., Any]:
    """One function that calls whichever game's kernel fits its first argument, a state.

    `find(dtype)` returns the kernel for states of that type. In compiled code that costs nothing.
    """

    def call(state: Any, *args: Any) -> Any:
        return find(state.dtype)(state, *args)

    @overload(call, strict=False, jit_options=_OPTIONS | _NO_HEAP)  # type: ignore[untyped-decorator]
    def _choose(state: Any, *args: Any) -> Any:
        return find(state.dtype).py_func

    return call


class _Compilations(event.Listener):  # type: ignore[misc]
    """Numba takes its compiler's lock both to compile and to load from its cache."""

    count = 0

    def on_start(self, _: object) -> None:
        self.count += 1

    def on_end(self, _: object) -> None:
        pass


_compilations = _Compilations()
event.register("numba:compiler_lock", _compilations)


def compilations() -> int:
    """A count that grows whenever any code is compiled, or loaded from a cache."""
    return _compilations.count
