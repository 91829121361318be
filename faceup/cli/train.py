"""`faceup train`."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from faceup.cli._options import Cluster, GameName, given
from faceup.errors import OptionError

if TYPE_CHECKING:
    from faceup.training.run_folder import Progress
    from faceup.training.settings import Settings


def train(
    game: GameName,
    algo: Annotated[str | None, Option(help="td or ppo.  [default: td]")] = None,
    minutes: Annotated[float | None, Option(help="Train for this long.")] = None,
    steps: Annotated[
        float | None, Option(metavar="N", help="Or for this many moves; repeats exactly.")
    ] = None,
    seed: Annotated[int | None, Option(help="[default: 0]")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="[default: runs/GAME]")] = None,
    recipe: Annotated[str | None, Option(help="A TOML file, or a shipped recipe's name.")] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any setting: td.gamma=0.5")
    ] = None,
    start_from: Annotated[
        str | None, Option("--from", metavar="AGENT", help="Start as this run, file or agent.")
    ] = None,
    device: Annotated[str | None, Option(help="cpu, cuda, mps  [default: a GPU if any]")] = None,
    resume: Annotated[
        bool, Option("--resume", help="Carry on the run in --out, also with a larger budget.")
    ] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the run in --out.")] = False,
    seeds: Annotated[int | None, Option(help="Make this many runs, from --seed up.")] = None,
    sweeps: Annotated[
        list[str] | None,
        Option("--sweep", metavar="KEY=A,B", help="Make runs for each value; repeatable."),
    ] = None,
    workers: Annotated[int | None, Option(help="Processes for many runs, or td.shards.")] = None,
    cluster: Cluster = None,
    **rules: Any,
) -> None:
    """Train an opponent, and save it as DIR/opponent.safetensors."""
    from faceup.arena.executor import Executor
    from faceup.files import as_path
    from faceup.games import game_name
    from faceup.training import many_seeds, run
    from faceup.training.progress import progress_bar
    from faceup.training.settings import merged, parse_assignment, settings_for
    from faceup.training.sweeps import PLAN, parse_sweeps, sweep_folder, train_sweep

    if resume and overwrite:
        raise OptionError("give --resume or --overwrite, not both")
    name = game_name(game)
    out = as_path(out or Path("runs", Path(recipe).stem if recipe else name))
    overrides = merged(
        *map(parse_assignment, assignments or []),
        given(algo=algo, minutes=minutes, steps=steps, seed=seed, device=device),
        given(start_from=start_from),
        {"rules": rules},
    )
    again: dict[str, Any] = {"resume": resume, "overwrite": overwrite}
    if sweeps or (resume and sweep_folder(out).has(PLAN)):
        sweep, common = parse_sweeps(sweeps or []), given(recipe=recipe, overrides=overrides)
        with Executor(workers, cluster) as executor:
            runs = train_sweep(name, out, sweep, seeds, **common, **again, workers=executor)
            return _report_each(runs, out)
    if resume and (saved := _saved_settings(out, seeds)):
        settings = _unchanged(saved, out, name, recipe, overrides, seeds)
    else:
        settings = settings_for(name, recipe, overrides)

    if seeds is None and workers is None and cluster is None:
        workers = 1
    with Executor(workers, cluster) as executor:
        if seeds is not None:
            runs = many_seeds.train_seeds(settings, out, seeds, **again, workers=executor)
            return _report_each(runs, out)
        with progress_bar(_against(settings)) as watch:
            if resume:
                budget = given(steps=settings.steps, minutes=settings.minutes)
                progress = run.resume(out, **budget, workers=executor, watch=watch)
            else:
                progress = run.train(
                    settings, out, overwrite=overwrite, workers=executor, watch=watch
                )
    _report(out, progress)
    if not progress.finished:
        quoted = shlex.quote(str(out))
        print(f"Stopped early. To carry on: faceup train {name} --out {quoted} --resume")
        raise typer.Exit(130)
    return None


def _saved_settings(out: Path, seeds: int | None) -> "Settings | None":
    """Those of the run to resume. With --seeds, none may have finished yet."""
    from faceup.training.many_seeds import earlier_runs
    from faceup.training.run_folder import RunFolder

    if seeds is None:
        return RunFolder(out).load()[0]
    runs = [settings for _, settings in earlier_runs(out)]  # some may have had a larger budget
    return max(runs, key=lambda each: (each.steps or 0, each.minutes or 0), default=None)


def _unchanged(
    saved: "Settings",
    out: Path,
    game: str,
    recipe: str | None,
    overrides: dict[str, Any],
    seeds: int | None,
) -> "Settings":
    """The settings to resume with. The same flags may be given again, and a larger budget."""
    from faceup.games import game_name
    from faceup.training.settings import (
        BUDGETS,
        changes,
        completed,
        given_layers,
        overlaid,
        require_applied,
    )

    layers = given_layers(recipe, overrides)
    free = {} if seeds is None else {"seed": 0, "threads": 1}  # each seed's run has its own
    values = overlaid(saved.model_dump() | free, *layers)
    if {game, game_name(values["game"])} != {saved.game}:
        raise OptionError(
            f"the run in {out} plays {saved.game}; name that, or choose another --out"
        )
    wanted = completed(values)
    require_applied(wanted, layers)
    for key, (was, _) in changes(saved, wanted).items():
        if key not in (*free, *BUDGETS):
            raise OptionError(
                f"the run in {out} has {key} {'unset' if was is None else was}, and --resume can't "
                "change that; leave the flag out, or start a new run"
            )
    return wanted


def _against(settings: "Settings") -> str | None:
    return settings.check_against if any(game.players > 1 for game in settings.games()) else None


def _report(out: Path, progress: "Progress") -> None:
    from faceup.training.progress import standing
    from faceup.training.run_folder import RunFolder

    folder = RunFolder(out)
    print(f"Trained for {progress.steps:,} steps in {progress.seconds:.0f} s.", flush=True)
    if progress.kept:
        kept = standing(progress.kept, _against(folder.saved_settings()))
        print(f"{folder.opponent} {kept}, on the run's own deals.", flush=True)


def _report_each(runs: Iterable[tuple[Path, "Progress"]], out: Path) -> None:
    for folder, progress in runs:
        _report(folder, progress)
    print(f"To measure them on held-out deals: faceup compare {shlex.quote(str(out))}")
