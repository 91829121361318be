"""Lining up the agents of a measurement: loaded for its rules, and fit to travel to a worker."""

import copy
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

import cloudpickle
import numpy as np

from faceup.agents import Agent, BatchAgent, Policy, PolicyAgent, load_agent
from faceup.agents.asking import SeatedAgent, Stopwatch, moves_by_policy
from faceup.agents.batch_agent import with_view
from faceup.agents.features import chosen_version
from faceup.agents.loader import AgentLike, as_agent, is_python_object, under_any_rules
from faceup.agents.view import View
from faceup.arena.deals import Variant
from faceup.arena.executor import unpack
from faceup.errors import OpponentError, OptionError
from faceup.games import Game
from faceup.tasks import TASKS, Task
from faceup.values import brief, combinations, one_of, true_or_false


@dataclass(frozen=True)
class Entrant:
    """An agent that needs no file of the user's. Text is a `module:name`; bytes, a pickle."""

    name: str
    agent: Agent | str | bytes
    move_seconds: float | None
    any_rules: bool
    batched: bool  # as in `Policy`
    searches: bool

    def seated(self, variant: Variant, stopwatch: Stopwatch | None = None) -> SeatedAgent:
        """The agent in one seat, for the games of one shard."""
        agent: Any = self.agent
        if isinstance(agent, bytes):
            agent = unpack(agent)
        elif isinstance(agent, str):
            agent = load_agent(agent)
            with suppress(Exception):  # where it can be copied, no shard inherits another's state
                agent = agent if self.batched else copy.deepcopy(agent)
        agent, stopwatch = under_any_rules(agent, self.any_rules), stopwatch or Stopwatch()
        return SeatedAgent(agent, variant.deal(), self.name, stopwatch, self.move_seconds)

    def policy(self, variant: Variant) -> Policy:
        """For a job that can't ask an agent one game at a time."""
        if (policy := self.seated(variant).policy) is None:
            raise OpponentError(
                f"{self.name} is not a built-in agent, an opponent file or a BatchAgent"
            )
        return policy

    def __getstate__(self) -> dict[str, Any]:
        """Workers keep what they get, so an agent that may have a state is unpickled anew."""
        if isinstance(self.agent, str | bytes) or moves_by_policy(self.agent):
            return vars(self)
        return vars(self) | {"agent": cloudpickle.dumps(self.agent)}


def load_for(
    source: AgentLike, variant: Variant, move_seconds: float | None = None, any_rules: bool = False
) -> Entrant:
    """Load an agent, and refuse it now if it can't play this variant."""
    agent = as_agent(source)
    if move_seconds is not None and not (isinstance(move_seconds, Real) and 0 < move_seconds < 1e6):
        raise OptionError(
            f"`move_seconds=` must be above 0 and under 1e6, not {brief(move_seconds)}"
        )
    game, any_rules = variant.deal(), true_or_false("any_rules", any_rules)
    seated = SeatedAgent(under_any_rules(agent, any_rules), game)
    if seated.compiled:
        with suppress(OpponentError):  # compile here, not in every worker; faults show in play
            seated.act(game.sample(0).states, np.zeros(1, np.int64))
    details = move_seconds, any_rules, seated.batched, getattr(seated.policy, "searches", False)
    if is_python_object(source):
        return Entrant(str(source), str(source), *details)  # a worker imports it
    return Entrant(seated.name, agent, *details)


def line_up(
    game: str,
    sources: Iterable[AgentLike],
    rules: Mapping[str, Any],
    move_seconds: float | None = None,
    any_rules: bool = False,
) -> tuple[Variant, list[Entrant]]:
    """The variant that these agents are to play, and each of them, loaded for it.

    A rule that is not given is that of an SB3 model's env, or else the usual one.
    """
    variant = Variant.of(game, **rules)
    loaded = [(source, as_agent(source)) for source in sources]
    envs = [getattr(agent, "trained_on", None) for _, agent in loaded]
    trained_on = [Variant.like(env, **rules) for env in envs if env and env.name == variant.game]
    variant, *others = trained_on or [variant]
    if other := next((each for each in others if each != variant), None):
        raise OptionError(
            f"one model was trained on {variant}, and another on {other}; give the rules to play by"
        )
    sources = [source if is_python_object(source) else agent for source, agent in loaded]
    return variant, [load_for(source, variant, move_seconds, any_rules) for source in sources]


# ---- On a task of the benchmark, which sets the rules, the opponent and what agents are shown


def task_id(name: object) -> str | None:
    """The task that a caller names in place of a game, if it has the form of an id."""
    return one_of("task", name, TASKS) if "/" in str(name) else None


def usual_rival(name: object) -> str:
    """The other agent in an evaluation of this game or task, unless the caller names one."""
    options = TASKS[task].options if (task := task_id(name)) else {}
    return str(options.get("opponent", "heuristic"))


def line_up_task(
    name: str,
    agent: AgentLike,
    rivals: Iterable[AgentLike],
    rules: Mapping[str, Any],
    move_seconds: float | None,
    any_rules: bool,
) -> tuple[list[Variant], list[Entrant]]:
    """The rules by which a task is scored, and the agent and its rivals, loaded for them."""
    task, rivals = TASKS[name], list(rivals)
    if rules:
        raise OptionError(f"{name} has its own rules; leave {next(iter(rules))} out")
    if (opponent := task.options.get("opponent")) and rivals != [opponent]:
        raise OptionError(f"{name} is played against {opponent}; leave `vs=` out")
    held_out = combinations(task.rules | task.held_out_rules)
    variants = [Variant.of(task.game, **each) for each in held_out]
    any_rules = true_or_false("any_rules", any_rules) or bool(task.held_out_rules)
    player = under_any_rules(as_agent(agent), any_rules)
    if isinstance(player, PolicyAgent) and player.moves_by_policy:
        version = chosen_version("move_features", True, [each.deal() for each in variants])
        agent = PolicyAgent(player.name, partial(_policy_in, task, player, version))
        for variant in variants:  # so that one that can't play them all is refused at once
            agent.policy(variant.deal())
    return variants, [load_for(each, variants[0], move_seconds) for each in (agent, *rivals)]


def _policy_in(task: Task, agent: PolicyAgent, features_version: int, game: Game) -> Policy:
    """A model says what it reads, but a plain function is shown what the task's env shows."""

    def as_in_the_env(view: View) -> View:
        if isinstance(agent, BatchAgent):
            view = replace(view, memory=task.options.get("memory", view.memory))
            view = replace(view, show_rules=view.show_rules or bool(task.held_out_rules))
            if agent.move_features is True:
                view = replace(view, features_version=features_version)
        return replace(view, skip_forced=True)

    return with_view(agent.policy(game), as_in_the_env)
