"""What a release stored. Its folder is named for its commit, and is never edited.

Records, value networks and the server's store have their fixtures beside their own tests.
"""

import json
import re
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from faceup.agents import load_opponent
from faceup.agents.opponent_file import read_opponent_file
from faceup.arena import tournament
from faceup.games import positions, replay, replay_file
from faceup.training import resume, settings_for, train
from tests.frozen.figures import flattened

RELEASE = Path(__file__).with_name("6642f1d")
CHECKPOINT = "checkpoint/state.safetensors"


def test_a_policy_file_makes_the_moves_that_it_made():
    opponent = load_opponent(RELEASE / "ppo" / "opponent.safetensors")
    for pinned in json.loads((RELEASE / "ppo" / "choices.json").read_text()):
        *unfinished, _ = positions(replay(pinned["record"]))
        assert [opponent.choose(game) for game in unfinished] == pinned["choices"]


def test_a_game_saved_in_the_terminal_goes_on_with_its_clock(cli, tmp_path, monkeypatch):
    saved, typed, prompts = tmp_path / "game.txt", iter(["draw", "quit"]), []
    shutil.copy(RELEASE / "saved-game.txt", saved)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("builtins.input", lambda prompt: prompts.append(prompt) or next(typed))
    assert cli("play", "--resume", saved)[0] == 0
    assert prompts[0].startswith("2:30")
    assert [move.name for move in replay_file(saved).history] == ["draw"] * 3


def stored(path):
    with safetensors.safe_open(path, "numpy") as file:
        return safetensors.numpy.load_file(path), file.metadata()


def end_of(folder):
    """Every tensor of a run's last checkpoint, as bytes."""
    return {name: tensor.tobytes() for name, tensor in stored(folder / CHECKPOINT)[0].items()}


@pytest.fixture(scope="module")
def resumed(tmp_path_factory):
    """For each learner, its stopped run carried to the end: the folder and the progress."""
    folders = {algo: tmp_path_factory.mktemp(algo) / "run" for algo in ("td", "ppo")}
    return {
        algo: (shutil.copytree(RELEASE / algo, folder), resume(folder))
        for algo, folder in folders.items()
    }


@pytest.mark.parametrize("algo", ["td", "ppo"])
def test_a_checkpoint_resumes_where_it_stopped(resumed, algo):
    folder, progress = resumed[algo]
    before = json.loads(stored(RELEASE / algo / CHECKPOINT)[1]["progress"])["checks"]
    checks = [[check.steps, check.win_rate] for check in progress.checks]
    assert checks[: len(before)] == [[steps, win_rate] for steps, _, win_rate, *_ in before]
    assert progress.finished
    assert before[-1][0] < checks[len(before)][0] < 2048 <= checks[-1][0]
    assert read_opponent_file(folder / "opponent.safetensors").training["steps"] == (
        progress.kept.steps
    )


@pytest.mark.parametrize("algo", ["td", "ppo"])
def test_resuming_twice_ends_alike(resumed, algo, tmp_path):
    """Without this, the next test would prove nothing."""
    resume(folder := shutil.copytree(RELEASE / algo, tmp_path / "run"))
    assert end_of(folder) == end_of(resumed[algo][0])


@pytest.mark.parametrize(
    ("algo", "part"),
    [
        *[(algo, r"layers\.\d\.(weight|bias)") for algo in ("td", "ppo")],
        *[(algo, rf".*\.{moment}") for algo in ("td", "ppo") for moment in ("mean", "square")],
        ("td", "targets"),
        ("ppo", r"self\..*"),
        ("ppo", "states|episodes|observations"),
    ],
)
def test_each_part_of_a_checkpoint_bears_on_the_run(resumed, algo, part, tmp_path):
    folder = shutil.copytree(RELEASE / algo, tmp_path / "run")
    tensors, metadata = stored(folder / CHECKPOINT)
    for name in filter(re.compile(part).fullmatch, tensors):
        # By a sixteenth, so that PPO's 16 games in progress change places but stay whole.
        tensors[name] = np.roll(tensors[name], max(1, tensors[name].size // 16))
    safetensors.numpy.save_file(tensors, folder / CHECKPOINT, metadata)
    resume(folder)
    assert end_of(folder) != end_of(resumed[algo][0])


@pytest.mark.parametrize("algo", ["td", "ppo"])
def test_a_runs_settings_are_still_a_recipe(algo, tmp_path):
    recipe = RELEASE / algo / "settings.toml"
    train(settings_for("thirteen", recipe, {"steps": 256, "checks": 1}), tmp_path)
    then = tomllib.loads(recipe.read_text())[algo]
    now = dict(settings_for("thirteen", tmp_path / "settings.toml").learner)
    assert now["td_lambda" if algo == "td" else "gae_lambda"] == then["trace"]
    assert all(now[key] == then[key] for key in now.keys() & then.keys())


def test_a_run_whose_weights_were_shared_among_the_suits_goes_on_with_its_critic(tmp_path):
    folder = shutil.copytree(RELEASE.with_name("a7422da") / "patience-ppo", tmp_path / "run")
    before = stored(folder / CHECKPOINT)[0]
    assert resume(folder).finished
    after = stored(folder / CHECKPOINT)[0]
    for name in "layers.0.weight", "critic.layers.0.weight":
        assert 0.5 < np.corrcoef(before[name].ravel(), after[name].ravel())[0, 1] < 1
    assert read_opponent_file(folder / "opponent.safetensors").architecture["kind"] == "policy-mlp"
    assert not settings_for("patience", folder / "settings.toml").ppo.move_features


@pytest.fixture
def cup(tmp_path):
    return shutil.copytree(RELEASE / "cup", tmp_path / "cup")


def test_a_journal_gives_the_results_that_it_gave(cup):
    standings = tournament("thirteen", ["random", "greedy"], games=40, out=cup, resume=True)
    results = json.loads((RELEASE / "cup" / "results.json").read_text())
    then, now = flattened(results), flattened(standings.as_dict())
    assert {name: now[name] for name in then} == pytest.approx(then, abs=1e-5)
    # Games that were played again would have other times.
    times = [entry["ms_per_move"] for entry in results["agents"]]
    assert [entry.ms_per_move for entry in standings.agents] == pytest.approx(times)


def test_an_agent_can_join_a_journal(cup):
    agents = ["random", "greedy", "heuristic"]
    joined = tournament("thirteen", agents, games=40, out=cup, resume=True)
    assert flattened(joined.as_dict()) == flattened(
        tournament("thirteen", agents, games=40).as_dict()
    )
