"""Pieces of LLVM's vector code, which the intrinsics share."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

REGISTER = 256  # bits
FUSED = ("contract",)  # a multiplication and an addition may round only once


def load_vector(builder: Any, array: Any, start: Any, vector: Any) -> Any:
    first = builder.gep(array.data, [cgutils.intp_t(start) if isinstance(start, int) else start])
    return builder.load(builder.bitcast(first, vector.as_pointer()), align=1)


def store_vector(builder: Any, array: Any, start: Any, values: Any) -> None:
    first = builder.gep(array.data, [cgutils.intp_t(start) if isinstance(start, int) else start])
    builder.store(values, builder.bitcast(first, values.type.as_pointer()), align=1)


def picked(builder: Any, vector: Any, places: Sequence[int]) -> Any:
    """The lanes at these places. One past the last is 0."""
    indices = ir.VectorType(cgutils.int32_t, len(places))(list(places))
    return builder.shuffle_vector(vector, vector.type(None), indices)


def spread(builder: Any, value: Any, vector: Any) -> Any:
    """A vector of this type with `value` in every lane. An integer is cut to a lane's width."""
    value = value if value.type == vector.element else builder.trunc(value, vector.element)
    one = builder.insert_element(vector(None), value, cgutils.int32_t(0))
    return picked(builder, one, [0] * vector.count)


def larger(builder: Any, one: Any, other: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", one, other), one, other)


def pieces(lanes: int, most: int) -> list[range]:
    """Spans that cover the lanes. The last may overlap, since an odd size would go in scraps."""
    size = min(most, 1 << lanes.bit_length() - 1)
    return [range(first, first + size) for first in (*range(0, lanes - size, size), lanes - size)]


def widened(context: Any, builder: Any, kind: Any, fields: Sequence[Any]) -> dict[int, Any]:
    """The sum of some int8 fields of a state, in `pieces` of int32 by where they start."""
    assert kind.dtype == types.int8
    arrays, found = [context.make_array(kind)(context, builder, each) for each in fields], {}
    for places in pieces(kind.nitems, REGISTER // 32):
        octets, wide = (ir.VectorType(ir.IntType(bits), len(places)) for bits in (8, 32))
        loaded = (load_vector(builder, array, places[0], octets) for array in arrays)
        found[places[0]] = reduce(builder.add, [builder.sext(each, wide) for each in loaded])
    return found
