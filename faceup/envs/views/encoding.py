"""Laying out an observation, and writing bits into it."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any, cast

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from faceup.jit import kernel


def named_slices(**sizes: int) -> dict[str, slice]:
    """Slices of these sizes, one after another."""
    stops = accumulate(sizes.values())
    return {name: slice(stop - sizes[name], stop) for name, stop in zip(sizes, stops, strict=True)}


@kernel
def thermometer(count: int, levels: int) -> int:
    """A bit for each level that a count reaches: 3 of 5 is 0b00111."""
    return (1 << min(count, levels)) - 1


def _put_bits(_typing: Any, out: Any, start: Any, width: Any, _bits: Any) -> Any:
    if not isinstance(width, types.IntegerLiteral):
        return None
    lanes = width.literal_value

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        word = builder.bitcast(args[3], ir.VectorType(ir.IntType(1), 64))
        lowest = ir.Constant(ir.VectorType(ir.IntType(32), lanes), list(range(lanes)))
        floats = ir.VectorType(ir.FloatType(), lanes)
        ones, zeros = floats([1.0] * lanes), floats(None)
        values = builder.select(builder.shuffle_vector(word, word, lowest), ones, zeros)
        first = builder.gep(context.make_array(out)(context, builder, args[0]).data, [args[1]])
        builder.store(values, builder.bitcast(first, floats.as_pointer()), align=4)
        return context.get_dummy_value()

    return types.none(out, types.int64, width, types.int64), build


put_bits = cast(Callable[..., None], intrinsic(prefer_literal=True)(_put_bits))
"""`put_bits(out, start, width, bits)` writes a word's lowest bits as the floats 0 and 1.

It is a few vector stores, where Numba's own loop would write one float at a time.
"""
