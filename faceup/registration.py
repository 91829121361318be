"""The package's own games and Gymnasium ids. Parts are named, so that importing this is quick."""

import re
from dataclasses import replace
from typing import Any

import gymnasium

from faceup.games.patience import PatienceConfig
from faceup.games.spec import ON_REGISTERING, SPECS, Clock, GameSpec, Metric
from faceup.games.thirteen import ThirteenConfig
from faceup.tasks import TASKS

THIRTEEN = GameSpec(
    name="thirteen",
    aliases=("13",),
    config=ThirteenConfig,
    usual={"players": 2},
    game="faceup.games.thirteen.game:Thirteen",
    kernels="faceup.games.thirteen.rules",
    observation="faceup.games.thirteen.observation",
    potential="faceup.envs.thirteen:points",
    shaping="faceup.envs.thirteen",
    agents="faceup.agents.thirteen:AGENTS",
    features="faceup.agents.thirteen.features",
    renderer="faceup.envs.render.thirteen:ThirteenRenderer",
    board="faceup.server.boards.thirteen:ThirteenBoard",
    position="faceup.games.thirteen.position",
    javascript="faceup.agents.thirteen.javascript",
    recipe="thirteen",
    glossary={
        "cleared": "No card was left.",
        "stuck": "No move was left.",
        "bust": "Penalties put all but one of the players out.",
        "four": "It takes four jacks, queens or kings.",
        "pair": "Both jokers take a face's cards, and go back into the deck.",
        "rescue": "One joker takes a face's cards, once the other has been discarded.",
        "recall": "A joker is swapped for a random discard.",
        "match": "It takes both jokers.",
    },
)

PATIENCE = GameSpec(
    name="patience",
    config=PatienceConfig,
    fixed={"players": 1, "quicky": False},
    clock=Clock(seconds=240, rule="limit"),
    win_or_lose=False,
    game="faceup.games.patience.game:Patience",
    kernels="faceup.games.patience.rules",
    observation="faceup.games.patience.observation",
    useful="faceup.games.patience.useful",
    potential="faceup.envs.patience:points",
    shaping="faceup.envs.patience",
    agents="faceup.agents.patience:AGENTS",
    features="faceup.agents.patience.features",
    renderer="faceup.envs.render.patience:PatienceRenderer",
    board="faceup.server.boards.patience:PatienceBoard",
    solver="faceup.agents.patience.solver:winnability",
    recipe="patience",
    metrics=(
        Metric(
            "clean_win_rate",
            "clean_interval",
            "Won with no mark",
            lambda states: (states["winner"] == 0) & (states["marks"] == 0),
        ),
        Metric("mean_marks", "marks_interval", "Marks", lambda states: states["marks"]),
    ),
    glossary={
        "success": "Only a win with no mark counts: one in which the pool is never turned over.",
        "clean_win_rate": "The games won without turning the pool over.",
        "mean_marks": "How often in a game the pool is turned over.",
    },
)

QUICKY = replace(
    PATIENCE,
    name="quicky",
    fixed={"players": 1, "quicky": True},
    recipe="quicky",
    metrics=tuple(metric._replace(label=None) for metric in PATIENCE.metrics),  # it has no marks
    glossary={},
)

_ENVS = ("Thirteen", "ThirteenDuel", "Patience", "Quicky", "ThirteenSelfPlay")
IDS = {f"faceup/{name}-v1": name for name in _ENVS}
# The mean returns of 25% won alone, and of 70% in the duel. The standard games of patience have
# none, since the mask nearly plays them by itself.
_REWARD_THRESHOLDS = {"Thirteen": 0.25, "ThirteenDuel": 0.4}


def register() -> None:
    # `register_game` would check them, which imports Numba. The tests do that instead.
    SPECS.update({spec.name: spec for spec in (THIRTEEN, PATIENCE, QUICKY)})
    for env_id, name in IDS.items():
        _register_id(env_id, name, {}, _REWARD_THRESHOLDS.get(name))
    for env_id, task in TASKS.items():
        _register_id(env_id, task.env, task.env_options)
    ON_REGISTERING.append(_register_ids)


def _register_ids(spec: GameSpec) -> None:
    """Those of a game from outside the package."""
    name = re.sub(r"\W|_", "", spec.name.title())
    game: dict[str, Any] = {"game": spec.name}
    rule = spec.rules.get("players")
    fewest, most = (rule.low, rule.high) if rule else (spec.fixed["players"],) * 2
    if fewest == 1:
        _register_id(f"faceup/{name}-v1", "Game", game | ({"players": 1} if rule else {}))
    if most > 1:
        if rule:
            game["players"] = max(spec.usual.get("players", rule.default), 2)
        opponent = "heuristic" if "heuristic" in (spec.load("agents") or ()) else "random"
        for env_id in f"faceup/{name}-v1", f"faceup/{name}Duel-v1":
            _register_id(env_id, "Duel", game | {"opponent": opponent})
        _register_id(f"faceup/{name}SelfPlay-v1", "SelfPlay", game)


def _register_id(
    env_id: str, env: str, options: dict[str, Any], reward_threshold: float | None = None
) -> None:
    if env_id not in gymnasium.registry:
        # The envs check their own order of calls, and wrappers would cost more than a step.
        gymnasium.register(
            env_id,
            entry_point=f"faceup.envs:{env}Env",
            vector_entry_point=f"faceup.envs:{env}Batch",
            kwargs=options,
            reward_threshold=reward_threshold,
            order_enforce=False,
            disable_env_checker=True,
        )
