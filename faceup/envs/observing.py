"""From a game to what an env would show of it."""

from collections.abc import Iterable

import numpy as np

from faceup.games import Game
from faceup.games.base import states_of
from faceup.games.encoding import observe_states
from faceup.values import true_or_false


def observe(game: Game | Iterable[Game], memory: bool = True) -> tuple[np.ndarray, np.ndarray]:
    """What the player to move sees, as in the envs, and the legal actions as booleans.

    Args:
        game: One game, or a list of games, for which each array has a row.
        memory: False leaves out what a player would have to remember.
    """
    one = isinstance(game, Game)
    states = states_of([game] if one else game)
    observations, masks = observe_states(states, true_or_false("memory", memory))
    return (observations[0], masks[0]) if one else (observations, masks)
