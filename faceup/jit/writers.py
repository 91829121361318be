"""Working on a state's short arrays of counts, and writing them into an observation or a mask.

Each is a few vector instructions, where Numba's loops go a number at a time.
"""

from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from faceup.jit.intrinsics import check_span, native, span


def _put(out: Any, start: int, values: Any) -> None:
    out[span(start, values.size)] = values.ravel()


@native(lambda out, start, width, bits: _put(out, start, int(bits) >> np.arange(width) & 1))
def put_bits(_typing: Any, out: Any, _start: Any, width: Any, _bits: Any) -> Any:
    """`put_bits(out, start, width, bits)` writes a word's lowest bits as 0 and 1."""
    if not isinstance(width, types.IntegerLiteral):
        return None
    lanes, size = width.literal_value, out.dtype.bitwidth
    # AVX2 takes an odd number of bytes one at a time, so they go in pieces that may overlap.
    piece = min(32, 1 << lanes.bit_length() - 1) if size == 8 else lanes

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        # Each lane tests its own bit. A cast to a vector of bits is quick only with AVX-512.
        parts = builder.bitcast(args[3], ir.VectorType(ir.IntType(size), 64 // size))
        for first in (*range(0, lanes - piece, piece), lanes - piece):
            places = range(first, first + piece)
            spread = _picked(builder, parts, [place // size for place in places])
            own_bits = spread.type([1 << place % size for place in places])
            is_set = builder.icmp_unsigned("==", builder.and_(spread, own_bits), own_bits)
            start = builder.add(args[1], cgutils.intp_t(first))
            _store_flags(context, builder, out, (args[0], start), is_set)
        return context.get_dummy_value()

    return types.none(out, types.int64, width, types.int64), build


@native(lambda out, start, fields, levels: _put(out, start, sum(fields) > np.c_[:levels]))
def put_levels(_typing: Any, out: Any, _start: Any, fields: Any, levels: Any) -> Any:
    """`put_levels(out, start, fields, levels)` adds fields of a state, and writes > 0, > 1, ..."""
    if not isinstance(levels, types.IntegerLiteral):
        return None
    lanes = fields.dtype.nitems
    places = range(lanes * levels.literal_value)

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        total = _add(context, builder, fields, args[2])
        repeated = _picked(builder, total, [place % lanes for place in places])
        floors = repeated.type([place // lanes for place in places])
        return _store_flags(context, builder, out, args, builder.icmp_signed(">", repeated, floors))

    return types.none(out, types.int64, fields, levels), build


@native(lambda out, start, counts, scale: _put(out, start, counts * np.float32(scale)))
def put_shares(_typing: Any, out: Any, _start: Any, counts: Any, _scale: Any) -> Any:
    """`put_shares(out, start, counts, scale)` writes `counts * scale`, for a field of a state."""
    if not isinstance(counts, types.NestedArray):
        return None

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        floats = ir.VectorType(ir.FloatType(), counts.nitems)
        octets = _load(context, builder, counts, args[2])
        scale = builder.insert_element(floats(0), args[3], ir.IntType(32)(0))
        scales = _picked(builder, scale, [0] * counts.nitems)
        shares = builder.fmul(builder.sitofp(octets, floats), scales)
        return _store(context, builder, out, args, shares)

    return types.none(out, types.int64, counts, types.float32), build


@native(lambda counts, place: int((np.cumsum(counts) <= place).sum()))
def owner_of(_typing: Any, counts: Any, _place: Any) -> Any:
    """`owner_of([2, 0, 3], 2)` is 2: which count holds the item at that place, from 0.

    `counts` is a field of a state, and its total is under 256.
    """
    if not isinstance(counts, types.NestedArray):
        return None
    lanes = counts.nitems

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        sums = _load(context, builder, counts, args[0])
        for step in (1 << power for power in range((lanes - 1).bit_length())):
            earlier = [lane - step if lane >= step else lanes for lane in range(lanes)]
            indices = ir.VectorType(ir.IntType(32), lanes)(earlier)
            sums = builder.add(sums, builder.shuffle_vector(sums, sums.type(0), indices))
        passed = builder.icmp_unsigned("<=", sums, _in_every_lane(builder, args[1], sums.type))
        word = builder.zext(builder.bitcast(passed, ir.IntType(lanes)), cgutils.intp_t)
        return builder.ctpop(word)

    return types.int64(counts, types.int64), build


@native(lambda fields, weights: int(np.asarray(sum(fields), np.int64) @ weights))
def dot(_typing: Any, fields: Any, weights: Any) -> Any:
    """`dot(fields, weights)` adds fields of a state, and then each count times its int32 weight."""
    if weights.dtype != types.int32:
        return None
    lanes = fields.dtype.nitems

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        wide = ir.VectorType(cgutils.int32_t, lanes)
        factors = context.make_array(weights)(context, builder, args[1])
        check_span(context, builder, factors, cgutils.intp_t(0), cgutils.intp_t(lanes))
        factors = builder.load(builder.bitcast(factors.data, wide.as_pointer()), align=1)
        # Padded with zeros to a power of two, the terms add up in a few halvings.
        room = 1 << (lanes - 1).bit_length()
        places = ir.VectorType(cgutils.int32_t, room)([min(lane, lanes) for lane in range(room)])
        counts = _add(context, builder, fields, args[0])
        counts = builder.shuffle_vector(counts, counts.type(0), places)
        factors = builder.shuffle_vector(factors, wide(0), places)
        terms = builder.mul(builder.sext(counts, factors.type), factors)
        kind = ir.FunctionType(cgutils.int32_t, [terms.type])
        name = f"llvm.vector.reduce.add.v{room}i32"
        add_up = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.sext(builder.call(add_up, [terms]), cgutils.intp_t)

    return types.int64(fields, weights), build


@native(lambda counts, place, amount: np.add.at(counts, span(int(place), 1), amount))
def add_at(_typing: Any, counts: Any, _place: Any, _amount: Any) -> Any:
    """`add_at(counts, place, amount)` is `counts[place] += amount`, for a field of a state.

    It rewrites the whole field, since reading a field just after one byte has changed is slow.
    """
    if not isinstance(counts, types.NestedArray):
        return None

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        array = context.make_array(counts)(context, builder, args[0])
        check_span(context, builder, array, args[1], cgutils.intp_t(1))
        before = _load(context, builder, counts, args[0])
        place, amount = (_in_every_lane(builder, each, before.type) for each in args[1:])
        there = builder.icmp_unsigned("==", place, before.type(list(range(counts.nitems))))
        after = builder.add(before, builder.select(there, amount, before.type(0)))
        builder.store(after, builder.bitcast(array.data, after.type.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.none(counts, types.int64, types.int64), build


def _in_every_lane(builder: Any, number: Any, vector: Any) -> Any:
    one = builder.insert_element(
        vector(0), builder.trunc(number, vector.element), ir.IntType(32)(0)
    )
    return _picked(builder, one, [0] * vector.count)


def _add(context: Any, builder: Any, kind: Any, fields: Any) -> Any:
    each = cgutils.unpack_tuple(builder, fields)
    return reduce(builder.add, (_load(context, builder, kind.dtype, one) for one in each))


def _picked(builder: Any, vector: Any, places: list[int]) -> Any:
    indices = ir.VectorType(ir.IntType(32), len(places))(places)
    return builder.shuffle_vector(vector, vector, indices)


def _load(context: Any, builder: Any, kind: Any, counts: Any) -> Any:
    assert kind.dtype == types.int8
    data = context.make_array(kind)(context, builder, counts).data
    octets = ir.VectorType(ir.IntType(8), kind.nitems)
    return builder.load(builder.bitcast(data, octets.as_pointer()), align=1)


def _store_flags(context: Any, builder: Any, out: Any, args: Any, flags: Any) -> Any:
    values = ir.VectorType(context.get_data_type(out.dtype), flags.type.count)
    return _store(context, builder, out, args, builder.select(flags, values(1), values(0)))


def _store(context: Any, builder: Any, out: Any, args: Any, values: Any) -> Any:
    array = context.make_array(out)(context, builder, args[0])
    check_span(context, builder, array, args[1], cgutils.intp_t(values.type.count))
    first = builder.gep(array.data, [args[1]])
    builder.store(values, builder.bitcast(first, values.type.as_pointer()), align=1)
    return context.get_dummy_value()
