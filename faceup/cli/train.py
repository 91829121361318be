"""`faceup train`."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from typer import Option

from faceup.cli._options import Cluster, GameName, given, quoted
from faceup.errors import OptionError

if TYPE_CHECKING:
    from faceup.games import Game
    from faceup.training import Progress, Settings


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
        bool, Option("--resume", help="Start, carry on, or add to the budget in --out.")
    ] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace what is in --out.")] = False,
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
    from faceup.training import experiments, progress_bar, run
    from faceup.training.progress import checked_against
    from faceup.training.recipes import merged, parse_assignment, parse_sweeps, settings_for
    from faceup.training.run_folder import RunFolder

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
    if sweeps or seeds is not None or (resume and _is_experiment(out)):
        sweep = parse_sweeps(sweeps or [])
        options = given(recipe=recipe, overrides=overrides, resume=resume, overwrite=overwrite)
        with Executor(workers, cluster) as executor:
            runs = experiments.train_sweep(name, out, sweep, seeds, **options, workers=executor)
            try:
                for folder, progress in runs:
                    _report(folder, progress)
            except experiments.Interrupted:
                _stop(name, out)
        print(f"To measure them on held-out deals: faceup compare {quoted(out)}")
        return

    if resume and RunFolder(out).files():
        settings = _to_resume(out, name, recipe, overrides)
        go = partial(run.resume, out, **settings.model_dump(include=run.CHANGEABLE))
    else:
        settings = settings_for(name, recipe, overrides)
        go = partial(run.train, settings, out, overwrite=overwrite)
    workers = 1 if workers is None and cluster is None else workers
    with Executor(workers, cluster) as executor, progress_bar(checked_against(settings)) as watch:
        progress = go(workers=executor, watch=watch)
    _report(out, progress)
    if not progress.finished:
        _stop(name, out)
    _conclude(out, settings, progress)


def _is_experiment(out: Path) -> bool:
    """Release 0.1 let a single run share its folder with seeds, which had no plan."""
    from faceup.training.experiments import PLAN, mark_of
    from faceup.training.run_folder import RunFolder

    mark = mark_of(out)
    return bool(mark and (mark.name == PLAN or not RunFolder(out).mark()))


def _to_resume(out: Path, game: str, recipe: str | None, overrides: dict[str, Any]) -> "Settings":
    """The run's settings. The same flags may be given again, or a new budget or device."""
    from faceup.training.recipes import given_layers, over, without_budget
    from faceup.training.run import CHANGEABLE
    from faceup.training.run_folder import RunFolder
    from faceup.training.settings import BUDGETS, require_unchanged

    saved = RunFolder(out).load().settings
    if saved.game != game:
        raise OptionError(f"{out} plays {saved.game}; name that, or choose another --out")
    from_file, from_flags = given_layers(recipe, overrides)
    # A flag may have beaten the recipe's budget when the run began, so only a flag changes it.
    wanted = over(saved.model_dump(), [without_budget(from_file), from_flags])
    differs = any(from_file[key] != getattr(saved, key) for key in BUDGETS & from_file.keys())
    if differs and not BUDGETS & from_flags.keys():
        print("The run keeps its own budget, not the recipe's. --steps or --minutes adds more.")
    require_unchanged(saved, wanted, out, CHANGEABLE)
    return wanted


def _report(out: Path, progress: "Progress") -> None:
    from faceup.training.progress import checked_against, standing
    from faceup.training.run_folder import RunFolder

    folder = RunFolder(out)
    print(f"Trained for {progress.steps:,} steps in {progress.seconds:.0f} s.", flush=True)
    if progress.kept:
        kept = standing(progress.kept, checked_against(folder.saved_settings()))
        alone = " before its search" if getattr(folder.saved_settings().td, "search", False) else ""
        print(f"{folder.opponent} {kept}, on the run's own deals{alone}.", flush=True)


def _conclude(out: Path, settings: "Settings", progress: "Progress") -> None:
    """Say how a single run went, and what to do with it."""
    from faceup.agents import load_opponent
    from faceup.training import verdict

    game = min(settings.games(), key=lambda game: (game.players == 1, game.players))
    policy = load_opponent(out).policy(game)
    for measure in verdict.strength, verdict.beside_a_search:
        if found := measure(settings, policy, game):
            print(found, flush=True)
    print(verdict.trend(settings, progress.checks), end="\n\n")
    # With "./", no folder is taken for a flag or a built-in agent.
    run = os.path.join(os.curdir, out)  # noqa: PTH118
    use, seat = ("play", "--vs") if game.players > 1 else ("watch", "--as")
    commands = {use: ["play", game.name, seat, run, *_rule_flags(game)]}
    if game.spec.board and game.players > 1:
        commands["serve"] = ["serve", "--opponents", run, "--open"]
    form, name = ("--js", "js") if game.spec.javascript else ("--onnx", "model.onnx")
    commands["export"] = ["export", run, form, os.path.join(run, name), *_rule_flags(game)]  # noqa: PTH118
    for use, words in commands.items():
        print(f"{f'To {use} it:':14}faceup {quoted(*words)}")


def _rule_flags(game: "Game") -> list[str]:
    """The flags that ask for this game's rules."""
    from faceup.games.base import stated_rules

    spec, flags = game.spec, []
    usual = vars(spec.configure(spec.usual))
    for rule, value in stated_rules(game.name, game.rules, {}).items():
        if not (spec.rules[rule].size and value == usual[rule]):
            flags += ["--rule", f"{rule}={str(value).lower()}"]
    return flags


def _stop(game: str, out: Path) -> NoReturn:
    print(f"Stopped early. To carry on: faceup train {game} --out {quoted(out)} --resume")
    raise typer.Exit(130)
