"""`faceup train`."""

import os
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from faceup import arena, training
from faceup.cli._assignments import as_setting, lists, split
from faceup.cli._options import Cluster, GameName, given, quoted, resumable
from faceup.errors import OptionError
from faceup.files import as_path
from faceup.games.spec import game_name
from faceup.outputs import require_unchanged
from faceup.values import nested

if TYPE_CHECKING:
    from faceup.games import Game

_SET_USAGE = "--set expects KEY=VALUE, such as td.gamma=0.5"
_SWEEP_USAGE = "--sweep expects KEY=A,B, such as td.gamma=0.9,1"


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
    from faceup.training import plan, recipes, run, verdict
    from faceup.training.progress import checked_against
    from faceup.training.run_folder import RunFolder

    if resume and overwrite:
        raise OptionError("give --resume or --overwrite, not both")
    name = game_name(game)
    out = as_path(out or Path("runs", Path(recipe).stem if recipe else name))
    assigned = (as_setting(*split(text, _SET_USAGE)) for text in assignments or [])
    overrides = recipes.merged(
        *(nested("--set", {key: value}) for key, value in assigned),
        given(algo=algo, minutes=minutes, steps=steps, seed=seed, device=device),
        given(start_from=start_from, rules=rules),
    )
    again = quoted("faceup", "train", name, "--out", out)
    if sweeps or seeds is not None or (resume and plan.holds_experiment(out)):
        sweep = lists(sweeps or [], _SWEEP_USAGE, as_setting)
        options = given(recipe=recipe, overrides=overrides, resume=resume, overwrite=overwrite)
        stoppable = resumable(out / plan.PLAN, again, sys.stdout)
        with stoppable, arena.Executor(workers, cluster) as executor:
            runs = training.train_sweep(name, out, sweep, seeds, **options, workers=executor)
            for folder, progress in runs:
                print(verdict.summary(folder, progress), flush=True)
        print(f"To measure them on held-out deals: faceup compare {quoted(out)}")
        return

    if resume and RunFolder(out).files():
        settings = _settings_to_resume(RunFolder(out).load().settings, out, name, recipe, overrides)
    else:
        settings = training.settings_for(name, recipe, overrides)
    start = run.train_or_resume if resume else partial(run.train, overwrite=overwrite)
    workers = 1 if workers is None and cluster is None else workers
    stoppable = resumable(RunFolder(out).checkpoint, again, sys.stdout)
    with stoppable, arena.Executor(workers, cluster) as executor:
        with training.progress_bar(checked_against(settings)) as watch:
            progress = start(settings, out, workers=executor, watch=watch)
        print(verdict.summary(out, progress), flush=True)
        if not progress.finished:
            raise KeyboardInterrupt  # which the run has caught, so that it could save
    played = min(settings.games(), key=lambda game: (game.players == 1, game.players))
    for sentence in verdict.verdict(settings, out, played, progress.checks):
        print(sentence, flush=True)
    _print_next_commands(out, played)


def _settings_to_resume(
    saved: "training.Settings", out: Path, game: str, recipe: str | None, overrides: dict[str, Any]
) -> "training.Settings":
    """A run may be given the same flags again, or a new budget or device."""
    from faceup.training.recipes import given_layers, settings_from, without_budget
    from faceup.training.settings import BUDGETS, CHANGEABLE, require_same_settings

    require_unchanged(out, {"game": saved.game}, {"game": game})
    from_file, from_flags = given_layers(recipe, overrides)
    # A flag may have beaten the recipe's budget when the run began, so only a flag changes it.
    settings = settings_from(saved.model_dump(), [without_budget(from_file), from_flags])
    differs = any(from_file[key] != getattr(saved, key) for key in BUDGETS & from_file.keys())
    if differs and not BUDGETS & from_flags.keys():
        print("The run keeps its own budget, not the recipe's. --steps or --minutes adds more.")
    require_same_settings(saved, settings, out, CHANGEABLE)
    return settings


def _print_next_commands(out: Path, game: "Game") -> None:
    # With "./", no folder is taken for a flag or a built-in agent.
    run = os.path.join(os.curdir, out)  # noqa: PTH118
    use, seat = ("play", "--vs") if game.players > 1 else ("watch", "--as")
    commands = {use: ["play", game.name, seat, run, *_rule_flags(game)]}
    if game.spec.board and game.players > 1:
        commands["serve"] = ["serve", "--opponents", run, "--open"]
    form, name = ("--js", "js") if game.spec.javascript else ("--onnx", "model.onnx")
    commands["export"] = ["export", run, form, os.path.join(run, name), *_rule_flags(game)]  # noqa: PTH118
    print()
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
