"""What every game's state has in common. A state is one NumPy record; a batch is an array."""

from typing import Any

import numpy as np

State = Any
"""One record. Kernels read `state.seat`; Python reads `state["seat"]`."""

Array = Any
"""An array as a kernel sees it."""

MAX_SEATS = 4
MAX_MOVES = 160  # room for any game's list of legal moves
NOBODY = -1
ALLOWED = 0  # what a game's `refusal` says of a legal move
PLAYING = 0  # the `ending` of a game that has none yet
NOTHING = -1  # the `pending` of a state that waits for a player, not for chance


def state_type(*fields: tuple[Any, ...]) -> np.dtype[np.void]:
    """The record type of a game with these fields of its own."""
    shared = [
        ("stream", np.int64),  # decides all chance to come, so no agent may read it
        ("scores", np.int32, MAX_SEATS),
        ("moves", np.int32),  # made so far
        ("pending", np.int16),  # the move whose cards chance has yet to name
        ("players", np.int8),
        ("seat", np.int8),  # to move
        ("winner", np.int8),
        ("ending", np.int8),
    ]
    return np.dtype([*shared, *fields], align=True)
