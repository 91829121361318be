"""An env's options, checked once, and the spaces that follow from them."""

import inspect
import logging
import operator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium import error, spaces

from faceup.agents.view import View
from faceup.envs.core.episodes import ANY_SEAT, EPISODE, REWARDS, SHAPED, Draws, drawn_variant
from faceup.envs.core.pool import NO_POOL, Pool, pinned
from faceup.errors import FaceupError, IllegalMoveError, OptionError
from faceup.games import GAMES, Game, blank_state, game_at, game_spec, new_game
from faceup.games.encoding import Mask, Memory, observation_size
from faceup.games.rng import checked_seed
from faceup.games.state import State
from faceup.values import brief, combinations, one_of, one_or_all, plain, whole_number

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
        skip_forced: True makes any move that is alone in the mask, so that every step is a choice.
            A step's reward and points then cover those moves too.
        move_features: True observes a dictionary, which has the `features` of the position and
            the `move_features` of each move in the mask. A number asks for that version of them,
            where True is the one that suits the rules best.
        illegal: `"penalize"`: an illegal action changes nothing and costs 0.01, and 100 in a row
            forfeit the episode. Or `"raise"`.
        mask_in_observation: True observes a dictionary of `observation` and `action_mask`. A pair
            of names does so with those keys.
        render_mode: None, `"ansi"`, `"rgb_array"` or `"human"`.
        opponent: In a duel, an agent as `evaluate` takes one, or a pool: a list of them, or of
            pairs of one and its weight, or a mapping to weights. One is drawn for each episode,
            and takes all the other seats.
        seat: In a duel, the learner's, from 0. By default it is drawn for each episode.
        **rules: Those of the game, as `new_game` takes them. From a list of values, one is drawn
            for each episode, and the observation then ends with the slice `rules`.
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
        skip_forced: bool = False,
        move_features: bool | int = False,
        illegal: str = "penalize",
        mask_in_observation: bool | tuple[str, str] = False,
        render_mode: str | None = None,
        opponent: Pool = NO_POOL,
        seat: int | None = None,
        **rules: Any,
    ) -> None:
        self.spec = game_spec(game)
        self.game, self.moves = self.spec.name, GAMES[self.spec.name].MOVES
        lists = self._read_rules(rules)
        self.endings = (*GAMES[self.game].ENDINGS, "forfeit")
        self.points = (*getattr(self.spec.load("kernels"), "POINTS", ["move"]), "start")
        self.render_mode = render_mode
        if render_mode is not None:
            one_of("render_mode", render_mode, RENDER_MODES)
        self.opponent = pinned(opponent)
        self.strict = one_of("illegal", illegal, ["penalize", "raise"]) == "raise"
        self.view = View.checked(
            self.games(),
            memory=memory,
            mask=mask,
            show_rules=bool(lists),
            move_features=move_features,
            mask_in_observation=mask_in_observation,
            skip_forced=skip_forced,
        )
        self.size = observation_size(self.blanks[0], self.view.memory is True)  # what kernels write
        self._reward = REWARDS.index(one_of("reward", reward, REWARDS))
        self._read_shaping(plain(gamma), plain(shaping_weight), potential)
        self.seat = None if seat is None else whole_number("seat", seat, 0, min(self.players) - 1)

    def _read_rules(self, rules: dict[str, Any]) -> dict[str, list[Any]]:
        """Returns those that are lists."""
        self.variants = [vars(self.spec.configure(each, NAMES)) for each in combinations(rules)]
        blanks = [blank_state(self.game, **each) for each in self.variants]
        self.blanks = np.frombuffer(bytearray().join(map(np.void.tobytes, blanks)), blanks[0].dtype)
        self.players: set[int] = set(self.blanks["players"].tolist())
        lists = {name: values for name, values in plain(rules).items() if isinstance(values, list)}
        # A rule that follows from one that is drawn is left out, and so follows from it again.
        self.rules = {
            name: lists.get(name, value)
            for name, value in self.variants[0].items()
            if name in lists or all(each[name] == value for each in self.variants)
        }
        return lists

    def _read_shaping(self, gamma: Any, weight: Any, potential: str | None) -> None:
        shaping = self.spec.load("shaping")
        self._potentials = {"points": None, **getattr(shaping, "OTHERS", {})}
        if type(gamma) not in (int, float) or not 0 < gamma <= 1:
            raise OptionError(f"gamma must be above 0 and at most 1, not {brief(gamma)}")
        if potential is not None:
            one_of("potential", potential, self._potentials)
        if weight is not None and not (type(weight) in (int, float) and 0 <= weight <= MAX_WEIGHT):
            raise OptionError(
                f"shaping_weight must be from 0 to {MAX_WEIGHT:,}, not {brief(weight)}"
            )
        for name, given in {"shaping_weight": weight, "potential": potential}.items():
            if given is not None and self._reward != SHAPED:
                logger.warning("%s does nothing with the reward %r", name, REWARDS[self._reward])
        self._shapings: list[_Shaping] = []  # by variant
        for blank in self.blanks:
            usual, usual_weight = shaping.default(blank) if shaping else ("points", 1.0)
            name = potential or usual
            own_weight = (usual_weight if name == usual else 1) if weight is None else weight
            own_gamma = 1 if name in getattr(shaping, "UNDISCOUNTED", ()) else gamma
            self._shapings.append(_Shaping(name, float(own_weight), float(own_gamma)))
        self.potential = one_or_all(each.potential for each in self._shapings)
        self.shaping_weight = one_or_all(each.weight for each in self._shapings)

    @cached_property
    def lookup(self) -> np.ndarray:
        """What the potential reads. Envs share it, and a pickle leaves it out."""
        makers = (self._potentials[each.potential] for each in self._shapings)
        make = next(filter(None, makers), None) if self._reward == SHAPED else None
        found: np.ndarray = make() if make else np.empty(0, np.uint8)
        return found

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "lookup"}

    def games(self) -> list[Game]:
        """A game by each set of rules that an episode may have."""
        return [new_game(self.game, seed=0, **rules) for rules in self.variants]

    def new_game(self, seed: int) -> Game:
        """The game that this `seed` deals, by the rules that it draws."""
        rules = self.variants[drawn_variant(checked_seed(seed), len(self.variants))]
        return new_game(self.game, seed=seed, **rules)

    def draws(self) -> Draws:
        """What episodes draw their rules from. It has no opponents yet."""
        settings = self.episodes(len(self.variants))
        for episode, shaping in zip(settings, self._shapings, strict=True):
            self._write_shaping(episode, shaping)
        rows = self.blanks.view(np.uint8).reshape(len(self.blanks), -1)
        places = np.flatnonzero((rows != rows[0]).any(axis=0))
        differing = np.ascontiguousarray(rows[:, places])
        return Draws(settings, places, differing, np.empty(0), np.empty((0, 0), np.int64))

    def _write_shaping(self, episodes: np.ndarray, shaping: "_Shaping") -> None:
        episodes["potential"] = list(self._potentials).index(shaping.potential)
        episodes["shaping_weight"], episodes["gamma"] = shaping.weight, shaping.gamma

    def observation_space(self) -> spaces.Space[Any]:
        """That of one game."""
        return self.view.space()

    def keyed(self, observation: Any, mask: Any) -> Any:
        """An `observation` and its `mask` as `mask_in_observation` asks for them."""
        return self.view.keyed(observation, mask)

    def action_space(self) -> "spaces.Discrete[np.int64]":  # generic from Gymnasium 1.2.2
        """That of one game."""
        return spaces.Discrete(len(self.moves))

    def episodes(self, count: int, max_steps: int | None = None) -> np.ndarray:
        """Episodes with these settings, yet to be started."""
        episodes = np.zeros(count, EPISODE)
        self._write_shaping(episodes, self._shapings[0])
        episodes["reward"], episodes["useful_mask"] = self._reward, self.view.mask == "useful"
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


class _Shaping(NamedTuple):
    potential: str
    weight: float
    gamma: float


def usual_options(game: str, players: int | None, options: dict[str, Any]) -> dict[str, Any]:
    """The options of an env with several seats: as many as the game usually has, by default."""
    return {**game_spec(game).usual, **({} if players is None else {"players": players}), **options}
