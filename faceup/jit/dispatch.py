"""Compiling a function, and choosing among the games' versions of one."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from faceup.jit.cache import CachedKernel
from faceup.jit.interpreter import interpreted

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,  # with no heap there are no reference counts, which cost more than most rules
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile a function on first use, and cache it on disk.

    A kernel releases the GIL and can't allocate: it takes its arrays as arguments or from
    `scratch`, and copies with loops. It checks no bounds, so callers validate first.
    `NUMBA_BOUNDSCHECK=1` adds the checks, and `NUMBA_DISABLE_JIT=1` runs it as plain Python.

    Args:
        function: Python that Numba can compile, over numbers, tuples, arrays and records.
    """
    if numba.config.DISABLE_JIT:
        return cast(Function, interpreted(function))
    return cast(Function, CachedKernel(function, _OPTIONS))


def specialised(function: Function, *arguments: Any) -> Function:
    """A kernel's code for arguments like these, which saves working out their types on each call.

    It checks nothing, so its arrays must have the same dtypes and layouts. It does not pickle.

    Args:
        function: A kernel.
        *arguments: An example of each of its arguments.
    """
    if not hasattr(function, "compile"):  # it is interpreted
        return function
    return cast(Function, function.compile(tuple(map(numba.typeof, arguments))))


class Specialised:
    """A kernel that is `specialised` on its first call, so later ones must pass the same types.

    Args:
        function: The kernel.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._code: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        self._code = self._code or specialised(self._function, *arguments)
        return self._code(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return Specialised, (self._function,)


def by_game(find: Callable[[Any], Any]) -> Callable[..., Any]:
    """One function that calls whichever game's kernel fits its first argument, a state.

    In compiled code the choice costs nothing.

    Args:
        find: Given a state's dtype, returns that game's kernel, or another such function. The
            cache also asks it about a caller's other records, for which it may raise or give None.
    """

    def call(state: Any, *args: Any) -> Any:
        return find(state.dtype)(state, *args)

    # With `overload`, Numba would compile the game's kernel a second time.
    class Choice(AbstractTemplate):  # type: ignore[misc]
        key = call

        def generic(self, args: Any, kws: Any) -> Any:
            chosen = self.context.resolve_value_type(find(args[0].dtype))
            return self.context.resolve_function_type(chosen, args, kws)

    infer_global(call, numba.types.Function(Choice))

    @lower_builtin(call, numba.types.VarArg(numba.types.Any))  # type: ignore[untyped-decorator]
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = context.typing_context.resolve_value_type(find(signature.args[0].dtype))
        return context.get_function(chosen, signature)(builder, args)

    call.find_kernel = find  # type: ignore[attr-defined]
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
