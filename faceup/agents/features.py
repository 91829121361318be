"""What a game's value networks read: the `features` module of its spec.

It has `VERSION`, `LEVELS` (each feature's highest level), `tables()` (lookups worked out once) and
the kernel `describe(state, tables, levels)`, which never reads a hidden card. It may add the
kernels `look_ahead`, `solve_if_near` and `proved_lost`. `DETERMINISTIC = True` says that no
afterstate or feature depends on anything hidden, so that envs need draw no sample. With
`searching(policy, game, always)`, which gives a policy, the game's opponent files may search.

`LATER_VERSIONS` may list other modules with a `VERSION`, `LEVELS` and `tables()`, and the `RULES`
that they are for. Given their tables and room for just their levels, the game's `describe` writes
those. One that `SHOWS` a rule is the default only for games that differ in it. If one has
`ROUNDED = True`, training plays and saves its networks as `value_network.rounded` leaves them.
`LONG_RUN_VERSION` names one that our learners read, since it is better over millions of steps.

Move features have a row for each move in the mask. `MOST_MOVES` may give the most that each kind
of mask can hold, where a row for every action would take too much memory.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from faceup.agents.hash_table import Solved
from faceup.errors import OptionError
from faceup.games import Game, GameArray
from faceup.games.kernels import begin, dispatch, result
from faceup.games.spec import Parts
from faceup.games.state import MAX_MOVES, MAX_SEATS, PLAYING, Array, State
from faceup.jit import clone, kernel, part, scratch
from faceup.values import brief

FEATURES = Parts("features")

MOVER, OUTCOME = -2, -1
"""The last two numbers of a move's row, which follow its afterstate's features.

The first counts the seats from the next to move on to the mover. The second is 0 if the game goes
on, and else 1 + `OUTCOME_STEPS` times the mover's result.
"""
OUTCOME_STEPS = 254


def feature_versions(game: str) -> dict[int, Any]:
    """The module of each version of a game's features, oldest first."""
    if game not in FEATURES:
        raise OptionError(f"{game} has no features; give its `GameSpec` some, or use observations")
    first = FEATURES[game]
    return {each.VERSION: each for each in (first, *getattr(first, "LATER_VERSIONS", ()))}


def versions_for(games: Sequence[Game | GameArray]) -> list[int]:
    """The versions that can describe all of these games, oldest first."""
    return [
        version
        for version, features in feature_versions(games[0].spec.name).items()
        if all(_is_for(getattr(features, "RULES", {}), game) for game in games)
    ]


def _is_for(rules: Mapping[str, Any], game: Game | GameArray) -> bool:
    """Not where one of them is moot, since a file must play any value of such a rule."""
    if not rules.items() <= game.rules.items():
        return False
    return not rules or game.spec.configure(game.rules).moot_rules().isdisjoint(rules)


def chosen_version(option: str, version: object, games: Sequence[Game | GameArray]) -> int:
    """The version that a caller's `option` asks for. True is the best for all these games."""
    versions = versions_for(games)
    if version is True:
        return max(each for each in versions if _is_a_default(each, games))
    if type(version) is int and version in versions:
        return version
    known = " or ".join(map(str, versions))
    raise OptionError(f"{option} must be {known} for these rules, not {brief(version)}")


def _is_a_default(version: int, games: Sequence[Game | GameArray]) -> bool:
    shown_rule = getattr(feature_versions(games[0].spec.name)[version], "SHOWS", None)
    return shown_rule is None or len({game.rules[shown_rule] for game in games}) > 1


def features_to_learn(option: str, version: int | None, games: Sequence[Game]) -> Any:
    """Those that a new network of ours reads: the `version` that an `option` gives, or the best."""
    versions = feature_versions(games[0].name)
    if version is None:
        version = getattr(FEATURES[games[0].name], "LONG_RUN_VERSION", True)
    return versions[chosen_version(option, version, games)]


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


def describe_states(states: np.ndarray, features: Any) -> np.ndarray:
    """The level of each of these `features`, with a row for each state."""
    levels = np.empty((len(states), len(features.LEVELS)), np.uint8)
    _describe_states(states, features.tables(), levels)
    return levels


def move_levels(features: Any) -> np.ndarray:
    """The highest value of each number in a move's row."""
    return np.append(features.LEVELS, [MAX_SEATS - 1, 1 + OUTCOME_STEPS]).astype(np.uint8)


def move_rows(game: str, mask: str, actions: int) -> int:
    """How many rows leave room for all the moves that this kind of `mask` can hold."""
    return int(getattr(FEATURES[game], "MOST_MOVES", {}).get(mask, actions))


def describe_moves(states: np.ndarray, masks: np.ndarray, features: Any, rows: int) -> np.ndarray:
    """For each state, a row for each move in its mask, in order, and then rows of zeros."""
    found = np.zeros((len(states), rows, len(features.LEVELS) - MOVER), np.uint8)
    if not _describe_moves(states, masks.view(np.int8), features.tables(), found):
        raise OptionError(f"a mask holds more than {rows} moves; raise the game's `MOST_MOVES`")
    return found


@kernel
def _describe_states(states: Array, tables: Array, levels: Array) -> None:
    for row in range(len(states)):
        describe(states[row], tables, levels[row])


@kernel
def _describe_moves(states: Array, masks: Array, tables: Array, found: Array) -> bool:
    """Returns whether every move had a row."""
    moves = scratch(MAX_MOVES, np.int64)
    for game, state in enumerate(states):
        count = 0
        for move in range(masks.shape[1]):
            moves[count] = move
            count += masks[game, move] != 0
        if count > found.shape[1]:
            return False
        look_ahead(state, part(moves, 0, count), tables)
        for place in range(count):
            after, row = clone(state), found[game, place]
            begin(after, moves[place])
            describe(after, tables, part(row, 0, len(row) + MOVER))
            row[MOVER] = (state.seat - after.seat + state.players) % state.players
            if after.ending != PLAYING:
                row[OUTCOME] = 1 + int(OUTCOME_STEPS * result(after, state.seat) + 0.5)
    return True
