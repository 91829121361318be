"""A state's short arrays of int8 counts in SIMD instructions, where Numba goes a number at a time.

Plain loops would make a batch's step of solo 13 longer: by a fifth in place of `dot`, by a tenth in
place of `owner_of` and `common_bits`, by as much in place of the two that change counts, and by
over half in place of the three that write observations.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from faceup.jit.intrinsics import check_span, native, span

REGISTER = 256  # bits


# ---- Reading and changing counts


@native(lambda counts, place: int((np.cumsum(counts) <= place).sum()))
def owner_of(_typing: Any, counts: Any, _place: Any) -> Any:
    """`owner_of([2, 0, 3], 2)` is 2: which count holds the item at that place, from 0.

    `counts` is a field of a state, whose total is above `place` and under 256.
    """
    if not isinstance(counts, types.NestedArray):
        return None
    lanes = counts.nitems

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        _, sums = _field(context, builder, counts, args[0])
        for step in (1 << power for power in range((lanes - 1).bit_length())):
            earlier = [lane - step if lane >= step else lanes for lane in range(lanes)]
            sums = builder.add(sums, _lanes_at(builder, sums, earlier))
        passed = builder.icmp_unsigned("<=", sums, spread(builder, args[1], sums.type))
        # The last is never passed. Told so, LLVM knows that the result is an index of the field.
        passed = builder.bitcast(
            _lanes_at(builder, passed, range(lanes - 1)), ir.IntType(lanes - 1)
        )
        return builder.ctpop(builder.zext(passed, cgutils.intp_t))

    return types.int64(counts, types.int64), build


@native(lambda fields, weights: int(np.asarray(sum(fields), np.int64) @ weights))
def dot(_typing: Any, fields: Any, weights: Any) -> Any:
    """`dot(fields, weights)` is the dot product of int32 weights and a sum of a state's fields."""
    if weights.dtype != types.int32:
        return None
    lanes = fields.dtype.nitems

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        factors = context.make_array(weights)(context, builder, args[1])
        check_span(context, builder, factors, cgutils.intp_t(0), cgutils.intp_t(lanes))
        totals = _widened(context, builder, fields.dtype, cgutils.unpack_tuple(builder, args[0]))
        terms, counted = totals[0].type(0), 0  # where two pieces overlap, the first counts
        for first, piece in totals.items():
            places = range(first, first + piece.type.count)
            own = load_vector(builder, factors, first, piece.type)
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
        array, before = _field(context, builder, counts, args[0])
        check_span(context, builder, array, args[1], cgutils.intp_t(1))
        place, amount = (spread(builder, each, before.type) for each in args[1:])
        there = builder.icmp_unsigned("==", place, before.type(list(range(counts.nitems))))
        after = builder.add(before, builder.select(there, amount, before.type(0)))
        store_vector(builder, array, 0, after)
        return context.get_dummy_value()

    return types.none(counts, types.int64, types.int64), build


@native(lambda counts: np.subtract.at(counts, np.flatnonzero(counts)[-1], 1))
def take_from_last(_typing: Any, counts: Any) -> Any:
    """`take_from_last(counts)` takes 1 from the last count above 0, in a field of a state."""
    if not isinstance(counts, types.NestedArray):
        return None

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        word = ir.IntType(8 * counts.nitems)
        array, before = _field(context, builder, counts, args[0])
        before = builder.bitcast(before, word)
        # As one word, its leading zeros, in whole bytes, tell how far down that count lies.
        zeros = builder.and_(builder.ctlz(before, cgutils.true_bit), word(-8))
        after = builder.sub(before, builder.lshr(word(1 << word.width - 8), zeros))
        store_vector(builder, array, 0, after)
        return context.get_dummy_value()

    return types.none(counts), build


def _common_bits(words: Any, counts: Any, first: int, last: int) -> tuple[int, ...]:
    places = span(first, last + 1 - first)
    return tuple(np.bitwise_and.reduce(np.asarray(words)[places, counts[places]]).tolist())


@native(_common_bits)
def common_bits(_typing: Any, words: Any, counts: Any, first: Any, last: Any) -> Any:
    """`common_bits(words, counts, first, last)` is the `&` of each `words[i, counts[i]]`.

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
        lines = builder.extract_value(table.shape, 1)
        for place in map(cgutils.intp_t, places):
            count = builder.zext(builder.load(builder.gep(array.data, [place])), cgutils.intp_t)
            start = builder.shl(builder.add(builder.mul(place, lines), count), cgutils.intp_t(1))
            check_span(context, builder, table, start, cgutils.intp_t(2))
            pairs.append(load_vector(builder, table, start, pair))
        common = reduce(builder.and_, pairs)
        both = [builder.extract_element(common, cgutils.int32_t(word)) for word in range(2)]
        return context.make_tuple(builder, signature.return_type, both)

    return types.UniTuple(types.int64, 2)(words, counts, first, last), build


def _field(context: Any, builder: Any, kind: Any, counts: Any) -> tuple[Any, Any]:
    """A field of a state as an array, and its counts as a vector."""
    assert kind.dtype == types.int8
    array = context.make_array(kind)(context, builder, counts)
    return array, load_vector(builder, array, 0, ir.VectorType(ir.IntType(8), kind.nitems))


# ---- Writing observations and masks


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
        for places in _pieces(lanes, REGISTER // size):
            copies = _lanes_at(builder, parts, [place // size for place in places])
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
        totals = _widened(context, builder, fields.dtype, cgutils.unpack_tuple(builder, args[2]))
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
        for first, piece in _widened(context, builder, counts, [args[2]]).items():
            floats = ir.VectorType(ir.FloatType(), piece.type.count)
            shares = builder.fmul(builder.sitofp(piece, floats), spread(builder, args[3], floats))
            _store(context, builder, out, args, first, shares)
        return context.get_dummy_value()

    return types.none(out, types.int64, counts, types.float32), build


def _store_flags(context: Any, builder: Any, out: Any, args: Any, skip: int, flags: Any) -> None:
    values = ir.VectorType(context.get_data_type(out.dtype), flags.type.count)
    _store(context, builder, out, args, skip, builder.select(flags, values(1), values(0)))


def _store(context: Any, builder: Any, out: Any, args: Any, skip: int, values: Any) -> None:
    """`args` open with the array and a start, to which `skip` adds."""
    array = context.make_array(out)(context, builder, args[0])
    start = builder.add(args[1], cgutils.intp_t(skip))
    check_span(context, builder, array, start, cgutils.intp_t(values.type.count))
    store_vector(builder, array, start, values)


# ---- Pieces of LLVM's vector code


def load_vector(builder: Any, array: Any, start: Any, vector: Any) -> Any:
    first = builder.gep(array.data, [cgutils.intp_t(start) if isinstance(start, int) else start])
    return builder.load(builder.bitcast(first, vector.as_pointer()), align=1)


def store_vector(builder: Any, array: Any, start: Any, values: Any) -> None:
    first = builder.gep(array.data, [cgutils.intp_t(start) if isinstance(start, int) else start])
    builder.store(values, builder.bitcast(first, values.type.as_pointer()), align=1)


def _lanes_at(builder: Any, vector: Any, places: Sequence[int]) -> Any:
    """One past the last is 0."""
    indices = ir.VectorType(cgutils.int32_t, len(places))(list(places))
    return builder.shuffle_vector(vector, vector.type(None), indices)


def spread(builder: Any, value: Any, vector: Any) -> Any:
    """A vector of this type with `value` in every lane. An integer is cut to a lane's width."""
    value = value if value.type == vector.element else builder.trunc(value, vector.element)
    one = builder.insert_element(vector(None), value, cgutils.int32_t(0))
    return _lanes_at(builder, one, [0] * vector.count)


def _pieces(lanes: int, most: int) -> list[range]:
    """Spans that cover the lanes. The last may overlap, since an odd size would go in scraps."""
    size = min(most, 1 << lanes.bit_length() - 1)
    return [range(first, first + size) for first in (*range(0, lanes - size, size), lanes - size)]


def _widened(context: Any, builder: Any, kind: Any, fields: Sequence[Any]) -> dict[int, Any]:
    """The sum of some int8 fields of a state, in `_pieces` of int32 by where they start."""
    assert kind.dtype == types.int8
    arrays, found = [context.make_array(kind)(context, builder, each) for each in fields], {}
    for places in _pieces(kind.nitems, REGISTER // 32):
        octets, wide = (ir.VectorType(ir.IntType(bits), len(places)) for bits in (8, 32))
        loaded = (load_vector(builder, array, places[0], octets) for array in arrays)
        found[places[0]] = reduce(builder.add, [builder.sext(each, wide) for each in loaded])
    return found
