import json
import os
import pickle
import signal
import subprocess
import sys
import time
from pathlib import Path
from shutil import copytree

import numpy as np
import pytest

from faceup import FaceupError
from faceup.training import compare, experiments, resume, td, train, train_seeds
from faceup.training.run_folder import RunFolder
from tests.damage import contents, lay
from tests.training.helpers import COMMON, OTHER, SAME, TINY_FLAGS, sweep, tiny, weights

RELEASED = Path(__file__).parents[1] / "released" / "9576d8e" / "sweep"


@pytest.fixture
def command(cli, tmp_path):
    """`faceup train` into `tmp_path/out`. It must succeed, and gives each run's budget."""

    def run(*flags):
        status, _, error = cli("train", "13", "--out", tmp_path / "out", "--workers", 1, *flags)
        assert status == 0, error
        return budgets(tmp_path / "out")

    return run


def budgets(out):
    runs = (path.parent for path in out.rglob("settings.toml"))
    return {run.relative_to(out).as_posix(): RunFolder(run).load().settings.steps for run in runs}


def at_round(monkeypatch, number, action):
    learn = td.Learner.learn

    def learning(learner, progress):
        if learner.rounds == number:
            action(learner)
        return learn(learner, progress)

    monkeypatch.setattr(td.Learner, "learn", learning)


def test_each_combination_and_seed_is_the_run_that_train_makes(swept, finished):
    assert np.array_equal(weights(swept / SAME / "seed-0"), weights(finished))
    runs = [RunFolder(path.parent).saved_settings() for path in swept.glob("*/*/settings.toml")]
    assert {(run.td.gamma, run.seed) for run in runs} == {(1, 0), (1, 1), (0.5, 0), (0.5, 1)}


def test_resume_needs_only_the_folder_and_trains_only_what_is_missing(swept, cli):
    lost = swept / OTHER / "seed-1"
    before = weights(lost)
    lost.rename(swept.parent / "elsewhere")
    status, out, _ = cli("train", "13", "--out", swept, "--resume", "--workers", 1)
    assert (status, out.count("Trained for")) == (0, 1)
    assert np.array_equal(weights(lost), before)


def test_more_values_more_seeds_and_a_larger_budget_add_to_a_sweep(command):
    command("--sweep", "td.gamma=0.9,1", "--steps", 500, *TINY_FLAGS)
    command("--sweep", "td.gamma=0.8", "--resume")
    runs = [f"td.gamma={gamma}/seed-{seed}" for seed in (0, 1) for gamma in (0.9, 1, 0.8)]
    assert command("--resume", "--steps", 1500) == dict.fromkeys(runs[:3], 1500)
    assert command("--resume", "--seeds", 2) == dict.fromkeys(runs, 1500)


def test_flags_still_beat_a_recipe_that_is_given_again(command, tmp_path):
    recipe = "--recipe", lay(tmp_path, "r.toml", "steps = 3000\nseed = 1\nchecks = 9")
    first = command(*recipe, "--steps", 500, "--seed", 2, "--sweep", "td.gamma=1", *TINY_FLAGS)
    assert command(*recipe, "--resume") == first == {"td.gamma=1/seed-2": 500}


def test_seeds_resume_from_where_they_began(command):
    command("--seed", 5, "--seeds", 1, "--steps", 500, *TINY_FLAGS)
    assert command("--resume", "--seeds", 1) == command("--resume") == {"seed-5": 500}
    command("--resume", "--seed", 9)
    assert sorted(command("--resume", "--seeds", 2)) == ["seed-5", "seed-6", "seed-9"]


def test_a_run_that_was_given_more_by_itself_keeps_it(command, tmp_path):
    command("--seeds", 2, "--steps", 500, *TINY_FLAGS)
    resume(tmp_path / "out" / "seed-0", steps=1500)
    assert command("--resume") == {"seed-0": 1500, "seed-1": 500}


def test_ctrl_c_saves_the_run_in_progress(command, cli, tmp_path, monkeypatch, finished):
    with monkeypatch.context() as patch:
        at_round(patch, 2, lambda _: signal.raise_signal(signal.SIGINT))
        flags = "--seeds", 2, "--workers", 1, "--steps", 4000, "--set", "td.batch=250"
        status, out, _ = cli(
            "train", "13", "--out", tmp_path / "out", *flags, "--set", "keep=last", *TINY_FLAGS
        )
    assert (status, "To carry on" in out) == (130, True)
    assert 1500 <= RunFolder(tmp_path / "out" / "seed-0").load().progress.steps < 2000
    with pytest.raises(FaceupError, match="already holds an experiment"):
        sweep(tmp_path / "out")
    assert command("--resume") == {"seed-0": 4000, "seed-1": 4000}
    assert np.array_equal(weights(tmp_path / "out" / "seed-0"), weights(finished))


def test_ctrl_c_in_a_runs_last_round_stops_the_experiment_too(tmp_path, monkeypatch):
    at_round(monkeypatch, 0, lambda _: signal.raise_signal(signal.SIGINT))
    runs = train_seeds(tiny(steps=1), tmp_path, 2, workers=1)
    assert next(runs)[1].finished
    with pytest.raises(KeyboardInterrupt):
        next(runs)
    assert not (tmp_path / "seed-1").exists()


@pytest.mark.skipif(os.name != "posix", reason="it signals a process group")
def test_sigterm_saves_the_runs_in_other_processes(tmp_path):
    """It takes the way of Ctrl-C, which the executor's tests send to workers."""
    flags = ["--seeds", "3", "--workers", "2", "--minutes", "10", "--out", tmp_path, *TINY_FLAGS]
    with subprocess.Popen(
        [sys.executable, "-m", "faceup", "train", "13", *flags],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as job:
        while len(list(tmp_path.glob("*/opponent.safetensors"))) < 2:
            assert job.poll() is None, job.stdout.read()
            time.sleep(0.1)
        os.killpg(job.pid, signal.SIGTERM)
        out = job.stdout.read().decode()
    assert job.returncode == 143
    assert (out.count("Trained for"), "To carry on" in out, "Traceback" in out) == (2, True, False)
    assert sorted(path.parent.name for path in tmp_path.glob("*/curve.png")) == ["seed-0", "seed-1"]


def test_workers_change_neither_self_play_nor_a_seeds_run(finished, tmp_path, pool):
    sharded = tiny(td={"shards": 3})
    train(sharded, tmp_path / "here")
    train(sharded, tmp_path / "there", workers=pool)
    list(train_seeds(tiny(), tmp_path / "seeds", 1, workers=pool))
    assert np.array_equal(weights(tmp_path / "here"), weights(tmp_path / "there"))
    assert np.array_equal(weights(finished), weights(tmp_path / "seeds" / "seed-0"))


def test_a_worker_on_another_disk_sends_its_run_back_at_each_check(finished, tmp_path, monkeypatch):
    work, seen = experiments._do_job, []

    def elsewhere(spec, job):
        folder = RunFolder(job.path)
        seen.append(len(folder.load().progress.checks) if folder.files() else 0)
        outcome = work(spec, job._replace(path=None, token=tmp_path / "unseen"))
        assert b"pathlib" not in pickle.dumps([job, outcome])  # Windows has another class
        return outcome

    monkeypatch.setattr(experiments, "_do_job", elsewhere)
    ((folder, progress),) = train_seeds(tiny(), tmp_path, 1, workers=1)
    assert seen == list(range(len(progress.checks)))
    assert np.array_equal(weights(folder), weights(finished))


def test_a_run_that_fails_stops_no_other(tmp_path, monkeypatch):
    def diverge(learner):
        if learner.options.gamma == 1:
            learner._fit(1e38)
            learner.optimizer.require_finite()

    at_round(monkeypatch, 0, diverge)
    with pytest.raises(FaceupError, match=r"1 of the runs failed.*no longer finite"):
        sweep(tmp_path, seeds=1)
    assert RunFolder(tmp_path / OTHER / "seed-0").load().progress.finished


def test_the_learner_can_be_swept(tmp_path):
    small = {"envs": 16, "batch": 128, "hidden": [8]}
    runs = sweep(
        tmp_path, {"algo": ["td", "ppo"]}, 1, overrides=COMMON | {"steps": 1, "ppo": small}
    )
    assert runs == ["algo=ppo/seed-0", "algo=td/seed-0"]
    assert sorted(group.name for group in compare(tmp_path, games=8).groups) == [
        "algo=ppo",
        "algo=td",
    ]


def test_runs_have_the_cpu_and_short_names_and_an_earlier_plan_keeps_its_own(tmp_path):
    values = {f"td.{key}": [0.25] for key in ("exploring_starts", "weight_decay", "learning_rate")}
    (name,) = sweep(tmp_path, values, 1, overrides=COMMON | {"steps": 1})
    assert len(name) < 64
    assert RunFolder(tmp_path / name).saved_settings().device == "cpu"

    plan = json.loads((tmp_path / "sweep.json").read_text())
    del plan["longest_name"], plan["playtest"]
    lay(tmp_path, "sweep.json", json.dumps(plan | {"format_version": 3}))
    (tmp_path / name).parent.rename(tmp_path / ",".join(f"{key}=0.25" for key in values))
    for _ in range(2):
        assert sweep(tmp_path, None, None, resume=True, overrides={}) == []


def test_an_experiment_is_not_replaced_or_changed_unasked(swept):
    before = contents(swept)
    for options, message in [
        ({}, "already holds an experiment"),
        ({"resume": True, "overrides": {"td.batch": 100}}, "has td.batch 250, not 100"),
        ({"resume": True, "overrides": {"steps": 100}}, "give more than that"),
        ({"resume": True, "values": {"td.redraws": [1]}}, "varies td.gamma, td.exploration"),
        ({"overwrite": True, "seeds": 1, "overrides": {}}, "seed-1 has"),
        ({"overwrite": True, "overrides": {"start_from": swept / SAME / "seed-0"}}, "replaced"),
    ]:
        with pytest.raises(FaceupError, match=message):
            sweep(swept, **options)
    assert contents(swept) == before


def test_overwriting_clears_every_run_before_one_trains(swept, monkeypatch):
    at_round(monkeypatch, 0, lambda _: sys.exit())
    with pytest.raises(SystemExit):
        sweep(swept, overwrite=True, overrides=COMMON | {"steps": 500})
    assert not list(swept.rglob("opponent.safetensors"))


@pytest.mark.parametrize("text", ["{", "my notes", '{"format_version": 3}', '{"method": "grid"}'])
def test_a_plan_that_cannot_be_read_is_kept_and_the_cure_works(swept, text):
    plan = lay(swept, "sweep.json", text)
    with pytest.raises(FaceupError, match="move it away"):
        sweep(swept, overwrite=True)
    assert plan.read_text() == text
    plan.unlink()
    assert sweep(swept, resume=True) == []


@pytest.mark.parametrize("name", ["notes.txt", "seed-0/settings.toml"])
def test_a_folder_that_is_not_an_experiments_is_refused(tmp_path, name):
    mine = lay(tmp_path, name)
    with pytest.raises(FaceupError, match="not the folder of an experiment"):
        list(train_seeds(tiny(), tmp_path, 1, overwrite=True, workers=1))
    assert contents(tmp_path) == {mine: b"mine"}


def test_two_jobs_never_share_an_experiment(tmp_path):
    first = train_seeds(tiny(steps=500), tmp_path, 2, workers=1)
    next(first)
    with pytest.raises(FaceupError, match="another job"):
        next(train_seeds(tiny(steps=500), tmp_path, 2, resume=True, workers=1))
    first.close()


@pytest.mark.parametrize("old_name", [False, True])
def test_a_sweep_of_format_1_resumes(command, tmp_path, old_name):
    out, key = copytree(RELEASED, tmp_path / "out"), "td.exploration=0.02"
    if old_name:
        plan = json.loads((out / "sweep.json").read_text())
        plan["layers"][0] = {"td": {"exploration": 0.02, "discount": 1}}
        lay(out, "sweep.json", json.dumps(plan | {"sweep": {"td.trace": [0.7]}}))
        (out / key).rename(out / (key := "td.trace=0.7"))
    assert command("--resume") == {f"{key}/seed-{seed}": 512 for seed in range(2)}
    assert command("--resume", "--steps", 900) == {f"{key}/seed-{seed}": 900 for seed in range(2)}


def test_a_stored_plan_may_name_a_network_that_no_longer_ships(tmp_path):
    overrides = COMMON | {"steps": 500, "check_against": "expert"}
    sweep(tmp_path, {"td.gamma": [1]}, 1, overrides=overrides)
    plan = (tmp_path / "sweep.json").read_text().replace('"expert"', '"thirteen-duel"')
    lay(tmp_path, "sweep.json", json.dumps(json.loads(plan) | {"format_version": 3}))
    assert sweep(tmp_path, None, 2, overrides={}, resume=True) == ["td.gamma=1/seed-1"]


def test_seeds_that_were_stored_with_no_plan_resume(command, tmp_path):
    out = copytree(RELEASED / "td.exploration=0.02", tmp_path / "out")
    lay(out, "seed-2/checkpoint/lock", "")  # all that a run left if it was stopped
    assert command("--resume") == {f"seed-{seed}": 512 for seed in range(3)}


def test_a_run_that_was_stored_beside_seeds_resumes_by_itself(cli, stopped):
    copytree(RELEASED / "td.exploration=0.02", stopped, dirs_exist_ok=True)
    assert cli("train", "13", "--out", stopped, "--resume")[0] == 0
    assert RunFolder(stopped).load().progress.finished
