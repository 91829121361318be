"""Compiling a function, and choosing among the games' versions of one."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from faceup.jit.interpreter import interpreted

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nopython": True, "nogil": True, "error_model": "numpy"}

try:
    from faceup.jit.cache import PRIVATE_OPTIONS, CachedKernel

    _OPTIONS |= PRIVATE_OPTIONS
    _compiled: Callable[..., Any] = CachedKernel
except (ImportError, AttributeError) as error:
    logging.getLogger("faceup").warning(
        "With Numba %s, kernels are slower and are not cached: %s", numba.__version__, error
    )

    def _compiled(function: Any, options: dict[str, Any]) -> Any:
        return numba.jit(**options)(function)  # Numba's own cache would go stale


def kernel(function: Function) -> Function:
    """Compile a function on first use, and cache it on disk.

    A kernel releases the GIL and can't allocate: it takes its arrays as arguments or from
    `scratch`, and copies with loops. It checks no bounds, so callers validate first.
    `NUMBA_BOUNDSCHECK=1` adds the checks, and `NUMBA_DISABLE_JIT=1` runs it as plain Python.

    Args:
        function: Python that Numba can compile, over numbers, tuples, arrays and records.
    """
    return _with_options(function, _OPTIONS)


def inlined(function: Function) -> Function:
    """A `kernel` that is copied into each of its callers, so that they can share its work.

    Args:
        function: As for `kernel`.
    """
    return _with_options(function, _OPTIONS | {"forceinline": True})


def unaliased(function: Function) -> Function:
    """A `kernel` that never writes through one argument what it reaches by another.

    What it has read from a state then still holds after it writes to an array.

    Args:
        function: As for `kernel`.
    """
    compiled: Any = kernel(function)
    compiled.unaliased = True
    return cast(Function, compiled)


def _with_options(function: Function, options: dict[str, Any]) -> Function:
    if numba.config.DISABLE_JIT:
        return cast(Function, interpreted(function))
    return cast(Function, _compiled(function, options))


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

    Attributes:
        call: The same as calling this, and a little quicker.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def call(self, *arguments: Any) -> Any:
        code = vars(self)["call"] = specialised(self._function, *arguments)
        return code(*arguments)

    def __call__(self, *arguments: Any) -> Any:
        return self.call(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return Specialised, (self._function,)


def by_game(find: Callable[[Any], Any]) -> Callable[..., Any]:
    """One function that calls whichever game's kernel fits its first argument, a state.

    In compiled code the choice costs nothing.

    Args:
        find: Given a state's dtype, returns that game's kernel. The cache also asks it about the
            other records that a caller is given, for which it may raise or return None.
    """

    def call(state: Any, *args: Any) -> Any:
        return find(state.dtype)(state, *args)

    # With `overload`, Numba would compile the game's kernel a second time.
    class Choice(AbstractTemplate):  # type: ignore[misc]
        key = call

        def generic(self, args: Any, kws: Any) -> Any:
            return self.context.resolve_function_type(numba.typeof(find(args[0].dtype)), args, kws)

    infer_global(call, numba.types.Function(Choice))

    @lower_builtin(call, numba.types.VarArg(numba.types.Any))  # type: ignore[untyped-decorator]
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = numba.typeof(find(signature.args[0].dtype))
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
