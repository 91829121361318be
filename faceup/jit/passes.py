"""Making Numba's compiler quicker on kernels, without changing what they do.

Importing this module raises `ImportError` or `AttributeError` if Numba lacks one of the hooks.
"""

import functools
import operator
from types import CodeType
from typing import Any

from numba import types
from numba.core import ir
from numba.core.compiler import DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import NopythonRewrites
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.core.untyped_passes import InlineClosureLikes, IRProcessing
from numba.extending import lower_builtin

_SELDOM_NEEDED = InlineClosureLikes, NopythonRewrites
_NEED_EVERY_PASS = {"literal_unroll", "literally", "reduce"}
_OPERATORS = {each for each in vars(operator).values() if callable(each)}


def pipeline(state: Any) -> Any:
    """Numba's passes, less those that have nothing to do in this function."""
    passes = DefaultPassBuilder.define_nopython_pipeline(state)
    passes.add_pass_after(_UseStandIns, IRProcessing)
    code = state.func_id.code
    nested = any(isinstance(each, CodeType) for each in code.co_consts)
    if not nested and _NEED_EVERY_PASS.isdisjoint(code.co_names):
        passes.passes = [each for each in passes.passes if each[0] not in _SELDOM_NEEDED]
    passes.finalize()
    return passes


class _Remembering:
    """A typing context that works out each operator once for the same types.

    Numba tries every definition of `+` anew at each use, and again in each round of inference.
    """

    def __init__(self, context: Any) -> None:
        self._context = context
        self._signatures: dict[Any, Any] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, args: Any, kws: Any) -> Any:
        if kws or getattr(function, "typing_key", function) not in _OPERATORS:
            return self._context.resolve_function_type(function, args, kws)
        if not self._signatures.get(key := (function, *args)):
            self._signatures[key] = self._context.resolve_function_type(function, args, kws)
        return self._signatures[key]


remembering = functools.cache(_Remembering)


def _stand_in(builtin: Any, count: int, test: str | None = None) -> Any:
    """Numba compiles a builtin anew for each mix of types. Whole numbers need only a `test`."""

    def call() -> None:
        """Only a key, by which Numba finds the two halves below."""

    def whole(kinds: Any) -> bool:
        return len(kinds) == count and all(isinstance(each, types.Integer) for each in kinds)

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = call

        def generic(self, args: Any, kws: Any) -> Any:
            kind = self.context.unify_types(*map(types.unliteral, args)) if whole(args) else None
            if isinstance(kind, types.Integer) and not kws:
                return kind(*[kind] * count)
            usual = self.context.resolve_value_type(builtin)
            return self.context.resolve_function_type(usual, args, kws)

    infer_global(call, types.Function(Typing))

    @lower_builtin(call, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not whole(signature.args) or signature.return_type != signature.args[0]:
            usual = context.typing_context.resolve_value_type(builtin)
            return context.get_function(usual, signature)(builder, args)
        compare = builder.icmp_signed if signature.return_type.signed else builder.icmp_unsigned
        return builder.select(compare(test, *args), *args) if test else args[0]

    return call


_STAND_INS = [
    (min, _stand_in(min, 2, "<")),
    (max, _stand_in(max, 2, ">")),
    (int, _stand_in(int, 1)),
]


@register_pass(mutates_CFG=False, analysis_only=False)
class _UseStandIns(FunctionPass):  # type: ignore[misc]
    _name = "faceup_stand_ins"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            called = {call.func.name for call in block.find_exprs("call")}
            for step in block.find_insts(ir.Assign):
                if isinstance(step.value, ir.Global) and step.target.name in called:
                    for builtin, stand_in in _STAND_INS:
                        if step.value.value is builtin:
                            step.value.value = stand_in
        return True
