"""Starting an episode from a given deal or record: the `options` of `reset`."""

import difflib
import os
from collections.abc import Mapping
from numbers import Integral
from typing import Any

from faceup.envs.options import Options
from faceup.errors import OptionError, brief
from faceup.games import Game, positions, replay, replay_file

_KEYS = ("deal", "record")
_FROM_THE_ENV = {"limit": "limit", "shuffle": "elevens"}  # rules, and their fields in a state


def opening(env: Options, asked: Mapping[str, Any] | None, seed: int) -> Game | None:
    """The game that `reset` is asked for, if any. `seed` drives its later chance."""
    if not asked or not (key := _key(asked)):
        return None
    rules, given = env.rules, asked[key]
    if key == "deal" and isinstance(given, Integral):
        return env.new_game(int(given))
    game = _read(key, given, seed)
    if key == "deal":
        game = replay(next(positions(game)).record(), seed)
    if game.name != env.game:
        raise OptionError(f"the {key} is of {game.name}, and this env plays {env.game}")
    for rule, value in game.rules.items():
        if rule in _FROM_THE_ENV:
            field = _FROM_THE_ENV[rule]
            game.state[field] = game.state[field] or env.blank[field]
        elif value != rules[rule]:
            raise OptionError(f"the {key} has {rule}={value}, and this env {rule}={rules[rule]}")
    if game.over:
        raise OptionError(f"the {key}'s game is over; expected one with a move left to make")
    if (limit := game.rules.get("limit")) and len(game.history) >= limit:
        raise OptionError(f"the record has used up this env's {limit} moves; raise `limit`")
    return game


def _key(asked: Mapping[str, Any]) -> str | None:
    """Other keys may be meant for a wrapper, so only a misspelling of ours is refused."""
    for key in asked:
        if key not in _KEYS and (near := difflib.get_close_matches(str(key), _KEYS, cutoff=0.8)):
            raise OptionError(f"reset has no option {brief(key)}; did you mean {near[0]!r}?")
    given = [key for key in _KEYS if asked.get(key) is not None]
    if len(given) > 1:
        raise OptionError("reset takes a `deal` or a `record`, not both")
    return given[0] if given else None


def _read(key: str, given: Any, seed: int) -> Game:
    if isinstance(given, os.PathLike):
        return replay_file(given, seed)
    return replay(given.record() if isinstance(given, Game) else given, seed, source=key)
