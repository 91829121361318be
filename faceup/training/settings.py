"""The settings of a run: a TOML recipe, with flags laid over it."""

import importlib
import itertools
import tomllib
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from faceup.errors import OptionError, brief, one_of, suggest
from faceup.files import StrPath, read_text
from faceup.games import Game, game_name, new_game
from faceup.games.rng import HELD_OUT

MAX_RECIPE_BYTES = 64 * 1024
RECIPES = Path(__file__).parent / "recipes"

# Each has a `Learner` class, as `learner.py` describes it, and its `Options`.
LEARNERS = {"td": "faceup.training.td", "ppo": "faceup.training.ppo"}


class Table(BaseModel):
    """A table of a recipe."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class Settings(Table):
    game: str
    algo: str = "td"
    rules: dict[str, Any] = Field({})
    """Options of `new_game`. A list of values trains on each of them, in every combination."""
    minutes: float | None = Field(None, gt=0)
    steps: int | None = Field(None, gt=0)
    """The budget is one of these two. Only a run in steps repeats exactly."""
    seed: int = Field(0, ge=0, lt=HELD_OUT)
    threads: int = Field(2, ge=1, le=256)
    device: str = "auto"
    checks: int = Field(20, ge=1, le=10_000)
    """How many times the run measures its opponent and saves a checkpoint."""
    check_games: int = Field(2000, ge=1, le=1_000_000)
    check_against: str = "heuristic"
    keep: Literal["best", "last"] = "best"
    """Which of the checked opponents to keep. With `last`, no baseline has any say in it."""
    td: dict[str, Any] = Field({})
    ppo: dict[str, Any] = Field({})

    def games(self) -> list[Game]:
        """A game for each combination of the rules."""
        choices = [value if isinstance(value, list) else [value] for value in self.rules.values()]
        if "seed" in self.rules or not all(choices):
            raise OptionError("`rules` takes a game's options, each with at least one value")
        return [
            new_game(self.game, seed=0, **dict(zip(self.rules, values, strict=True)))
            for values in itertools.product(*choices)
        ]

    def learner_module(self) -> Any:
        return importlib.import_module(LEARNERS[self.algo])


AnyTable = TypeVar("AnyTable", bound=Table)


def checked(kind: type[AnyTable], values: dict[str, Any], prefix: str = "") -> AnyTable:
    """`values` as a table of this kind, or a one-line error that names the setting."""
    try:
        return kind.model_validate(values)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        key = str(error["loc"][0]) if error["loc"] else ""
        if error["type"] == "extra_forbidden":
            cure = suggest(key, kind.model_fields)
            raise OptionError(f"unknown setting {brief(prefix + key)}; {cure}") from None
        wanted = error["msg"].removeprefix("Input ").removeprefix("Value error, ")
        raise OptionError(f"{prefix}{key} {wanted}, not {brief(error['input'])}") from None


def settings_for(
    game: str, recipe: StrPath | None = None, overrides: dict[str, Any] | None = None
) -> Settings:
    """The game's default recipe, then `recipe` (a file, or a shipped name), then `overrides`."""
    name = game_name(game)
    values = read_recipe(name)
    for layer in (read_recipe(recipe) if recipe else {}, overrides or {}):
        values = _overlaid(values, layer)
    if game_name(values["game"]) != name:
        raise OptionError(f"the recipe {recipe} is for {values['game']}, not {name}")
    settings = checked(Settings, values | {"game": name})
    one_of("algo", settings.algo, LEARNERS)
    settings.games()
    tables: dict[str, dict[str, Any]] = {}
    for algo, module in LEARNERS.items():
        given, tables[algo] = getattr(settings, algo), {}
        if given or algo == settings.algo:  # a slip in the other learner's table is reported too
            options = checked(importlib.import_module(module).Options, given, f"{algo}.")
            if algo == settings.algo:
                tables[algo] = options.model_dump(exclude_none=True)
    return settings.model_copy(update=tables)


def read_recipe(recipe: StrPath) -> dict[str, Any]:
    shipped = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    path = shipped.get(str(recipe), Path(recipe))
    if not path.suffix and len(path.parts) == 1 and not path.is_file():
        raise OptionError(f"no recipe is named {brief(str(recipe))}; {suggest(path.name, shipped)}")
    try:
        return tomllib.loads(read_text(path, MAX_RECIPE_BYTES, "a recipe"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise OptionError(f"{path} is not valid TOML: {error}") from None


def parse_assignment(text: str) -> dict[str, Any]:
    """`td.trace=0.5` as a recipe would have it. A value that isn't TOML is taken as text."""
    key, equals, value = text.partition("=")
    for written in (value, f"'{value}'") if equals else ():
        try:
            return tomllib.loads(f"{key} = {written}")
        except tomllib.TOMLDecodeError:
            continue
    raise OptionError(f"expected a setting such as td.trace=0.5, not {brief(text)}")


def merged(*layers: dict[str, Any]) -> dict[str, Any]:
    """Tables laid one over another, and their inner tables likewise."""
    values: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            both_tables = isinstance(value, dict) and isinstance(values.get(key), dict)
            values[key] = merged(values[key], value) if both_tables else value
    return values


def _overlaid(values: dict[str, Any], layer: dict[str, Any]) -> dict[str, Any]:
    budgets = {"minutes", "steps"}
    if budgets <= layer.keys():
        raise OptionError("a run has one budget; give minutes or steps, not both")
    if budgets & layer.keys():
        values = {key: value for key, value in values.items() if key not in budgets}
    return merged(values, layer)
