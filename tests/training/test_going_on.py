"""Runs that go on: with a larger budget, or from another agent."""

import numpy as np
import pytest
import rich.console

from faceup import FaceupError
from faceup.agents import load_opponent
from faceup.agents.opponent_file import read_opponent_file
from faceup.arena import evaluate
from faceup.training import progress_bar, resume, settings_for, train
from faceup.training.run_folder import RunFolder
from tests.agents.helpers import positions_of
from tests.training.helpers import TINY_FLAGS, interrupt, tiny, weights

PPO = {"hidden": [64], "envs": 256, "batch": 1024}
STILL = {"learning_rate": 1e-12}  # a run has at least one round, which then changes nothing


def ppo(game="13", steps=1, **options):
    run = {"algo": "ppo", "steps": steps, "checks": 1, "check_games": 20, "threads": 1}
    return settings_for(game, overrides=run | {"keep": "last", "ppo": PPO | options})


def agreement(one, other):
    """The share of choices in which two agents make the same move."""
    agents = [load_opponent(each) for each in (one, other)]
    games = (each for seed in range(6) for each in positions_of("13", seed, "greedy", players=2))
    moves = [{agent.choose(each) for agent in agents} for each in games if each.legal_moves()[1:]]
    return np.mean([len(chosen) == 1 for chosen in moves])


def test_a_finished_run_goes_on_with_a_larger_budget(done, cli):
    before, earlier = weights(done), RunFolder(done).load()[1]
    assert cli("train", "13", "--out", done, "--resume", "--steps", 8000)[0] == 0
    settings, progress, _ = RunFolder(done).load()
    assert (settings.steps, progress.finished, progress.steps >= 8000) == (8000, True, True)
    assert progress.checks[: len(earlier.checks)] == earlier.checks
    assert settings_for("13", done / "settings.toml") == tiny(steps=8000)
    assert not np.array_equal(weights(done), before)


def test_the_new_budget_outlives_an_interruption_and_may_be_in_minutes(done):
    assert not resume(done, steps=14e3, watch=interrupt).finished
    progress = resume(done)
    assert progress.steps >= 14_000
    assert resume(done, minutes=progress.seconds / 60 + 0.001).steps > progress.steps


@pytest.mark.parametrize(
    "budget", [{"steps": 3999}, {"minutes": 1e-9}, {"steps": 9000, "minutes": 9}]
)
def test_a_budget_that_is_no_larger_is_refused(done, budget):
    saved = RunFolder(done).checkpoint.read_bytes()
    with pytest.raises(FaceupError, match="budget"):
        resume(done, **budget)
    assert RunFolder(done).checkpoint.read_bytes() == saved


def test_td_starts_from_a_runs_weights_and_resumes_without_it(done, cli, tmp_path):
    flags = "train", "13", "--out", tmp_path / "next", "--from", done, *TINY_FLAGS
    assert cli(*flags, "--steps", 1, "--set", "td.learning_rate=1e-12")[0] == 0
    assert weights(tmp_path / "next") == pytest.approx(weights(done), abs=1e-6)
    done.rename(tmp_path / "gone")
    assert cli(*flags, "--steps", 2000, "--resume")[0] == 0


@pytest.mark.parametrize("move_features", [True, False])
def test_ppo_starts_from_its_own_kind_and_resumes_without_it(tmp_path, move_features):
    train(ppo(steps=4096, hidden=[24], move_features=move_features), tmp_path / "first")
    later = ppo(start_from=tmp_path / "first", move_features=move_features, **STILL)
    progress = train(later, tmp_path / "next")
    assert weights(tmp_path / "next") == pytest.approx(weights(tmp_path / "first"), abs=1e-6)
    settings = RunFolder(tmp_path / "next").load().settings
    assert (settings.ppo.hidden, progress.checks[0].steps) == ([24], 0)
    (tmp_path / "first").rename(tmp_path / "gone")
    assert resume(tmp_path / "next", steps=8192).steps == 8192


def test_ppo_clones_expert(tmp_path):
    train(ppo(**STILL), tmp_path / "untaught")
    train(ppo(start_from="expert", imitation_steps=20_000, **STILL), tmp_path / "taught")
    untaught, taught = (evaluate("13", tmp_path / n, "expert") for n in ("untaught", "taught"))
    assert untaught.win_rate.high < 0.35 < taught.win_rate.low


def test_td_clones_an_agent_that_has_no_values(tmp_path):
    for name, steps in ("untaught", 1), ("taught", 20_000):
        options = {"start_from": "heuristic", "imitation_steps": steps, "hidden": [32], **STILL}
        train(tiny(td=options, steps=1), tmp_path / name)
    untaught, taught = (agreement(tmp_path / name, "heuristic") for name in ("untaught", "taught"))
    assert taught > untaught + 0.1


def test_in_a_notebook_the_bar_is_one_line_of_plain_text(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(rich.console, "_is_jupyter", lambda: True)
    with progress_bar() as watch:
        train(tiny(), tmp_path, watch=watch)
    out = capsys.readouterr().out
    assert (out.count("\n"), "\x1b" in out, out.count("\r") > 3) == (1, False, True)
    assert out.split("\r")[-1].startswith("█" * 20 + " 100%  wins")


@pytest.mark.parametrize(
    ("rules", "td", "version", "hidden"),
    [
        ({}, {}, 2, [16]),
        ({}, {"features": 1}, 1, [16]),
        ({"players": [2, 3]}, {}, 1, [16]),
        ({}, {"start_from": "thirteen-any"}, 1, [256, 128, 64]),
        ({}, {"start_from": "thirteen-any", "features": 2, "imitation_steps": 1}, 2, [16]),
        ({"players": [2, 3]}, {"start_from": "expert", "against": "expert"}, 1, [256, 128, 64]),
    ],
)
def test_a_run_reads_features_that_suit_its_rules_and_its_start(
    tmp_path, rules, td, version, hidden
):
    train(tiny(td=td, rules=rules, steps=1), tmp_path)
    resume(tmp_path, steps=2000)
    file = read_opponent_file(tmp_path / "opponent.safetensors")
    assert (file.observation_version, file.architecture["hidden"]) == (version, hidden)


@pytest.mark.parametrize(("rules", "version"), [({"decks": 2}, 2), ({}, 3), ({}, 0)])
def test_features_that_do_not_suit_the_rules_are_refused(rules, version):
    with pytest.raises(FaceupError, match=f"td.features must be 1.* not {version}"):
        tiny(td={"features": version}, rules=rules)


def test_in_patience_our_learners_read_the_features_of_each_card(tmp_path):
    for name, settings in {"td": tiny("patience", steps=1), "ppo": ppo("patience")}.items():
        train(settings, tmp_path / name)
        assert read_opponent_file(tmp_path / name / "opponent.safetensors").observation_version == 1


def test_ppo_imitates_under_each_of_its_rules(tmp_path):
    settings = ppo(start_from="heuristic", imitation_steps=3000, **STILL)
    train(settings.model_copy(update={"rules": {"players": [2, 3]}}), tmp_path)
    assert read_opponent_file(tmp_path / "opponent.safetensors").rules["players"] == [2, 3]
