"""The two contracts: an agent moves in one game, and a policy in a batch of states."""

import inspect
import logging
import multiprocessing
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Protocol, runtime_checkable

import numpy as np

from faceup.errors import IllegalMoveError, OpponentError, OptionError
from faceup.games import Game, GameArray, new_game, positions
from faceup.games.kernels import legal_moves
from faceup.games.rng import below, checked_seed, derive, seeds_from
from faceup.games.spec import specs_with
from faceup.games.state import MAX_MOVES, NOTHING, Array, copied
from faceup.jit import Specialised, kernel, scratch

_MOST_REMEMBERED = 10_000
_NO_HISTORY = (
    "an agent with a memory needs the game so far, and a position has no history; "
    "give it a game that was played from its deal, or a record"
)

logger = logging.getLogger(__name__)
_warned: deque[tuple[str, str]] = deque(maxlen=100)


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
        compiled: Whether it spends its time in kernels. Threads may then share it, and the arena
            gives it no time limit, since a kernel can't be stopped.
        batched: Whether a call costs more than its games, so that the arena gives it many at once.
        file: The file of its network, if it has one, which says what rules it has learnt.
    """

    searches = False
    compiled = False
    batched = False
    file: Any = None

    @abstractmethod
    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """A legal action for each of the unfinished `states`. Its `seeds` decide any luck."""

    def advise(self, game: Game, seed: int) -> list[Advice]:
        """Every legal move of `game` with its value, in action order. `seed` decides any luck."""
        raise OpponentError("this agent does not value moves; use `expert` or `champion`")

    def values(self, states: np.ndarray) -> np.ndarray:
        """Each seat's expected result in each of the `states`, which may be pending or over."""
        raise OpponentError("this agent does not value positions; use `expert` or a TD opponent")

    def unlearnt(self, game: Game) -> str | None:
        """How the rules of `game` differ from those that its network has learnt, if they do."""
        return self.file.mismatch(game) if self.file else None


class RecurrentPolicy(Policy):
    """A policy whose caller keeps a memory for it, for each game and seat."""

    def __init__(self) -> None:
        self._remembered: dict[bytes, np.ndarray] = {}  # by a digest of the positions before

    @abstractmethod
    def new_memories(self, states: np.ndarray) -> np.ndarray:
        """What it starts with, for each of these games."""

    @abstractmethod
    def act_and_remember(self, states: np.ndarray, memories: np.ndarray) -> np.ndarray:
        """As `act`, and it brings each game's one of `memories` up to date."""

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        states = check_states(states)
        if states["moves"].any():
            raise OpponentError(_NO_HISTORY)
        return self.act_and_remember(states, self.new_memories(states))

    def act_after_history(self, game: Game) -> Any:
        """Its action, with the memory that it would have from its seat's earlier moves.

        So a caller need keep nothing, through a restart or a move taken back.
        """
        memories, path = self._recall(game, game.seat)
        (action,) = self.act_and_remember(game.states, memories).tolist()
        path.update(game.key())
        self._remembered[path.digest()] = memories
        return action

    def memory_after_history(self, game: Game, seat: int) -> np.ndarray:
        """The memory that it would have by now, had it made the moves of this `seat`."""
        return self._recall(game, seat)[0]

    def _recall(self, game: Game, seat: int) -> tuple[np.ndarray, Any]:
        """That memory, and a running hash of the positions that led to it."""
        if not game.has_record:
            raise OpponentError(_NO_HISTORY)
        if len(self._remembered) > _MOST_REMEMBERED:
            self._remembered = {}
        remembered, memories, path = self._remembered, self.new_memories(game.states), sha256()
        for earlier in list(positions(game))[:-1]:
            if earlier.seat == seat:
                path.update(earlier.key())
                if path.digest() not in remembered:
                    self.act_and_remember(earlier.states, memories)
                    remembered[path.digest()] = memories
                memories = remembered[path.digest()].copy()
        return memories, path

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_remembered": {}}


class KernelPolicy(Policy):
    """A policy that is one kernel, which an env calls from inside its compiled step.

    Args:
        act: The kernel `act(states, seeds, actions, *arguments)`, which fills `actions`.
        *arguments: What else it takes, such as weights.
        state_type: The `STATE` of the game that it plays, unless it plays any.
        deterministic: Whether the kernel reads no seed and nothing hidden. Envs then save the
            time of drawing a sample for it.
    """

    compiled = True
    state_type: Any = None

    def __init__(
        self,
        act: Callable[..., None],
        *arguments: Any,
        state_type: Any = None,
        deterministic: bool = False,
    ) -> None:
        self._act, self._arguments = act, arguments
        self.state_type, self.deterministic = state_type, deterministic
        self._code: dict[Any, Specialised] = {}  # by the type of state

    @property
    def is_one_kernel(self) -> bool:
        """Whether `as_kernel` makes its very moves. Not if a subclass acts in its own way."""
        inherited = _inherits(self, KernelPolicy, "act", "act_unchecked")
        return inherited and hasattr(self.as_kernel()[0], "py_func")  # nor if it is interpreted

    def as_kernel(self) -> tuple[Callable[..., None], tuple[Any, ...]]:
        """The kernel and its other arguments, for one thread to call from compiled code."""
        return self._act, self._arguments

    def check(self, states: np.ndarray) -> None:
        """Refuse `states` in which its kernel, which checks nothing, can't choose a move."""
        check_states(states, self.state_type)

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        return self.act_unchecked(*checked_batch(states, seeds, self.state_type))

    def act_unchecked(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """`act`, for `states` and `seeds` that the caller has checked and made contiguous."""
        actions, (act, arguments) = np.empty(len(states), np.int64), self.as_kernel()
        if states.dtype not in self._code:
            self._code[states.dtype] = Specialised(act)
        self._code[states.dtype](states, seeds, actions, *arguments)
        return actions

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_code": {}}


class PolicyAgent:
    """An agent made of policies, one for each set of rules. `load_opponent` returns one.

    Envs and the arena call its policy for many games at once, unless a subclass has a `choose`
    of its own.

    Args:
        name: What results and errors call it.
        find: From a game to the policy for its rules. It raises `OpponentError` if there is none.
        seed: Decides the luck in `choose` and `advise`. By default it is fresh.
    """

    trained_on: Game | None = None
    """For an SB3 model, a game by the rules of its env. The arena plays those by default."""

    def __init__(self, name: str, find: Callable[[Game], Policy], seed: int | None = None) -> None:
        self.name = name
        self._find = find
        self._policies: dict[tuple[Any, ...], Policy] = {}
        self.reseed(seed)

    @property
    def moves_by_policy(self) -> bool:
        """Whether its policy makes its very moves, so that it can move in batches."""
        return _inherits(self, PolicyAgent, "choose")

    def reseed(self, seed: int | None) -> None:
        """Start its luck again from `seed`."""
        self._seed, self._choices = checked_seed(seed), 0

    def policy(self, game: Game | GameArray) -> Policy:
        """The policy for the rules of `game`. Raises `OpponentError` if there is none."""
        key = (game.spec.name, *game.rules.values())
        if key not in self._policies:
            like = game if isinstance(game, Game) else new_game(key[0], seed=0, **game.rules)
            policy = self._policies[key] = self._find(like)
            if unlearnt := policy.unlearnt(like):
                _warn_once(self.name, policy.file.source, unlearnt)
        return self._policies[key]

    def choose(self, game: Game) -> str:
        """The name of the move that this agent makes in `game`."""
        policy, seed = self._policy_and_seed(game)
        if isinstance(policy, RecurrentPolicy):
            return game.name_of(policy.act_after_history(game.sample(seed)))
        (action,) = np.asarray(policy.act(game.sample(seed).states, np.array([seed]))).tolist()
        return game.name_of(action)

    def act(self, games: GameArray) -> np.ndarray:
        """The action that its policy takes in each of `games`. It is shown a sample of each.

        An array has no history, so an agent that remembers is refused once a move has been made.
        """
        self._choices += 1
        seed = derive(self._seed, self._choices)
        seeds = seeds_from(seed, len(games))
        policy, samples = self.policy(games), as_batch(games.sample(seed))
        return np.asarray(policy.act(samples, seeds)) if len(games) else np.empty(0, np.int64)

    def advise(self, game: Game) -> list[Advice]:
        """Every legal move of `game` with its value, best first."""
        policy, seed = self._policy_and_seed(game)
        return sorted(policy.advise(game, seed), key=lambda advice: -advice.value)

    def values(self, games: GameArray | Iterable[Game]) -> np.ndarray:
        """A value network's estimate of each seat's result: in 13, its chance of winning.

        Args:
            games: Positions or afterstates under one set of rules. Each gets a row.
        """
        array = games if isinstance(games, GameArray) else GameArray(games)
        values = self.policy(array).values(array.states)
        return values.reshape(array.scores.shape)  # an empty array has its seats too

    def _policy_and_seed(self, game: Game) -> tuple[Policy, int]:
        if game.over or game.pending:
            stage = "over" if game.over else "pending"
            raise IllegalMoveError(f"the game is {stage}, so there is no move to choose")
        policy = self.policy(game)
        self._choices += 1
        return policy, derive(self._seed, self._choices)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_policies": {}}

    def __repr__(self) -> str:
        return f"<opponent {self.name}>"


def _warn_once(agent: str, source: str, unlearnt: str) -> None:
    """Once for each network and set of rules, and not in a worker, which would only repeat it."""
    if (source, unlearnt) not in _warned and not multiprocessing.parent_process():
        _warned.append((source, unlearnt))
        logger.warning("%s %s. It may play these badly.", agent, unlearnt)


def _inherits(thing: object, base: type, *methods: str) -> bool:
    return all(inspect.getattr_static(thing, name) is vars(base)[name] for name in methods)


def checked_batch(
    states: np.ndarray, seeds: np.ndarray, state_type: Any
) -> tuple[np.ndarray, np.ndarray]:
    """The arguments of `Policy.act`, as a kernel may be given them."""
    states, seeds = check_states(states, state_type), np.asarray(seeds)
    if seeds.shape != states.shape or (seeds.size and seeds.dtype.kind not in "iu"):
        raise OptionError(f"expected a whole number as the seed of each of {len(states)} states")
    return states, seeds.astype(np.int64)


def as_batch(states: np.ndarray | GameArray) -> np.ndarray:
    """States as kernels are compiled for them. A read-only array would be another type."""
    array = np.ascontiguousarray(states)
    return array if array.flags.writeable else copied(array)


def check_states(states: np.ndarray, state_type: Any = None) -> np.ndarray:
    """Return `states` if a kernel may choose a move in each."""
    states = as_batch(states)
    right_type = state_type is None or states.dtype == state_type
    if states.ndim != 1 or not right_type or not (specs := specs_with(states.dtype)):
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
