"""Working on a state's short arrays of int8 counts, in a few instructions and with no branch."""

from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from faceup.jit.intrinsics import check_span, native, span
from faceup.jit.lanes import (
    load_vector,
    picked,
    spread,
    store_vector,
    widened,
)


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
            sums = builder.add(sums, picked(builder, sums, earlier))
        passed = builder.icmp_unsigned("<=", sums, spread(builder, args[1], sums.type))
        # The last is never passed. Told so, LLVM knows that the result is an index of the field.
        passed = builder.bitcast(picked(builder, passed, range(lanes - 1)), ir.IntType(lanes - 1))
        return builder.ctpop(builder.zext(passed, cgutils.intp_t))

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
        totals = widened(context, builder, fields.dtype, cgutils.unpack_tuple(builder, args[0]))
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
