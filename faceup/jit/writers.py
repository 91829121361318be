"""Writing bits, and a state's short arrays of counts, into an observation or a mask.

Each is a few vector instructions, where Numba's loops go a number at a time.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from faceup.jit.intrinsics import check_span, native, span
from faceup.jit.lanes import (
    REGISTER,
    picked,
    pieces,
    spread,
    store_vector,
    widened,
)


def _put(out: Any, start: int, values: Any) -> None:
    out[span(start, values.size)] = values.ravel()


@native(lambda out, start, width, bits: _put(out, start, int(bits) >> np.arange(width) & 1))
def put_bits(_typing: Any, out: Any, _start: Any, width: Any, _bits: Any) -> Any:
    """`put_bits(out, start, width, bits)` writes a word's lowest bits as 0 and 1."""
    if not isinstance(width, types.IntegerLiteral):
        return None
    lanes, size = width.literal_value, out.dtype.bitwidth

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        # Each lane tests its own bit. A cast to a vector of bits is quick only with AVX-512.
        parts = builder.bitcast(args[3], ir.VectorType(ir.IntType(size), 64 // size))
        for places in pieces(lanes, REGISTER // size):
            copies = picked(builder, parts, [place // size for place in places])
            own_bits = copies.type([1 << place % size for place in places])
            is_set = builder.icmp_unsigned("==", builder.and_(copies, own_bits), own_bits)
            _store_flags(context, builder, out, args, places[0], is_set)
        return context.get_dummy_value()

    return types.none(out, types.int64, width, types.int64), build


@native(lambda out, start, fields, levels: _put(out, start, sum(fields) > np.c_[:levels]))
def put_levels(_typing: Any, out: Any, _start: Any, fields: Any, levels: Any) -> Any:
    """`put_levels(out, start, fields, levels)` adds fields of a state, and writes > 0, > 1, ..."""
    if not isinstance(levels, types.IntegerLiteral):
        return None

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        totals = widened(context, builder, fields.dtype, cgutils.unpack_tuple(builder, args[2]))
        for level in range(levels.literal_value):
            for first, total in totals.items():
                skip = level * fields.dtype.nitems + first
                above = builder.icmp_signed(">", total, total.type(level))
                _store_flags(context, builder, out, args, skip, above)
        return context.get_dummy_value()

    return types.none(out, types.int64, fields, levels), build


@native(lambda out, start, counts, scale: _put(out, start, counts * np.float32(scale)))
def put_shares(_typing: Any, out: Any, _start: Any, counts: Any, _scale: Any) -> Any:
    """`put_shares(out, start, counts, scale)` writes `counts * scale`, for a field of a state."""
    if not isinstance(counts, types.NestedArray):
        return None

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        for first, piece in widened(context, builder, counts, [args[2]]).items():
            floats = ir.VectorType(ir.FloatType(), piece.type.count)
            shares = builder.fmul(builder.sitofp(piece, floats), spread(builder, args[3], floats))
            _store(context, builder, out, args, first, shares)
        return context.get_dummy_value()

    return types.none(out, types.int64, counts, types.float32), build


def _store_flags(context: Any, builder: Any, out: Any, args: Any, skip: int, flags: Any) -> None:
    values = ir.VectorType(context.get_data_type(out.dtype), flags.type.count)
    _store(context, builder, out, args, skip, builder.select(flags, values(1), values(0)))


def _store(context: Any, builder: Any, out: Any, args: Any, skip: int, values: Any) -> None:
    """`args` open with the array, and with where to start but for `skip`."""
    array = context.make_array(out)(context, builder, args[0])
    start = builder.add(args[1], cgutils.intp_t(skip))
    check_span(context, builder, array, start, cgutils.intp_t(values.type.count))
    store_vector(builder, array, start, values)
