"""What `faceup train` and `playtest` refuse, and how they read KEY=VALUE."""

import os
from pathlib import Path

import pytest

from faceup.cli._assignments import as_rule, as_setting, lists, split


def sweeps(*texts):
    return list(lists(texts, "", as_setting).values())


def test_a_setting_is_toml_or_else_text():
    assert as_setting(*split("td.hidden = [8, 4]", "")) == ("td.hidden", [8, 4])
    assert as_setting(*split("check_against=mcts:20", "")) == ("check_against", "mcts:20")
    values = sweeps("td.hidden=[64,32], [8]", "ppo.reward=win,'a,b'", "hard=true", "steps=1e6,2")
    assert values == [[[64, 32], [8]], ["win", "a,b"], [True], [1e6, 2]]


def test_a_comma_that_parts_two_numbers_is_no_slip():
    values = sweeps("a=64,128", "b=1, 500", "c=[8,128]", "d=0,100", "e=0.5,100")
    assert values == [[64, 128], [1, 500], [[8, 128]], [0, 100], [0.5, 100]]


def test_a_rule_is_read_as_people_type_it():
    typed = ["Table-Size=12, 1_6", "hard=No,true", "winner='Points'"]
    assert lists(typed, "", as_rule) == {
        "table_size": [12, 16],
        "hard": [False, True],
        "winner": ["points"],
    }


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["13", "--decks", 9], "decks must be"),
        (["13", "--steps", 0], "steps should be greater than 0"),
        (["13", "--hard"], "thirteen has no option 'hard'"),
        (["13", "--recipe", "thirteen-duet"], "did you mean 'thirteen-duel-2'"),
        (["13", "--recipe", os.devnull], "has no settings"),
        (["13", "--set", "td.against=greedy"], "not a value network"),
        (["13", "--out", Path(__file__) / "run"], "can't write"),
        (["13", "--set", "fast"], "--set expects KEY=VALUE"),
        (["13", "--set", "seed=" + "1" * 5000], "seed should be a valid integer"),
        (["poker"], "unknown game"),
    ],
)
def test_nonsense_gets_one_line(cli, tmp_path, flags, message):
    status, _, error = cli("train", "--out", tmp_path, *flags)
    assert (status, error.count("\n")) == (2, 1)
    assert message in error


@pytest.mark.parametrize("algo", ["td", "ppo"])
@pytest.mark.parametrize(
    ("source", "message"), [("exprt", "did you mean 'expert'"), ("thirteen-solo", "other rules")]
)
def test_a_start_that_cannot_play_is_refused_and_leaves_nothing(
    cli, tmp_path, algo, source, message
):
    status, _, error = cli("train", "13", "--algo", algo, "--from", source, "--out", tmp_path / "r")
    assert (status, message in error, (tmp_path / "r").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--sweep td.gamma", "--sweep expects KEY=A,B"),
        ("--sweep td.gamma=", "--sweep expects KEY=A,B"),
        ("--sweep steps=10,000", "'10,000' in steps is ambiguous"),
        ("--sweep td.batch=500,1,500", "'1,500' in td.batch is ambiguous"),
        ("--sweep td.exploration=0,05", "ambiguous"),
        ("--sweep td.gama=1,0.5", "did you mean 'gamma'"),
        ("--sweep td.gamma=1,7", "td.gamma should be less than or equal to 1"),
        ("--sweep td.gamma=1,1.0", "the same run"),
        ("--sweep td.gamma=1 --sweep td.gamma=0.5", "swept twice"),
        ("--sweep td.gamma=1,0.5 --set td.gamma=1", "both swept and set"),
        ("--sweep steps=1,2 --minutes 1", "both swept and set"),
        ("--sweep seed=1,2", "--seeds"),
        ("--sweep ppo.clip=0.1,0.2", "would do nothing"),
        (f"--seeds 1 --out {'x' * 300}", "too long"),
        ("--sweep td.trace=0.1,0.2", "unknown setting 'td.trace'"),
        ("--sweep check_against=random,nope", "no agent or file is named 'nope'"),
        ("--sweep td.start_from=greedy,thirteen-solo", "other rules"),
        ("--sweep td.against=expert,greedy", "not a value network"),
        ("--sweep device=cpu,abacus", "can't use the device"),
        ("--algo ppo --sweep ppo.potential=points,nope", "unknown potential"),
        ("--algo ppo --sweep ppo.batch=4096,50", "must divide"),
        ("--sweep td.gamma=1,0.5 --seeds 0", "seeds must be"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_run(cli, tmp_path, flags, message):
    status, _, error = cli("train", "13", "--out", tmp_path, "--workers", 1, *flags.split())
    assert (status, error.count("\n")) == (2, 1)
    assert message in error
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["13", "--vary", "table_size=16,26"], "from 9 to 25"),
        (["13", "--vary", "winer=last,points"], "did you mean 'winner'"),
        (["13", "--vary", "winner"], "KEY=A,B"),
        (["13", "--vary", "decks=1,1"], "the same run"),
        (["13", "--vary", "decks=1,2", "--decks", 2], "both varied and set"),
        (["13", "--vary", "set_points=130,1,000"], "'1,000' in set_points is ambiguous"),
        (["13", "--vary", "Table-Size=16", "--vary", "table_size=20"], "twice"),
        (["13", "--resume"], "no playtest to carry on"),
        (["13", "--games", 0], "games must be"),
        (["patience", "--vary", "decks=1,2"], "no option 'decks'"),
    ],
)
def test_a_slip_in_a_playtest_is_refused_before_anything_is_written(
    cli, tmp_path, arguments, cause
):
    status, _, error = cli("playtest", *arguments, "--out", tmp_path / "new")
    assert (status, cause in error, (tmp_path / "new").exists()) == (2, True, False)
