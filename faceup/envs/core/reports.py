"""The arrays that a batch's step fills, and the observations and infos made of them."""

import functools
from typing import Any

import numpy as np

from faceup.agents.view import row_of
from faceup.envs.core import loops
from faceup.envs.core.base import Info, info_of
from faceup.envs.core.env_core import EnvCore


class Report:
    """Its `info` has views of the `arrays`, so it is made before `loops.report_rows` fills them."""

    def __init__(self, core: EnvCore) -> None:
        count, options = len(core.rows), core.options
        self._core = core
        self.observations = np.empty((count, options.size), np.float32)
        self.masks = np.empty((count, len(options.moves)), np.int8)
        self.points = np.empty((count, len(options.points)), np.int64)
        self.rewards = np.empty(count)
        # Lines of one array are quicker to make than arrays of their own.
        numbers = np.empty((len(loops.NUMBERS), count), np.int64)
        flags = np.empty((len(loops.FLAGS), count), np.bool_)
        by_seat = np.empty(core.seats.shape), np.empty(core.seats.shape, np.bool_)
        self.arrays = (
            *(self.observations, self.masks, self.points),
            *(numbers, flags, self.rewards, *by_seat),
        )
        self.terminated, self.truncated = flags[loops.TERMINATED], flags[loops.TRUNCATED]
        info = info_of(
            self.masks,
            numbers[loops.SCORE],
            numbers[loops.SEAT],
            flags[loops.ILLEGAL],
            flags[loops.WON],
            flags[loops.IS_SUCCESS],
            numbers[loops.ENDING],
            numbers[loops.OPPONENT],
            self.points,
        )
        if core.seats.size:
            info["rewards"], info["done"], info["acted"] = *by_seat, numbers[loops.ACTED]
        self.info = marked(info, True, count)

    def seen(self) -> Any:
        return self._core.observations_for(self.observations, self.masks, self.info["seat"])

    def last_seen(self, rows: np.ndarray) -> np.ndarray:
        """A copy of what these rows see, as Gymnasium's `final_obs`."""
        last = np.full(len(self.rewards), None, object)
        written = self.observations[rows], self.masks[rows]
        seen = self._core.observations_for(*written, self.info["seat"][rows], rows)
        for place, row in enumerate(rows.tolist()):
            last[row] = row_of(seen, place)
        return last

    def info_for(self, chosen: np.ndarray) -> Info:
        """A copy of the chosen games' info, with zeros between."""
        rows, copies = np.flatnonzero(chosen), {}
        for key, array in self.info.items():
            if not key.startswith("_"):
                copies[key] = np.zeros(array.shape, array.dtype)
                copies[key][rows] = array[rows]
        return marked(copies, chosen, len(chosen))


def marked(info: Info, present: np.ndarray | bool, count: int) -> Info:
    """Add Gymnasium's `_key` beside each `key`, which says which of `count` games have it."""
    marks = np.empty((len(info), count), np.bool_)
    marks[:] = present
    info.update(zip(_mark_names(*info), marks))  # noqa: B905 - a keyword makes `zip` slow
    return info


@functools.cache
def _mark_names(*keys: str) -> list[str]:
    return ["_" + key for key in keys]
