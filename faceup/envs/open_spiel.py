"""13 as an OpenSpiel game, over the same kernels. Importing this registers `faceup_thirteen`.

Chance is explicit, a card at a time, from the deal on. The deck's order is not decided until a
card is turned, so the game has perfect information.
"""

from typing import Any

import numpy as np

from faceup.errors import FaceupError, IllegalMoveError, OptionError
from faceup.games import Game, blank_state, game_at, game_spec, kernels
from faceup.games.cards import RANK_NAMES
from faceup.games.encoding import observation_size
from faceup.games.state import MAX_SEATS, NOBODY, NOTHING, rule_fields
from faceup.games.thirteen import RECALL_LIMIT, moves, rules

try:
    import pyspiel
except ImportError:
    raise FaceupError("this needs the openspiel extra; run `pip install open_spiel`") from None

NAME = "faceup_thirteen"
_SPEC = game_spec("thirteen")
_BY_DECKS = -1  # in place of a `pair_limit` of None, which OpenSpiel's parameters can't hold
_PARAMETERS = vars(_SPEC.configure(_SPEC.usual)) | {"pair_limit": _BY_DECKS}


def _game_type(alone: bool) -> Any:
    kinds = pyspiel.GameType
    return pyspiel.GameType(
        short_name=NAME,
        long_name="13",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.PERFECT_INFORMATION,
        utility=kinds.Utility.GENERAL_SUM if alone else kinds.Utility.ZERO_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=MAX_SEATS,
        min_num_players=1,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_PARAMETERS,
    )


class ThirteenGame(pyspiel.Game):  # type: ignore[misc]
    """The winner gets 1 and the others share -1. Alone, a loss is worth 0."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        given = _PARAMETERS | (params or {})
        by_decks = {"pair_limit": None} if given["pair_limit"] == _BY_DECKS else {}
        self.rules = vars(_SPEC.configure(given | by_decks))
        players, decks = self.rules["players"], self.rules["decks"]
        # A turn has a set and an `end`. Each other move clears cards or is limited, and a
        # `fill` deals at least one card.
        sets = (220 * decks + 10 * RECALL_LIMIT) // moves.TARGET
        others = 3 * decks + self.rules["pair_limit"] + 2 + RECALL_LIMIT + 2
        info = pyspiel.GameInfo(
            num_distinct_actions=moves.MOVES,
            max_chance_outcomes=moves.RANKS,
            num_players=players,
            min_utility=0.0 if players == 1 else -1 / (players - 1),
            max_utility=1.0,
            utility_sum=None if players == 1 else 0.0,
            max_game_length=2 * sets + others + self._most_draws(),
        )
        super().__init__(_game_type(players == 1), info, given)

    def __reduce__(self) -> tuple[Any, ...]:
        return ThirteenGame, (self.get_parameters(),)  # OpenSpiel's own way skips `__init__`

    def new_initial_state(self) -> "ThirteenState":
        return ThirteenState(self)

    def max_chance_nodes_in_history(self) -> int:
        deals = 20 * self.rules["table_size"]  # even of nine cards, few offer no move
        return int(self._most_draws() + RECALL_LIMIT + deals)

    def _most_draws(self) -> int:
        returns = 2 * (self.rules["pair_limit"] + 2)  # of the jokers, to the deck
        return int(52 * self.rules["decks"] + 2 + returns)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer":
        return _Observer(bool(iig_obs_type and iig_obs_type.perfect_recall))


class ThirteenState(pyspiel.State):  # type: ignore[misc]
    """The deal is a `fill` of the empty table."""

    def __init__(self, game: ThirteenGame) -> None:
        super().__init__(game)
        self._states = np.full(1, blank_state("thirteen", **game.rules))
        self._start_the_deal()

    def game(self) -> Game:
        """The position, for faceup's own agents."""
        return game_at(self._states[0]).sample()

    def current_player(self) -> int:
        return self._player

    def is_terminal(self) -> bool:
        return bool(self._player == pyspiel.PlayerId.TERMINAL)

    def returns(self) -> list[float]:
        players, winner = int(self._states["players"][0]), self._states["winner"][0]
        loss = 0.0 if winner == NOBODY or players == 1 else -1 / (players - 1)
        return [1.0 if seat == winner else loss for seat in range(players)]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if self._player != pyspiel.PlayerId.CHANCE:
            return []
        ranks, odds = np.empty(moves.RANKS, np.int64), np.empty(moves.RANKS)
        count = rules.outcomes(self._states[0], ranks, odds)
        return list(zip(ranks[:count].tolist(), odds[:count].tolist(), strict=True))

    def _legal_actions(self, player: int) -> list[int]:
        return kernels.listed(rules.legal_moves, self._states[0])

    def _apply_action(self, action: int) -> None:
        state = self._states[0]
        if self._player == pyspiel.PlayerId.CHANCE:
            if action not in dict(self.chance_outcomes()):
                raise IllegalMoveError(f"chance can't turn the rank {action} now")
            dealing = not state["moves"] and rules.empty_spaces(state) > 1
            (rules.lay if dealing else rules.reveal)(state, action)
        elif self._player >= 0 and 0 <= action < moves.MOVES and not rules.refusal(state, action):
            rules.begin(state, action)
        else:
            raise IllegalMoveError(f"action {action} is not legal now")
        if state["ending"] and not state["moves"]:  # the deal offers no move
            self._start_the_deal()
        else:
            self._update_player()

    def _action_to_string(self, player: int, action: int) -> str:
        return f"turn {RANK_NAMES[action]}" if player < 0 else moves.NAMES[action]

    def _start_the_deal(self) -> None:
        rules.gather(self._states[0], 0)
        self._states["pending"] = moves.FILL
        self._update_player()

    def _update_player(self) -> None:
        state = self._states[0]
        self._player = int(state["seat"])
        if state["ending"]:
            self._player = int(pyspiel.PlayerId.TERMINAL)
        elif state["pending"] != NOTHING:
            self._player = int(pyspiel.PlayerId.CHANCE)

    def __str__(self) -> str:
        state = self._states[0]
        unshown = ["stream", "moves", "drawn", *dict(rule_fields(_SPEC.config))]
        shown = [name for name in state.dtype.names if name not in unshown]
        return "\n".join(f"{name} {state[name].tolist()}" for name in shown)


class _Observer:
    def __init__(self, recall: bool) -> None:
        self._recall = recall
        self.tensor = np.zeros(observation_size(blank_state("thirteen"), True), np.float32)
        self.dict = {"observation": self.tensor}

    def set_from(self, state: ThirteenState, player: int) -> None:
        if player not in range(state.num_players()):
            raise OptionError(f"this game has no player {player}")
        kernels.observe(state._states[0], player, self.tensor)

    def string_from(self, state: ThirteenState, player: int) -> str:
        # A history alone would not do, since a state from `state_of` has none.
        return f"{state.history_str()}\n{state}" if self._recall else str(state)


def state_of(game: Game) -> ThirteenState:
    """A `game` of 13 as an OpenSpiel state with no history, for OpenSpiel's bots to move in."""
    if not isinstance(game, Game) or game.name != "thirteen":
        raise OptionError("only a game of 13 has an OpenSpiel state")
    state: ThirteenState = pyspiel.load_game(NAME, game.rules).new_initial_state()
    state._states[0] = game.sample(0).state
    state._update_player()
    return state


pyspiel.register_game(_game_type(alone=False), ThirteenGame)
