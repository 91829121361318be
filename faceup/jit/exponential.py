"""A softmax in one vector register, where a call to `exp` for each output costs far more."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from faceup.jit.intrinsics import check_span, native, span
from faceup.jit.lanes import FUSED, larger, load_vector, picked, store_vector


def _softmax(values: Any, count: int) -> None:
    given = np.asarray(values[span(0, 8)])[:count]
    powers = np.exp(given - given.max())
    values[:8] = np.pad(powers / powers.sum(dtype=float), (0, 8 - count))


@native(_softmax)
def softmax(_typing: Any, values: Any, count: Any) -> Any:
    """`softmax(values, count)` is that of the first `count` float32, in place. It writes 8."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    floats = ir.VectorType(ir.FloatType(), 8)

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        array = context.make_array(values)(context, builder, args[0])
        check_span(context, builder, array, cgutils.intp_t(0), cgutils.intp_t(8))
        used = ir.VectorType(cgutils.bool_t, 8)([lane < count.literal_value for lane in range(8)])
        given = load_vector(builder, array, 0, floats)
        given = builder.select(used, given, floats(-math.inf))
        highest = _across(builder, given, lambda a, b: larger(builder, a, b))
        powers = builder.select(used, _exp(builder, builder.fsub(given, highest)), floats(0))
        # In float32 the sum would make ties of more chances that are near 1.
        powers = builder.fpext(powers, ir.VectorType(ir.DoubleType(), 8))
        shares = builder.fdiv(powers, _across(builder, powers, builder.fadd))
        store_vector(builder, array, 0, builder.fptrunc(shares, floats))
        return context.get_dummy_value()

    return types.none(values, count), build


def _exp(builder: Any, x: Any) -> Any:
    """For x up to 0, as 2**n times a short series. It never goes below about 1e-35."""
    floats, integers = x.type, ir.VectorType(cgutils.int32_t, x.type.count)
    x = larger(builder, x, floats(-80))
    halvings = builder.fmul(x, floats(1 / math.log(2)))
    n = builder.fptosi(builder.fsub(halvings, floats(0.5)), integers)
    for part in (355 / 512, math.log(2) - 355 / 512):  # n times the first is exact
        x = builder.fsub(x, builder.fmul(builder.sitofp(n, floats), floats(part)))
    series = floats(1 / math.factorial(7))
    for power in reversed(range(7)):
        series = builder.fmul(series, x, flags=FUSED)
        series = builder.fadd(series, floats(1 / math.factorial(power)), flags=FUSED)
    exponent = builder.shl(n, integers(23))
    return builder.bitcast(builder.add(builder.bitcast(series, integers), exponent), floats)


def _across(builder: Any, vector: Any, combine: Callable[[Any, Any], Any]) -> Any:
    """All eight lanes combined, in every lane."""
    for step in (4, 2, 1):
        vector = combine(vector, picked(builder, vector, [lane ^ step for lane in range(8)]))
    return vector
