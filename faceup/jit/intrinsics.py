"""What kernels need and Numba lacks: values on the stack, and bit counting.

These work only inside a kernel. A stack value lasts until its kernel returns, so it can be
passed down but never returned, and a call in a loop gives the same storage each time round.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic


def native(python: Callable[..., Any]) -> Callable[[Any], Callable[..., Any]]:
    """Define an intrinsic, for which `python` stands in when kernels are interpreted."""
    return lambda define: python if config.DISABLE_JIT else intrinsic(prefer_literal=True)(define)


def span(start: int, length: int) -> Any:
    """Indices that raise `IndexError` as `check_span` does, where a slice would stop short."""
    if start < 0:
        raise IndexError("index is out of bounds")
    return start + np.arange(length)


def check_span(context: Any, builder: Any, array: Any, start: Any, length: Any) -> None:
    """If bounds are checked, raise `IndexError` unless `length` items from `start` exist."""
    if context.enable_boundscheck:
        room = builder.sub(array.nitems, start)
        outside = builder.or_(
            cgutils.is_neg_int(builder, start), builder.icmp_signed("<", room, length)
        )
        with builder.if_then(outside):
            context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))


@native(lambda record: record.copy())
def clone(_typing: Any, record: Any) -> Any:
    """`clone(state)`: a copy of a record, on the stack."""

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        copy = cgutils.alloca_once(builder, context.get_data_type(record))
        copy.align = 8
        cgutils.raw_memcpy(builder, copy, args[0], cgutils.intp_t(record.size), 1)
        return copy

    return record(record), build


def _assign(target: Any, source: Any) -> None:
    for name in source.dtype.names:
        target[name] = source[name]


@native(_assign)
def assign(_typing: Any, target: Any, source: Any) -> Any:
    """`assign(target, source)`: overwrite one record with another of its type."""

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        cgutils.raw_memmove(builder, args[0], args[1], cgutils.intp_t(target.size), 1)
        return context.get_dummy_value()

    return (types.none(target, source), build) if target == source else None


@native(lambda length, dtype: np.full(length, 99, dtype))  # not zeros, which would hide a mistake
def scratch(_typing: Any, length: Any, dtype: Any) -> Any:
    """`scratch(16, np.int64)`: an array of constant length on the stack, not yet filled."""
    if not isinstance(length, types.IntegerLiteral):
        return None
    kind = types.Array(dtype.dtype, 1, "C")

    def build(context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
        item = context.get_data_type(kind.dtype)
        data = cgutils.alloca_once(builder, item, size=length.literal_value)
        data.align = 64
        return _array_at(context, builder, kind, data, cgutils.intp_t(length.literal_value))

    return kind(length, dtype), build


@native(lambda record: np.array([record.copy()]))
def batch_of(_typing: Any, record: Any) -> Any:
    """`batch_of(state)`: an array of that one record, for reading."""
    kind = types.Array(record, 1, "C")

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return _array_at(context, builder, kind, args[0], cgutils.intp_t(1))

    return kind(record), build


def _part(array: Any, start: int, length: int) -> Any:
    if start < 0 or start + length > len(array):
        raise IndexError("index is out of bounds")
    return array[start : start + length]


@native(_part)
def part(_typing: Any, array: Any, _start: Any, _length: Any) -> Any:
    """`part(array, start, length)`: a slice that must fit, which `NUMBA_BOUNDSCHECK` checks."""

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        whole = context.make_array(array)(context, builder, args[0])
        check_span(context, builder, whole, *args[1:])
        return _array_at(context, builder, array, builder.gep(whole.data, [args[1]]), args[2])

    fits = (array.ndim, array.layout) == (1, "C")
    return (array(array, types.int64, types.int64), build) if fits else None


def _array_at(context: Any, builder: Any, kind: Any, data: Any, length: Any) -> Any:
    size = cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    array, shape = context.make_array(kind)(context, builder), [length]
    context.populate_array(
        array, data=data, shape=shape, strides=[size], itemsize=size, meminfo=None
    )
    return array._getvalue()


@native(lambda bits: (int(bits) & -int(bits)).bit_length() - 1 if bits else 64)
def lowest_bit(_typing: Any, _bits: Any) -> Any:
    """`lowest_bit(0b1100)` is 2."""

    def build(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), build


@native(lambda bits: (int(bits) % 2**64).bit_count())
def count_bits(_typing: Any, _bits: Any) -> Any:
    """`count_bits(0b1101)` is 3."""

    def build(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.int64), build


@native(lambda array, index: None)
def prefetch(_typing: Any, array: Any, _index: Any) -> Any:
    """`prefetch(array, index)` starts to fetch an item that will be read soon. It never waits.

    Without it, waiting for the lookups of 13 makes a batch's step a third longer.
    """

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        item = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read, keep, data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(hint, [builder.bitcast(item, cgutils.voidptr_t), to_read, keep, data])
        return context.get_dummy_value()

    return types.none(array, types.int64), build
