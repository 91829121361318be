"""A sweep: a run for each combination of some settings' values, and for each seed."""

import hashlib
import itertools
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from faceup.arena.executor import Executor, executor_for
from faceup.errors import FileError, OptionError
from faceup.files import StrPath, read_text
from faceup.games import game_name
from faceup.outputs import HEAD_BYTES, OutputFolder
from faceup.training.many_seeds import MAX_RUNS, planned, train_all
from faceup.training.run_folder import Progress
from faceup.training.settings import (
    BUDGETS,
    Config,
    Settings,
    flattened,
    from_layers,
    given_layers,
    parse_assignment,
)
from faceup.values import brief, nested, plain

PLAN = "sweep.json"
FORMAT, FORMAT_VERSION = "faceup-sweep", 1
_LONGEST_NAME = 120


class _Plan(Config):
    """What was asked for, so that `resume` needs nothing but the folder."""

    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    game: str
    layers: list[dict[str, Any]]
    sweep: dict[str, list[Any]]
    seeds: Any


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
        out: The folder for the whole sweep.
        sweep: The values of each setting, by its dotted key: `{"td.gamma": [0.9, 1]}`.
        seeds: How many runs to make of each combination. The default is one.
        recipe: For all the runs, as in `settings_for`.
        overrides: For all the runs, as in `settings_for`.
        resume: Whether to carry on the sweep in `out`. What is left out stays as it was. More
            values, more seeds or a larger budget add to it.
        overwrite: Whether to replace runs that are already there.
        workers: How many processes to use, or an `Executor`. The default is every core.

    Returns:
        An iterator that does the training, and yields each run's folder and progress as it ends.
    """
    folder, game = sweep_folder(out), game_name(game)
    layers, values = given_layers(recipe, overrides), _checked(sweep)
    for key in values:
        if any(_has(layers[1], each) for each in (BUDGETS if key in BUDGETS else [key])):
            raise OptionError(f"{key} is both swept and set; give it once")
    if resume and folder.has(PLAN):
        earlier = _read_plan(folder.path / PLAN)
        if game != earlier.game:
            raise OptionError(
                f"the sweep in {out} plays {earlier.game}; name that, or choose another `out=`"
            )
        if values and values.keys() != earlier.sweep.keys():
            raise OptionError(
                f"the sweep in {out} is over {', '.join(earlier.sweep)}; sweep the same "
                "settings, or choose another `out=`"
            )
        layers = [layer for layer in earlier.layers if layer not in layers] + layers
        values = {key: values.get(key, each) for key, each in earlier.sweep.items()}
        seeds = earlier.seeds if seeds is None else seeds
    plan = _Plan(game=game, layers=layers, sweep=values, seeds=1 if seeds is None else plain(seeds))
    experiments = _experiments(plan, folder.path, recipe)
    folder.require_free()
    with executor_for(plain(workers)) as executor, folder.locked():
        runs = planned(experiments, plan.seeds, resume, overwrite)
        folder.write(PLAN, plan.model_dump_json(indent=1))
        yield from train_all(runs, overwrite, executor)


def sweep_folder(out: StrPath) -> OutputFolder:
    return OutputFolder(out, "run", {PLAN: re.compile(f'"format": ?"{FORMAT}"'.encode()).search})


def parse_sweeps(texts: Sequence[str]) -> dict[str, list[Any]]:
    """Each `KEY=A,B` as its values. A comma inside brackets or quotes belongs to its value."""
    sweep: dict[str, list[Any]] = {}
    for text in texts:
        key, _, listed = (part.strip() for part in text.partition("="))
        written = re.findall(r"""(?:\[[^\]]*\]|"[^"]*"|'[^']*'|[^,])+""", listed)
        if not re.fullmatch(r"[\w.-]+", key) or not written:
            raise OptionError(f"expected a sweep such as td.gamma=0.9,1, not {brief(text)}")
        if key in sweep:
            raise OptionError(f"{key} is swept twice; list all its values once")
        sweep[key] = [parse_assignment(f"value={each.strip()}")["value"] for each in written]
    return sweep


def _checked(sweep: object) -> dict[str, list[Any]]:
    values = {} if sweep is None else plain(sweep)
    if not isinstance(values, dict) or not all(
        isinstance(key, str) and isinstance(each, list) and each for key, each in values.items()
    ):
        raise OptionError(f"a sweep maps each setting to a list of values, not {brief(sweep)}")
    if "seed" in values:
        raise OptionError("every sweep runs over seeds; give their number with `seeds=`")
    if math.prod(map(len, values.values())) > MAX_RUNS:
        raise OptionError(f"a sweep makes at most {MAX_RUNS:,} runs; give fewer values")
    return values


def _has(values: Any, key: str) -> bool:
    for part in key.split("."):
        values = values.get(part) if isinstance(values, dict) else None
    return values is not None


def _experiments(plan: _Plan, out: Path, recipe: StrPath | None) -> dict[Path, Settings]:
    if not plan.sweep:
        raise OptionError(f"{out} holds no sweep to carry on; say what to vary with `sweep=`")
    experiments: dict[Path, Settings] = {}
    seen: dict[str, str] = {}
    for values in itertools.product(*plan.sweep.values()):
        point = dict(zip(plan.sweep, values, strict=True))
        settings = from_layers(plan.game, [*plan.layers, nested("the sweep", point)], recipe)
        name = _folder_name(point)
        for mark in name.lower(), json.dumps(flattened(settings)):
            if mark in seen:
                raise OptionError(f"{seen[mark]} and {name} are the same run; give each value once")
            seen[mark] = name
        experiments[out / name] = settings
    return experiments


def _folder_name(point: Mapping[str, Any]) -> str:
    """Such as `td.gamma=0.9,td.hidden=64-32`, in letters that every system allows."""
    words = {key: re.sub(r"[^\w.+-]+", "-", str(value)).strip("-.") for key, value in point.items()}
    name = ",".join(f"{key}={word or 'none'}" for key, word in words.items())
    if len(name.encode()) <= _LONGEST_NAME:
        return name
    return f"{name[: _LONGEST_NAME // 4]}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"


def _read_plan(path: Path) -> _Plan:
    text = read_text(path, 16 * HEAD_BYTES, "a sweep's plan")
    try:
        values = json.loads(text)
        if values["format"] == FORMAT and values["format_version"] > FORMAT_VERSION:
            raise FileError(f"{path} was written by a newer faceup; upgrade faceup")
        return _Plan.model_validate(values)
    except (json.JSONDecodeError, ValidationError, KeyError, TypeError, RecursionError):
        raise FileError(f"{path} is damaged; remove it, and give the whole command again") from None
