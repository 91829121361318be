"""Evaluating on a task of the benchmark: its rules, its opponent, and what its agents are shown."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from faceup.agents import BatchAgent, Policy, PolicyAgent
from faceup.agents.batch_agent import with_view
from faceup.agents.loader import AgentLike, as_agent, under_any_rules
from faceup.agents.view import View
from faceup.arena.deals import Variant
from faceup.arena.named_agent import NamedAgent, load_for
from faceup.errors import OptionError
from faceup.games import Game
from faceup.tasks import TASKS, Task
from faceup.values import combinations, one_of, one_or_all, true_or_false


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
) -> tuple[list[Variant], list[NamedAgent]]:
    """The rules by which a task is scored, and the agent and its rivals, loaded for them."""
    task, rivals = TASKS[name], list(rivals)
    if rules:
        raise OptionError(f"{name} has its own rules; leave {next(iter(rules))} out")
    if (opponent := task.options.get("opponent")) and rivals != [opponent]:
        raise OptionError(f"{name} is played against {opponent}; leave `vs=` out")
    held_out = combinations(task.rules | task.held_out_rules)
    variants = [Variant.of(task.game, **each) for each in held_out]
    player = as_agent(agent)
    if true_or_false("any_rules", any_rules) or task.held_out_rules:
        player = under_any_rules(player)
    if isinstance(player, PolicyAgent) and player.moves_by_policy:
        agent = PolicyAgent(player.name, partial(_policy_in, task, player))
        for variant in variants:  # so that one that can't play them all is refused at once
            agent.policy(variant.deal())
    return variants, [load_for(each, variants[0], move_seconds) for each in (agent, *rivals)]


def summary_of(variants: Sequence[Variant]) -> Variant:
    """One that has a list for each rule in which these differ."""
    rules = {name: one_or_all(each.rules[name] for each in variants) for name in variants[0].rules}
    return Variant(variants[0].game, rules)


def _policy_in(task: Task, agent: PolicyAgent, game: Game) -> Policy:
    """A model says what it reads, but a plain function is shown what the task's env shows."""

    def as_in_the_env(view: View) -> View:
        if isinstance(agent, BatchAgent):
            view = replace(view, memory=task.options.get("memory", view.memory))
            if task.held_out_rules:  # only the first version of the features is for all rules
                version = view.features_version and 1
                view = replace(view, show_rules=True, features_version=version)
        return replace(view, skip_forced=True)

    return with_view(agent.policy(game), as_in_the_env)
