"""Laying out an observation, and writing runs of floats into it.

The two writers are a few vector instructions each, where Numba's loops go a float at a time.
"""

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


def _intrinsic(define: Callable[..., Any]) -> Callable[..., None]:
    return cast(Callable[..., None], intrinsic(prefer_literal=True)(define))


@_intrinsic
def put_bits(_typing: Any, out: Any, _start: Any, width: Any, _bits: Any) -> Any:
    """`put_bits(out, start, width, bits)` writes a word's lowest bits as 0 and 1."""
    if not isinstance(width, types.IntegerLiteral):
        return None
    lanes = width.literal_value

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        word = builder.bitcast(args[3], ir.VectorType(ir.IntType(1), 64))
        lowest = ir.VectorType(ir.IntType(32), lanes)(list(range(lanes)))
        floats = ir.VectorType(ir.FloatType(), lanes)
        bits = builder.shuffle_vector(word, word, lowest)
        return _store(context, builder, out, args, builder.select(bits, floats(1), floats(0)))

    return types.none(out, types.int64, width, types.int64), build


@_intrinsic
def put_counts(_typing: Any, out: Any, _start: Any, counts: Any, _less: Any, _scale: Any) -> Any:
    """`put_counts(out, start, counts, less, scale)` writes `(counts - less) * scale`, cut to 0..1.

    `counts` is a field of a state, and holds int8.
    """
    if not isinstance(counts, types.NestedArray) or counts.dtype != types.int8:
        return None
    lanes = counts.nitems

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        floats, octets = ir.VectorType(ir.FloatType(), lanes), ir.VectorType(ir.IntType(8), lanes)
        data = context.make_array(counts)(context, builder, args[2]).data
        values = builder.load(builder.bitcast(data, octets.as_pointer()), align=1)
        first = ir.VectorType(ir.IntType(32), lanes)(None)
        less, scale = (builder.insert_element(floats(0), x, ir.IntType(32)(0)) for x in args[3:])
        values = builder.sitofp(values, floats)
        values = builder.fsub(values, builder.shuffle_vector(less, less, first))
        values = builder.fmul(values, builder.shuffle_vector(scale, scale, first))
        for within, bound in ((">", floats(0)), ("<", floats(1))):
            values = builder.select(builder.fcmp_ordered(within, values, bound), values, bound)
        return _store(context, builder, out, args, values)

    return types.none(out, types.int64, counts, types.float32, types.float32), build


def _store(context: Any, builder: Any, out: Any, args: Any, values: Any) -> Any:
    first = builder.gep(context.make_array(out)(context, builder, args[0]).data, [args[1]])
    builder.store(values, builder.bitcast(first, values.type.as_pointer()), align=4)
    return context.get_dummy_value()
