"""The inner loops of a network, in vector registers. Numba's own loops keep the sums in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from faceup.jit.intrinsics import check_span, native, span, spread

LANES = 16
"""These work on whole multiples of so many values."""

# For each byte, the places of its ones, and then those of its zeros.
_BIT_PLACES = np.argsort(~np.arange(256)[:, None] >> np.arange(8) & 1, kind="stable")
_BITS_OF = bytes(_BIT_PLACES.astype(np.uint8))


def _add_rows(sums: Any, first: Any, weights: Any, rows: Any, scales: Any) -> None:
    width = len(sums)
    total = np.array(first[span(0, width)])
    for row in rows:
        scale = np.float32(1 if scales is None else scales[row])
        total += np.asarray(weights[span(row * width, width)]) * scale
    sums[:] = total


@native(_add_rows)
def add_rows(_typing: Any, sums: Any, first: Any, weights: Any, rows: Any, scales: Any) -> Any:
    """`add_rows(sums, first, weights, rows, scales)` writes `first` plus some rows to `sums`.

    `weights` is float32, in rows as long as `sums`. Row r counts `scales[r]` times, or once if
    `scales` is None. Each sum is added up in the order of `rows`, however wide the registers are.
    """

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums, first, weights, rows, scales = _arrays(context, builder, signature, args)
        width, at = sums.nitems, cgutils.alloca_once_value(builder, cgutils.intp_t(0))
        check_span(context, builder, first, cgutils.intp_t(0), width)
        wide = "+avx512f" in str(context.codegen().magic_tuple())
        for lanes in (128, 64, 32, LANES)[not wide :]:  # as many as the registers hold
            vector = ir.VectorType(ir.FloatType(), lanes)
            with _blocks(builder, at, lanes, width) as start:
                total = cgutils.alloca_once_value(builder, _load(builder, first, start, vector))
                with cgutils.for_range(builder, rows.nitems) as loop:
                    row = builder.load(builder.gep(rows.data, [loop.index]))
                    row = builder.zext(row, cgutils.intp_t)
                    check_span(context, builder, weights, builder.mul(row, width), width)
                    place = builder.add(builder.mul(row, width), start)
                    term = _load(builder, weights, place, vector)
                    if scales is not None:
                        check_span(context, builder, scales, row, cgutils.intp_t(1))
                        scale = builder.load(builder.gep(scales.data, [row]))
                        term = builder.fmul(
                            term, spread(builder, scale, vector), flags=["contract"]
                        )
                    builder.store(
                        builder.fadd(builder.load(total), term, flags=["contract"]), total
                    )
                _store(builder, sums, start, builder.load(total))
        return context.get_dummy_value()

    return (types.none(sums, first, weights, rows, scales), build) if _lists(rows) else None


def _list_positive(values: Any, places: Any) -> int:
    places[span(0, len(values))] = 0
    (found,) = np.nonzero(np.asarray(values) > 0)
    places[: len(found)] = found
    return len(found)


@native(_list_positive)
def list_positive(_typing: Any, values: Any, places: Any) -> Any:
    """`list_positive(values, places)` lists where float32 or uint8 values are above 0, and counts.

    `places` is uint32, and at least as long. It has no branch that the values could mispredict.
    """

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values, places = _arrays(context, builder, signature, args)
        check_span(context, builder, places, cgutils.intp_t(0), values.nitems)
        kind = signature.args[0].dtype
        vector, octet = ir.VectorType(context.get_data_type(kind), LANES), ir.IntType(8)
        lookup = cgutils.global_constant(builder, "bits_of", cgutils.make_bytearray(_BITS_OF))
        lookup = builder.bitcast(lookup, ir.VectorType(octet, 8).as_pointer())
        at, count = (cgutils.alloca_once_value(builder, cgutils.intp_t(0)) for _ in range(2))
        with _blocks(builder, at, LANES, values.nitems) as start:
            above = builder.fcmp_ordered if kind == types.float32 else builder.icmp_unsigned
            flags = above(">", _load(builder, values, start, vector), vector(None))
            word = builder.zext(builder.bitcast(flags, ir.IntType(LANES)), cgutils.intp_t)
            for half in (0, 8):
                byte = builder.and_(builder.lshr(word, word.type(half)), word.type(255))
                bits = builder.load(builder.gep(lookup, [byte]), align=1)
                base = builder.trunc(builder.add(start, start.type(half)), cgutils.int32_t)
                found = builder.zext(bits, ir.VectorType(cgutils.int32_t, 8))
                found = builder.add(found, spread(builder, base, found.type))
                _store(builder, places, builder.load(count), found)
                builder.store(builder.add(builder.load(count), builder.ctpop(byte)), count)
        return builder.load(count)

    fits = _lists(places) and values.dtype in (types.float32, types.uint8)
    return (types.int64(values, places), build) if fits else None


def _lists(array: Any) -> bool:
    return bool(array.dtype == types.uint32 and array.layout == "C")


def _arrays(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    return [
        None if kind == types.none else context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args, args, strict=True)
    ]


@contextmanager
def _blocks(builder: Any, at: Any, size: int, end: Any) -> Iterator[Any]:
    """Loop over as many blocks as fit from `at` to `end`, and leave `at` after the last."""
    first, size = builder.load(at), cgutils.intp_t(size)
    count = builder.udiv(builder.sub(end, first), size)
    with cgutils.for_range(builder, count) as loop:
        yield builder.add(first, builder.mul(loop.index, size))
    builder.store(builder.add(first, builder.mul(count, size)), at)


def _load(builder: Any, array: Any, start: Any, vector: Any) -> Any:
    first = builder.gep(array.data, [start])
    return builder.load(builder.bitcast(first, vector.as_pointer()), align=1)


def _store(builder: Any, array: Any, start: Any, values: Any) -> None:
    first = builder.gep(array.data, [start])
    builder.store(values, builder.bitcast(first, values.type.as_pointer()), align=1)
