"""What every game's state has in common. A state is one NumPy record; a batch is an array."""

from typing import Any

import numpy as np

from faceup.games.config import Config, rules_in, write_config
from faceup.games.spec import MAX_MOVES as MAX_MOVES
from faceup.games.spec import MAX_SEATS as MAX_SEATS
from faceup.games.spec import game_spec

State = Any
"""One record. Kernels read `state.seat`; Python reads `state["seat"]`."""

Array = Any
"""An array as a kernel sees it."""

NOBODY = -1
ALLOWED = 0  # what a game's `refusal` says of a legal move
PLAYING = 0  # the `ending` of a game that has none yet
NOTHING = -1  # the `pending` of a state that waits for a player, not for chance


def blank_state(name: str, **options: Any) -> State:
    """A state of the game of this `name` that holds its `options`, and is yet to be dealt."""
    spec = game_spec(name)
    state = np.zeros(1, spec.load("kernels").STATE)[0]
    write_config(spec.configure(options), state)
    for field, value in {"pending": NOTHING, "winner": NOBODY, **spec.fixed}.items():
        state[field] = value
    return state


def copied(states: np.ndarray) -> np.ndarray:
    """A copy of a batch. NumPy's own goes a field at a time, and takes many times as long."""
    return np.frombuffer(bytearray(states.view(np.uint8)), states.dtype)


def rule_fields(config: type[Config]) -> list[tuple[str, Any]]:
    """For `state_type`: the narrowest field for each of a config's rules, but for `players`."""
    fields = [
        (rule.field or name, np.min_scalar_type(min(rule.low - 1, -rule.high - 1)))
        for name, rule in rules_in(config).items()
        if name != "players"
    ]
    return sorted(fields, key=lambda field: field[1].itemsize)


def state_type(*fields: tuple[Any, ...]) -> np.dtype[np.void]:
    """The NumPy record type of a game's state.

    Every state has `stream` (the seed of all chance to come), `scores` (by seat), `moves` (made so
    far), `pending` (the move that waits for chance, or -1), `players`, `seat` (to move), `winner`
    (or -1) and `ending` (an index of `Game.ENDINGS`, 0 while the game goes on).

    Args:
        *fields: The game's own, as `np.dtype` takes them. Each of its rules needs one.
    """
    shared = [
        ("stream", np.int64),  # no agent may read it
        ("scores", np.int32, MAX_SEATS),
        ("moves", np.int32),
        ("pending", np.int16),
        ("players", np.int8),
        ("seat", np.int8),
        ("winner", np.int8),
        ("ending", np.int8),
    ]
    return np.dtype([*shared, *fields], align=True)
