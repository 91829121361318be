"""Compiling a kernel and all that it calls as one program, by way of Numba's private hooks.

Numba makes machine code of every function, and optimizes it again inside each of its callers.
Here a callee stays as LLVM's intermediate code. Only a kernel that Python calls is optimized, once
and with all its callees in view. Without this, a cold start takes 2.4 times as long, and a batch's
step a fifth longer.
"""

import functools
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite.binding import Target, get_process_triple
from numba import config, types
from numba.core import compiler, typing
from numba.core.bytecode import FunctionIdentity
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

_RANDOM_IDS = iter(lambda: secrets.randbits(63), None)


class _Part(JITCodeLibrary):  # type: ignore[misc]
    """A callee's code, and a list of the other parts that it needs."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.needs: dict[_Part, None] = {}

    def add_linking_library(self, library: Any) -> None:
        if isinstance(library, _Part):
            self.needs[library] = None
        else:
            super().add_linking_library(library)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._final_module.data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        self._ensure_finalized()
        return self._final_module


class _Program(JITCodeLibrary):  # type: ignore[misc]
    """The code of a kernel that Python calls."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._own: set[str] = set()

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._final_module.data_layout
        self._own |= {each.name for each in module.functions if not each.is_declaration}

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.name not in self._own:
                function.linkage = "internal"  # so LLVM may change its arguments, or drop it
        # Level 3 takes longer, and its code is no faster.
        level = min(2, int(config.OPT))
        passes = self._codegen._module_pass_manager(opt=level, slp_vectorize=True)
        manager, *builder = passes if isinstance(passes, tuple) else [passes]  # by LLVM's version
        manager.run(self._final_module, *builder)

    def _finalize_final_module(self) -> None:
        # The engine takes this code as it would take code from the cache, and forgets it.
        self._compiled_object = code = _machine(self._codegen).emit_object(self._final_module)
        super()._finalize_final_module()
        self._compiled_object = code


@functools.cache
def _machine(codegen: Any) -> Any:
    """Numba's target, without SSE4a: on some of AMD's processors one `insertq` takes 100 ns."""
    options: dict[str, Any] = {"opt": config.OPT}
    codegen._customize_tm_options(options)
    options["features"] = options["features"].replace("+sse4a", "-sse4a")
    return Target.from_triple(get_process_triple()).create_target_machine(**options)


class _Pipeline(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, _: Any, *others: Any) -> None:
        flags = others[2]
        kind = _Part if flags.no_compile else _Program
        library = kind(target.codegen(), "kernel")
        library.enable_object_caching()
        super().__init__(typing, target, library, *others)


class LinkedKernel(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=options, pipeline_class=_Pipeline)
        self._parts: dict[Any, Any] = {}  # by the types of the arguments

    @global_compiler_lock  # type: ignore[untyped-decorator]
    def compile(self, signature: Any) -> Any:
        with _random_symbols():
            return super().compile(signature)

    @global_compiler_lock  # type: ignore[untyped-decorator]
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """How compiled code calls it."""
        # Numba would compile a callee again for every constant and every width of integer.
        form, args = self._compiler.fold_argument_types(tuple(map(_widen, args)), kws)
        if (args := tuple(args)) not in self._parts:
            with self._compiling_counter, _random_symbols():
                self._parts[args] = self._compile_part(args)
        name, signatures = self.py_func.__name__, [self._parts[args].signature]
        return typing.make_concrete_template(name, name, signatures), form, args, {}

    def get_overload(self, args: Any) -> Any:
        """The key under which a caller finds the code."""
        part = self._parts.get(tuple(getattr(args, "args", args)))
        return part.library if part else super().get_overload(args)

    def _compile_part(self, args: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        self.targetdescr.options.parse_as_flags(flags, self.targetoptions)
        flags.no_compile = flags.no_cpython_wrapper = True
        contexts = self.typingctx, self.targetctx
        part = compiler.compile_extra(
            *contexts, self.py_func, args, None, flags, {}, pipeline_class=_Pipeline
        )
        library = part.library
        self.targetctx.insert_user_function(library, part.fndesc, [library, *library.needs])
        return part


@contextmanager
def _random_symbols() -> Iterator[None]:
    """Numba tells symbols apart by serial numbers, which start again in each process.

    Two games cached by two processes could then share a symbol, and a third run the wrong one.
    """
    serial_ids, FunctionIdentity._unique_ids = FunctionIdentity._unique_ids, _RANDOM_IDS
    try:
        yield
    finally:
        FunctionIdentity._unique_ids = serial_ids


def _widen(kind: Any) -> Any:
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind != types.uint64 else kind
