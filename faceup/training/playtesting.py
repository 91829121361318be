"""Which rules make the better game: train opponents for each variant, and then measure it."""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from faceup.agents.opponent_file import read_opponent_file
from faceup.arena.deals import Variant, held_out_deals
from faceup.arena.executor import Executor, executor_for
from faceup.arena.intervals import difference
from faceup.errors import OptionError
from faceup.files import StrPath, as_path, read_text, write_together
from faceup.training import experiments, recipes
from faceup.training.plan import MAX_PLAN_BYTES, plan_for, planned_runs, read_plan
from faceup.training.playtest_figures import GAMES, SHORTER, Playtested
from faceup.training.playtest_play import measure
from faceup.training.playtest_report import Playtest
from faceup.training.run_folder import RunFolder
from faceup.values import brief, plain, whole_number

STEPS, SEEDS = 4_000_000, 3
REPORT_FILE, RESULTS_FILE = "report.html", "results.jsonl"

# Every variant gets the same learner, and no check has a say in which opponent is kept.
_SETTINGS = {"keep": "last", "checks": 4, "check_games": 500}
_SMALL_NETWORK = {"td": {"hidden": [128, 32]}}

logger = logging.getLogger(__name__)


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
    """Compare the games that every combination of some rules makes, when it is played well.

    Each is measured with its strongest player: a built-in agent, a search, or the opponents that
    are trained for it here.

    Args:
        game: The game's name.
        out: The folder for the runs, `report.html` and `results.jsonl`. It is a sweep's.
        vary: The values to try of each rule, such as `{"winner": ["last", "points"]}`. A variant's
            `differences` are from that of the first values.
        steps: Each opponent's budget of moves, by default 4,000,000. Another has a tenth as many,
            to show what study is worth. A run ends with a whole round, of 8,192 moves or more.
        seeds: How many of each to train, by default 3.
        games: The held-out deals on which each is measured, by default 4,000. A player that
            searches plays an eighth of them.
        resume: Whether to carry on the playtest in `out`. What is left out stays as it was, and
            more values or seeds add to it. If there is none, that of `vary` or `rules` begins.
        overwrite: Whether to replace runs that are already there.
        workers: How many processes to use, or an `Executor`. The default is every core.
        **rules: The rules that all the variants share.
    """
    out, sweep = as_path(out), _sweep_of(game, vary, rules)
    earlier = _earlier_sizes(out) if resume else {}
    if resume and not (earlier or sweep or rules):
        raise OptionError(f"{out} holds no playtest to carry on; give `vary=` to begin one")
    sizes = {"steps": STEPS, "games": GAMES} | earlier
    steps = whole_number("steps", sizes["steps"] if steps is None else steps, SHORTER)
    games = len(held_out_deals(sizes["games"] if games is None else games))
    seeds = SEEDS if seeds is None and not earlier else seeds
    sweep["steps"] = [steps, steps // SHORTER]
    network = _SMALL_NETWORK if recipes.defaults_of(game).get("algo", "td") == "td" else {}
    plan = plan_for(game, sweep, None, {**_SETTINGS, **network, "rules": rules})
    plan = plan.model_copy(update={"playtest": {"steps": steps, "games": games}})

    with (
        executor_for(workers) as executor,
        experiments.opened(plan, seeds, out, resume, overwrite, executor) as training,
    ):
        for run, _ in training:
            logger.info("Trained %s", run)
        result = _compare(list(_variants_in(game, out, steps)), games, executor)
        lines = "".join(json.dumps(line) + "\n" for line in result.as_dicts())
        write_together({out / REPORT_FILE: result.html(), out / RESULTS_FILE: lines})
    return result


def _earlier_sizes(out: Path) -> dict[str, int]:
    """The `steps` and `games` of the playtest in a folder. Before format 4 its plan had neither."""
    if not (plan := read_plan(out)):
        return {}
    sizes = {"steps": max(plan.sweep.get("steps", [STEPS]))}
    with suppress(ValueError, LookupError, TypeError):
        results = read_text(out / RESULTS_FILE, MAX_PLAN_BYTES, "results")
        sizes["games"] = json.loads(results.splitlines()[0])["games"]
    return sizes | plan.playtest


def _compare(
    found: list[tuple[Variant, list[Path], list[Path]]], games: int, executor: Executor
) -> Playtest:
    variants: list[Playtested] = []
    for variant, runs, shorter in found:
        logger.info("Measuring %s", variant)
        figures, player = measure(executor, variant, runs, shorter, games)
        first = variants[0].figures if variants else {}
        gaps = {name: difference(figures[name], first[name]) for name in figures if name in first}
        variants.append(Playtested(variant, runs, figures, gaps, player))
    steps = _fewest_steps(run for _, runs, _ in found for run in runs)
    shorter_steps = _fewest_steps(run for *_, shorter in found for run in shorter)
    return Playtest(variants, steps, games, shorter_steps)


def _fewest_steps(runs: Iterable[Path]) -> int:
    files = (read_opponent_file(RunFolder(run).opponent) for run in runs)
    return min(int(file.training["steps"]) for file in files)


def _sweep_of(game: str, vary: object, rules: dict[str, Any]) -> dict[str, list[Any]]:
    values = {} if vary is None else plain(vary)
    if not isinstance(values, dict) or not all(isinstance(each, list) for each in values.values()):
        raise OptionError(f"`vary=` maps each rule to a list of values, not {brief(vary)}")
    Variant.of(game, **rules)
    for name, each in values.items():
        if name in rules:
            raise OptionError(f"the rule {name} is both varied and set; give it once")
        for value in each:
            Variant.of(game, **{str(name): value})
    return {f"rules.{name}": each for name, each in values.items()}


def _variants_in(
    game: str, out: Path, steps: int
) -> Iterator[tuple[Variant, list[Path], list[Path]]]:
    """Each variant in the plan, with its runs and its shorter runs."""
    runs: dict[tuple[Any, ...], dict[int | None, list[Path]]] = {}
    for path, settings in planned_runs(out).items():
        by_budget = runs.setdefault(tuple(settings.games()[0].rules.items()), {})
        by_budget.setdefault(settings.steps, []).append(path)
    for rules, paths in runs.items():
        yield Variant.of(game, **dict(rules)), paths[steps], paths[steps // SHORTER]
