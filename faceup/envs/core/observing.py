"""What an env would show of any game, for searches and for learners that step no env."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from faceup.agents.features import chosen_version, describe_states, feature_versions
from faceup.agents.value_network import thermometer_inputs
from faceup.agents.view import View, row_of
from faceup.games import Game, GameArray, game_at
from faceup.games.array import states_of
from faceup.games.encoding import Mask
from faceup.values import true_or_false

Games = Game | GameArray | Iterable[Game]


def observe(
    game: Games,
    memory: bool = True,
    *,
    mask: Mask = "useful",
    show_rules: bool = False,
    move_features: bool | int = False,
) -> tuple[Any, np.ndarray]:
    """What the player to move sees, as in the envs, and the action mask as booleans.

    An afterstate that waits for chance shows its cards as turned face down, and has no move.

    Args:
        game: One game; or a `GameArray` or a list of games, for which each array has a row.
        memory: False leaves out what a player would have to remember.
        mask: `"useful"` or `"legal"`, as in the envs.
        show_rules: Whether it has the slice `rules`, as in an env whose rules are drawn.
        move_features: As in the envs. The observation is then a dictionary.
    """
    states, like = _states(game, same_rules=move_features is not False)
    view = View.checked(
        [like],
        memory=true_or_false("memory", memory),
        mask=mask,
        show_rules=show_rules,
        move_features=move_features,
    )
    shown, masks = view.of(states)
    return (row_of(shown, 0), masks[0]) if isinstance(game, Game) else (shown, masks)


def features(games: Games, version: int | None = None, *, thermometer: bool = False) -> np.ndarray:
    """What our learners read of a position or an afterstate, for the player to move.

    Each feature is a small count, in a `uint8`. None depends on an unseen card.

    Args:
        games: One game; or a `GameArray` or a list of games by one set of rules, each with a row.
        version: Of the features. By default it is that of an env with those rules. In
            patience our learners ask for 1.
        thermometer: True gives them as our networks take them, in `float32`: a feature that is 3,
            and is never above 5, becomes 1 1 1 0 0.
    """
    states, like = _states(games, same_rules=True)
    version = chosen_version("version", True if version is None else version, [like])
    chosen = feature_versions(like.spec.name)[version]
    found = describe_states(states, chosen)
    if true_or_false("thermometer", thermometer):
        found = thermometer_inputs(found, chosen.LEVELS).astype(np.float32)
    return found[0] if isinstance(games, Game) else found


def _states(games: Games, same_rules: bool) -> tuple[np.ndarray, Game | GameArray]:
    """A caller's games as a batch, and something with the rules of the first."""
    if isinstance(games, Game):
        return games.states, games
    if isinstance(games, GameArray) or same_rules:
        array = GameArray(games)
        return array._states, array
    states = states_of(games)
    return states, game_at(states[0])
