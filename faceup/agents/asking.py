"""The one way to ask an agent: what it sees, how it is seeded and timed, and what it may answer."""

import ctypes
import operator
import random
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np

from faceup.agents.base import Agent, KernelPolicy, Policy, PolicyAgent, RecurrentPolicy
from faceup.errors import FaceupError, IllegalChoiceError, OpponentError
from faceup.games import Game
from faceup.games.rng import derive
from faceup.jit import compilations, kernel
from faceup.values import brief

AGENTS = 0xA6E175  # the root of the seeds that agents meet on a deal; no deal draws on it
BEFORE_THE_GAME = -2  # as a count of moves

_generators_lock = threading.RLock()


@kernel
def seeds_at(stream: int, moves: int) -> tuple[int, int]:
    """The seed of the sample that an agent is shown after so many moves, and of its choice."""
    seed = derive(stream, moves)
    return derive(seed, 0), derive(seed, 1)


class Seeds(NamedTuple):
    """The luck that an agent meets in one move."""

    sample: int
    choice: int  # for a policy
    game: int | None = None  # for `reseed`, at an agent's first move

    @classmethod
    def of(cls, game: Game, stream: int, first: bool) -> Self:
        seeds = cls(*seeds_at(stream, game.state["moves"]))
        return seeds.first_of(stream, game.seat) if first else seeds

    def first_of(self, stream: int, seat: int) -> Self:
        return self._replace(game=derive(seeds_at(stream, BEFORE_THE_GAME)[1], seat))


@contextmanager
def seeded_generators(seed: int) -> Iterator[None]:
    """Seed the global generators of Python, NumPy and torch, and put them back afterwards."""
    torch = sys.modules.get("torch")  # an agent that uses it has imported it
    of_torch = [torch.default_generator, *torch.cuda.default_generators] if torch else []
    with _generators_lock:
        python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)
        torch_states = [generator.get_state() for generator in of_torch]
        try:
            random.seed(seed)
            np.random.seed(seed % 2**32)
            for generator in of_torch:
                generator.manual_seed(seed)
            yield
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)
            for generator, state in zip(of_torch, torch_states, strict=True):
                generator.set_state(state)


@dataclass
class Stopwatch:
    """Times moves by the thread's CPU time, which other work on the machine hardly changes."""

    seconds: float = 0.0
    moves: int = 0

    def time(self, moves: int, choose: Callable[..., Any], *arguments: Any) -> Any:
        """Make a call that chooses so many moves. It is not counted if it had to compile."""
        compiled, start = compilations(), time.thread_time()
        choice = choose(*arguments)
        if compiled == compilations():
            self.seconds += time.thread_time() - start
            self.moves += moves
        return choice

    @property
    def ms_per_move(self) -> float:
        return 1000 * self.seconds / max(1, self.moves)

    def __add__(self, other: "Stopwatch") -> "Stopwatch":
        return Stopwatch(self.seconds + other.seconds, self.moves + other.moves)


class _TooSlow(Exception):
    """A call has not returned in its time."""


def _call_within(seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
    """Make a call in a thread of its own, and raise `_TooSlow` rather than wait any longer."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=run, name="faceup-agent", daemon=True)
    thread.start()
    if wait([future], seconds).done:
        return future.result()
    # This ends a loop in Python. A thread that is blocked can't be ended, but costs no time.
    ctypes.pythonapi.PyThreadState_SetAsyncExc(
        ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
    )
    raise _TooSlow(f"took more than {seconds:g} s")


def moves_by_policy(agent: object) -> bool:
    """Whether an agent's policy makes its very moves, so that it can move in batches."""
    return isinstance(agent, PolicyAgent) and agent.moves_by_policy


class SeatedAgent:
    """An agent, ready to play by one set of rules. One that can't is refused at once.

    Whatever it does wrong raises an `OpponentError` that names it, and changes no game.

    The arena gives it a `stopwatch`, and perhaps `move_seconds` as a limit. The arena also seeds
    the global generators, once a game. Without a stopwatch they are seeded here for each move.
    """

    def __init__(
        self,
        agent: Agent | Policy,
        like: Game,
        name: str | None = None,
        stopwatch: Stopwatch | None = None,
        move_seconds: float | None = None,
    ) -> None:
        self.agent: Any = agent
        self.name = name or str(getattr(agent, "name", type(agent).__name__))
        self._like, self._stopwatch = like.sample(0), stopwatch
        self._move_seconds = None if self.compiled else move_seconds  # a kernel can't be stopped
        self._is_warm = self.compiled  # any other may load a model in its first call

    @cached_property
    def policy(self) -> Policy | None:
        """None if it moves in one game at a time."""
        if moves_by_policy(self.agent):
            found: Policy = self.agent.policy(self._like)
            return found
        return None if isinstance(self.agent, Agent) else self.agent

    @property
    def compiled(self) -> bool:
        """Whether it runs only kernels, which never hang or draw on a global generator."""
        return self.policy is not None and self.policy.compiled

    @property
    def batched(self) -> bool:
        return self.policy is not None and self.policy.batched

    @cached_property
    def kernel(self) -> KernelPolicy | None:
        """Its policy, if compiled code can ask it."""
        if not (isinstance(self.policy, KernelPolicy) and self.policy.is_one_kernel):
            return None
        self.policy.check(self._like.states)  # once, since every later state has these rules
        return self.policy

    def ask(self, game: Game, seeds: Seeds) -> int:
        """Show the agent a sample of an unfinished game, and return its action if that is legal."""
        sample = game.sample(seeds.sample)
        if isinstance(self.policy, RecurrentPolicy):
            choose = self.policy.act_after_history
        elif self.policy is None:
            choose = self.agent.choose
        else:
            return self.checked(game, self.act(sample.states, np.array([seeds.choice])).item())
        if seeds.game is not None and (reseed := getattr(self.agent, "reseed", None)):
            self._guarded(game.states, reseed, seeds.game)
        answer = self._guarded(game.states, self._choose, 1, seeds.choice, choose, sample)
        return self.checked(game, answer)

    def act(self, samples: np.ndarray, seeds: np.ndarray, memories: Any = None) -> np.ndarray:
        """A policy's action for each sample. They are whole numbers, but may be illegal.

        A `RecurrentPolicy` updates its `memories`. Without them it plays only a first move.
        """
        policy: Any = self.policy
        act, seeds_or_memories = self.kernel.act_unchecked if self.kernel else policy.act, seeds
        if memories is not None:
            act, seeds_or_memories = policy.act_and_remember, memories
        choose = partial(self._choose, len(seeds), seeds.item(0), act, samples, seeds_or_memories)
        actions: np.ndarray = self._guarded(samples, lambda: np.asarray(choose()))
        if actions.shape != seeds.shape or actions.dtype.kind not in "iu":
            raise IllegalChoiceError(
                f"{self.name} chose {brief(actions.tolist())} for a batch of {len(seeds)}, but "
                f"each game needs one whole number, at move {samples['moves'][0] + 1}"
            )
        return actions.astype(np.int64, order="C", copy=False)

    def memory_of(self, game: Game, seat: int) -> Any:
        """What a `RecurrentPolicy` would remember by now, had it played this seat of a game."""
        assert isinstance(self.policy, RecurrentPolicy)
        recall = self.policy.memory_after_history
        return self._guarded(game.states, self._choose, 1, 0, recall, game, seat)

    def checked(self, game: Game, answer: Any) -> int:
        """The action that an answer stands for. It may not pick its cards, as `fill 8 8` does."""
        move = answer
        with suppress(TypeError):  # an array or tensor of one whole number is an action too
            move = answer if isinstance(answer, str | int) else operator.index(answer)
        try:
            action = game.MOVES.index(game.name_of(move))
            if not (reason := game.why_not(action)):
                return action
        except FaceupError as error:
            reason = str(error)
        where = f"at move {game.state['moves'] + 1}"
        raise IllegalChoiceError(f"{self.name} chose {brief(answer)}, but {reason}, {where}")

    def _choose(self, games: int, seed: int, choose: Callable[..., Any], *arguments: Any) -> Any:
        """Every call that chooses goes through here, to be timed or to have its luck seeded."""
        if self._stopwatch:
            # A batch makes a move look cheap, so it counts only for a policy that needs batches.
            timed, self._is_warm = self._is_warm and (games == 1 or self.batched), True
            return self._stopwatch.time(games, choose, *arguments) if timed else choose(*arguments)
        if self.compiled:
            return choose(*arguments)
        with seeded_generators(seed):
            return choose(*arguments)

    def _guarded(self, states: np.ndarray, function: Callable[..., Any], *arguments: Any) -> Any:
        """Run the agent's own code, and blame it by name for an error or for being too slow."""
        try:
            if self._move_seconds is None:
                return function(*arguments)
            return _call_within(self._move_seconds, function, *arguments)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            message = " ".join(str(error).split())[:200]
            raised = f"raised {type(error).__name__}: {message}".removesuffix(": ")
            fault = message if isinstance(error, _TooSlow) else raised
            raise OpponentError(f"{self.name} {fault}, at move {states['moves'][0] + 1}") from error

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("policy", "kernel")}
