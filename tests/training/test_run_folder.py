"""A run never costs the user a file, and takes no setting that it then ignores."""

import sys
import tomllib
from dataclasses import replace

import numpy as np
import pytest
import torch

from faceup import FaceupError
from faceup.agents.opponent_file import read_opponent_file
from faceup.training import resume, settings_for, td, train, train_seeds
from faceup.training.learner import find_device
from faceup.training.run_folder import RunFolder
from tests.damage import contents, lay
from tests.training.helpers import TINY_FLAGS, tiny, weights

NAMES = ["settings.toml", "curve.png", "opponent.safetensors", "checkpoint/state.safetensors"]


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("name", [*NAMES[:3], "notes.txt", "checkpoint/model.pt", "sweep.json"])
def test_a_folder_that_is_not_a_runs_is_refused(tmp_path, name, overwrite):
    mine = lay(tmp_path, name, "seed = 3\n")
    with pytest.raises(FaceupError, match="not the folder of a run"):
        train(tiny(), tmp_path, overwrite=overwrite)
    assert contents(tmp_path) == {mine: b"seed = 3\n"}


def test_overwriting_replaces_the_run_and_nothing_else(done):
    (old_log,) = (done / "tensorboard").iterdir()
    names = ["tensorboard/x/events.out.tfevents.1", "tensorboard/events.out.tfevents.2", "a.txt"]
    mine = [lay(done, name) for name in [*names, "checkpoint/model.pt"]]
    train(settings_for("13", done / "settings.toml", {"seed": 1}), done, overwrite=True)
    assert RunFolder(done).load()[0].seed == 1
    assert not old_log.exists()
    assert {path.read_text() for path in mine} == {"mine"}


def test_an_overwritten_runs_opponent_never_passes_for_the_new_ones(done, monkeypatch):
    monkeypatch.setattr(td.Learner, "learn", lambda *_: sys.exit())
    with pytest.raises(SystemExit):
        train(tiny(td={"gamma": 0.5}), done, overwrite=True)
    assert RunFolder(done).saved_settings().td.gamma == 0.5
    assert not RunFolder(done).opponent.exists()


def test_resuming_keeps_settings_that_the_user_has_edited(done, caplog):
    edited = "# my notes\n" + (done / "settings.toml").read_text()
    (done / "settings.toml").write_text(edited)
    assert resume(done, steps=5000).steps >= 5000
    assert (done / "settings.toml").read_text() == edited
    assert "keeps its old budget" in caplog.text


def test_a_run_in_use_is_neither_resumed_nor_replaced(stopped):
    with RunFolder(stopped).claimed():
        with pytest.raises(FaceupError, match="another job"):
            resume(stopped)
        with pytest.raises(FaceupError, match="another job"):
            train(tiny(), stopped, overwrite=True)


@pytest.mark.parametrize("name", NAMES[:3])
def test_resuming_a_finished_run_brings_back_a_lost_file(finished, done, name):
    (done / name).unlink()
    assert resume(done).finished
    assert (done / name).exists()
    assert np.array_equal(weights(done), weights(finished))


def test_the_home_folder_is_understood(home):
    lay(home, "mine.toml", "seed = 7")
    assert settings_for("13", "~/mine.toml").seed == 7
    train(tiny(steps=500), "~/run")
    assert resume("~/run").finished
    start = {"start_from": "~/run/opponent.safetensors"}
    list(train_seeds(tiny(steps=500, td=start), "~/seeds", 1, workers=1))
    assert (home / "seeds" / "seed-0" / "opponent.safetensors").exists()
    assert not list((home.parent / "elsewhere").iterdir())


def test_python_is_told_of_arguments_and_the_command_line_of_flags(cli, finished):
    with pytest.raises(FaceupError, match=r"`resume\(\)`.*`overwrite=True`.*`out=`") as raised:
        train(tiny(), finished)
    assert "--" not in str(raised.value)
    error = cli("train", "13", "--out", finished)[2]
    assert "with --resume, replace it with --overwrite, or choose another --out" in error


def test_an_opponent_that_would_not_load_never_replaces_one_that_does(stopped, monkeypatch):
    snapshot, before = td.Learner.opponent, weights(stopped)
    damaged = {"players": [2], "decks": [1], "pair_limit": 2}
    monkeypatch.setattr(td.Learner, "opponent", lambda self: replace(snapshot(self), rules=damaged))
    with pytest.raises(FaceupError, match="was not saved"):
        resume(stopped)
    assert np.array_equal(weights(stopped), before)


def test_a_run_that_diverges_keeps_its_last_opponent_and_checkpoint(stopped, monkeypatch):
    fit, before = td.Learner._fit, contents(stopped)
    monkeypatch.setattr(td.Learner, "_fit", lambda self, _: fit(self, 1e38))
    with pytest.raises(FaceupError, match="no longer finite"):
        resume(stopped)
    assert all((stopped / name).read_bytes() == before[stopped / name] for name in NAMES[2:])


def test_the_layers_of_start_from_are_the_ones_recorded(finished, tmp_path, caplog):
    start = {"start_from": finished / "opponent.safetensors", "hidden": [32]}
    train(tiny(steps=500, td=start), tmp_path)
    assert tomllib.loads((tmp_path / "settings.toml").read_text())["td"]["hidden"] == [16]
    training = read_opponent_file(tmp_path / "opponent.safetensors").training
    assert training["settings"]["td"]["hidden"] == [16]
    assert "td.hidden is [16]" in caplog.text


@pytest.mark.parametrize("budget", ["minutes = 1e-5", "steps = 5000"])
def test_a_flag_still_beats_the_recipes_budget_on_resuming(cli, tmp_path, budget):
    recipe = lay(tmp_path, "r.toml", budget)
    flags = ["train", "13", "--recipe", recipe, "--out", tmp_path / "run", *TINY_FLAGS]
    assert cli(*flags, "--steps", "3e2")[0] == 0
    before = contents(tmp_path)
    assert cli(*flags, "--steps", 300, "--resume")[0] == cli(*flags, "--resume")[0] == 0
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["13", "--players", 3], "has rules.players 2"),
        (["13", "--algo", "ppo"], "has algo 'td'"),
        (["13", "--set", "td.td_lambda=0.1"], "has td.td_lambda 0.7"),
        (["13", "--set", "ppo.clip=0.1"], "would do nothing"),
        (["13", "--set", "sead=1"], "did you mean 'seed'"),
        (["13", "--recipe", "quicky"], "is for quicky"),
        (["quicky"], "has game 'thirteen', not 'quicky'"),
    ],
)
def test_resuming_refuses_what_it_would_not_apply(cli, stopped, flags, message):
    before = contents(stopped)
    assert message in cli("train", *flags, "--out", stopped, "--resume")[2]
    assert contents(stopped) == before


@pytest.mark.parametrize(("cuda", "mps", "kind"), [(1, 1, "cuda"), (0, 1, "mps"), (0, 0, "cpu")])
def test_auto_finds_any_gpu(monkeypatch, cuda, mps, kind):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert find_device("auto").type == kind
