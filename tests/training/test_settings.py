import re
from types import MappingProxyType

import numpy as np
import pytest

from faceup import FaceupError
from faceup.files import MAX_TOML_BYTES
from faceup.training import PPOSettings, Settings, TDSettings, settings_for
from faceup.training.recipes import RECIPES, read_recipe


@pytest.fixture
def recipe(tmp_path):
    return tmp_path / "recipe.toml"


def test_flags_override_a_recipe_which_overrides_the_defaults(recipe):
    recipe.write_text("steps = 5\nseed = 3\n[rules]\ndecks = 2\n[td]\ntd_lambda = 0.1\nbatch = 7")
    settings = settings_for("13", recipe, {"seed": 4, "td": {"td_lambda": 0.2}})
    assert (settings.steps, settings.minutes, settings.seed) == (5, None, 4)
    assert settings.rules == {"players": 2, "decks": 2}
    assert (settings.td.td_lambda, settings.td.batch, settings.td.gamma) == (0.2, 7, 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recipe_saved_by_notepad_is_read(recipe, encoding):
    recipe.write_text("seed = 3\n[td]\ntd_lambda = 1\n", encoding=encoding, newline="\r\n")
    settings = settings_for("13", recipe)
    assert (settings.seed, settings.td.td_lambda) == (3, 1)


def test_lists_of_rules_give_every_combination():
    settings = settings_for("13", overrides={"rules": {"players": [1, 3], "decks": [1, 2]}})
    sizes = [(game.players, game.rules["decks"]) for game in settings.games()]
    assert sizes == [(1, 1), (1, 2), (3, 1), (3, 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("minuts = 3", "unknown setting 'minuts'; did you mean 'minutes'"),
        ("[td]\nlerning_rate = 0.1", "'td.lerning_rate'; did you mean 'learning_rate'"),
        ("[ppo]\nlerning_rate = 0.1", "'ppo.lerning_rate'; did you mean 'learning_rate'"),
        ("[rules]\ndeks = 2", "did you mean 'decks'"),
        ("[rules]\ndecks = 9", "decks must be a whole number from 1 to 4"),
        ("[rules]\ndecks = []", "at least one value"),
        ("minutes = 0", "minutes should be greater than 0"),
        ("minutes = nan", "minutes should be a finite number"),
        ("minutes = 1\nsteps = 5", "not both"),
        ('seed = "3"', "seed should be a valid integer"),
        ('algo = "dqn"', "expected one of td, ppo"),
        ('game = "quicky"', "is for quicky, not thirteen"),
        ("[td]\ntrace = 0.1\ntd_lambda = 0.2", "unknown setting 'td.trace'"),
        ("[ppo]\nshaping_gamma = 2", "ppo.shaping_gamma should be less than or equal to 1"),
        ("td = 3", "td should be a valid dictionary"),
        ("seed = " + "1" * 5000, "not valid TOML"),
        ("seed = ", r"recipe.toml is not valid TOML"),
        ("#" * (MAX_TOML_BYTES + 1), "too large"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_recipe_gets_its_cause(recipe, text, message):
    recipe.write_text(text)
    with pytest.raises(FaceupError, match=message):
        settings_for("13", recipe)


@pytest.mark.parametrize("name", [path.stem for path in sorted(RECIPES.glob("*.toml"))])
def test_every_shipped_recipe_has_a_budget(name):
    settings = settings_for(read_recipe(name)["game"], name)
    assert (settings.minutes is None) != (settings.steps is None)


@pytest.mark.parametrize(("discounted", "gamma"), [("true", "gamma"), ("false", 1)])
def test_a_stored_file_may_have_the_old_names(recipe, discounted, gamma):
    recipe.write_text(f"algo = 'ppo'\n[ppo]\ntrace = 0.5\ndiscount_shaping = {discounted}")
    ppo = settings_for("quicky", recipe).ppo
    assert (ppo.shaping_gamma, ppo.gae_lambda) == (gamma, 0.5)


@pytest.mark.parametrize("config", [Settings, TDSettings, PPOSettings])
def test_every_setting_is_documented(config):
    assert re.findall(r"^ +([a-z_]+): ", config.__doc__, re.M) == list(config.model_fields)


def test_values_are_taken_as_python_users_give_them(tmp_path):
    given = {
        "steps": 1e6,
        "minutes": None,
        "seed": np.int64(3),
        "check_against": tmp_path,
        "rules": MappingProxyType({"players": range(2, 4), "decks": np.array([1.0, 2.0])}),
        "td": {"hidden": (64, np.uint8(64))},
        "td.td_lambda": np.float32(0.5),
    }
    plain = {"steps": 10**6, "seed": 3, "check_against": str(tmp_path)}
    plain |= {"rules": {"players": [2, 3], "decks": [1, 2]}}
    plain |= {"td": {"hidden": [64, 64], "td_lambda": 0.5}}
    settings = settings_for("13", overrides=MappingProxyType(given))
    assert settings.model_dump_json() == settings_for("13", overrides=plain).model_dump_json()
    assert given["td"] == {"hidden": (64, 64)}


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"steps": 1.5}, "steps should be a valid integer"),
        ({"td.trace": 0.5}, "unknown setting 'td.trace'"),
        ({"td.hidden": [0]}, "td.hidden should be greater than or equal to 1"),
        ({"steps": True}, "steps should be a valid integer"),
        ({"td.gamma": 0.5, "td": {"gamma": 0.9}}, "td.gamma is given twice"),
        ({"td.gamma": 0.5, "td": 3}, "td.gamma is given twice"),
        ([("steps", 5)], "overrides must be a mapping"),
        ({"rules.pair_limit": None}, "rule of None"),
        ({"td.hidden": [1984] * 5 + [256]}, "an opponent file holds at most"),
        ({"ppo.clip": 0.1}, "ppo.clip would do nothing, since algo is td"),
        ({"algo": "ppo", "td.gamma": 0.5}, "td.gamma would do nothing"),
    ],
)
def test_overrides_that_cannot_be_applied_are_refused(overrides, message):
    with pytest.raises(FaceupError, match=message):
        settings_for("13", overrides=overrides)


def test_a_recipe_may_serve_either_learner(recipe):
    recipe.write_text("[td]\ngamma = 0.5\n[ppo]\ngamma = 0.6")
    assert settings_for("13", recipe).td.gamma == 0.5
    assert settings_for("13", "thirteen-duel-2", {"algo": "ppo"}).algo == "ppo"


def test_a_solo_run_says_which_settings_it_has_no_use_for(caplog):
    settings_for("quicky", overrides={"algo": "ppo"})
    settings_for("13", overrides={"algo": "ppo", "rules.players": 1})
    assert not caplog.text
    settings_for("quicky", overrides={"algo": "ppo", "ppo.opponents": ["expert"]})
    assert "ppo.opponents does nothing" in caplog.text


def test_a_stored_recipe_meets_expert_in_place_of_a_network_that_has_gone(tmp_path):
    recipe = tmp_path / "settings.toml"
    recipe.write_text('check_against = "thirteen-duel"\n[ppo]\nopponents = ["thirteen-long"]\n')
    settings = settings_for("13", recipe, {"algo": "ppo"})
    assert (settings.check_against, settings.ppo.opponents) == ("expert", ["expert"])
