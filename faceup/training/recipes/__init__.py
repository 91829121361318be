"""Making a run's settings from layers: the game's default recipe, the user's, and then flags."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from faceup.agents.features import FEATURES
from faceup.agents.shipped import RETIRED
from faceup.errors import OptionError
from faceup.files import StrPath, as_path, read_toml
from faceup.games import game_name, game_spec
from faceup.training.settings import BUDGETS, LEARNERS, Settings, checked, flattened
from faceup.values import brief, nested, one_of, suggest

Layer = dict[str, Any]
"""Some settings, nested as in a recipe."""

RECIPES = Path(__file__).parent

# Settings that say who else plays, and so do nothing in a game for one.
_OF_OTHER_SEATS = ("check_against", "td.against", "ppo.opponents", "ppo.selves")

_STORED_NAMES = {
    "td": {"trace": "td_lambda", "discount": "gamma"},
    "ppo": {"trace": "gae_lambda", "discount": "gamma", "discount_shaping": "shaping_gamma"},
}

logger = logging.getLogger(__name__)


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
    defaults, layers = defaults_of(game), given_layers(recipe, overrides)
    settings = settings_from(defaults, layers)
    if _searches_by_default(settings):
        return settings_from(merged(defaults, {"td": {"search": True}}), layers)
    return settings


def _searches_by_default(settings: Settings) -> bool:
    """A few minutes teach a network the usual rules, but not all others.

    A run in steps, or one of an experiment, studies learning, which a search would hide.
    """
    if not (settings.td and settings.minutes and hasattr(FEATURES[settings.game], "searching")):
        return False
    usual = game_spec(settings.game).configure(game_spec(settings.game).usual)
    return any(game.rules != vars(usual) for game in settings.games())


def defaults_of(game: str) -> Layer:
    """The game's usual rules and its default recipe."""
    spec = game_spec(game)
    default = read_recipe(spec.recipe) if isinstance(spec.recipe, str) else dict(spec.recipe)
    return merged({"game": spec.name, "rules": dict(spec.usual)}, default)


def given_layers(recipe: StrPath | None, overrides: Mapping[str, Any] | None) -> list[Layer]:
    """What the user has asked for, in the order in which it is laid on."""
    from_file = {} if recipe is None else read_recipe(recipe)
    return [from_file, nested("overrides", {} if overrides is None else overrides)]


def settings_from(base: Layer, layers: Sequence[Layer]) -> Settings:
    """The settings that the user's `layers` make of `base`, which names the game."""
    values = overlaid(base, *layers)
    if game_name(values["game"]) != base["game"]:
        raise OptionError(f"the recipe or override is for {values['game']}, not {base['game']}")
    if "start_from" in values:
        start = {"start_from": values.pop("start_from")}
        values = merged(values, {one_of("algo", values.get("algo", "td"), LEARNERS): start})
    settings = checked(values)
    _require_applied(settings, base, layers)
    return settings


def _require_applied(settings: Settings, base: Layer, layers: Sequence[Layer]) -> None:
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
        usual, given = flattened(checked(base | {"algo": settings.algo})), flattened(settings)
        for key in (key for key in _OF_OTHER_SEATS if given.get(key) != usual.get(key)):
            logger.warning("%s does nothing in a game for one player", key)


def read_recipe(recipe: StrPath) -> Layer:
    """The values in a TOML file, or in the shipped recipe of that name."""
    shipped = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    path = shipped.get(str(recipe), as_path(recipe))
    if not path.suffix and len(path.parts) == 1 and not path.is_file():
        raise OptionError(f"no recipe is named {brief(str(recipe))}; {suggest(path.name, shipped)}")
    return with_present_names(nested(str(path), read_toml(path, "a recipe", "steps = 1_000_000")))


def with_present_names(stored: Layer) -> Layer:
    """Settings from a file, which an earlier release may have written under other names."""
    values = {key: _with_present_agents(value) for key, value in stored.items()}
    for algo, names in _STORED_NAMES.items():
        if isinstance(values.get(algo), dict):
            section = values[algo] = dict(values[algo])
            if isinstance(section.get("discount_shaping"), bool):
                section["discount_shaping"] = "gamma" if section["discount_shaping"] else 1.0
            if section.pop("symmetric", None) is not None:  # its actor read the observation
                section.setdefault("move_features", False)
            for old, new in names.items():
                if old in section and new not in section:
                    section[new] = section.pop(old)
    return values


def _with_present_agents(value: Any) -> Any:
    """`expert` takes the place of a network that no longer ships."""
    if isinstance(value, dict):
        return {key: _with_present_agents(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_present_agents(each) for each in value]
    return "expert" if value in RETIRED else value


def merged(*layers: Layer) -> Layer:
    """Merge nested dictionaries. Where two have a value, the later one wins."""
    values: Layer = {}
    for layer in layers:
        for key, value in layer.items():
            both = isinstance(value, dict) and isinstance(values.get(key), dict)
            values[key] = merged(values[key], value) if both else value
    return values


def overlaid(*layers: Layer) -> Layer:
    """Merge layers of settings. A budget replaces the earlier one, whatever its unit."""
    values: Layer = {}
    for layer in layers:
        budget = {key: layer[key] for key in BUDGETS if layer.get(key) is not None}
        if len(budget) > 1:
            raise OptionError("a run has one budget; give minutes or steps, not both")
        values = merged(without_budget(values) if budget else values, without_budget(layer), budget)
    return values


def without_budget(layer: Layer) -> Layer:
    return {key: value for key, value in layer.items() if key not in BUDGETS}
