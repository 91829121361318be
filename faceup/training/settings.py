"""The settings of a run: a TOML recipe, with flags laid over it."""

import importlib
import itertools
import logging
import tomllib
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from faceup.errors import OptionError
from faceup.files import StrPath, as_path, read_text
from faceup.games import Game, game_name, game_spec, new_game
from faceup.games.rng import HELD_OUT
from faceup.values import brief, nested, one_of, plain, suggest

MAX_RECIPE_BYTES = 64 * 1024
RECIPES = Path(__file__).parent / "recipes"

# Each has a `Learner` class, as `learner.py` describes it, and its `Options`.
LEARNERS = {"td": "faceup.training.td", "ppo": "faceup.training.ppo"}

BUDGETS = {"minutes", "steps"}

# Settings that say who else plays, and so do nothing in a game for one.
_OF_OTHER_SEATS = ("check_against", "td.against", "ppo.opponents", "ppo.selves")

logger = logging.getLogger(__name__)

# The released name of each setting that has been renamed. Both are accepted.
RENAMED = {
    "td": {"trace": "td_lambda", "discount": "gamma"},
    "ppo": {"trace": "gae_lambda", "discount": "gamma", "discount_shaping": "shaping_gamma"},
}


class Section(dict[str, Any]):
    """A learner's section of a recipe, under the present names. The released ones can be read."""

    def __init__(self, algo: str, values: dict[str, Any]) -> None:
        super().__init__(values)
        self._renamed = RENAMED[algo]
        for old in self._renamed.keys() & values:
            self[self._renamed[old]] = self.pop(old)
        if isinstance(discounted := self.get("shaping_gamma"), bool):
            self["shaping_gamma"] = "gamma" if discounted else 1.0

    def __missing__(self, old: str) -> Any:
        value = self[self._renamed[old]]
        return value in ("gamma", self["gamma"]) if old == "discount_shaping" else value


class Config(BaseModel):
    """Settings that are checked strictly, and never change."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


Table = Config  # its released name


class LearnerOptions(Config):
    """The base of each learner's `Options`, which takes and gives the released names too."""

    ALGO: ClassVar[str]

    @model_validator(mode="before")
    @classmethod
    def _with_present_names(cls, values: dict[str, Any]) -> Section:
        return Section(cls.ALGO, plain(values))

    def require_fit(self, settings: "Settings") -> None:
        """Refuse options that are sound alone, but can't work in this run."""

    def __getattr__(self, name: str) -> Any:
        if name not in RENAMED[type(self).ALGO]:
            raise AttributeError(name)
        return Section(self.ALGO, vars(self))[name]


class Settings(Config):
    """Every setting of a run. `settings_for` makes one from recipes.

    Args:
        game: The game's name.
        algo: The learner, "td" or "ppo".
        rules: Options of `new_game`. A list of values trains on each, in every combination.
        minutes: The budget in time. A run has either this or `steps`.
        steps: The budget in moves. Only a run in steps repeats exactly.
        seed: Decides the first weights, the deals and every random choice.
        threads: How many cores to use.
        device: A torch device, or "auto" for a GPU if there is one.
        checks: How many times the run measures its opponent and saves a checkpoint.
        check_games: Games in each check.
        check_against: The name or file of the agent that the checks are played against.
        keep: Which checked opponent to keep: the "best", or the "last", which gives
            `check_against` no say in the result.
        td: The values of `faceup.training.td.Options`.
        ppo: The values of `faceup.training.ppo.Options`.
    """

    game: str
    algo: str = "td"
    rules: dict[str, Any] = Field({})
    minutes: float | None = Field(None, gt=0)
    steps: int | None = Field(None, gt=0)
    seed: int = Field(0, ge=0, lt=HELD_OUT)
    threads: int = Field(2, ge=1, le=256)
    device: str = "auto"
    checks: int = Field(20, ge=1, le=10_000)
    check_games: int = Field(2000, ge=1, le=1_000_000)
    check_against: str = "heuristic"
    keep: Literal["best", "last"] = "best"
    td: Annotated[dict[str, Any], AfterValidator(partial(Section, "td"))] = Field({})
    ppo: Annotated[dict[str, Any], AfterValidator(partial(Section, "ppo"))] = Field({})

    @model_validator(mode="before")
    @classmethod
    def _with_plain_values(cls, values: object) -> object:
        return plain(values)

    def games(self) -> list[Game]:
        """A game for each combination of the rules."""
        choices = [value if isinstance(value, list) else [value] for value in self.rules.values()]
        if "seed" in self.rules or not all(choices):
            raise OptionError("`rules` takes a game's options, each with at least one value")
        if any(None in values for values in choices):
            raise OptionError("a recipe can't record a rule of None; give a value, or leave it out")
        return [
            new_game(self.game, seed=0, **dict(zip(self.rules, values, strict=True)))
            for values in itertools.product(*choices)
        ]

    def learner_module(self) -> Any:
        """The module that has this run's `Learner` and `Options`."""
        return importlib.import_module(LEARNERS[self.algo])


AnyConfig = TypeVar("AnyConfig", bound=Config)


def checked(kind: type[AnyConfig], values: dict[str, Any], prefix: str = "") -> AnyConfig:
    """`values` as a config of this kind, or a one-line error that names the setting."""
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
    game: str, recipe: StrPath | None = None, overrides: Mapping[str, Any] | None = None
) -> Settings:
    """Make a run's settings from the game's default recipe, then `recipe`, then `overrides`.

    Args:
        game: "thirteen", "patience" or "quicky".
        recipe: A TOML file, or the name of a shipped recipe.
        overrides: Values nested as in a recipe, such as `{"steps": 5000, "td": {"gamma": 0.9}}`,
            or with dotted keys, such as `{"td.gamma": 0.9}`. NumPy's numbers, whole floats, paths,
            and any sequence or mapping will do. `start_from` stands for the chosen learner's.

    Returns:
        Checked settings, with every default of the chosen learner filled in.
    """
    return from_layers(game, given_layers(recipe, overrides), recipe)


def from_layers(game: str, layers: list[dict[str, Any]], recipe: StrPath | None = None) -> Settings:
    """The game's default recipe with these laid over it. The first may be that of `recipe`."""
    spec = game_spec(game)
    name, usual = spec.name, {"game": spec.name, "rules": dict(spec.usual)}
    default = read_recipe(spec.recipe) if isinstance(spec.recipe, str) else dict(spec.recipe)
    values = overlaid(usual, default, *layers)
    if game_name(values["game"]) != name:
        given = any("game" in layer for layer in layers[1:])
        source = "the settings given are" if given else f"the recipe {recipe} is"
        raise OptionError(f"{source} for {values['game']}, not {name}")
    settings = completed(values | {"game": name})
    require_applied(settings, layers)
    return settings


def given_layers(
    recipe: StrPath | None, overrides: Mapping[str, Any] | None
) -> list[dict[str, Any]]:
    """What the user has asked for, in the order in which it is laid on."""
    return [
        read_recipe(recipe) if recipe else {},
        nested("overrides", {} if overrides is None else overrides),
    ]


def require_applied(settings: Settings, layers: list[dict[str, Any]]) -> None:
    """Refuse settings for a learner that doesn't run, and warn of those that a solo game skips.

    A recipe may have a section for each learner, or have its learner changed by a later layer.
    """
    for number, layer in enumerate(layers):
        changed = any("algo" in later for later in layers[number + 1 :])
        for algo in LEARNERS.keys() - {settings.algo}:
            if layer.get(algo) and not (layer.get(settings.algo) or changed):
                raise OptionError(
                    f"{algo}.{next(iter(layer[algo]))} would do nothing, since algo is "
                    f"{settings.algo}; set algo to {algo}, or leave it out"
                )
    if all(game.players == 1 for game in settings.games()):
        usual = completed({"game": settings.game, "algo": settings.algo})
        for key in changes(usual, settings).keys() & _OF_OTHER_SEATS:
            logger.warning("%s does nothing in a game for one player", key)


def changes(before: Settings, after: Settings) -> dict[str, tuple[Any, Any]]:
    """Each setting that differs, by its dotted key, with both of its values."""
    one, other = flattened(before), flattened(after)
    pairs = {key: (one.get(key), other.get(key)) for key in one | other}
    if all(each.get(f"{after.algo}.start_from") for each in (one, other)):
        pairs.pop(f"{after.algo}.hidden")  # that agent's layers may have replaced them
    return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}


def budget_grown(earlier: Settings, wanted: Settings, steps: int, seconds: float) -> bool:
    """Whether a run that has spent so much gets a new budget. Only a larger one is taken."""
    if (earlier.steps, earlier.minutes) == (wanted.steps, wanted.minutes):
        return False
    if wanted.steps:
        unit, asked, had = "steps", float(wanted.steps), float(earlier.steps or steps)
    else:
        unit, asked, had = "minutes", wanted.minutes or 0, earlier.minutes or seconds / 60
    if asked <= had:
        raise OptionError(
            f"the run has had a budget of {had:,.10g} {unit}, and a new one counts from its start; "
            f"give more than that, or leave `{unit}=` out"
        )
    return True


def flattened(settings: Settings) -> dict[str, Any]:
    """The values that decide a run: the rules as its games have them, defaults and all."""
    values = settings.model_dump(exclude={"rules", *LEARNERS})
    rules = [game.rules for game in settings.games()]
    for name in rules[0]:
        each = [game[name] for game in rules]
        values[f"rules.{name}"] = each if len(set(each)) > 1 else each[0]
    section = getattr(settings, settings.algo)
    return values | {f"{settings.algo}.{key}": section[key] for key in section}


def rechecked(settings: Settings) -> Settings:
    """Settings as a caller hands them over, who may have built or changed them directly."""
    if not isinstance(settings, Settings):
        raise OptionError(f"expected settings from `settings_for`, not {brief(settings)}")
    return completed(dict(settings) | ({"minutes": None} if settings.steps else {}))


def completed(values: dict[str, Any]) -> Settings:
    """Check every value, and fill in the learner's defaults."""
    if "start_from" in values:
        values, algo = dict(values), one_of("algo", values.get("algo", "td"), LEARNERS)
        values = merged(values, {algo: {"start_from": values.pop("start_from")}})
    settings = checked(Settings, values)
    one_of("algo", settings.algo, LEARNERS)
    settings = settings.model_copy(update={"game": game_name(settings.game)})
    settings.games()
    sections: dict[str, dict[str, Any]] = {}
    for algo, module in LEARNERS.items():
        given, sections[algo] = getattr(settings, algo), {}
        if given or algo == settings.algo:  # a slip in the other learner's section is reported too
            options = checked(importlib.import_module(module).Options, given, f"{algo}.")
            if algo == settings.algo:
                options.require_fit(settings)
                sections[algo] = Section(algo, options.model_dump(exclude_none=True))
    return settings.model_copy(update=sections)


def read_recipe(recipe: StrPath) -> dict[str, Any]:
    """The values in a TOML file, or in the shipped recipe of that name."""
    shipped = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    path = shipped.get(str(recipe), as_path(recipe))
    if not path.suffix and len(path.parts) == 1 and not path.is_file():
        raise OptionError(f"no recipe is named {brief(str(recipe))}; {suggest(path.name, shipped)}")
    try:
        return nested(str(path), tomllib.loads(read_text(path, MAX_RECIPE_BYTES, "a recipe")))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise OptionError(f"{path} is not valid TOML: {error}") from None


def parse_assignment(text: str) -> dict[str, Any]:
    """`td.gamma=0.5` as a recipe would have it. A value that isn't TOML is taken as text."""
    key, equals, value = text.partition("=")
    for written in (value, f"'{value}'") if equals else ():
        try:
            return tomllib.loads(f"{key} = {written}")
        except tomllib.TOMLDecodeError:
            continue
    raise OptionError(f"expected a setting such as td.gamma=0.5, not {brief(text)}")


def merged(*layers: dict[str, Any]) -> dict[str, Any]:
    """Merge nested dictionaries. Where two have a value, the later one wins."""
    values: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            both = isinstance(value, dict) and isinstance(values.get(key), dict)
            values[key] = merged(values[key], value) if both else value
    return values


def overlaid(values: dict[str, Any], *recipes: dict[str, Any]) -> dict[str, Any]:
    """Merge recipes into `values`. A budget replaces the earlier one, whatever its unit."""
    for recipe in recipes:
        recipe = {k: v for k, v in recipe.items() if k not in BUDGETS or v is not None}
        if recipe.keys() >= BUDGETS:
            raise OptionError("a run has one budget; give minutes or steps, not both")
        if BUDGETS & recipe.keys():
            values = {key: value for key, value in values.items() if key not in BUDGETS}
        for algo, renamed in RENAMED.items():
            if isinstance(section := recipe.get(algo), dict):
                for old, new in renamed.items():
                    if old in section and new in section:
                        raise OptionError(f"{algo}.{old} is the old name of {algo}.{new}; give one")
                recipe[algo] = Section(algo, section)
        values = merged(values, recipe)
    return values
