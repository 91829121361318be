"""An experiment's plan: which runs it has, how it grows, and how it is read from its folder."""

import hashlib
import itertools
import json
import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from faceup.errors import FileError, OptionError
from faceup.files import StrPath, cause_of, read_text
from faceup.games import game_name, game_spec
from faceup.games.rng import HELD_OUT
from faceup.outputs import require_unchanged
from faceup.training import recipes
from faceup.training.recipes import Layer, overlaid
from faceup.training.run_folder import RunFolder
from faceup.training.settings import BUDGETS, Settings, StrictModel, require_same_settings
from faceup.values import brief, nested, plain, whole_number

PLAN = "sweep.json"
MAX_PLAN_BYTES = 16 * 1024 * 1024
MAX_RUNS = 10_000
OF_ONE_RUN = {"seed", "threads", "device", *BUDGETS}  # in which a variant's runs may differ
# The sections of the default recipes that have changed since format 2.
_DEFAULTS_THEN: dict[str, Layer] = {"thirteen": {"ppo": {}}} | {
    game: {"ppo": {"gamma": 0.97, "shaping_gamma": 1.0}} for game in ("patience", "quicky")
}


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
            variants[name] = recipes.settings_from(self.defaults, layers)
            if variants[name].device == "auto":  # on a GPU each worker would open its own context
                variants[name] = variants[name].model_copy(update={"device": "cpu"})
            for key in name.lower(), variants[name].model_dump_json():
                if key in seen and not self.old_names:  # two old names may now mean the same
                    raise OptionError(f"{seen[key]} and {name} are the same run; give one of them")
                seen[key] = name
        return variants


def plan_for(
    game: str, sweep: object, recipe: StrPath | None, overrides: Mapping[str, Any] | None
) -> Plan:
    """The plan that these arguments of `train_sweep` ask for."""
    from_file, from_flags = recipes.given_layers(recipe, overrides)
    values, name = _checked_sweep(sweep), game_name(game)
    defaults = recipes.defaults_of(name)
    return Plan(game=name, defaults=defaults, recipe=from_file, overrides=from_flags, sweep=values)


def mark_of(out: Path) -> Path | None:
    """What shows that this is an experiment's folder: its plan, or else one of its runs."""
    try:
        if (out / PLAN).exists():
            return out / PLAN
        runs = (folder for variant in (out, *out.glob("*=*")) for folder in runs_in(variant))
        return next((folder.path for folder in runs), None)
    except OSError as error:
        raise FileError(f"can't read {out}: {cause_of(error)}; choose another `out=`") from None


def holds_experiment(out: Path) -> bool:
    """Release 0.1 let a single run share its folder with seeds, which had no plan."""
    mark = mark_of(out)
    return bool(mark and (mark.name == PLAN or not RunFolder(out).mark()))


def planned_runs(out: Path) -> dict[Path, Settings]:
    """The settings of each run in the plan that this folder holds, if it holds one."""
    return _runs_of(plan.variants(), plan.seeds, out) if (plan := read_plan(out)) else {}


def _checked_sweep(sweep: object) -> dict[str, list[Any]]:
    values = {} if sweep is None else plain(sweep)
    if not isinstance(values, dict) or not all(
        isinstance(key, str) and isinstance(each, list) and each for key, each in values.items()
    ):
        raise OptionError(f"a sweep maps each setting to a list of values, not {brief(sweep)}")
    if "seed" in values:
        raise OptionError("every sweep runs over seeds; give their number with `seeds=`")
    return values


def planned(
    stored: Plan | None, new_plan: Plan, seeds: int | None, out: Path
) -> tuple[Plan, dict[Path, Settings]]:
    """The plan that has all of the stored one and of the new one, and its runs, seed by seed."""
    if not (stored or new_plan.sweep) and seeds is None:
        raise OptionError(f"{out} holds no experiment to carry on; give `seeds=` or `sweep=`")
    plan = _extended(stored, new_plan, out) if stored else new_plan
    for key in plan.sweep:
        rivals = BUDGETS if key in BUDGETS else [key]  # a run has only one budget
        if any(_is_set(new_plan.overrides, each) for each in rivals):
            raise OptionError(f"{key} is both swept and set; give it once")
    if math.prod(map(len, plan.sweep.values())) > MAX_RUNS:
        raise OptionError(f"a sweep makes at most {MAX_RUNS:,} runs; give fewer values")
    variants = plan.variants()
    for name, settings in stored.variants().items() if stored else ():
        require_same_settings(settings, variants[name], out / name, OF_ONE_RUN)

    first = next(iter(variants.values())).seed
    if plan.seeds and "seed" not in new_plan.overrides:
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


def _extended(stored: Plan, new_plan: Plan, out: Path) -> Plan:
    """Nothing leaves a plan, and its flags still beat a recipe that is given again."""
    require_unchanged(out, {"game": stored.game}, {"game": new_plan.game})
    if new_plan.sweep.keys() - stored.sweep.keys():
        varied = ", ".join(stored.sweep) or "only the seed"
        raise OptionError(f"{out} varies {varied}; sweep nothing else, or choose another `out=`")
    sweep = {key: _union(had, new_plan.sweep.get(key, [])) for key, had in stored.sweep.items()}
    recipe = overlaid(stored.recipe, new_plan.recipe)
    overrides = overlaid(stored.overrides, new_plan.overrides)
    update = {"recipe": recipe, "overrides": overrides, "sweep": sweep}
    return stored.model_copy(update=update | {"playtest": stored.playtest | new_plan.playtest})


def _union(had: list[Any], more: Iterable[Any]) -> list[Any]:
    return had + [each for each in more if each not in had]


def _is_set(values: Any, key: str) -> bool:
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


def plan_of_runs(folders: list[RunFolder]) -> Plan | None:
    """Release 0.1 wrote no plan for seeds, so their runs stand for one."""
    if not (saved := [folder.saved_settings() for folder in folders if folder.files()]):
        return None
    longest = max(saved, key=lambda each: (each.steps or 0, each.minutes or 0))
    seeds = sorted(int(folder.path.name.removeprefix("seed-")) for folder in folders)
    return plan_of(longest).model_copy(update={"seeds": seeds})


def plan_of(settings: Settings) -> Plan:
    """A rule that the settings leave out keeps its default, though the game's usual one differs."""
    rules = {key: settings.games()[0].rules[key] for key in game_spec(settings.game).usual}
    values = settings.model_dump() | {"rules": rules | settings.rules}
    return Plan(game=settings.game, defaults=recipes.defaults_of(settings.game), overrides=values)


def runs_in(variant: Path) -> list[RunFolder]:
    paths = (path for path in variant.glob("seed-*") if re.fullmatch("seed-[0-9]+", path.name))
    return [folder for folder in map(RunFolder, sorted(paths)) if folder.mark()]
