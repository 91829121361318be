"""Comparing groups of runs on the same held-out deals."""

import hashlib
import itertools
import json
import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from faceup.agents.exporting import game_for
from faceup.agents.loader import AgentLike, FileAgent
from faceup.agents.opponent_file import OpponentFile, read_opponent_file
from faceup.arena import plots
from faceup.arena.deals import Variant, held_out_deals
from faceup.arena.entrants import load_for
from faceup.arena.executor import Executor, executor_for
from faceup.arena.intervals import Estimate, across_runs, between_runs, mean
from faceup.arena.json_form import as_json
from faceup.arena.matches import play_match, repeats
from faceup.errors import FaceupError, FileError, OpponentError, OptionError
from faceup.files import StrPath, as_path, cause_of
from faceup.training.progress import Check, Progress
from faceup.training.recipes import read_recipe
from faceup.training.run_folder import RunFolder
from faceup.training.settings import LEARNERS, Settings, checked, flattened
from faceup.values import brief, one_of, true_or_false

AXES = {"steps": ("Steps, millions", 1e6), "time": ("Minutes", 60)}

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Group:
    """Runs that differ only by their seed, and how their opponents did.

    Attributes:
        name: The settings that tell it from the other groups, as text.
        settings: The same, by their dotted keys.
        variant: The `game` and the `rules` that it played.
        trained_on: Each variant that it trained on.
        vs: The agent in the other seats, or None in a game for one.
        games: How many each run played.
        folders: Its runs.
        win_rates: Each run's.
        win_rate: Their mean. Its interval covers other seeds and other deals, but with one run
            only other deals.
        mean_score: The same, for the game's own score.
        mean_result: The same, for the result from 0 to 1 that the learners pursue. In 13 that is
            the win rate. In patience, where nearly every game can be won, it counts the marks too.
        differences: Its mean result less that of each other group that played the same, by name.
            The interval is endless if either has only one run.
        checks: Each run's learning curve.
    """

    name: str
    settings: dict[str, Any]
    variant: Variant
    trained_on: list[Variant]
    vs: str | None
    games: int
    folders: list[Path]
    win_rates: list[float]
    win_rate: Estimate
    mean_score: Estimate
    mean_result: Estimate
    differences: dict[str, Estimate] = field(default_factory=dict)
    checks: list[list[Check]] = field(repr=False)

    @property
    def tied_with(self) -> list[str]:
        """The groups from which it can't be told apart: their difference may be 0."""
        return [name for name, gap in self.differences.items() if gap.low <= 0 <= gap.high]

    def as_dict(self) -> dict[str, Any]:
        """A line of `faceup compare --json`."""
        fields = {name: value for name, value in vars(self).items() if name != "checks"}
        fields["trained_on"] = [variant.rules for variant in self.trained_on]
        return as_json(fields | {"runs": len(self.folders), "tied_with": self.tied_with}, flat=True)


@dataclass(frozen=True)
class Refusal:
    """A cell of the matrix that is empty, since the group's inputs don't fit those rules.

    Attributes:
        name: The group's.
        variant: The `game` and the `rules` that it can't play.
        error: Why not.
    """

    name: str
    variant: Variant
    error: str

    def as_dict(self) -> dict[str, Any]:
        """A line of `faceup compare --matrix --json`."""
        return as_json(vars(self))


@dataclass(frozen=True)
class Comparison:
    """What `compare` found.

    Attributes:
        groups: By game and rules, and within those the highest mean result first. In a matrix
            a group is here once for each variant that it played.
        refusals: The empty cells of a matrix.
    """

    groups: list[Group]
    refusals: list[Refusal] = field(default_factory=list)

    def matrix(self) -> dict[str, dict[str, Estimate | None]]:
        """The mean results, by the group's name and then by the variant played, as text."""
        results = {(group.name, str(group.variant)): group.mean_result for group in self.groups}
        names, variants = (sorted(set(keys)) for keys in zip(*results, strict=True))
        return {name: {each: results.get((name, each)) for each in variants} for name in names}

    def plot_matrix(self, path: StrPath) -> None:
        """Draw the `matrix`, to a `path` that ends in .png, .svg or .pdf."""
        vs = next((f" against {group.vs}" for group in self.groups if group.vs), "")
        plots.save(plots.matrix(self.matrix(), _name_of_measure(self.groups) + vs), path)

    def plot(self, path: StrPath, by: str = "steps") -> None:
        """Draw the learning curves: the runs' own mean results, with a 95% band over the seeds.

        Args:
            path: A file that ends in .png, .svg or .pdf.
            by: `"steps"` or `"time"`.
        """
        label, unit = AXES[one_of("by", by, AXES)]
        panels: dict[str, list[plots.Curve]] = {}
        for _, group in sorted({group.name: group for group in self.groups}.items()):
            panel = panels.setdefault(_panel(group), [])
            if curves := [_points(checks, by) for checks in group.checks if checks]:
                first, last = max(x[0] for x, _ in curves), min(x[-1] for x, _ in curves)
                grid = np.linspace(first, max(first, last), max(len(x) for x, _ in curves))
                rates = np.array([np.interp(grid, *curve) for curve in curves])
                name = _group_name(self._within_panel(group), group.name)
                panel.append(plots.Curve(name, grid / unit, list(map(mean, rates.T))))
        plots.save(plots.learning_curves(panels, label, _name_of_measure(self.groups)), path)

    def _within_panel(self, group: Group) -> dict[str, Any]:
        """Its settings, less those that all the groups in its panel share."""
        alike = [other.settings for other in self.groups if _panel(other) == _panel(group)]
        return {k: v for k, v in group.settings.items() if any(o.get(k) != v for o in alike)}


def _panel(group: Group) -> str:
    """A curve is of the run's own checks, so it is not put under rules that it never met."""
    return str(group.variant if group.variant in group.trained_on else group.trained_on[0])


def _name_of_measure(groups: list[Group]) -> str:
    checks = [check for group in groups for run in group.checks for check in run]
    measured: list[Group | Check] = [*groups, *checks]
    only_wins = all(each.mean_result == each.win_rate for each in measured)
    return "Games won" if only_wins else "Mean result"


@dataclass(frozen=True)
class _Run:
    path: Path
    settings: Settings
    progress: Progress | None  # None if its checkpoint is lost
    opponent: OpponentFile


def compare(
    folders: StrPath | Iterable[StrPath],
    vs: AgentLike = "heuristic",
    *,
    games: int = 2000,
    seed: int = 0,
    workers: int | Executor | None = 1,
    any_rules: bool = False,
    matrix: bool = False,
    **rules: Any,
) -> Comparison:
    """Group runs by their settings, and measure every run's opponent on the same held-out deals.

    Args:
        folders: Runs, or folders with runs at any depth below them. Links are followed.
        vs: The agent in the other seats, as `evaluate` takes one.
        games: How many each run plays.
        seed: Which block of held-out deals to play.
        workers: A number of processes, None for one a core, or an open `Executor`.
        any_rules: Whether runs, and `vs`, may play rules that they weren't trained for.
        matrix: Whether each group plays by the rules of every group of its game, wherever its
            inputs fit. This implies `any_rules`.
        **rules: The rules to play by. Those left out are the ones that each group trained on, and
            the usual ones if it trained on several.
    """
    any_rules = true_or_false("any_rules", any_rules) | true_or_false("matrix", matrix)
    found, plans, refusals = _find_runs(folders), [], []
    for settings, runs in _grouped(found):
        name, first = _group_name(settings, runs[0].settings.algo), runs[0]
        peers = [run for run in found if run.settings.game == first.settings.game]
        for variant in _trained_on(peers, rules) if matrix else [_variant(first, rules)]:
            files = [FileAgent(run.opponent, str(run.path)) for run in runs]
            try:
                agents = [load_for(file, variant, any_rules=any_rules) for file in files]
            except OpponentError as error:
                if not matrix:
                    raise
                refusals.append(Refusal(name, variant, str(error)))
                continue
            other = load_for(vs, variant, any_rules=any_rules) if variant.players > 1 else None
            plans.append((name, settings, runs, variant, agents, other))
    if not plans:
        raise OpponentError(refusals[0].error)

    played: dict[str, list[tuple[Group, np.ndarray]]] = {}
    with executor_for(workers) as executor:
        for name, settings, runs, variant, agents, other in plans:
            deals = held_out_deals(games, seed, variant.players)
            if other:
                repeats(variant, other, len(deals))
            matches = [play_match(executor, [variant], at, other or at, deals) for at in agents]
            won, scores, results = (  # by run and deal
                np.array([match.outcomes[figure].mean(axis=1) for match in matches])
                for figure in ("win_rate", "mean_score", "mean_result")
            )
            group = Group(
                name=name,
                settings=settings,
                variant=variant,
                trained_on=_trained_on(runs, {}),
                vs=other.name if other else None,
                games=len(deals) * variant.players,
                folders=[run.path for run in runs],
                win_rates=won.mean(axis=1).tolist(),
                win_rate=across_runs(won, 0, 1),
                mean_score=across_runs(scores),
                mean_result=across_runs(results, 0, 1),
                checks=[run.progress.checks if run.progress else [] for run in runs],
            )
            played.setdefault(repr(variant), []).append((group, results))
    return Comparison([group for alike in played.values() for group in _ranked(alike)], refusals)


def _find_runs(folders: StrPath | Iterable[StrPath]) -> list[_Run]:
    """The runs in these folders or below them. One that is met twice, or a copy, counts once."""
    given = [folders] if isinstance(folders, str | os.PathLike) else folders
    if not isinstance(given, Iterable) or not (paths := [as_path(each) for each in given]):
        raise OptionError(f"expected the folders of runs, not {brief(folders)}")
    runs: dict[tuple[str, bytes], _Run] = {}
    for path in paths:
        is_folder = os.path.isdir(path)  # noqa: PTH112 - Path's raises for a name that is too long
        if not (found := is_folder and list(_runs_under(path, set()))):
            cause = "holds no run with an opponent" if is_folder else "is not a folder"
            raise FileError(f"{path} {cause}; expected what `faceup train` wrote")
        for run in found:
            weights = b"".join(each.tobytes() for _, each in sorted(run.opponent.tensors.items()))
            key = run.settings.model_dump_json(), hashlib.sha256(weights).digest()
            if runs.setdefault(key, run).path.resolve() != run.path.resolve():
                logger.warning("%s is a copy of %s, and is left out", run.path, runs[key].path)
    return list(runs.values())


def _runs_under(path: Path, seen: set[str]) -> Iterator[_Run]:
    """A run that can't be compared is left out with a warning, and stops no other."""
    if (real := os.path.realpath(path)) in seen:  # links may go round in a circle
        return
    seen.add(real)
    try:
        if (folder := RunFolder(path)).mark():
            yield _read_run(folder)
        inner = sorted(each for each in path.iterdir() if each.is_dir() or not each.exists())
    except (FaceupError, OSError) as error:
        cause = cause_of(error) if isinstance(error, OSError) else error
        logger.warning("%s is left out: %s", path, cause)
        return
    for each in inner:
        yield from _runs_under(each, seen)


def _read_run(folder: RunFolder) -> _Run:
    try:
        settings, progress, _ = folder.load()
    except FaceupError:
        logger.warning("%s has no sound checkpoint, so it may not have finished", folder.path)
        settings = checked(read_recipe(folder.settings))
        return _Run(folder.path, settings, None, read_opponent_file(folder.opponent))
    if not progress.kept:  # an opponent that is there is an earlier run's
        raise FileError("it stopped before its first check")
    return _Run(folder.path, settings, progress, read_opponent_file(folder.opponent))


def _grouped(runs: Iterable[_Run]) -> list[tuple[dict[str, Any], list[_Run]]]:
    """Each group's runs, with the settings that tell it from the other groups."""
    groups: dict[str, tuple[dict[str, Any], list[_Run]]] = {}
    for run in runs:
        finished = run.progress.finished if run.progress else "unknown"
        values = flattened(run.settings) | {"finished": finished}
        for incidental in ("seed", "device", *(["threads"] if run.settings.steps else [])):
            del values[incidental]
        groups.setdefault(json.dumps(values, sort_keys=True), (values, []))[1].append(run)
    everyone = [values for values, _ in groups.values()]
    return [(_distinguishing(values, everyone), members) for values, members in groups.values()]


def _distinguishing(values: dict[str, Any], everyone: list[dict[str, Any]]) -> dict[str, Any]:
    """The game says enough about another game's settings, and the learner about another's."""
    distinct = {}
    for key, value in values.items():
        of_a_learner = key.partition(".")[0] in LEARNERS
        scope = () if key == "game" else ("game", "algo") if of_a_learner else ("game",)
        peers = [other for other in everyone if all(other[by] == values[by] for by in scope)]
        if value is not None and any(other.get(key) != value for other in peers):
            distinct[key] = value
    if values["finished"] is not True:  # even if no group has
        distinct["finished"] = values["finished"]
    return distinct


def _variant(run: _Run, rules: dict[str, Any]) -> Variant:
    own = {key: each for key, each in run.settings.rules.items() if not isinstance(each, list)}
    game = game_for(run.opponent, run.settings.game, own | rules)
    return Variant.of(game.name, **game.rules)


def _trained_on(runs: list[_Run], rules: dict[str, Any]) -> list[Variant]:
    """Each variant that any of these runs trained on, with these rules laid over it."""
    variants = (Variant.like(game, **rules) for run in runs for game in run.settings.games())
    return list({repr(variant): variant for variant in variants}.values())


def _ranked(alike: list[tuple[Group, np.ndarray]]) -> list[Group]:
    """Groups that played the same deals, best first, and each with its `differences` filled in."""
    alike = sorted(alike, key=lambda pair: -pair[0].mean_result.value)
    for (group, results), (other, others_results) in itertools.permutations(alike, 2):
        group.differences[other.name] = between_runs(results, others_results)
    return [group for group, _ in alike]


def _group_name(settings: dict[str, Any], if_none: str) -> str:
    words = {k: v if isinstance(v, str) else json.dumps(v) for k, v in settings.items()}
    return " ".join(f"{key}={word.replace(', ', ',')}" for key, word in words.items()) or if_none


def _points(checks: list[Check], by: str) -> tuple[np.ndarray, np.ndarray]:
    x = [check.steps if by == "steps" else check.seconds for check in checks]
    return np.array(x, float), np.array([check.mean_result for check in checks])
