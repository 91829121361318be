"""Each example runs to its end, on a small budget."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from faceup.server.opponents import Opponents
from tests.manual import blocks
from tests.test_docs import PUBLIC, TUTORIAL

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(tmp_path):
    def run(name, *flags):
        command = [sys.executable, EXAMPLES / name, *map(str, flags)]
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    return run


def offered(folder):
    return [each.name for each in Opponents(folder / "runs", 1).listed() if each.game]


def won(output):
    return float(output.split("Against heuristic it wins ")[1].split("%")[0])


def test_the_tutorial(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(TUTORIAL, "python")), {})
    assert won(capsys.readouterr().out) > 70  # random play wins about 40%
    assert offered(tmp_path) == ["mine"]


def test_self_play_ppo(run, tmp_path):
    assert "Against heuristic" in run("self_play_ppo.py", "--minutes", 0.05, "--games", 20)
    assert offered(tmp_path) == ["self-play"]


def test_afterstate_td_learns_and_its_result_sits_at_the_table(run, tmp_path):
    def against_expert(steps):
        last = run("afterstate_td.py", "--steps", steps, "--games", 2000).splitlines()[-1]
        return float(last.split("wins ")[1].split("%")[0])

    assert against_expert(0) < 28 < against_expert(150_000)
    assert offered(tmp_path) == ["td"]


def test_recurrent_ppo_learns(run):
    untrained, trained = (
        won(run("recurrent_ppo.py", "--steps", steps, "--games", 4000)) for steps in (0, 800_000)
    )
    assert untrained < 46 < trained


def test_sb3_league(run, tmp_path):
    run("sb3_league.py", "--steps", 16384, "--generations", 2, "--games", 20)
    logs = EventAccumulator(str(next((tmp_path / "runs/league").glob("*/")))).Reload()
    assert {"rollout/success_rate", "eval/win_rate_against_random"} <= set(logs.Tags()["scalars"])
    assert offered(tmp_path) == ["league"]


def test_clone_expert(run, cli, tmp_path):
    cli("dataset", "13", "expert", "--games", 2000, "--out", tmp_path / "data.npz", "--workers", 1)
    assert won(run("clone_expert.py", "data.npz", "--games", 2000)) > 46  # untrained, about 40%
    assert offered(tmp_path) == ["clone"]


def test_alphazero_learns_and_its_search_beats_its_own_policy(run):
    lines = run("alphazero.py", "--minutes", 1, "--games", 400).splitlines()[-3:]
    raw, searching, _ = (float(line.split("wins ")[1].split("%")[0]) for line in lines)
    assert raw > 35  # untrained, it wins 25% against the heuristic
    assert searching > raw


def test_alphazero_runs_on_patience(run):
    assert "search wins" in run(
        "alphazero.py", "--game", "patience", "--minutes", 0.01, "--games", 1
    )


def test_search_agent(run):
    assert won(run("search_agent.py", "--games", 40)) > 65


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.name)
def test_an_example_uses_only_public_names(path):
    imports = [
        node for node in ast.walk(ast.parse(path.read_text())) if type(node) is ast.ImportFrom
    ]
    ours = [node for node in imports if node.module.startswith("faceup")]
    assert ours
    assert {f"{node.module}.{each.name}" for node in ours for each in node.names} <= set(PUBLIC)
