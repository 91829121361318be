"""`faceup train`."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from faceup.cli._options import Cluster, GameName, given
from faceup.errors import OptionError

if TYPE_CHECKING:
    from faceup.training.checks import Check
    from faceup.training.run import Watcher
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
    device: Annotated[str | None, Option(help="cpu, cuda, mps  [default: a GPU if any]")] = None,
    resume: Annotated[bool, Option("--resume", help="Carry on the run in --out.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the run in --out.")] = False,
    seeds: Annotated[int | None, Option(help="Make this many runs, from --seed up.")] = None,
    workers: Annotated[int | None, Option(help="Processes for --seeds or td.shards.")] = None,
    cluster: Cluster = None,
    **rules: Any,
) -> None:
    """Train an opponent, and save it as DIR/opponent.safetensors."""
    from faceup.arena.executor import Executor
    from faceup.files import as_path
    from faceup.games import game_name
    from faceup.training.settings import merged, parse_assignment, settings_for

    if resume and overwrite:
        raise OptionError("give --resume or --overwrite, not both")
    name = game_name(game)
    out = as_path(out or Path("runs", Path(recipe).stem if recipe else name))
    overrides = merged(
        *map(parse_assignment, assignments or []),
        given(algo=algo, minutes=minutes, steps=steps, seed=seed, device=device),
        {"rules": rules},
    )
    if resume and (saved := _saved_settings(out, seeds)):
        settings = _unchanged(saved, out, name, recipe, overrides, seeds)
    else:
        settings = settings_for(name, recipe, overrides)

    from faceup.training import many_seeds, run

    if seeds is None and workers is None and cluster is None:
        workers = 1
    with Executor(workers, cluster) as executor:
        if seeds is not None:
            for folder, progress in many_seeds.train_seeds(
                settings, out, seeds, resume=resume, overwrite=overwrite, workers=executor
            ):
                _report(folder, settings, progress)
            return
        with _progress_bar(settings) as watch:
            if resume:
                progress = run.resume(out, workers=executor, watch=watch)
            else:
                progress = run.train(
                    settings, out, overwrite=overwrite, workers=executor, watch=watch
                )
    _report(out, settings, progress)
    if not progress.finished:
        quoted = shlex.quote(str(out))
        print(f"Stopped early. To carry on: faceup train {name} --out {quoted} --resume")
        raise typer.Exit(130)


def _saved_settings(out: Path, seeds: int | None) -> "Settings | None":
    """Those of the run to resume. With --seeds, none may have finished yet."""
    from faceup.training.many_seeds import earlier_runs
    from faceup.training.run_folder import RunFolder

    if seeds is None:
        return RunFolder(out).load()[0]
    return next((settings for _, settings in earlier_runs(out)), None)


def _unchanged(
    saved: "Settings",
    out: Path,
    game: str,
    recipe: str | None,
    overrides: dict[str, Any],
    seeds: int | None,
) -> "Settings":
    """The settings to resume with. The same flags may be given again, but not other ones."""
    from faceup.games import game_name
    from faceup.training.settings import changes, completed, given_layers, overlaid, require_applied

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
        if key not in free:
            raise OptionError(
                f"the run in {out} has {key} {'unset' if was is None else was}, and --resume can't "
                "change that; leave the flag out, or start a new run"
            )
    return wanted


def _standing(settings: "Settings", check: "Check") -> str:
    alone = all(game.players == 1 for game in settings.games())
    against = "" if alone else f" against {settings.check_against}"
    return f"wins {check.win_rate:.1%}{against}, mean score {check.mean_score:.1f}"


def _report(out: Path, settings: "Settings", progress: "Progress") -> None:
    print(f"Trained for {progress.steps:,} steps in {progress.seconds:.0f} s.")
    if progress.kept:
        standing = _standing(settings, progress.kept)
        print(f"{out / 'opponent.safetensors'} {standing}, on the run's own deals.")


@contextmanager
def _progress_bar(settings: "Settings") -> Iterator["Watcher"]:
    """A bar on a terminal, and otherwise a line for each check."""
    from rich import progress as rich

    columns = rich.BarColumn(20), rich.TaskProgressColumn(), rich.TimeElapsedColumn()
    bar = rich.Progress(*columns, rich.TextColumn("{task.description}"), transient=True)
    task, shown = bar.add_task("starting", total=1), None

    def watch(spent: float, progress: "Progress") -> None:
        nonlocal shown
        bar.update(task, completed=spent)
        if (check := progress.checks[-1]) != shown:
            shown, standing = check, _standing(settings, check)
            bar.update(task, description=standing)
            if not bar.console.is_terminal:
                print(f"{check.seconds:6.0f} s {check.steps:>12,} steps  {standing}", flush=True)

    with bar:
        yield watch
