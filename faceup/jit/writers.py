"""Working on a state's short arrays of counts, and writing them into an observation or a mask.

Each is a few vector instructions, where Numba's loops go a number at a time.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from faceup.jit.intrinsics import check_span, native, span, spread

_REGISTER = 256  # bits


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
        for places in _pieces(lanes, _REGISTER // size):
            copies = _picked(builder, parts, [place // size for place in places])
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
        pieces = _widened(context, builder, fields.dtype, cgutils.unpack_tuple(builder, args[2]))
        for level in range(levels.literal_value):
            for first, total in pieces.items():
                above = builder.icmp_signed(">", total, total.type(level))
                _store_flags(
                    context, builder, out, args, level * fields.dtype.nitems + first, above
                )
        return context.get_dummy_value()

    return types.none(out, types.int64, fields, levels), build


@native(lambda out, start, counts, scale: _put(out, start, counts * np.float32(scale)))
def put_shares(_typing: Any, out: Any, _start: Any, counts: Any, _scale: Any) -> Any:
    """`put_shares(out, start, counts, scale)` writes `counts * scale`, for a field of a state."""
    if not isinstance(counts, types.NestedArray):
        return None

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        for first, piece in _widened(context, builder, counts, [args[2]]).items():
            floats = ir.VectorType(ir.FloatType(), piece.type.count)
            shares = builder.fmul(builder.sitofp(piece, floats), spread(builder, args[3], floats))
            _store(context, builder, out, args, first, shares)
        return context.get_dummy_value()

    return types.none(out, types.int64, counts, types.float32), build


@native(lambda counts, place: int((np.cumsum(counts) <= place).sum()))
def owner_of(_typing: Any, counts: Any, _place: Any) -> Any:
    """`owner_of([2, 0, 3], 2)` is 2: which count holds the item at that place, from 0.

    `counts` is a field of a state, whose total is above `place` and under 256.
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
        passed = builder.icmp_unsigned("<=", sums, spread(builder, args[1], sums.type))
        # The last is never passed. Told so, LLVM knows that the result is an index of the field.
        passed = builder.bitcast(_picked(builder, passed, range(lanes - 1)), ir.IntType(lanes - 1))
        word = builder.zext(passed, cgutils.intp_t)
        return builder.ctpop(word)

    return types.int64(counts, types.int64), build


@native(lambda fields, weights: int(np.asarray(sum(fields), np.int64) @ weights))
def dot(_typing: Any, fields: Any, weights: Any) -> Any:
    """`dot(fields, weights)` adds fields of a state, and then each count times its int32 weight."""
    if weights.dtype != types.int32:
        return None
    lanes = fields.dtype.nitems

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        factors = context.make_array(weights)(context, builder, args[1])
        check_span(context, builder, factors, cgutils.intp_t(0), cgutils.intp_t(lanes))
        pieces = _widened(context, builder, fields.dtype, cgutils.unpack_tuple(builder, args[0]))
        terms, counted = pieces[0].type(0), 0
        for first, piece in pieces.items():
            places = range(first, first + piece.type.count)
            own = _load_at(builder, factors.data, first, piece.type)
            own = builder.and_(own, piece.type([-(place >= counted) for place in places]))
            terms, counted = builder.add(terms, builder.mul(piece, own)), places.stop
        kind = ir.FunctionType(cgutils.int32_t, [terms.type])
        name = f"llvm.vector.reduce.add.v{terms.type.count}i32"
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
        place, amount = (spread(builder, each, before.type) for each in args[1:])
        there = builder.icmp_unsigned("==", place, before.type(list(range(counts.nitems))))
        after = builder.add(before, builder.select(there, amount, before.type(0)))
        builder.store(after, builder.bitcast(array.data, after.type.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.none(counts, types.int64, types.int64), build


def _common_bits(words: Any, counts: Any, first: int, last: int) -> tuple[int, ...]:
    places = span(first, last + 1 - first)
    return tuple(np.bitwise_and.reduce(np.asarray(words)[counts[places], places]).tolist())


@native(_common_bits)
def common_bits(_typing: Any, words: Any, counts: Any, first: Any, last: Any) -> Any:
    """`common_bits(words, counts, first, last)` is the `&` of each `words[counts[i], i]`.

    Those are pairs of int64, and `i` runs from the constant `first` to the constant `last`.
    """
    if not all(isinstance(each, types.IntegerLiteral) for each in (first, last)):
        return None
    places = range(first.literal_value, last.literal_value + 1)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        table = context.make_array(words)(context, builder, args[0])
        array = context.make_array(counts)(context, builder, args[1])
        check_span(context, builder, array, cgutils.intp_t(places[0]), cgutils.intp_t(len(places)))
        pair, pairs = ir.VectorType(ir.IntType(64), 2), []
        stride = builder.extract_value(table.strides, 0)
        for place in places:
            count = builder.load(builder.gep(array.data, [cgutils.intp_t(place)]))
            offset = builder.mul(builder.zext(count, cgutils.intp_t), stride)
            reach = cgutils.intp_t(2 * place + 2)
            check_span(context, builder, table, builder.udiv(offset, offset.type(8)), reach)
            row = builder.gep(builder.bitcast(table.data, cgutils.voidptr_t), [offset])
            row = builder.bitcast(row, pair.as_pointer())
            pairs.append(builder.load(builder.gep(row, [cgutils.intp_t(place)]), align=8))
        common = reduce(builder.and_, pairs)
        both = [builder.extract_element(common, cgutils.int32_t(word)) for word in range(2)]
        return context.make_tuple(builder, signature.return_type, both)

    return types.UniTuple(types.int64, 2)(words, counts, first, last), build


def _pieces(lanes: int, most: int) -> list[range]:
    """Spans that cover the lanes. The last may overlap, since an odd size would go in scraps."""
    size = min(most, 1 << lanes.bit_length() - 1)
    return [range(first, first + size) for first in (*range(0, lanes - size, size), lanes - size)]


def _widened(context: Any, builder: Any, kind: Any, fields: Sequence[Any]) -> dict[int, Any]:
    """The sum of some fields, in pieces of int32 by where they start."""
    assert kind.dtype == types.int8
    starts, pieces = [context.make_array(kind)(context, builder, each).data for each in fields], {}
    for places in _pieces(kind.nitems, _REGISTER // 32):
        octets, wide = (ir.VectorType(ir.IntType(bits), len(places)) for bits in (8, 32))
        each = (builder.sext(_load_at(builder, start, places[0], octets), wide) for start in starts)
        pieces[places[0]] = reduce(builder.add, each)
    return pieces


def _picked(builder: Any, vector: Any, places: Sequence[int]) -> Any:
    indices = ir.VectorType(ir.IntType(32), len(places))(list(places))
    return builder.shuffle_vector(vector, vector, indices)


def _load(context: Any, builder: Any, kind: Any, counts: Any) -> Any:
    assert kind.dtype == types.int8
    data = context.make_array(kind)(context, builder, counts).data
    return _load_at(builder, data, 0, ir.VectorType(ir.IntType(8), kind.nitems))


def _load_at(builder: Any, data: Any, first: int, vector: Any) -> Any:
    start = builder.gep(data, [cgutils.intp_t(first)])
    return builder.load(builder.bitcast(start, vector.as_pointer()), align=1)


def _store_flags(context: Any, builder: Any, out: Any, args: Any, skip: int, flags: Any) -> None:
    values = ir.VectorType(context.get_data_type(out.dtype), flags.type.count)
    _store(context, builder, out, args, skip, builder.select(flags, values(1), values(0)))


def _store(context: Any, builder: Any, out: Any, args: Any, skip: int, values: Any) -> None:
    """`args` open with the array, and with where to start but for `skip`."""
    array = context.make_array(out)(context, builder, args[0])
    start = builder.add(args[1], cgutils.intp_t(skip))
    check_span(context, builder, array, start, cgutils.intp_t(values.type.count))
    first = builder.gep(array.data, [start])
    builder.store(values, builder.bitcast(first, values.type.as_pointer()), align=1)
