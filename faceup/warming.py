"""Compiling ahead of the first use, for images and for the machines of a cluster."""

import importlib.util
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from faceup import training
from faceup.agents import PolicyAgent, load_opponent
from faceup.agents.base import KernelPolicy
from faceup.agents.features import FEATURES, chosen_version, feature_versions
from faceup.agents.loader import built_in_agents
from faceup.agents.policy_network import opponent_file
from faceup.arena import Executor, evaluate
from faceup.arena.deals import Variant
from faceup.envs import GameBatch, GameEnv, observe
from faceup.envs.core.pool import NO_POOL
from faceup.errors import OpponentError

Task = tuple[Variant, str]


def warm_up(games: Iterable[str], executor: Executor) -> Iterator[Task]:
    """Compile what each game's envs, agents and training use. Yields each part as it ends."""
    variants = [Variant.of(game) for game in games]
    # Games that share their kernels need them only once.
    unique = {variant.blank().dtype: variant for variant in reversed(variants)}
    usual = list(reversed(unique.values()))
    tasks = [(variant, part) for variant in usual + _with_other_features(usual) for part in _PARTS]
    return (tasks[index] for index, _ in executor.as_finished(_compile, tasks))


def _with_other_features(variants: list[Variant]) -> list[Variant]:
    """Where the usual rules have features of their own, rules that use the first version."""
    others = []
    for variant in variants:
        if variant.game in FEATURES:
            version = chosen_version("features", True, [variant.deal(0)])
            latest = feature_versions(variant.game)[version]
            if rules := getattr(latest, "RULES", {}):
                highest = {rule: variant.spec.rules[rule].high for rule in rules}
                others.append(Variant.of(variant.game, **highest))
    return others


def _compile(task: Task) -> None:
    variant, part = task
    _PARTS[part](variant)


def _agents(variant: Variant) -> list[PolicyAgent]:
    """Each built-in agent, and a policy network."""
    game, names = variant.deal(0), built_in_agents(variant.game)
    weight = np.zeros((len(game.MOVES), observe(game)[0].size))
    network = opponent_file(game, [(weight, np.zeros(len(weight)))], "relu")
    built_in = [load_opponent(name.replace(":N", ":1"), 0) for name in names]
    return [*built_in, PolicyAgent("a network", network.policy)]


def _opponents(variant: Variant) -> list[Any]:
    """An env has code of its own for each kernel that can answer in it, and for all the rest."""
    if variant.players == 1:
        return [NO_POOL]
    agents = _agents(variant)
    policies = [agent.policy(variant.deal(0)) for agent in agents]
    kernels = [each.as_kernel()[0] if isinstance(each, KernelPolicy) else None for each in policies]
    return list(dict(zip(kernels, agents, strict=True)).values())


def _play_envs(make: Callable[..., Any], variant: Variant) -> None:
    for opponent in _opponents(variant):
        env = make(variant.game, opponent=opponent, **variant.rules)
        env.reset(seed=0)
        env.step(env.action_masks().argmax(axis=-1))
        env.reset(options={"deal": 0})


def _play_agents(variant: Variant) -> None:
    for agent in _agents(variant):
        evaluate(variant.game, agent, "random", games=1, **variant.rules)
        game = variant.deal(0)
        while not game.over:
            with suppress(OpponentError):  # most agents value no moves
                agent.advise(game)
                agent.values([game])
            game.play(agent.choose(game))
    if variant.spec.board:
        from faceup.server.boards import board_for

        board_for(variant.deal(0).record(), 0).rehearse()
    if variant.spec.solver:
        evaluate(variant.game, "random", "random", games=1, ceiling=True, nodes=1000)


def _train(variant: Variant) -> None:
    if not importlib.util.find_spec("torch"):  # an image that only plays needs none
        return
    small: dict[str, Any] = {"steps": 1, "check_games": 1, "threads": 1, "device": "cpu"}
    small["rules"] = {rule: value for rule, value in variant.rules.items() if value is not None}
    for algo in ("td", "ppo") if variant.spec.features else ("ppo",):
        settings = training.settings_for(variant.game, overrides=small | {"algo": algo})
        with tempfile.TemporaryDirectory() as folder:
            training.train(settings, folder)


_PARTS: dict[str, Callable[[Variant], None]] = {
    "envs": partial(_play_envs, GameEnv),
    "batches": partial(_play_envs, partial(GameBatch, num_envs=4)),
    "agents": _play_agents,
    "training": _train,
}
