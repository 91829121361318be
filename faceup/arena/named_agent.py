"""Agents as they travel to a worker, and as they sit at a game there."""

import copy
import ctypes
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any, TypeVar, cast

import cloudpickle
import numpy as np

from faceup.agents import Agent, load_agent
from faceup.agents.asking import SeatedAgent, Seeds, agent_name, moves_by_policy
from faceup.agents.loader import AgentLike, as_agent, is_python_object, under_any_rules
from faceup.arena.deals import Variant
from faceup.arena.executor import unpack
from faceup.errors import OpponentError, OptionError
from faceup.games import Game
from faceup.games.base import stated_rules
from faceup.jit import compilations
from faceup.values import brief, true_or_false

Result = TypeVar("Result")


@dataclass
class Stopwatch:
    """Times moves by the thread's CPU time, which other work on the machine hardly changes."""

    seconds: float = 0.0
    moves: int = 0

    def time(self, choose: Callable[..., Result], *arguments: Any, moves: int = 1) -> Result:
        """Make the call, and count its moves unless it had to wait for compiled code."""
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


class TimedAgent(SeatedAgent):
    """An agent in a seat, for the games of one shard."""

    def __init__(self, agent: Agent, like: Game, name: str, limit: float | None = None) -> None:
        super().__init__(agent, like, name)
        self.stopwatch, self.timing = Stopwatch(), True
        self._warm = self.compiled
        self._limit = None if self._warm else limit  # compiled code can't hang, or be stopped

    def ask(self, game: Game, seeds: Seeds) -> int:
        return self._in_time(partial(super().ask, game, seeds), game.states)

    def act(self, samples: np.ndarray, seeds: np.ndarray, memories: Any = None) -> np.ndarray:
        return self._in_time(partial(super().act, samples, seeds, memories), samples)

    def _in_time(self, call: Callable[[], Result], states: np.ndarray) -> Result:
        if self._limit is None:
            return call()
        try:
            return _within(self._limit, call)
        except TimeoutError:
            raise OpponentError(
                f"{self.name} took more than {self._limit:g} s, at move {states['moves'][0] + 1}"
            ) from None

    def _call(self, seed: int, function: Callable[..., Any], *arguments: Any) -> Any:
        """It needs no `seed`, since the arena seeds the global generators for a whole game."""
        if self.timing and self._warm:
            moves = 1 if isinstance(arguments[0], Game) else len(arguments[0])
            return self.stopwatch.time(function, *arguments, moves=moves)
        self._warm = True  # the first call is not timed, since it may load a model
        return function(*arguments)


def _within(seconds: float, call: Callable[[], Result]) -> Result:
    """Make a call in a thread of its own. Raises `TimeoutError` if it has not returned in time."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(call())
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
    raise TimeoutError


@dataclass(frozen=True)
class NamedAgent:
    """An agent that needs no file of the user's. Text is a `module:name`; bytes, a pickle."""

    name: str
    agent: Agent | str | bytes
    move_seconds: float | None = None
    batched: bool = False  # as in `Policy`
    any_rules: bool = False

    def seated(self, variant: Variant) -> TimedAgent:
        agent = self.agent
        if isinstance(agent, bytes):
            agent = unpack(agent)
        elif isinstance(agent, str):
            agent = load_agent(agent)
            with suppress(Exception):  # where it can be copied, no shard inherits another's state
                agent = agent if self.batched else copy.deepcopy(agent)
        agent = under_any_rules(cast(Agent, agent)) if self.any_rules else cast(Agent, agent)
        return TimedAgent(agent, variant.deal(), self.name, self.move_seconds)

    def __getstate__(self) -> dict[str, Any]:
        """Workers keep what they get, so an agent that may have a state is unpickled anew."""
        if isinstance(self.agent, str | bytes) or moves_by_policy(self.agent):
            return vars(self)
        return vars(self) | {"agent": cloudpickle.dumps(self.agent)}


def load_for(
    source: AgentLike, variant: Variant, move_seconds: float | None = None, any_rules: bool = False
) -> NamedAgent:
    """Load an agent, and refuse it now if it can't play this variant."""
    return _named(source, as_agent(source), variant, move_seconds, any_rules)


def line_up(
    game: str,
    sources: Iterable[AgentLike],
    rules: Mapping[str, Any],
    move_seconds: float | None = None,
    any_rules: bool = False,
) -> tuple[Variant, list[NamedAgent]]:
    """The variant that these agents are to play, and each of them, loaded for it.

    A rule that is not given is that of an SB3 model's env, or else the usual one.
    """
    variant = Variant.of(game, **rules)
    loaded = [(source, as_agent(source)) for source in sources]
    envs = [getattr(agent, "trained_on", None) for _, agent in loaded]
    own = [variant_like(env, rules) for env in envs if env and env.name == variant.game]
    variant = own[0] if own else variant
    if other := next((each for each in own if each != variant), None):
        raise OptionError(
            f"one model was trained on {variant}, and another on {other}; give the rules to play by"
        )
    return variant, [_named(*each, variant, move_seconds, any_rules) for each in loaded]


def variant_like(game: Game, given: Mapping[str, Any]) -> Variant:
    """The variant of this game, but for the rules that are `given`."""
    stated = stated_rules(game.name, game.rules, {})
    # An env may have no move limit, but then an agent's game might never end.
    own = {rule: value for rule, value in stated.items() if value is not None}
    return Variant.of(game.name, **{**own, **given})


def _named(
    source: AgentLike, agent: Agent, variant: Variant, move_seconds: float | None, any_rules: bool
) -> NamedAgent:
    if move_seconds is not None and not (isinstance(move_seconds, Real) and 0 < move_seconds < 1e6):
        raise OptionError(
            f"`move_seconds=` must be above 0 and under 1e6, not {brief(move_seconds)}"
        )
    game, any_rules = variant.deal(), true_or_false("any_rules", any_rules)
    seated = SeatedAgent(under_any_rules(agent) if any_rules else agent, game)
    if seated.compiled:
        with suppress(OpponentError):  # compile here, not in every worker; faults show in play
            seated.act(game.sample(0).states, np.zeros(1, np.int64))
    details = move_seconds, seated.batched, any_rules
    if is_python_object(source):
        return NamedAgent(str(source), str(source), *details)  # a worker imports it
    return NamedAgent(agent_name(agent), agent, *details)
