"""Laying out an observation."""

from itertools import accumulate

from faceup.jit import kernel


def named_slices(**sizes: int) -> dict[str, slice]:
    """Slices of these sizes, one after another."""
    stops = accumulate(sizes.values())
    return {name: slice(stop - sizes[name], stop) for name, stop in zip(sizes, stops, strict=True)}


@kernel
def thermometer(count: int, levels: int) -> int:
    """A bit for each level that a count reaches: 3 of 5 is 0b00111."""
    return (1 << min(count, levels)) - 1
