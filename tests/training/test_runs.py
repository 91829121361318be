import os
import signal
import subprocess
import sys
import time
from shutil import copytree
from types import SimpleNamespace

import numpy as np
import pytest
from numba.core.compiler_lock import global_compiler_lock

from faceup.agents.opponent_file import read_opponent_file
from faceup.training import resume, settings_for, td, train
from faceup.training.progress import Check, Checker
from faceup.training.run_folder import RunFolder
from tests.agents.helpers import win_rate
from tests.training.helpers import TINY_FLAGS, interrupt, tiny, weights


def test_a_run_leaves_its_settings_curve_log_and_history(finished):
    assert settings_for("13", finished / "settings.toml") == tiny()
    assert (finished / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert b"win_rate" in next((finished / "tensorboard").iterdir()).read_bytes()
    training = read_opponent_file(finished / "opponent.safetensors").training
    assert (training["steps"] >= 4000, training["settings"]["algo"]) == (True, "td")


def test_the_best_check_is_the_one_kept(tmp_path):
    progress = train(tiny(keep="best", checks=8), tmp_path)
    assert progress.kept.win_rate == max(check.win_rate for check in progress.checks)
    assert (
        read_opponent_file(tmp_path / "opponent.safetensors").training["steps"]
        == progress.kept.steps
    )


@pytest.mark.parametrize(("reward", "best"), [("win", 0), ("score", 1)])
def test_ppo_keeps_the_best_at_its_own_reward(tmp_path, monkeypatch, reward, best):
    checks = [Check(128, 0, 0.9, 10, 0.9), Check(256, 0, 0.1, 99, 0.1)]
    monkeypatch.setattr(Checker, "check", lambda _, __, steps, ___: checks[steps // 128 - 1])
    small = {"envs": 16, "rollout": 8, "batch": 64, "hidden": [4], "reward": reward}
    settings = settings_for("13", overrides={"algo": "ppo", "steps": 256, "ppo": small})
    assert train(settings, tmp_path).kept == checks[best]


def test_compiling_is_not_charged_to_the_budget(tmp_path, monkeypatch):
    """On a made-up clock, each round takes a second and the first compiles for a minute."""
    now, learn = [0.0], td.Learner.learn

    def slowly(learner, progress):
        if not learner.rounds:
            with global_compiler_lock:
                now[0] += 60
        now[0] += 1
        return learn(learner, progress)

    monkeypatch.setattr(td.Learner, "learn", slowly)
    monkeypatch.setattr("faceup.training.run.time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr("numba.core.event.timer", lambda: now[0])
    assert train(tiny(steps=None, minutes=0.1), tmp_path).seconds == 6
    assert now == [66]


def test_steps_and_seed_repeat_a_run_exactly(finished, tmp_path):
    train(tiny(threads=2), tmp_path / "same")
    train(tiny(seed=1), tmp_path / "other")
    assert np.array_equal(weights(finished), weights(tmp_path / "same"))
    assert not np.array_equal(weights(finished), weights(tmp_path / "other"))


def test_ctrl_c_leaves_an_opponent_and_resuming_gives_the_unbroken_run(finished, tmp_path):
    assert not train(tiny(), tmp_path, watch=interrupt).finished
    assert not np.array_equal(weights(finished), weights(tmp_path))
    assert resume(tmp_path).finished
    assert np.array_equal(weights(finished), weights(tmp_path))


def test_a_killed_run_resumes(cli, tmp_path):
    flags = ["train", "13", "--steps", "40000", "--out", str(tmp_path), *TINY_FLAGS]
    with subprocess.Popen(
        [sys.executable, "-m", "faceup", *flags], stdout=subprocess.DEVNULL
    ) as run:
        while not (tmp_path / "opponent.safetensors").exists():
            assert run.poll() is None
            time.sleep(0.01)
        run.kill()
    assert not RunFolder(tmp_path).load()[1].finished
    assert cli(*flags, "--resume")[0] == 0
    assert RunFolder(tmp_path).load()[1].steps >= 40_000


@pytest.mark.skipif(os.name != "posix", reason="it sends POSIX signals")
def test_sigterm_saves_a_run_and_then_ends_the_program(tmp_path):
    def terminate(spent, progress):
        assert signal.getsignal(signal.SIGTERM) != signal.SIG_DFL
        steps.append(progress.steps)
        for _ in range(2 * (len(steps) == 3)):  # as `timeout` does
            signal.raise_signal(signal.SIGTERM)

    steps = []
    with pytest.raises(SystemExit, match="143"):
        train(tiny(checks=1), tmp_path, watch=terminate)
    assert RunFolder(tmp_path).load().progress.steps == steps[2] == steps[-1]
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_a_job_script_may_always_say_resume(cli, tmp_path):
    flags = "train", "13", "--steps", 500, "--out", tmp_path / "new", "--resume", *TINY_FLAGS
    assert cli(*flags)[0] == 0
    saved = RunFolder(tmp_path / "new").checkpoint
    first = saved.read_bytes()
    assert (cli(*flags)[0], saved.read_bytes()) == (0, first)
    saved.unlink()
    assert "no checkpoint" in cli(*flags)[2]


@pytest.mark.parametrize("flags", [[], ["--device", "cpu"]])
def test_a_run_from_a_gpu_goes_on_with_the_cpu(cli, stopped, finished, flags):
    saved = (folder := RunFolder(stopped)).load()
    on_a_gpu = saved.settings.model_copy(update={"device": "cuda:99"})
    saved._replace(settings=on_a_gpu).write(folder.checkpoint)
    command = "train", "13", "--out", stopped, "--resume"
    assert "can't use the device" in cli(*command, "--device", "abacus")[2]
    assert cli(*command, *flags)[0] == 0
    assert np.array_equal(weights(stopped), weights(finished))


def test_a_run_is_never_overwritten_unasked(cli, finished, tmp_path):
    copytree(finished, tmp_path, dirs_exist_ok=True)
    flags = ["train", "13", "--steps", 500, "--out", tmp_path, *TINY_FLAGS]
    assert "already holds a run" in cli(*flags)[2]
    assert "give more than that" in cli(*flags, "--resume")[2]
    assert cli(*flags, "--overwrite", "--device", "nonsense")[0] == 2
    assert np.array_equal(weights(finished), weights(tmp_path))
    assert cli(*flags, "--overwrite")[0] == 0
    assert not np.array_equal(weights(finished), weights(tmp_path))


def test_an_exploiter_learns_to_beat_its_frozen_opponent(finished, tmp_path):
    opponent = str(finished / "opponent.safetensors")
    options = {"start_from": opponent, "against": opponent, "shard_steps": 4096, "batch": 512}
    train(tiny(steps=120_000, td=options), tmp_path)
    assert win_rate(tmp_path / "opponent.safetensors", opponent, 500) > 0.6
