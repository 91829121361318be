"""Compiling a kernel and all that it calls as one program, by way of Numba's private hooks.

Numba makes machine code of every function, and optimizes it again inside each of its callers.
Here a callee stays as LLVM's intermediate code. Only a kernel that Python calls is optimized, once
and with all its callees in view. That is quicker, and inlines more.

Importing this module raises `ImportError` or `AttributeError` if Numba lacks one of the hooks.
"""

import functools
import gc
import re
import secrets
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import Any

from llvmlite.binding import Target, get_process_triple
from numba import config, types
from numba.core import compiler, dispatcher, typing
from numba.core.bytecode import FunctionIdentity
from numba.core.codegen import JITCodeLibrary, JITCPUCodegen
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from faceup.jit.passes import pipeline, remembering

attrgetter("_unique_ids")(FunctionIdentity)
attrgetter("_module_pass_manager", "_customize_tm_options")(JITCPUCodegen)
attrgetter("_FunctionCompiler.fold_argument_types")(dispatcher)
attrgetter(
    "_optimize_functions", "_optimize_final_module", "_finalize_final_module", "_ensure_finalized"
)(JITCodeLibrary)
attrgetter("_get_module_for_linking", "add_linking_library", "_get_compiled_object")(JITCodeLibrary)

_RANDOM_IDS = iter(lambda: secrets.randbits(63), None)
_CALL = re.compile(r'call i32 @"?([^"(]+)"?\(')  # Numba's functions return a status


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
        calls = Counter(_CALL.findall(str(self._final_module)))
        for function in self._final_module.functions:
            if not function.is_declaration and function.name not in self._own:
                function.linkage = "internal"  # so LLVM may change its arguments, or drop it
                # LLVM would inline it too, but only after optimizing it again at every depth.
                if calls[function.name] == 1 and not _inlined_late(function):
                    function.add_function_attribute("alwaysinline")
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


def _inlined_late(function: Any) -> bool:
    """If it were inlined before its callees, they would not hear that it is `unaliased`."""
    own = (b"".join(each.attributes) for each in list(function.arguments)[2:])  # after the results
    return b"noinline" in b"".join(function.attributes) or b"noalias" in b"".join(own)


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
        super().__init__(remembering(typing), target, library, *others)

    def define_pipelines(self) -> list[Any]:
        return [pipeline(self.state)]


class LinkedKernel(CPUDispatcher):  # type: ignore[misc]
    unaliased = False

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=options, pipeline_class=_Pipeline)
        self._parts: dict[Any, Any] = {}  # by the types of the arguments

    @global_compiler_lock  # type: ignore[untyped-decorator]
    def compile(self, signature: Any) -> Any:
        with _random_symbols(), _garbage_left():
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
        flags.noalias = self.unaliased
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


@contextmanager
def _garbage_left() -> Iterator[None]:
    """Compiling makes millions of objects, and searching them for cycles takes a tenth of it."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _widen(kind: Any) -> Any:
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind != types.uint64 else kind
