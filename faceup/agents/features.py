"""What a game's value networks read: the `features` module of its spec.

It has `VERSION`, `LEVELS` (each feature's highest level), `tables()` (lookups worked out once) and
the kernel `describe(state, tables, levels)`, which never reads a hidden card. It may add the
kernels `look_ahead`, `solve_if_near` and `proved_lost`. `DETERMINISTIC = True` says that no
afterstate or feature depends on anything hidden, so that envs need draw no sample. With
`searching(policy, game, always)`, which gives a policy, the game's opponent files may search.

`LATER_VERSIONS` may list other modules with a `VERSION`, `LEVELS` and `tables()`, and the `RULES`
that they are for. Given their tables and room for just their levels, the game's `describe` writes
those. If one has `ROUNDED = True`, training plays and saves its networks as `value_network.rounded`
leaves them.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from faceup.agents.hash_table import Solved
from faceup.games import Game
from faceup.games.kernels import dispatch
from faceup.games.spec import Parts
from faceup.games.state import Array, State
from faceup.jit import kernel

FEATURES = Parts("features")


def feature_versions(game: str) -> dict[int, Any]:
    """The module of each version of a game's features, oldest first."""
    first = FEATURES[game]
    return {each.VERSION: each for each in (first, *getattr(first, "LATER_VERSIONS", ()))}


def versions_for(games: Sequence[Game]) -> list[int]:
    """The versions that can describe all of these games, oldest first."""
    return [
        version
        for version, features in feature_versions(games[0].name).items()
        if all(_is_for(getattr(features, "RULES", {}), game) for game in games)
    ]


def _is_for(rules: Mapping[str, Any], game: Game) -> bool:
    """Not where one of them is moot, since a file must play any value of such a rule."""
    moot = game.spec.configure(game.rules).moot_rules()
    return rules.items() <= game.rules.items() and moot.isdisjoint(rules)


def features_read(game: str, tensors: Mapping[str, np.ndarray]) -> Any:
    """The features that a network has the inputs for. No two versions have as many."""
    inputs = np.shape(tensors.get("layers.0.weight", ()))[1:]
    fitting = (each for each in feature_versions(game).values() if inputs == (each.LEVELS.sum(),))
    return next(fitting, FEATURES[game])


@kernel
def _never_solved(state: State, solved: Solved, values: Array) -> bool:
    return False


@kernel
def _no_look_ahead(state: State, moves: Array, tables: Array) -> None:
    pass


@kernel
def _never_lost(state: State, tables: Array) -> bool:
    return False


proved_lost = dispatch("features", "proved_lost", _never_lost)
"""`proved_lost(state, tables)` is True only if a solo game can't be won. It overrules a network."""

look_ahead = dispatch("features", "look_ahead", _no_look_ahead)
"""`look_ahead(state, moves, tables)` may prefetch what `describe` will read after those moves."""

solve_if_near = dispatch("features", "solve_if_near", _never_solved)
"""`solve_if_near(state, solved, values)` writes each seat's exact value and returns True, if the
end is near enough for what is left of the budget in `solved`."""

describe = dispatch("features", "describe")
