"""Which rules make the better game of 13: train an opponent for each variant, and measure it."""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from faceup.agents.opponent_file import read_opponent_file
from faceup.arena.deals import Variant, held_out_deals, in_shards
from faceup.arena.executor import Executor, executor_for, tracked
from faceup.arena.intervals import Estimate, across_runs, between_runs, mean
from faceup.arena.matches import play_match
from faceup.arena.named_agent import NamedAgent, load_for
from faceup.arena.self_play import JOKER_MOVES, SHORT_GAME, summarise
from faceup.errors import OptionError
from faceup.files import StrPath, as_path, read_text, write_together
from faceup.games import game_name
from faceup.games.thirteen.rules import ENDINGS
from faceup.training import experiments
from faceup.training.playtest_report import BASELINES, FIGURES, SHORTER, Playtest, Playtested
from faceup.training.run_folder import RunFolder
from faceup.values import brief, plain, whole_number

STEPS, SEEDS, GAMES = 4_000_000, 3, 4000
REPORT_FILE, RESULTS_FILE = "report.html", "results.jsonl"

# Every variant gets the same learner, and no check has a say in which opponent is kept.
_SETTINGS = {"keep": "last", "checks": 4, "check_games": 500, "td": {"hidden": [128, 32]}}

logger = logging.getLogger(__name__)

Samples = dict[str, np.ndarray]
"""Each figure's value in every game: by run, and then by deal."""


def playtest(
    game: str,
    out: StrPath,
    vary: Mapping[str, Sequence[Any]] | None = None,
    *,
    steps: int | None = None,
    seeds: int | None = None,
    games: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    workers: int | Executor | None = None,
    **rules: Any,
) -> Playtest:
    """Train opponents for every combination of some rules, and compare the games that they make.

    Args:
        game: "thirteen".
        out: The folder for the runs, `report.html` and `results.jsonl`. It is a sweep's.
        vary: The values to try of each rule, such as `{"winner": ["last", "points"]}`. The other
            variants are compared with that of the first values.
        steps: Each opponent's budget of moves, by default 4,000,000. Another has a tenth as many,
            to show what study is worth. A run ends with a whole round, of 8,192 moves or more.
        seeds: How many of each to train, by default 3.
        games: The held-out deals on which each is measured, by default 4,000.
        resume: Whether to carry on the playtest in `out`. What is left out stays as it was, and
            more values or seeds add to it. If there is none, that of `vary` or `rules` begins.
        overwrite: Whether to replace runs that are already there.
        workers: How many processes to use, or an `Executor`. The default is every core.
        **rules: The rules that all the variants share.
    """
    if game_name(game) != "thirteen":
        raise OptionError(f"a playtest is of thirteen, not {game_name(game)}")
    out, sweep = as_path(out), _sweep_of(vary, rules)
    earlier = _earlier_sizes(out) if resume else {}
    if resume and not (earlier or sweep or rules):
        raise OptionError(f"{out} holds no playtest to carry on; give `vary=` to begin one")
    sizes = {"steps": STEPS, "games": GAMES} | earlier
    steps = whole_number("steps", sizes["steps"] if steps is None else steps, SHORTER)
    deals = held_out_deals(sizes["games"] if games is None else games)
    seeds = SEEDS if seeds is None and not earlier else seeds
    sweep["steps"] = [steps, steps // SHORTER]
    plan = experiments.plan_for(game, sweep, None, {**_SETTINGS, "rules": rules})
    plan = plan.model_copy(update={"playtest": {"steps": steps, "games": len(deals)}})

    with (
        executor_for(plain(workers)) as executor,
        experiments.opened(plan, seeds, out, resume, overwrite, executor) as training,
    ):
        for run, _ in training:
            logger.info("Trained %s", run)
        result = _compare(list(_variants_in(out, steps)), deals, executor)
        lines = "".join(json.dumps(line) + "\n" for line in result.as_dicts())
        write_together({out / REPORT_FILE: result.html(), out / RESULTS_FILE: lines})
    return result


def _earlier_sizes(out: Path) -> dict[str, int]:
    """The `steps` and `games` of the playtest in a folder. Before format 4 its plan had neither."""
    if not (plan := experiments.read_plan(out)):
        return {}
    sizes = {"steps": max(plan.sweep.get("steps", [STEPS]))}
    with suppress(ValueError, LookupError, TypeError):
        results = read_text(out / RESULTS_FILE, experiments.MAX_PLAN_BYTES, "results")
        sizes["games"] = json.loads(results.splitlines()[0])["games"]
    return sizes | plan.playtest


def _compare(
    found: list[tuple[Variant, list[Path], list[Path]]], deals: range, executor: Executor
) -> Playtest:
    samples = [_measure(executor, deals, *each) for each in tracked(found, len(found), "variants")]
    variants = [
        Playtested(variant, folders, _estimates(own), _differences(own, samples[0]))
        for (variant, folders, _), own in zip(found, samples, strict=True)
    ]
    steps = _fewest_steps(run for _, runs, _ in found for run in runs)
    shorter_steps = _fewest_steps(run for *_, shorter in found for run in shorter)
    return Playtest(variants, steps, len(deals), shorter_steps)


def _fewest_steps(runs: Iterable[Path]) -> int:
    files = (read_opponent_file(RunFolder(run).opponent) for run in runs)
    return min(int(file.training["steps"]) for file in files)


def _sweep_of(vary: object, rules: dict[str, Any]) -> dict[str, list[Any]]:
    values = {} if vary is None else plain(vary)
    if not isinstance(values, dict) or not all(isinstance(each, list) for each in values.values()):
        raise OptionError(f"`vary=` maps each rule to a list of values, not {brief(vary)}")
    Variant.of("thirteen", **rules)
    for name, each in values.items():
        if name in rules:
            raise OptionError(f"the rule {name} is both varied and set; give it once")
        for value in each:
            Variant.of("thirteen", **{str(name): value})
    return {f"rules.{name}": each for name, each in values.items()}


def _variants_in(out: Path, steps: int) -> Iterator[tuple[Variant, list[Path], list[Path]]]:
    """Each variant in the plan, with its runs and its shorter runs."""
    runs: dict[tuple[Any, ...], dict[int | None, list[Path]]] = {}
    for path, settings in experiments.planned_runs(out).items():
        by_budget = runs.setdefault(tuple(settings.games()[0].rules.items()), {})
        by_budget.setdefault(settings.steps, []).append(path)
    for rules, paths in runs.items():
        yield Variant.of("thirteen", **dict(rules)), paths[steps], paths[steps // SHORTER]


def _measure(
    executor: Executor, deals: range, variant: Variant, runs: list[Path], shorter: list[Path]
) -> Samples:
    pairs = [[load_for(run, variant) for run in pair] for pair in zip(runs, shorter, strict=True)]
    baselines = [load_for(name, variant) for name in BASELINES]
    play = partial(_play, variant, pairs, baselines)
    shards = list(executor.map(play, in_shards(deals, large=True), reuse=True))
    samples = {name: np.hstack([shard[name] for shard in shards]) for name in shards[0]}
    toughest = min((samples[f"lead_over_{name}"] for name in BASELINES), key=np.mean)
    return {"skill": toughest, **samples}


def _play(
    variant: Variant, pairs: list[list[NamedAgent]], baselines: list[NamedAgent], deals: range
) -> Samples:
    by_run = []
    for agent, shorter in pairs:
        rivals = dict(zip([*BASELINES, "shorter_run"], [*baselines, shorter], strict=True))
        leads = {
            f"lead_over_{name}": _lead(variant, agent, vs, deals) for name, vs in rivals.items()
        }
        by_run.append(leads | _figures(summarise(variant, agent, deals), variant.players))
    return {name: np.array([run[name] for run in by_run], float) for name in by_run[0]}


def _lead(variant: Variant, agent: NamedAgent, vs: NamedAgent, deals: range) -> np.ndarray:
    """By deal, the share of the games that the agent wins, less the share that one rival wins."""
    won: np.ndarray = play_match(variant, agent, vs, deals).outcomes["won"].mean(axis=1)
    if variant.players > 1:
        return np.asarray(won - (1 - won) / (variant.players - 1))
    return np.asarray(won - play_match(variant, vs, vs, deals).outcomes["won"][:, 0])


def _figures(games: np.ndarray, players: int) -> Samples:
    return {
        **{f"seat_{seat + 1}_wins": games["winner"] == seat for seat in range(players)},
        "turns": games["turn"],
        "short_games": games["turn"] <= SHORT_GAME,
        **{name: games["ending"] == code for code, name in enumerate(ENDINGS) if code},
        "lead_changes": games["lead_changes"],
        "top_score_wins": games["top_score_won"],
        **{verb: games[verb] for verb in ("four", *JOKER_MOVES)},
    }


def _estimates(samples: Samples) -> dict[str, Estimate]:
    """A count has no upper bound, but the largest seen gives a rare one's interval its width."""
    return {
        name: across_runs(values, FIGURES[name].least, max(1, values.max()))
        for name, values in samples.items()
    }


def _differences(own: Samples, first: Samples) -> dict[str, Estimate]:
    return {
        name: _gap(own[name], first[name]) for name in own if name in first and own is not first
    }


def _gap(own: np.ndarray, first: np.ndarray) -> Estimate:
    return between_runs(own, first) if len(own) > 1 else mean(own[0] - first[0], surprise=1)
