"""The inner loops of a network, in vector registers. Numba's own loops keep the sums in memory.

With plain loops in place of either kind of layer, a step against `expert` takes over twice as long.

Weights are in rows as long as the sums. Each sum is added up in the order of the rows,
however wide the registers are.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from faceup.jit.intrinsics import check_span, native, span
from faceup.jit.simd import load_vector, spread, store_vector

LANES = 16
"""These work on whole multiples of so many values."""

_FUSED = ("contract",)  # a multiplication and an addition may round only once
_WORD = 64
_OCTETS = ir.VectorType(ir.IntType(8), LANES)
_intp = cgutils.intp_t


class _Layer(NamedTuple):
    sums: list[Any]  # an array for each position
    first: Any
    weights: Any
    floor: Any
    quantized: bool = False  # the weights are int16


def _sum(sums: Any, first: Any, weights: Any, rows: Any, scales: Any, floor: float) -> None:
    width = len(sums)
    total = np.array(first[span(0, width)])
    for row, scale in zip(rows, scales, strict=True):
        total += np.asarray(weights[span(row * width, width)]) * np.float32(scale)
    sums[:] = np.maximum(total, floor)


def _add_scaled(sums: Any, first: Any, weights: Any, scales: Any, floor: float) -> None:
    for own, factors in zip(sums, scales, strict=True):
        (rows,) = np.nonzero(factors[span(0, len(scales[0]))])
        _sum(own[: len(sums[0])], first, weights, rows, np.asarray(factors)[rows], floor)


@native(_add_scaled)
def add_scaled(_typing: Any, sums: Any, first: Any, weights: Any, scales: Any, _floor: Any) -> Any:
    """`add_scaled((sums,), first, weights, (scales,), floor)` is a layer of a network.

    It writes `first` plus `scales[r]` times each row r, or `floor` where that is more. Rows that
    count 0 times are skipped. Two positions, with an array each in both tuples, share the reading,
    which saves a tenth of a step against `expert`.
    """

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        outputs, inputs = (
            _arrays(context, builder, kind, cgutils.unpack_tuple(builder, given))
            for kind, given in ((sums, args[0]), (scales, args[3]))
        )
        for each in inputs:
            check_span(context, builder, each, _intp(0), inputs[0].nitems)
        floats = ir.VectorType(ir.FloatType(), LANES)
        words = ir.VectorType(cgutils.int32_t, LANES)

        def flags_at(start: Any) -> Any:
            loaded = [load_vector(builder, each, start, words) for each in inputs]
            either = reduce(builder.or_, loaded)
            return builder.fcmp_unordered("!=", builder.bitcast(either, floats), floats(0))

        def term(place: Any) -> tuple[Any, list[Any]]:
            return place, [builder.load(builder.gep(each.data, [place])) for each in inputs]

        biases, rows = _arrays(context, builder, (first, weights), args[1:3])
        layer = _Layer(outputs, biases, rows, args[4])
        return _build_sums(
            context, builder, layer, inputs[0].nitems, flags_at, term, 8 // len(sums)
        )

    return types.none(sums, first, weights, scales, types.float32), build


def _add_levels(
    sums: Any,
    first: Any,
    weights: Any,
    starts: Any,
    levels: Any,
    marks: Any,
    marked: bool,
    floor: float,
) -> None:
    (places,) = np.nonzero(levels[span(0, len(marks))] * ((np.asarray(marks) != 0) == marked))
    _sum(sums, first, weights, starts[places] + levels[places] - 1, np.ones(len(places)), floor)


@native(_add_levels)
def add_levels(
    _typing: Any,
    sums: Any,
    first: Any,
    weights: Any,
    starts: Any,
    levels: Any,
    marks: Any,
    _marked: Any,
    _floor: Any,
) -> Any:
    """`add_levels(sums, first, weights, starts, levels, marks, marked, floor)` is a first layer.

    It is like `add_scaled`, but adds row `starts[i] + levels[i] - 1` for each level above 0 that
    has a mark or, unless `marked`, has none. `weights` may be int16, if their sum fits in that.
    """

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        arrays = _arrays(context, builder, signature.args[:6], args[:6])
        outputs, biases, rows, starts, levels, marks = arrays
        check_span(context, builder, levels, _intp(0), marks.nitems)

        def flags_at(start: Any) -> Any:
            above, has_mark = (
                builder.icmp_unsigned("!=", load_vector(builder, each, start, _OCTETS), _OCTETS(0))
                for each in (levels, marks)
            )
            return builder.and_(above, builder.select(args[6], has_mark, builder.not_(has_mark)))

        def term(place: Any) -> tuple[Any, list[Any]]:
            check_span(context, builder, starts, place, _intp(1))
            start, level = (builder.load(builder.gep(a.data, [place])) for a in (starts, levels))
            return builder.add(start, builder.sub(builder.zext(level, _intp), _intp(1))), [None]

        layer = _Layer([outputs], biases, rows, args[7], weights.dtype == types.int16)
        return _build_sums(context, builder, layer, marks.nitems, flags_at, term, 16)

    fits = (starts.dtype, levels.dtype, marks.dtype) == (types.int64, types.uint8, types.uint8)
    arrays = sums, first, weights, starts, levels, marks
    return (types.none(*arrays, types.boolean, types.float32), build) if fits else None


def _build_sums(
    context: Any,
    builder: Any,
    layer: _Layer,
    places: Any,
    flags_at: Callable[[Any], Any],
    term: Callable[[Any], tuple[Any, list[Any]]],
    registers: int,
) -> Any:
    """`flags_at` flags those of `LANES` places that count. `term` gives one's row and scales."""
    width, done = layer.sums[0].nitems, _intp(0)
    for each in (layer.first, *layer.sums):
        check_span(context, builder, each, _intp(0), width)
    most = registers * (16 if "+avx512f" in str(context.codegen().magic_tuple()) else 8)
    for lanes in (lanes for lanes in (128, 64, 32, LANES) if lanes <= most):
        vector = ir.VectorType(ir.FloatType(), lanes)
        terms = ir.VectorType(ir.IntType(16), lanes) if layer.quantized else vector
        # As many blocks of this size as fit, after those of the larger sizes.
        begun, done = done, builder.and_(width, _intp(-lanes))
        with _steps(builder, begun, done, _intp(lanes)) as start:
            first = load_vector(builder, layer.first, start, vector)
            totals = [
                cgutils.alloca_once_value(builder, terms(0) if layer.quantized else first)
                for _ in layer.sums
            ]
            with _for_each_flagged(builder, places, flags_at) as place:
                row, scales = term(place)
                row = builder.mul(row, width)
                check_span(context, builder, layer.weights, row, width)
                weights = load_vector(builder, layer.weights, builder.add(row, start), terms)
                for total, scale in zip(totals, scales, strict=True):
                    added = weights
                    if scale is not None:
                        added = builder.fmul(added, spread(builder, scale, vector), flags=_FUSED)
                    if layer.quantized:
                        builder.store(builder.add(builder.load(total), added), total)
                    else:
                        builder.store(builder.fadd(builder.load(total), added, flags=_FUSED), total)
            floor = spread(builder, layer.floor, vector)
            for sums, total in zip(layer.sums, totals, strict=True):
                found = builder.load(total)
                if layer.quantized:
                    found = builder.fadd(first, builder.sitofp(found, vector))
                above = builder.fcmp_ordered(">", found, floor)
                store_vector(builder, sums, start, builder.select(above, found, floor))
    return context.get_dummy_value()


@contextmanager
def _for_each_flagged(builder: Any, places: Any, flags_at: Callable[[Any], Any]) -> Iterator[Any]:
    """Loop over the flagged places, by way of words of bits, so that few branches can be missed."""
    bits = cgutils.alloca_once(builder, _intp)
    with _steps(builder, _intp(0), places, _intp(_WORD)) as start:
        builder.store(_intp(0), bits)
        for skip in map(_intp, range(0, _WORD, LANES)):
            with builder.if_then(builder.icmp_signed("<", builder.add(start, skip), places)):
                flags = builder.bitcast(flags_at(builder.add(start, skip)), ir.IntType(LANES))
                flags = builder.shl(builder.zext(flags, _intp), skip)
                builder.store(builder.or_(builder.load(bits), flags), bits)
        test, body, done = (builder.append_basic_block() for _ in range(3))
        builder.branch(test)
        builder.position_at_end(test)
        unvisited = builder.load(bits)
        builder.cbranch(cgutils.is_not_null(builder, unvisited), body, done)
        builder.position_at_end(body)
        builder.store(builder.and_(unvisited, builder.sub(unvisited, _intp(1))), bits)
        yield builder.add(start, builder.cttz(unvisited, cgutils.true_bit))
        builder.branch(test)
        builder.position_at_end(done)


@contextmanager
def _steps(builder: Any, start: Any, stop: Any, step: Any) -> Iterator[Any]:
    with cgutils.for_range_slice(builder, start, stop, step) as (index, _):
        yield index


def _arrays(context: Any, builder: Any, kinds: Any, args: Any) -> list[Any]:
    pairs = zip(kinds, args, strict=True)
    return [context.make_array(kind)(context, builder, value) for kind, value in pairs]
