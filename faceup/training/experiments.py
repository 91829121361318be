"""Seeds and sweeps: a plan of ordinary runs, which is checked and written before any trains."""

import hashlib
import itertools
import json
import math
import os
import re
import tempfile
import uuid
from collections.abc import Callable, Container, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from faceup.arena.executor import Executor, executor_for
from faceup.errors import FaceupError, FileError, OptionError
from faceup.files import StrPath, as_path, cause_of, read_text, write_atomically, write_together
from faceup.games import GameSpec, game_name, game_spec
from faceup.games.rng import HELD_OUT
from faceup.interrupts import catching_ctrl_c
from faceup.outputs import claim
from faceup.training import recipes, run
from faceup.training.progress import Progress
from faceup.training.recipes import Layer, overlaid
from faceup.training.run_folder import RunFolder
from faceup.training.settings import BUDGETS, Settings, StrictModel, rechecked, require_unchanged
from faceup.values import brief, nested, plain, whole_number

PLAN = "sweep.json"
MAX_PLAN_BYTES = 16 * 1024 * 1024
MAX_RUNS = 10_000
_OF_ONE_RUN = {"seed", "threads", "device", *BUDGETS}  # in which a variant's runs may differ
# The sections of the default recipes that have changed since format 2.
_DEFAULTS_THEN: dict[str, Layer] = {"thirteen": {"ppo": {}}} | {
    game: {"ppo": {"gamma": 0.97, "shaping_gamma": 1.0}} for game in ("patience", "quicky")
}


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped an experiment, and its runs have saved."""


class Plan(StrictModel):
    """Every run of an experiment: each combination of the swept values, with each seed."""

    format: Literal["faceup-sweep"] = "faceup-sweep"
    format_version: Literal[4] = 4
    game: str
    defaults: Layer  # the game's, as they were when the experiment began
    recipe: Layer = Field(default={})
    overrides: Layer = Field(default={})
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default={})
    seeds: list[int] = Field(default=[])
    old_names: bool = False  # whether `sweep`, and so the folders, may have settings' old names
    longest_name: int = 64  # of a variant's folder, in bytes; a path on Windows has at most 260
    playtest: dict[str, int] = Field(default={})  # a playtest's `steps` and `games`

    def variants(self) -> dict[str, Settings]:
        """The settings of each combination, by the name of its folder."""
        variants: dict[str, Settings] = {}
        seen: dict[str, str] = {}
        for values in itertools.product(*self.sweep.values()):
            point = dict(zip(self.sweep, values, strict=True))
            name, swept = _folder_name(point, self.longest_name), nested("the sweep", point)
            swept = recipes.with_present_names(swept) if self.old_names else swept
            layers = self.recipe, self.overrides, swept, {"threads": 1}
            variants[name] = recipes.over(self.defaults, layers)
            if variants[name].device == "auto":  # on a GPU each worker would open its own context
                variants[name] = variants[name].model_copy(update={"device": "cpu"})
            for key in name.lower(), variants[name].model_dump_json():
                if key in seen and not self.old_names:  # two old names may now mean the same
                    raise OptionError(f"{seen[key]} and {name} are the same run; give one of them")
                seen[key] = name
        return variants


def train_seeds(
    settings: Settings,
    out: StrPath,
    seeds: int,
    *,
    resume: bool = False,
    overwrite: bool = False,
    workers: int | Executor | None = None,
) -> Iterator[tuple[Path, Progress]]:
    """Train the same run from several seeds, each into `out/seed-N`.

    Args:
        settings: The runs' settings. The seeds count up from `settings.seed`.
        out: The experiment's folder. It must be new, empty or an earlier experiment's.
        seeds: How many runs to make.
        resume: Whether to carry on the experiment in `out`. More seeds or a larger budget add to
            it, and any other change is refused.
        overwrite: Whether to replace runs that are already there.
        workers: How many processes to use, or an `Executor`. The default is every core.

    Returns:
        An iterator that does the training, and yields each run's folder and progress as it ends.
        On Ctrl-C the runs in progress save and are yielded, and it raises `KeyboardInterrupt`.
    """
    asked = _plan_of(rechecked(settings))
    with opened(asked, seeds, as_path(out), resume, overwrite, workers) as runs:
        yield from runs


def train_sweep(
    game: str,
    out: StrPath,
    sweep: Mapping[str, Sequence[Any]] | None = None,
    seeds: int | None = None,
    *,
    recipe: StrPath | None = None,
    overrides: Mapping[str, Any] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    workers: int | Executor | None = None,
) -> Iterator[tuple[Path, Progress]]:
    """Train every combination of some settings, each into `out/KEY=VALUE,.../seed-N`.

    Args:
        game: The game's name.
        out: The experiment's folder. It must be new, empty or an earlier experiment's.
        sweep: The values of each setting, by its dotted key: `{"td.gamma": [0.9, 1]}`. With
            none, the runs differ only by their seed, and go into `out/seed-N`.
        seeds: How many runs to make of each combination. The default is one.
        recipe: For all the runs, as in `settings_for`.
        overrides: For all the runs, as in `settings_for`.
        resume: Whether to carry on the sweep in `out`. What is left out stays as it was. More
            values, more seeds or a larger budget add to it.
        overwrite: Whether to replace runs that are already there.
        workers: How many processes to use, or an `Executor`. The default is every core.

    Returns:
        An iterator that does the training, and yields each run's folder and progress as it ends.
        On Ctrl-C the runs in progress save and are yielded, and it raises `KeyboardInterrupt`.
    """
    asked = plan_for(game, sweep, recipe, overrides)
    with opened(asked, seeds, as_path(out), resume, overwrite, workers) as runs:
        yield from runs


def plan_for(
    game: str, sweep: object, recipe: StrPath | None, overrides: Mapping[str, Any] | None
) -> Plan:
    """The plan that these arguments of `train_sweep` ask for."""
    from_file, from_flags = recipes.given_layers(recipe, overrides)
    values, name = _checked(sweep), game_name(game)
    defaults = recipes.defaults_of(name)
    return Plan(game=name, defaults=defaults, recipe=from_file, overrides=from_flags, sweep=values)


def mark_of(out: Path) -> Path | None:
    """What shows that this is an experiment's folder: its plan, or else one of its runs."""
    try:
        if (out / PLAN).exists():
            return out / PLAN
        runs = (folder for variant in (out, *out.glob("*=*")) for folder in _runs_in(variant))
        return next((folder.path for folder in runs), None)
    except OSError as error:
        raise FileError(f"can't read {out}: {cause_of(error)}; choose another `out=`") from None


def planned_runs(out: Path) -> dict[Path, Settings]:
    """The settings of each run in the plan that this folder holds, if it holds one."""
    return _runs_of(plan.variants(), plan.seeds, out) if (plan := read_plan(out)) else {}


@contextmanager
def opened(
    asked: Plan,
    seeds: int | None,
    out: Path,
    resume: bool,
    overwrite: bool,
    workers: int | Executor | None,
) -> Iterator[Iterator[tuple[Path, Progress]]]:
    """Check and write the plan, and yield what trains its runs. `out` is held for the block."""
    if resume and overwrite:
        raise OptionError("give `resume=True` or `overwrite=True`, not both")
    mark, stored = mark_of(out), read_plan(out)
    if mark and not (resume or overwrite):
        raise OptionError(
            f"{out} already holds runs; go on with `resume=True`, replace them with "
            "`overwrite=True`, or choose another `out=`"
        )
    earlier = (stored or _plan_of_runs(_runs_in(out))) if resume else None
    plan, runs = _planned(earlier, asked, seeds, out)
    new = {path: runs[path] for path in runs if overwrite or not RunFolder(path).files()}
    _require_one_experiment(runs, new)
    told = any(asked.overrides.get(key) for key in BUDGETS)
    wanted = {path: new.get(path) or _to_resume(path, runs[path], told) for path in runs}
    left = {path: settings for path, settings in wanted.items() if settings}

    starting, spec = {path.parent: new[path] for path in new}.values(), game_spec(plan.game)
    _require_agents_kept(starting, new)
    with executor_for(plain(workers)) as executor:
        list(executor.map(partial(_rehearse, spec), starting))  # a cluster has its own devices
        with claim(out, "an experiment", str((mark or out / PLAN).relative_to(out))):
            if read_plan(out) != stored:
                raise FileError(f"another job has just written in {out}; choose another `out=`")
            _clear([RunFolder(path) for path in new if path.exists()])
            write_atomically(out / PLAN, plan.model_dump_json(indent=1))
            for path in runs.keys() - left.keys():
                if RunFolder(path).checkpoint.exists():
                    run.resume(path)  # it has finished, and gets back any file that it lacks
            with closing(_train_all(spec, left, out, executor)) as training:
                yield training


# Making and checking the plan


def _checked(sweep: object) -> dict[str, list[Any]]:
    values = {} if sweep is None else plain(sweep)
    if not isinstance(values, dict) or not all(
        isinstance(key, str) and isinstance(each, list) and each for key, each in values.items()
    ):
        raise OptionError(f"a sweep maps each setting to a list of values, not {brief(sweep)}")
    if "seed" in values:
        raise OptionError("every sweep runs over seeds; give their number with `seeds=`")
    return values


def _planned(
    earlier: Plan | None, asked: Plan, seeds: int | None, out: Path
) -> tuple[Plan, dict[Path, Settings]]:
    """The plan that has what is asked and all that `earlier` had, and its runs, seed by seed."""
    if not (earlier or asked.sweep) and seeds is None:
        raise OptionError(f"{out} holds no experiment to carry on; give `seeds=` or `sweep=`")
    plan = _extended(earlier, asked, out) if earlier else asked
    for key in plan.sweep:
        if any(_has(asked.overrides, each) for each in (BUDGETS if key in BUDGETS else [key])):
            raise OptionError(f"{key} is both swept and set; give it once")
    if math.prod(map(len, plan.sweep.values())) > MAX_RUNS:
        raise OptionError(f"a sweep makes at most {MAX_RUNS:,} runs; give fewer values")
    variants = plan.variants()
    for name, settings in earlier.variants().items() if earlier else ():
        require_unchanged(settings, variants[name], out / name, _OF_ONE_RUN)

    first = next(iter(variants.values())).seed
    if plan.seeds and "seed" not in asked.overrides:
        first = plan.seeds[0]
    most = min(MAX_RUNS // len(variants), HELD_OUT - first)
    count = whole_number("seeds", 1 if seeds is None else seeds, 1, most)
    plan = plan.model_copy(update={"seeds": _union(plan.seeds, range(first, first + count))})
    return plan, _runs_of(variants, plan.seeds, out)


def _runs_of(variants: dict[str, Settings], seeds: list[int], out: Path) -> dict[Path, Settings]:
    return {
        out / name / f"seed-{seed}": settings.model_copy(update={"seed": seed})
        for seed in seeds
        for name, settings in variants.items()
    }


def _extended(earlier: Plan, asked: Plan, out: Path) -> Plan:
    """Nothing leaves a plan, and its flags still beat a recipe that is given again."""
    if asked.game != earlier.game:
        raise OptionError(f"{out} plays {earlier.game}; name that, or choose another `out=`")
    if asked.sweep.keys() - earlier.sweep.keys():
        varied = ", ".join(earlier.sweep) or "only the seed"
        raise OptionError(f"{out} varies {varied}; sweep nothing else, or choose another `out=`")
    sweep = {key: _union(had, asked.sweep.get(key, [])) for key, had in earlier.sweep.items()}
    recipe = overlaid(earlier.recipe, asked.recipe)
    overrides = overlaid(earlier.overrides, asked.overrides)
    update = {"recipe": recipe, "overrides": overrides, "sweep": sweep}
    return earlier.model_copy(update=update | {"playtest": earlier.playtest | asked.playtest})


def _union(had: list[Any], more: Iterable[Any]) -> list[Any]:
    return had + [each for each in more if each not in had]


def _has(values: Any, key: str) -> bool:
    for part in key.split("."):
        values = values.get(part) if isinstance(values, dict) else None
    return values is not None


def _folder_name(point: Mapping[str, Any], longest: int) -> str:
    """Such as `td.gamma=0.9,td.hidden=64-32`, in letters that every system allows."""
    words = {key: re.sub(r"[^\w.+-]+", "-", str(value)).strip("-.") for key, value in point.items()}
    name = ",".join(f"{key}={word or 'none'}" for key, word in words.items())
    if len(name.encode()) <= longest:
        return name
    return f"{name[: longest // 4]}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"


def _require_one_experiment(runs: Mapping[Path, Settings], new: Container[Path]) -> None:
    """Every run that stays in a variant's folder must have that variant's settings."""
    for variant, settings in {path.parent: runs[path] for path in runs}.items():
        for folder in _runs_in(variant):
            if folder.files() and folder.path not in new:
                require_unchanged(folder.saved_settings(), settings, folder.path, _OF_ONE_RUN)


def _to_resume(path: Path, wanted: Settings, told: bool) -> Settings | None:
    """The settings with which a run goes on, if it does. `told`: this call names a budget."""
    if not (folder := RunFolder(path)).checkpoint.exists():
        return None
    saved, progress, _ = folder.load()
    try:
        if run.budget_grown(saved, wanted, progress):
            return wanted
    except OptionError:
        if told:  # otherwise this run has been given a larger budget of its own
            raise
    return None if progress.finished else saved.model_copy(update={"device": wanted.device})


def _require_agents_kept(variants: Iterable[Settings], new: Iterable[Path]) -> None:
    """Runs are cleared before any trains, so none can be an agent that the new ones need."""
    cleared = {path.resolve() for path in new}
    for settings in variants:
        values = dict(settings.learner)
        named = [values["start_from"], values.get("against"), *values.get("opponents", ())]
        for agent in filter(None, [settings.check_against, *named]):
            if cleared & {(path := as_path(agent).resolve()), path.parent}:
                raise OptionError(f"{agent} would be replaced before use; choose another `out=`")


def _rehearse(_: GameSpec, settings: Settings) -> None:
    """Unpickling the spec registers its game in a worker."""
    with run.prepared(settings):
        pass


def _clear(folders: list[RunFolder]) -> None:
    """Clear the folders of new runs, but only once all are known to be free."""
    for folder in folders:
        with folder.claimed():
            pass
    for folder in folders:
        folder.clear()


# Reading a plan


def read_plan(out: Path) -> Plan | None:
    if not (path := out / PLAN).exists():
        return None
    text = read_text(path, MAX_PLAN_BYTES, "an experiment's plan")
    try:
        values = json.loads(text)
        if values["format_version"] == 1:  # which has any number of layers, and counts its seeds
            recipe, *flags = values.pop("layers")
            first = overlaid(recipe, *flags).get("seed", 0)
            seeds = range(first, first + min(values["seeds"], MAX_RUNS))
            values |= {"recipe": recipe, "overrides": overlaid(*flags), "seeds": seeds}
            values |= {"format_version": 2}
        if values["format_version"] == 2:  # which leaves the defaults unsaid
            defaults = recipes.defaults_of(values["game"]) | _DEFAULTS_THEN.get(values["game"], {})
            values |= {"format_version": 3, "defaults": defaults}
        if values["format_version"] == 3:
            for layer in values.keys() & {"defaults", "recipe", "overrides"}:
                values[layer] = recipes.with_present_names(values[layer])
            values |= {"format_version": 4, "longest_name": 120, "old_names": True}
        return Plan.model_validate(values)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise FileError(
            f"{path} is damaged, or is from a newer faceup; upgrade faceup, or move it away and "
            "give the whole command again"
        ) from None


def _plan_of_runs(folders: list[RunFolder]) -> Plan | None:
    """Release 0.1 wrote no plan for seeds, so their runs stand for one."""
    if not (saved := [folder.saved_settings() for folder in folders if folder.files()]):
        return None
    longest = max(saved, key=lambda each: (each.steps or 0, each.minutes or 0))
    seeds = sorted(int(folder.path.name.removeprefix("seed-")) for folder in folders)
    return _plan_of(longest).model_copy(update={"seeds": seeds})


def _plan_of(settings: Settings) -> Plan:
    """A rule that the settings leave out keeps its default, though the game's usual one differs."""
    rules = {key: settings.games()[0].rules[key] for key in game_spec(settings.game).usual}
    values = settings.model_dump() | {"rules": rules | settings.rules}
    return Plan(game=settings.game, defaults=recipes.defaults_of(settings.game), overrides=values)


def _runs_in(variant: Path) -> list[RunFolder]:
    paths = (path for path in variant.glob("seed-*") if re.fullmatch("seed-[0-9]+", path.name))
    return [folder for folder in map(RunFolder, sorted(paths)) if folder.mark()]


# Training the runs


class _Job(NamedTuple):
    """A run for a worker to go on with. Paths are text, since the worker's system may differ."""

    path: str
    settings: Settings
    files: dict[str, bytes]  # what it has saved, for a worker on another disk
    token: str  # a file that lasts while the experiment runs, and shows a worker that disk


class _Outcome(NamedTuple):
    progress: Progress | FaceupError  # a run that fails stops no other
    interrupted: bool
    files: dict[str, bytes]  # from a worker on another disk


def _train_all(
    spec: GameSpec, left: dict[Path, Settings], out: Path, executor: Executor
) -> Generator[tuple[Path, Progress], None, None]:
    token, failures = out.absolute() / f".faceup-job-{uuid.uuid4().hex}", []
    for stale in out.glob(".faceup-job-*"):  # which a kill leaves
        stale.unlink()
    write_atomically(token, "")
    try:
        while paths := list(left):
            jobs = [
                _Job(str(path.absolute()), left[path], _read_files(path), str(token))
                for path in paths
            ]
            for index, outcome in executor.as_finished(partial(_work, spec), jobs):
                path, progress = paths[index], outcome.progress
                _write_files(path, outcome.files)
                if isinstance(progress, FaceupError):
                    del left[path]
                    failures.append(f"{path}: {progress}")
                elif progress.finished or outcome.interrupted:
                    del left[path]
                    yield path, progress
                if outcome.interrupted and executor.workers == 1:
                    raise KeyboardInterrupt  # which the run has caught, in this very process
    except KeyboardInterrupt:
        raise Interrupted from None
    finally:
        token.unlink(missing_ok=True)
    if failures:
        raise OptionError(f"{len(failures)} of the runs failed, such as {failures[0]}")


def _work(_: GameSpec, job: _Job) -> _Outcome:
    """Train a run where it lives. On another disk, train a copy to its next check, for sending."""
    if os.path.lexists(job.token):
        return _go_on(Path(job.path), job.settings, lambda _: not os.path.lexists(job.token))
    with tempfile.TemporaryDirectory() as scratch:
        _write_files((folder := RunFolder(scratch)).path, job.files)
        checks = len(folder.load().progress.checks) if job.files else 0
        outcome = _go_on(folder.path, job.settings, lambda now: len(now.checks) > checks)
        return outcome._replace(files=_read_files(folder.path))


def _go_on(path: Path, settings: Settings, enough: Callable[[Progress], bool]) -> _Outcome:
    def watch(_: float, progress: Progress) -> None:
        if interrupted.is_set() or enough(progress):
            raise run.StopRun

    go = partial(run.train, settings, path)
    if RunFolder(path).checkpoint.exists():
        go = partial(run.resume, path, **settings.model_dump(include=run.CHANGEABLE))
    with catching_ctrl_c() as interrupted:
        try:
            return _Outcome(go(watch=watch), interrupted.is_set(), {})
        except FaceupError as error:
            return _Outcome(error, interrupted.is_set(), {})


def _read_files(folder: Path) -> dict[str, bytes]:
    files = RunFolder(folder).files()
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def _write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    write_together({folder / name: content for name, content in files.items()})
