"""An env's options, checked once, and the spaces that follow from them."""

import inspect
import logging
import operator
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import error, spaces

from faceup.envs.core.episodes import ANY_SEAT, EPISODE, REWARDS, SHAPED
from faceup.envs.core.pool import NO_POOL, Pool, held
from faceup.errors import FaceupError, IllegalMoveError, OptionError
from faceup.games import GAMES, Game, blank_state, game_at, game_spec, new_game
from faceup.games.encoding import (
    Mask,
    Memory,
    checked_mask,
    checked_memory,
    observation_size,
    observation_slices,
)
from faceup.games.rng import checked_seed
from faceup.games.state import State
from faceup.values import brief, one_of, plain, true_or_false, whole_number

RENDER_MODES = ["ansi", "rgb_array", "human"]
MAX_WEIGHT = 1000
_FOREVER = (1 << 63) - 1

logger = logging.getLogger(__name__)


class ResetNeededError(FaceupError, error.ResetNeeded):
    """An env was used with no episode in progress."""

    def __init__(self, message: str = "no episode is in progress; call reset()") -> None:
        super().__init__(message)


class EnvOptions:
    """The options that every env and batch takes, beside its game's rules.

    Args:
        game: The game's name, which an env's id or class gives.
        reward: `"shaped"`, `"win"` or `"score"`. Each env's class says what they pay.
        gamma: The discount in the shaping, which is exact if your learner's is the same. The
            potential `"progress"` ignores it.
        potential: What `shaped` follows: `"points"`, or another that the env's class names.
        shaping_weight: Multiplies the potential, by default by 1. With 0, `shaped` is `win`.
        memory: False leaves out of the observation what a player would have to remember.
            `"recent"` then adds what the seat has seen since its last step, for a learner to keep.
        mask: `"useful"` masks all but the game's `useful_moves`, and `"legal"` only illegal moves.
            `step` takes any legal move either way.
        illegal: `"penalize"`: an illegal action changes nothing and costs 0.01, and 100 in a row
            forfeit the episode. Or `"raise"`.
        mask_in_observation: True observes a dictionary of `observation` and `action_mask`. A pair
            of names does so with those keys.
        render_mode: None, `"ansi"`, `"rgb_array"` or `"human"`.
        opponent: In a duel, an agent as `evaluate` takes one, or a pool: a list of them, or of
            pairs of one and its weight, or a mapping to weights. One is drawn for each episode,
            and takes all the other seats.
        seat: In a duel, the learner's, from 0. By default it is drawn for each episode.
        **rules: Those of the game, as `new_game` takes them.
    """

    def __init__(
        self,
        game: str,
        reward: str = "shaped",
        *,
        gamma: float = 1.0,
        potential: str | None = None,
        shaping_weight: float | None = None,
        memory: Memory = True,
        mask: Mask = "useful",
        illegal: str = "penalize",
        mask_in_observation: bool | tuple[str, str] = False,
        render_mode: str | None = None,
        opponent: Pool = NO_POOL,
        seat: int | None = None,
        **rules: Any,
    ) -> None:
        self.spec, gamma = game_spec(game), plain(gamma)
        self.game, self.rules = self.spec.name, dict(vars(self.spec.configure(rules, NAMES)))
        self.blank = blank_state(self.game, **rules)
        self.players = int(self.blank["players"])
        self.moves = GAMES[self.game].MOVES
        self.endings = (*GAMES[self.game].ENDINGS, "forfeit")
        self.points = (*getattr(self.spec.load("kernels"), "POINTS", ["move"]), "start")
        self.render_mode = render_mode
        if render_mode is not None:
            one_of("render_mode", render_mode, RENDER_MODES)
        self.opponent = held(opponent)
        self.mask = checked_mask(mask)
        self.keys = _keys(mask_in_observation)
        self.strict = one_of("illegal", illegal, ["penalize", "raise"]) == "raise"
        self.memory = checked_memory(memory, self.spec)
        self.slices = observation_slices(self.blank, self.memory)
        self.size = observation_size(self.blank, self.memory is True)  # the part that kernels write
        self._reward = REWARDS.index(one_of("reward", reward, REWARDS))
        if not isinstance(gamma, int | float) or isinstance(gamma, bool) or not 0 < gamma <= 1:
            raise OptionError(f"gamma must be above 0 and at most 1, not {brief(gamma)}")
        self._gamma = float(gamma)
        self._read_shaping(plain(shaping_weight), potential)
        self.seat = None if seat is None else whole_number("seat", seat, 0, self.players - 1)

    def _read_shaping(self, weight: Any, potential: str | None) -> None:
        shaping, usual = self.spec.load("shaping"), ("points", 1.0)
        self._potentials = {"points": None, **getattr(shaping, "OTHERS", {})}
        if shaping:
            usual = shaping.default(self.blank)
        given = {"shaping_weight": weight, "potential": potential}
        potential = usual[0] if potential is None else potential
        self.potential = one_of("potential", potential, self._potentials)
        if self.potential in getattr(shaping, "UNDISCOUNTED", ()):
            self._gamma = 1.0
        if weight is None:
            weight = usual[1] if potential == usual[0] else 1
        if type(weight) not in (int, float) or not 0 <= weight <= MAX_WEIGHT:
            raise OptionError(
                f"shaping_weight must be from 0 to {MAX_WEIGHT:,}, not {brief(weight)}"
            )
        self.shaping_weight = float(weight)
        for name in given if self._reward != SHAPED else ():
            if given[name] is not None:
                logger.warning("%s does nothing with the reward %r", name, REWARDS[self._reward])

    @cached_property
    def lookup(self) -> np.ndarray:
        """What the potential reads. Envs share it, and a pickle leaves it out."""
        make = self._potentials[self.potential] if self._reward == SHAPED else None
        found: np.ndarray = make() if make else np.empty(0, np.uint8)
        return found

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "lookup"}

    def new_game(self, seed: int) -> Game:
        """The game that this `seed` deals."""
        return new_game(self.game, seed=seed, **self.rules)

    def observation_space(self) -> spaces.Space[Any]:
        """That of one game."""
        seen = spaces.Box(0, 1, (observation_size(self.blank, self.memory),), np.float32)
        if not self.keys:
            return seen
        mask = spaces.Box(0, 1, (len(self.moves),), np.int8)
        return spaces.Dict(list(self.keyed(seen, mask).items()))  # a list keeps the order

    def keyed(self, observation: Any, mask: Any) -> dict[str, Any]:
        """An `observation` and its `mask` as `mask_in_observation` asks for them."""
        return {self.keys[0]: observation, self.keys[1]: mask}

    def action_space(self) -> "spaces.Discrete[np.int64]":  # generic from Gymnasium 1.2.2
        """That of one game."""
        return spaces.Discrete(len(self.moves))

    def episodes(self, count: int, max_steps: int | None = None) -> np.ndarray:
        """Episodes with these settings, yet to be started."""
        episodes = np.zeros(count, EPISODE)
        episodes["reward"], episodes["gamma"] = self._reward, self._gamma
        episodes["shaping_weight"] = self.shaping_weight
        episodes["potential"] = list(self._potentials).index(self.potential)
        episodes["useful_mask"] = self.mask == "useful"
        episodes["wanted_seat"] = ANY_SEAT if self.seat is None else self.seat
        episodes["forfeit"] = self.endings.index("forfeit")
        episodes["max_steps"] = _FOREVER
        # A first deal with no seed follows from these.
        episodes["deal_given"], episodes["stream"] = True, checked_seed(None) + np.arange(count)
        if max_steps not in (None, -1):  # Gymnasium's two words for no limit
            episodes["max_steps"] = whole_number("max_episode_steps", max_steps, 1, _FOREVER)
        return episodes

    def checked_action(self, state: State, action: Any) -> int:
        """An action that a kernel may be given. Raises if it is illegal and `strict` is set."""
        try:
            number = operator.index(action)  # a float may be a network's raw output
        except TypeError:
            raise OptionError(
                f"an action must be an integer from 0 to {len(self.moves) - 1}, not {brief(action)}"
            ) from None
        number = whole_number("an action", number, 0, len(self.moves) - 1)
        if self.strict and (reason := game_at(state).why_not(number)):
            raise IllegalMoveError(
                f"can't play action {number}, {self.moves[number]}: {reason}; use the action mask"
            )
        return number


NAMES = tuple(inspect.signature(EnvOptions).parameters)[1:-1]


def _keys(mask_in_observation: Any) -> tuple[str, ...]:
    """Those of the observation and the mask, if they come in a dictionary."""
    match plain(mask_in_observation):
        case [str(seen), str(mask)] if seen != mask:
            return seen, mask
        case wanted:
            wanted = true_or_false("mask_in_observation, if not two keys,", wanted)
            return ("observation", "action_mask") if wanted else ()


def usual_options(game: str, players: int | None, options: dict[str, Any]) -> dict[str, Any]:
    """The options of an env with several seats: as many as the game usually has, by default."""
    return {**game_spec(game).usual, **({} if players is None else {"players": players}), **options}
