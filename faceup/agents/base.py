"""The two contracts: an agent moves in one game, and a policy in a batch of states."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from faceup.errors import IllegalMoveError, OpponentError, OptionError
from faceup.games import Game, new_game
from faceup.games.base import states_of
from faceup.games.kernels import legal_moves
from faceup.games.rng import below, checked_seed, derive
from faceup.games.spec import specs_with
from faceup.games.state import MAX_MOVES, NOTHING, Array
from faceup.jit import Specialised, kernel, scratch


@runtime_checkable
class Agent(Protocol):
    """Any object with `choose`. It may also have a `name`, and `reseed(seed)`.

    The env, the arena, the terminal and the server all ask an agent in the same way. `reseed` is
    called before its first move of each game.
    """

    def choose(self, game: Game) -> str | int:
        """A legal move, by name or action. `game` is a sample, which the agent may play on."""


@dataclass(frozen=True)
class Advice:
    """What a move is worth to its mover.

    Attributes:
        move: Its name.
        value: The mover's expected result after it: in 13, the chance of winning.
        exact: Whether that was solved to the end of the game, and is no estimate.
    """

    move: str
    value: float
    exact: bool = False


class Policy(ABC):
    """A way to play one set of rules, many games at once. It keeps no state between calls.

    Attributes:
        searches: Whether a move takes a search, so that `regret` asks it only for a sample.
    """

    searches = False

    @abstractmethod
    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """A legal action for each of the unfinished `states`. Its `seeds` decide any luck."""

    def advise(self, game: Game, seed: int) -> list[Advice]:
        """Every legal move of `game` with its value, in action order. `seed` decides any luck."""
        raise OpponentError("this agent does not value moves; use `expert` or `champion`")

    def values(self, states: np.ndarray) -> np.ndarray:
        """Each seat's expected result in each of the `states`, which may be pending or over."""
        raise OpponentError("this agent does not value positions; use `expert` or a TD opponent")


class CompiledPolicy(Policy):
    """A policy that runs kernels, which check nothing, so it checks their input first."""

    state_type: Any = None
    """Of the game that it plays. With None it takes any game's states."""

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        states, seeds = np.ascontiguousarray(states), np.ascontiguousarray(seeds)
        self.check(states)
        if seeds.shape != states.shape or (seeds.size and seeds.dtype.kind not in "iu"):
            raise OptionError(
                f"expected a whole number as the seed of each of {len(states)} states"
            )
        return self.act_unchecked(states, seeds.astype(np.int64))

    def check(self, states: np.ndarray) -> None:
        check_states(states, self.state_type)

    @abstractmethod
    def act_unchecked(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """`act`, for a caller that has made sure of its arguments."""


class KernelPolicy(CompiledPolicy):
    """A policy that is one kernel.

    Args:
        act: The kernel `act(states, seeds, actions, *arguments)`, which fills `actions`.
        *arguments: What else it takes, such as weights.
        state_type: The `STATE` of the game that it plays, unless it plays any.
    """

    _deterministic: Callable[..., None] | None = None

    def __init__(self, act: Callable[..., None], *arguments: Any, state_type: Any = None) -> None:
        self._act, self._arguments, self.state_type = act, arguments, state_type
        self._code: dict[Any, Specialised] = {}  # by the type of state

    def as_kernel(self) -> tuple[Callable[..., None], tuple[Any, ...]]:
        """The kernel and its other arguments, for one thread to call from compiled code."""
        return self._act, self._arguments

    def act_unchecked(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """`act`, for `states` and `seeds` that the caller has checked and made contiguous."""
        actions, (act, arguments) = np.empty(len(states), np.int64), self.as_kernel()
        if states.dtype not in self._code:
            self._code[states.dtype] = Specialised(act)
        self._code[states.dtype](states, seeds, actions, *arguments)
        return actions

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_code": {}}


def deterministic(policy: KernelPolicy) -> KernelPolicy:
    """Vouch that a policy's kernel reads no seed and nothing hidden. Envs then draw no sample."""
    policy._deterministic = policy._act
    return policy


def takes_luck(policy: KernelPolicy | None, act: Callable[..., None] | None) -> bool:
    """Whether the kernel that a policy now gives needs seeds, and samples for the true states."""
    return policy is None or policy._deterministic is not act


class PolicyAgent:
    """An agent made of policies, one for each set of rules. `load_opponent` returns one.

    Envs and the arena call its policy for many games at once, unless a subclass has a `choose`
    of its own.

    Args:
        name: What results and errors call it.
        find: From a game to the policy for its rules. It raises `OpponentError` if there is none.
        seed: Decides the luck in `choose` and `advise`. By default it is fresh.
    """

    def __init__(self, name: str, find: Callable[[Game], Policy], seed: int | None = None) -> None:
        self.name = name
        self._find = find
        self._policies: dict[tuple[Any, ...], Policy] = {}
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        """Start its luck again from `seed`."""
        self._seed, self._choices = checked_seed(seed), 0

    def policy(self, game: Game) -> Policy:
        """The policy for the rules of `game`. Raises `OpponentError` if there is none."""
        key = (game.name, *game.rules.values())
        if key not in self._policies:
            self._policies[key] = self._find(game)
        return self._policies[key]

    def choose(self, game: Game) -> str:
        """The name of the move that this agent makes in `game`."""
        policy, seed = self._ready(game)
        states = game.states if isinstance(policy, CompiledPolicy) else game.sample(seed).states
        (action,) = np.asarray(policy.act(states, np.array([seed]))).tolist()
        return game.name_of(action)

    def advise(self, game: Game) -> list[Advice]:
        """Every legal move of `game` with its value, best first."""
        policy, seed = self._ready(game)
        return sorted(policy.advise(game, seed), key=lambda advice: -advice.value)

    def values(self, games: Iterable[Game]) -> np.ndarray:
        """A value network's estimate of each seat's result: in 13, its chance of winning.

        Args:
            games: Positions or afterstates under one set of rules. Each gets a row.
        """
        games = list(games) if isinstance(games, Iterable) else games
        states, first = states_of(games), next(iter(games))
        if any((states[name] != states[name][0]).any() for name in first.spec.rules):
            raise OptionError("expected games with the same rules")
        return self.policy(first).values(states)

    def _ready(self, game: Game) -> tuple[Policy, int]:
        if game.over or game.pending:
            raise IllegalMoveError(
                f"the game is {'over' if game.over else 'pending'}, so there is no move to choose"
            )
        policy = self.policy(game)
        self._choices += 1
        return policy, derive(self._seed, self._choices)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_policies": {}}

    def __repr__(self) -> str:
        return f"<opponent {self.name}>"


def check_states(states: np.ndarray, state_type: Any = None) -> np.ndarray:
    """Return `states` if a kernel may choose a move in each."""
    ours = state_type is None or states.dtype == state_type
    if states.ndim != 1 or not ours or not (specs := specs_with(states.dtype)):
        raise OpponentError("expected an array of states of the game that this policy plays")
    # A state that is yet to be dealt has no stream. In some games neither has the deal of seed 0.
    undealt = not states["stream"].all() and new_game(specs[0].name, seed=0).state["stream"]
    if undealt or not _all_wait_for_a_move(states):
        raise IllegalMoveError(
            "the game is over, pending or not dealt, so there is no move to choose"
        )
    return states


@kernel
def _all_wait_for_a_move(states: Array) -> bool:
    moves = scratch(MAX_MOVES, np.int64)
    for state in states:
        if state.pending != NOTHING or not legal_moves(state, moves):
            return False
    return True


@kernel
def act_randomly(states: Array, seeds: Array, actions: Array) -> None:
    """`random`, for every game: any legal move, each as likely as the next."""
    moves = scratch(MAX_MOVES, np.int64)
    for index in range(len(states)):
        count = legal_moves(states[index], moves)
        actions[index] = moves[below(seeds[index], 0, count)]
