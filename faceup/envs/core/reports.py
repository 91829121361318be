"""The arrays that a batch's step fills, and the observations and infos made of them."""

import functools
from typing import Any, NamedTuple, Self

import numpy as np

from faceup.envs.core.base import Info
from faceup.envs.core.env_core import EnvCore
from faceup.envs.core.loops import FLAGS, NUMBERS


class Report(NamedTuple):
    """The arguments of `loops.report_rows`."""

    observations: np.ndarray
    masks: np.ndarray
    points: np.ndarray
    numbers: np.ndarray
    flags: np.ndarray
    rewards: np.ndarray
    ends: np.ndarray  # terminated, and truncated
    seat_rewards: np.ndarray  # these two have no columns but in self-play
    seats_done: np.ndarray

    @classmethod
    def empty(cls, core: EnvCore) -> Self:
        count, options = len(core.rows), core.options
        return cls(
            np.empty((count, options.size), np.float32),
            np.empty((count, len(options.moves)), np.int8),
            np.empty((count, len(options.points)), np.int64),
            np.empty((len(NUMBERS) - (not core.seats.size), count), np.int64),
            np.empty((len(FLAGS), count), np.bool_),
            np.empty(count),
            np.empty((2, count), np.bool_),
            np.empty(core.seats.shape),
            np.empty(core.seats.shape, np.bool_),
        )

    def seen(self, core: EnvCore) -> Any:
        if core.options.keys:
            return core.options.keyed(self.observations, self.masks.copy())
        return self.observations

    def last_seen(self, core: EnvCore, rows: np.ndarray) -> np.ndarray:
        """A copy of what these rows see, as Gymnasium's `final_obs`."""
        last, seen = np.full(len(core.rows), None, object), self.observations[rows]
        if core.options.keys:
            pairs = zip(seen, self.masks[rows], strict=True)
            seen = np.array([core.options.keyed(*pair) for pair in pairs])
        for row, observation in zip(rows.tolist(), seen, strict=True):
            last[row] = observation
        return last

    def views(self, core: EnvCore) -> tuple[np.ndarray, np.ndarray, Info]:
        """Terminated, truncated and version 1's info, which may be made before they are filled."""
        return self.ends[0], self.ends[1], self.info(core)

    def info(self, core: EnvCore, chosen: np.ndarray | None = None, endings: bool = True) -> Info:
        """The info of every game, or a copy of the chosen games' with zeros between."""
        numbers, flags, version = self.numbers, self.flags, core.options.version
        info = {
            "action_mask": self.masks,
            "score": numbers[0],
            "seat": numbers[1],
            "illegal": flags[0],
        }
        if version:
            info["won"], info["is_success"], info["ending"] = flags[1], flags[2], numbers[2]
            info["opponent"], info["points"] = numbers[3], self.points
        if core.seats.size:
            info["rewards"], info["done"] = self.seat_rewards, self.seats_done
            info["acted"] = numbers[4]
        info = paired(info) if chosen is None else _of(chosen, info)
        if endings and not version and (ended := self.ends[0]).any():
            names = np.full(len(ended), None, object)
            names[ended] = np.array(core.options.endings, object)[numbers[2, ended]]
            info |= paired({"ending": names, "won": flags[1] & ended}, ended)
        return info


def paired(info: Info, present: np.ndarray | None = None) -> Info:
    """Add Gymnasium's `_key` beside each `key`: which games have it. By default all do."""
    if present is None:
        copies = np.empty((len(info), len(info["seat"])), np.bool_)
        copies.fill(True)
    else:
        copies = np.tile(present, (len(info), 1))
    info.update(zip(_marked(*info), copies))  # noqa: B905
    return info


@functools.cache
def _marked(*keys: str) -> list[str]:
    return ["_" + key for key in keys]


def _of(chosen: np.ndarray, info: Info) -> Info:
    rows, copies = np.flatnonzero(chosen), {}
    for key, array in info.items():
        copies[key] = np.zeros(array.shape, array.dtype)
        copies[key][rows] = array[rows]
    return paired(copies, chosen)
