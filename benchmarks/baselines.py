"""`python -m benchmarks.baselines`: what standard learners reach in each task, as in the manual.

Runs that are already in the folder are not made again.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from sb3_contrib import MaskablePPO

from benchmarks.measure import Effort, print_table
from faceup.agents import BatchAgent
from faceup.agents.loader import FileAgent
from faceup.arena import evaluate
from faceup.arena.intervals import mean
from faceup.envs.sb3 import MovePolicy, make_vec_env
from faceup.errors import OptionError
from faceup.files import write_atomically
from faceup.tasks import TASKS
from faceup.training import settings_for
from faceup.training.run import prepared

TUNED_ENVS = 64
TUNED = {"n_steps": 32, "batch_size": 512, "n_epochs": 3, "learning_rate": 1e-3, "gamma": 1}
CHECKS, CHECK_GAMES, GAMES = 4, 1000, 4000
ANCHOR_GAMES, SEARCH_GAMES = 200_000, 6000

Snapshots = Iterator[tuple[int, Any]]
"""A run's steps so far and its agent, at the start and then `CHECKS` times."""


def sb3_run(
    envs: int, settings: dict[str, Any], task: str, features: bool, steps: int, seed: int
) -> Snapshots:
    env = make_vec_env(task, envs, move_features=features)
    # SB3 deals the games from `seed` up, so this keeps the runs' deals apart.
    model = MaskablePPO(MovePolicy if features else "MlpPolicy", env, seed=seed * envs, **settings)
    rollout = envs * model.n_steps
    for check in range(CHECKS + 1):
        due = steps * check // CHECKS // rollout * rollout
        if due > model.num_timesteps:
            model.learn(due - model.num_timesteps, reset_num_timesteps=False)
        yield model.num_timesteps, model


def our_run(algo: str, name: str, features: bool, steps: int, seed: int) -> Snapshots:
    """PPO meets the task's opponent and reward. TD plays only itself, and has no reward."""
    task = TASKS[name]
    remembers = "memory" not in task.options
    overrides: dict[str, Any] = {"algo": algo, "rules": task.rules, "steps": steps, "seed": seed}
    if features and not remembers:
        raise OptionError("features would show the discards")
    if algo == "ppo":
        overrides["ppo"] = {"move_features": features, "memory": remembers}
        overrides["ppo"] |= {"reward": task.options.get("reward", "shaped")}
        if opponent := task.options.get("opponent"):
            overrides["ppo"] |= {"opponents": [opponent], "selves": 0}
    with prepared(settings_for(task.game, None, overrides | {"threads": 1})) as (learner, _):
        done = 0
        learner.start()
        for check in range(CHECKS + 1):
            while done < steps * check // CHECKS:
                done += learner.learn(done / steps)[0]
            yield done, FileAgent(learner.opponent(), algo)


class Baseline(NamedTuple):
    learner: str
    features: bool
    steps: int
    run: Callable[[str, bool, int, int], Snapshots]

    @property
    def label(self) -> str:
        return f"{self.learner}, {'move features' if self.features else 'observation'}"


BASELINES = [
    *(
        Baseline(learner, features, steps, run)
        for features in (False, True)
        for learner, steps, run in [
            ("SB3's own settings", 50_000, partial(sb3_run, 1, {})),
            ("SB3 tuned", 200_000, partial(sb3_run, TUNED_ENVS, TUNED)),
            ("Our PPO", 1_000_000, partial(our_run, "ppo")),
        ]
    ),
    Baseline("Our TD", True, 1_000_000, partial(our_run, "td")),
]


def scores(baseline: Baseline, task: str, seed: int, effort: Effort, out: Path) -> np.ndarray:
    """A run's steps and score at each check. Its seed also picks its block of held-out deals."""
    stored = out / task.removeprefix("faceup/") / f"{baseline.label}, seed {seed}.json"
    if not stored.exists():
        checks: list[list[float]] = []
        for steps, agent in baseline.run(task, baseline.features, effort.of(baseline.steps), seed):
            games = effort.of(GAMES if len(checks) == CHECKS else CHECK_GAMES)
            score = evaluate(task, agent, games=games, seed=seed).normalized_score
            checks.append([steps, float(score or 0)])
        write_atomically(stored, json.dumps(checks))
    return np.array(json.loads(stored.read_text()))


def print_baselines(tasks: list[str], seeds: int, effort: Effort, out: Path) -> None:
    runs: dict[str, dict[Baseline, np.ndarray]] = {}  # by seed, check, and then steps or score
    for task in tasks:
        by_baseline = runs[task.removeprefix("faceup/").removesuffix("-v1")] = {}
        for baseline in BASELINES:
            with suppress(OptionError):  # not every learner can take every task
                by_seed = [scores(baseline, task, seed, effort, out) for seed in range(seeds)]
                by_baseline[baseline] = np.array(by_seed)

    def cell(by_seed: np.ndarray | None) -> str:
        score = None if by_seed is None else mean(by_seed[:, -1, 1])
        return f"{score.value:z.2f} ± {score.high - score.value:.2f}" if score else ""

    rows = (
        [
            each.label,
            f"{effort.of(each.steps):,}",
            *(cell(task.get(each)) for task in runs.values()),
        ]
        for each in BASELINES
    )
    print_table(["", "Steps", *runs], rows)
    curves(runs).savefig(out / "curves.png")


def curves(runs: dict[str, dict[Baseline, np.ndarray]]) -> Figure:
    """The seeds' mean score at each check but the untrained one.

    It is four inches wide, so that its text can be read when a phone shows it whole.
    """
    rows = len(runs) // 2 + 1  # with a panel to spare for the legend
    figure = Figure((4, 1.6 * rows), dpi=160, layout="constrained")
    panels = figure.subplots(rows, 2, sharey=True).flatten()
    learners = dict.fromkeys(each.learner for each in BASELINES)
    colours = {learner: f"C{number}" for number, learner in enumerate(learners)}
    for (task, by_baseline), axes in zip(runs.items(), panels, strict=False):
        for baseline, by_seed in by_baseline.items():
            steps, score = by_seed.mean(axis=0)[1:].T
            axes.plot(steps, score, "-" if baseline.features else ":", c=colours[baseline.learner])
        axes.set_title(task.removeprefix("Thirteen"), fontsize=11)
        axes.set(xscale="log", ylim=(0, 1.25), yticks=[0, 0.5, 1])
        axes.set_xticks([1e4, 1e5, 1e6], ["10k", "100k", "1M"])
        axes.grid(alpha=0.3)
    for axes in panels[len(runs) :]:
        axes.set_axis_off()
    keys = [Line2D([], [], color=colour, label=learner) for learner, colour in colours.items()]
    keys.append(Line2D([], [], color="black", linestyle="-", label="Move features"))
    keys.append(Line2D([], [], color="black", linestyle=":", label="Observation"))
    legend = panels[-1].legend(handles=keys, loc="center", frameon=False, handlelength=1)
    legend.set_in_layout(False)  # or it would widen its column
    figure.supxlabel("Steps", fontsize=11)
    figure.supylabel("Normalised score", fontsize=11)
    return figure


def random_useful(_: np.ndarray, masks: np.ndarray) -> np.ndarray:
    return np.asarray((masks * (1 + np.random.random(masks.shape))).argmax(axis=1))


def print_anchors(tasks: list[str], effort: Effort) -> None:
    def row(name: str) -> list[str]:
        reference = TASKS[name].reference
        games = effort.of(SEARCH_GAMES if reference.startswith("mcts") else ANCHOR_GAMES)
        by_chance = evaluate(name, BatchAgent(random_useful), games=effort.of(ANCHOR_GAMES))
        by_reference = evaluate(name, reference, games=games)
        return [name, f"{by_chance.win_rate:.2%}", reference, f"{by_reference.win_rate:.2%}"]

    print_table(["Task", "Random useful moves", "Reference", "Its wins"], map(row, tasks))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.baselines")
    parser.add_argument("--tasks", nargs="*", default=list(TASKS), choices=TASKS, metavar="ID")
    parser.add_argument("--out", type=Path, default=Path("runs/baselines"), help="for the runs")
    parser.add_argument("--seeds", type=int, default=3, help="runs of each learner in each task")
    parser.add_argument("--scale", type=float, default=1.0, help="of the steps and the games")
    parser.add_argument("--anchors", action="store_true", help="measure the scales' ends instead")
    args = parser.parse_args(arguments)
    if args.seeds < 1 or not args.scale > 0:
        parser.error("--seeds and --scale must be above 0")
    torch.set_num_threads(1)
    if args.anchors:
        print_anchors(args.tasks, Effort(scale=args.scale))
    else:
        print_baselines(args.tasks, args.seeds, Effort(scale=args.scale), args.out)


if __name__ == "__main__":
    main()
