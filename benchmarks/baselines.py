"""`python -m benchmarks.baselines`: what standard learners reach in each env, as in the manual.

Runs that are already in the folder are not made again.
"""

import argparse
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO

from benchmarks.measure import Effort, print_table
from benchmarks.stepping import DUEL, PATIENCE, QUICKY, SOLO
from faceup.agents import BatchAgent
from faceup.agents.loader import OPPONENT, load_opponent
from faceup.arena import Estimate, plots
from faceup.arena.deals import Variant, held_out_deals
from faceup.arena.intervals import across_runs, mean
from faceup.arena.matches import Match, play_match
from faceup.arena.named_agent import load_for
from faceup.envs.sb3 import make_vec_env
from faceup.files import write_atomically
from faceup.training import Settings, save_opponent, settings_for, train_seeds
from faceup.training.progress import Check, Checker
from faceup.training.run_folder import RunFolder

STOCK_ENVS = 64
STOCK_PPO: dict[str, Any] = {  # as in the script of docs/training.md
    "n_steps": 32,
    "batch_size": 512,
    "n_epochs": 3,
    "learning_rate": 1e-3,
    "gamma": 1,
}
CHECKS, CHECK_GAMES, GAMES = 8, 500, 4000
UNTRAINED = "untrained.safetensors"


@dataclass(frozen=True)
class Task:
    """An env, and its figure: by deal from a `match`, and as the field `checked` of a `Check`."""

    env_id: str
    game: str
    rules: dict[str, Any]
    figure: str = "won"
    checked: str = "mean_result"
    by_deal: Callable[[Match], np.ndarray] = lambda match: match.outcomes["result"].mean(axis=1)


TASKS = {
    "Solo 13": Task(SOLO, "thirteen", {"players": 1}),
    "Duel": Task(DUEL, "thirteen", {"players": 2}, "won against heuristic"),
    "Hard patience": Task(
        PATIENCE,
        "patience",
        {"hard": True},
        "won with no mark",
        "success_rate",
        lambda match: match.metrics["clean_win_rate"],
    ),
    "Hard quicky": Task(QUICKY, "quicky", {"hard": True}, "cards up"),
}

Curves = list[list[Check]]  # by seed


def train_stock(task: Task, settings: Settings, folder: Path, seeds: int) -> Curves:
    curves = []
    for seed in range(seeds):
        run = folder / f"seed-{seed}"
        if not (stored := run / "checks.json").exists():
            checks = _stock_run(task, settings.model_copy(update={"seed": seed}), run)
            write_atomically(stored, json.dumps(checks))
        curves.append([Check(*check) for check in json.loads(stored.read_text())])
    return curves


def _stock_run(task: Task, settings: Settings, run: Path) -> list[Check]:
    env = make_vec_env(task.env_id, STOCK_ENVS, **task.rules)
    # SB3 deals the games from `seed` up, so these keep the runs' deals apart.
    model = MaskablePPO("MlpPolicy", env, seed=settings.seed * STOCK_ENVS, **STOCK_PPO)
    save_opponent(model, run / UNTRAINED, task.game)
    checker, checks, rollout = Checker(settings), [], STOCK_ENVS * model.n_steps
    for number in range(CHECKS + 1):
        due = (settings.steps or 0) * number // CHECKS // rollout * rollout
        if due > model.num_timesteps:
            model.learn(due - model.num_timesteps, reset_num_timesteps=False)
        save_opponent(model, run / OPPONENT, task.game)
        policy = load_opponent(run).policy(settings.games()[0])
        checks.append(checker.check(policy, model.num_timesteps, 0))
    return checks


def train_ours(task: Task, settings: Settings, folder: Path, seeds: int) -> Curves:
    runs = [folder / f"seed-{seed}" for seed in range(seeds)]
    for _ in train_seeds(settings, folder, seeds, resume=folder.exists(), workers=1):
        pass
    return [RunFolder(run).load().progress.checks for run in runs]


STOCK = "Stock MaskablePPO"
LEARNERS = {  # how to train each, its `algo` and its steps
    STOCK: (train_stock, "ppo", 500_000),
    "Our PPO": (train_ours, "ppo", 2_000_000),
    "Our TD": (train_ours, "td", 2_000_000),
}
FIXED = {
    "The mask's first move": BatchAgent(lambda _, masks: masks.argmax(axis=1)),
    "`greedy`": "greedy",
    "`heuristic`": "heuristic",
}


def measured(task: Task, agents: Sequence[Any], games: int) -> Estimate:
    """The mean of these agents' figures on the same held-out deals."""
    variant = Variant.of(task.game, **task.rules)
    deals, other = held_out_deals(games, 0, variant.players), load_for("heuristic", variant)
    matches = [play_match(variant, load_for(agent, variant), other, deals) for agent in agents]
    return across_runs(np.array([task.by_deal(match) for match in matches], float), 0, 1)


def curve(label: str, task: Task, runs: Curves) -> plots.Curve:
    """The runs' checks, each of which comes at about the same step in all of them."""
    points = list(zip(*runs, strict=False))
    millions = np.array([np.mean([check.steps for check in point]) / 1e6 for point in points])
    figures = [np.array([getattr(check, task.checked) for check in point]) for point in points]
    return plots.Curve(label, millions, list(map(mean, figures)))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.baselines")
    parser.add_argument("--out", type=Path, default=Path("runs/baselines"), help="for the runs")
    parser.add_argument("--seeds", type=int, default=3, help="runs of each learner in each env")
    parser.add_argument("--scale", type=float, default=1.0, help="of the steps and the games")
    asked = parser.parse_args(arguments)
    if asked.seeds < 1 or not asked.scale > 0:
        parser.error("--seeds and --scale must be above 0")
    torch.set_num_threads(1)
    scaled = Effort(scale=asked.scale).of

    rows = {label: [label, ""] for label in ("Untrained", *FIXED, *LEARNERS)}
    panels: dict[str, list[plots.Curve]] = {}
    for name, task in TASKS.items():
        agents: dict[str, list[Any]] = {label: [agent] for label, agent in FIXED.items()}
        panel = panels[f"{name}: {task.figure}"] = []
        for label, (train, algo, steps) in LEARNERS.items():
            folder = asked.out / f"{name}/{label}".lower().replace(" ", "-")
            overrides = {"algo": algo, "rules": task.rules, "steps": scaled(steps), "threads": 1}
            overrides |= {"keep": "last", "checks": CHECKS, "check_games": scaled(CHECK_GAMES)}
            settings = settings_for(task.game, overrides=overrides)
            panel.append(curve(label, task, train(task, settings, folder, asked.seeds)))
            agents[label] = [folder / f"seed-{seed}" for seed in range(asked.seeds)]
            rows[label][1] = f"{settings.steps:,}"
        agents["Untrained"] = [run / UNTRAINED for run in agents[STOCK]]
        for label, row in rows.items():
            row.append(f"{measured(task, agents[label], scaled(GAMES)):.1%}".replace("%", ""))
    print_table(["", "Steps", *(f"{title}, %" for title in panels)], list(rows.values()))
    plots.learning_curves(panels, "Steps, millions", "").savefig(asked.out / "curves.png")


if __name__ == "__main__":
    main()
