"""The one way to ask an agent: what it sees, how it is seeded, and what it may answer."""

import operator
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from faceup.agents.base import Agent, KernelPolicy, Policy, PolicyAgent, RecurrentPolicy
from faceup.errors import FaceupError, IllegalChoiceError, OpponentError
from faceup.games import Game
from faceup.games.rng import derive
from faceup.jit import kernel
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


def moves_by_policy(agent: object) -> bool:
    """Whether an agent's policy makes its very moves, so that it can move in batches."""
    return isinstance(agent, PolicyAgent) and agent.moves_by_policy


def agent_name(agent: object) -> str:
    return str(getattr(agent, "name", type(agent).__name__))


class SeatedAgent:
    """An agent, ready to play by one set of rules. One that can't is refused at once.

    Whatever it does wrong raises an `OpponentError` that names it, and changes no game.
    """

    def __init__(self, agent: Agent | Policy, like: Game, name: str | None = None) -> None:
        self.agent: Any = agent
        self.name, self._like = name or agent_name(agent), like.sample(0)
        _ = self.policy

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
        try:
            if seeds.game is not None and (reseed := getattr(self.agent, "reseed", None)):
                reseed(seeds.game)
            answer = self._call(seeds.choice, choose, sample)
        except BaseException as error:
            raise self._failure(error, game.state["moves"]) from error
        return self.checked(game, answer)

    def act(self, samples: np.ndarray, seeds: np.ndarray, memories: Any = None) -> np.ndarray:
        """A policy's action for each sample. They are whole numbers, but may be illegal.

        A `RecurrentPolicy` updates its `memories`. Without them it plays only a first move.
        """
        policy: Any = self.policy
        act, given = self.kernel.act_unchecked if self.kernel else policy.act, seeds
        if memories is not None:
            act, given = policy.act_and_remember, memories
        try:
            actions = np.asarray(self._call(seeds.item(0), act, samples, given))
        except BaseException as error:
            raise self._failure(error, samples["moves"][0]) from error
        if actions.shape != seeds.shape or actions.dtype.kind not in "iu":
            raise IllegalChoiceError(
                f"{self.name} chose {brief(actions.tolist())} for a batch of {len(seeds)}, but "
                f"each game needs one whole number, at move {samples['moves'][0] + 1}"
            )
        return actions.astype(np.int64, order="C", copy=False)

    def memory_of(self, game: Game, seat: int) -> np.ndarray:
        """What a `RecurrentPolicy` would remember by now, had it played this seat of a game."""
        assert isinstance(self.policy, RecurrentPolicy)
        try:
            memory: np.ndarray = self._call(0, self.policy.memory_after_history, game, seat)
        except BaseException as error:
            raise self._failure(error, game.state["moves"]) from error
        return memory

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

    def _call(self, seed: int, function: Callable[..., Any], *arguments: Any) -> Any:
        """Every call that chooses goes through here, so that an agent that samples repeats."""
        if self.compiled:
            return function(*arguments)
        with seeded_generators(seed):
            return function(*arguments)

    def _failure(self, error: BaseException, moves: int) -> OpponentError:
        if isinstance(error, KeyboardInterrupt):
            raise error
        message = " ".join(str(error).split())[:200]
        raised = f"{type(error).__name__}: {message}" if message else type(error).__name__
        return OpponentError(f"{self.name} raised {raised}, at move {moves + 1}")

    def __getstate__(self) -> dict[str, Any]:
        derived = "policy", "kernel"
        return {key: value for key, value in vars(self).items() if key not in derived}
