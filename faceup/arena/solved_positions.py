"""Positions whose every move has an exact value. They are for measuring, and never for training."""

import functools
import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from faceup.arena.deals import Variant
from faceup.errors import FileError, OptionError

FOLDER = Path(__file__).parent / "solved"
FORMAT, FORMAT_VERSION = "faceup-solved", 1


@dataclass(frozen=True)
class SolvedPositions:
    """One version of a game's set, in the order of the games that they are from."""

    version: int
    variant: Variant
    states: np.ndarray
    games: np.ndarray  # which game each is from
    values: np.ndarray  # by position and action: the mover's chance of winning, or NaN if illegal
    about: dict[str, Any]  # how they were made

    def as_bytes(self) -> bytes:
        """An .npz with an array for each field of the states, and the legal moves' values."""
        head = {"format": FORMAT, "format_version": FORMAT_VERSION, "version": self.version}
        head |= {"game": self.variant.game, "rules": self.variant.rules, "about": self.about}
        legal, file = ~np.isnan(self.values), io.BytesIO()
        fields = [name for name in self.states.dtype.names or () if name != "stream"]
        np.savez_compressed(
            file,
            head=json.dumps(head),
            games=self.games,
            legal=legal,
            values=self.values[legal],
            **{f"states.{name}": self.states[name] for name in fields},  # type: ignore[arg-type]
        )
        return file.getvalue()


@functools.cache
def solved_positions(game: str) -> SolvedPositions:
    """The newest set that ships for a game."""
    if not (paths := sorted(FOLDER.glob(f"{game}-*.npz"), key=lambda path: (len(path.name), path))):
        games = sorted({path.stem.rpartition("-")[0] for path in FOLDER.glob("*.npz")})
        raise OptionError(f"{game} has no solved positions; try {', '.join(games)}")
    try:
        with np.load(paths[-1]) as arrays:
            head = json.loads(arrays["head"].item())
            variant, legal = Variant.of(head["game"], **head["rules"]), arrays["legal"]
            states = np.full(len(legal), variant.deal(0).state)
            for name in arrays:
                if name.startswith("states."):
                    states[name.removeprefix("states.")] = arrays[name]
            values = np.full(legal.shape, np.nan, np.float32)
            values[legal], games = arrays["values"], arrays["games"]
    except Exception as error:  # a damaged zip raises many kinds
        raise FileError(f"{paths[-1]} is damaged; install faceup again") from error
    return SolvedPositions(head["version"], variant, states, np.array(games), values, head["about"])
