"""The inner loop of a network, in vector registers. Numba's own loops keep the sums in memory."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from faceup.jit.intrinsics import check_span, native, span

LANES = 64


def _add_rows(sums: Any, weights: Any, starts: Any, scales: Any) -> None:
    for row, start in enumerate(starts):
        sums[span(0, LANES)] += weights[span(start, LANES)] * np.float32(scales[row])


@native(_add_rows)
def add_rows(_typing: Any, sums: Any, weights: Any, starts: Any, scales: Any) -> Any:
    """`add_rows(sums, weights, starts, scales)` adds scaled rows of float32 to `sums[:LANES]`.

    Row i is the `LANES` weights from `starts[i]`, and is multiplied by `scales[i]`.
    """

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums, weights, starts, scales = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, args, strict=True)
        )
        check_span(context, builder, sums, cgutils.intp_t(0), cgutils.intp_t(LANES))
        check_span(context, builder, scales, cgutils.intp_t(0), starts.nitems)
        vector = ir.VectorType(ir.FloatType(), LANES)
        first_lane = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
        target = builder.bitcast(sums.data, vector.as_pointer())
        total = cgutils.alloca_once_value(builder, builder.load(target, align=4))
        with cgutils.for_range(builder, starts.nitems) as loop:
            start = builder.load(builder.gep(starts.data, [loop.index]))
            check_span(context, builder, weights, start, cgutils.intp_t(LANES))
            row = builder.bitcast(builder.gep(weights.data, [start]), vector.as_pointer())
            scale = builder.load(builder.gep(scales.data, [loop.index]))
            spread = builder.insert_element(vector(None), scale, cgutils.int32_t(0))
            spread = builder.shuffle_vector(spread, spread, first_lane)
            scaled = builder.fmul(builder.load(row, align=4), spread)
            builder.store(builder.fadd(builder.load(total), scaled), total)
        builder.store(builder.load(total), target, align=4)
        return context.get_dummy_value()

    return types.none(sums, weights, starts, scales), build
