"""Starting an episode from a given deal, record or position: the `options` of `reset`."""

import difflib
import os
from collections.abc import Mapping
from numbers import Integral
from typing import Any

from faceup.envs.core.options import NAMES, EnvOptions
from faceup.errors import OptionError
from faceup.games import Game, from_position, kernels, positions, replay, replay_file
from faceup.games.position import read_game
from faceup.values import brief, plain_number

_KEYS = ("deal", "record", "position")
_MISNOMERS = ("game", "state", "board", "rules", "seed")  # each is surely meant for us


def opening(env: EnvOptions, options: Mapping[str, Any] | None, seed: int) -> Game | None:
    """The game that `reset` is asked for, if any. `seed` decides what a record leaves unseen."""
    if not options or not (key := _opening_key(env, options)):
        return None
    given = plain_number(options[key])
    if key == "deal" and isinstance(given, Integral):
        return env.new_game(int(given))
    game = _read_game(key, given, seed)
    if key == "deal":
        game = replay(next(positions(game)).record(), seed)
    else:
        kernels.resample(game.state, seed)  # a record of patience names its unseen cards
    if game.name != env.game:
        raise OptionError(f"the {key} is of {game.name}, and this env plays {env.game}")
    blank = env.blanks[variant_of(env, game, key)]
    for name, rule in env.spec.rules.items():
        if not rule.variant:  # the env's own holds, unless the record sets one
            game.state[name] = game.state[name] or blank[name]
    if game.over:
        raise OptionError(f"the {key}'s game is over; expected one with a move left to make")
    if (
        (clock := env.spec.clock)
        and (limit := game.rules[clock.rule])
        and len(game.history) >= limit
    ):
        raise OptionError(f"the record has used up this env's {limit} moves; raise `{clock.rule}`")
    return game


def variant_of(env: EnvOptions, game: Game, key: str = "game") -> int:
    """Which of the env's sets of rules a game has. An error calls the game by its `key`."""
    fitting = list(range(len(env.variants)))
    for name, value in game.rules.items():
        if env.spec.rules[name].variant:
            own = [env.variants[number][name] for number in fitting]
            fitting = [number for number, its in zip(fitting, own, strict=True) if its == value]
            if not fitting:
                values = " or ".join(map(str, dict.fromkeys(own)))
                raise OptionError(f"the {key} has {name}={value}, and this env {name}={values}")
    return fitting[0]


def _opening_key(env: EnvOptions, options: Mapping[str, Any]) -> str | None:
    """Other keys may be meant for a wrapper, so only ours are refused, misspelt or misplaced."""
    if not isinstance(options, Mapping):
        raise OptionError(f"reset's options must be a dictionary, not {brief(options)}")
    for key in options:
        if key in (*NAMES, *env.spec.rules):
            raise OptionError(f"reset can't change {key!r}; give it when you make the env")
        if key in _MISNOMERS:
            raise OptionError(
                f"reset has no option {key!r}; it takes a `deal`, a `record` or a `position`, "
                "and rules are given when you make the env"
            )
        if key not in _KEYS and (near := difflib.get_close_matches(str(key), _KEYS, cutoff=0.8)):
            raise OptionError(f"reset has no option {brief(key)}; did you mean {near[0]!r}?")
    given = [key for key in _KEYS if options.get(key) is not None]
    if len(given) > 1:
        raise OptionError(f"reset takes a `{given[0]}` or a `{given[1]}`, not both")
    return given[0] if given else None


def _read_game(key: str, given: Any, seed: int) -> Game:
    if isinstance(given, os.PathLike):
        return read_game(given) if key == "position" else replay_file(given, seed)
    if key == "position":
        return from_position(given.position() if isinstance(given, Game) else given)
    return replay(given.record() if isinstance(given, Game) else given, seed, source=key)
