"""`faceup tournament`, `regret`, `calibrate`, `stats` and `dataset`."""

import json
from unittest.mock import Mock

import numpy as np
import pytest

from faceup.arena.regrets import solved_positions
from faceup.games import from_position


def test_a_tournament_numbers_its_folders_and_tells_twins_apart(cli, home, monkeypatch):
    monkeypatch.setattr("faceup.arena.standings.Standings.html", lambda _: "")
    command = ["tournament", "13", "greedy", "greedy", "--games", 4, "--workers", 1]
    _, first, _ = cli(*command)
    assert "greedy #2" in first
    assert "tournament-1" in first
    status, output, errors = cli(*command, "--json")
    assert [entry["win_rate"]["value"] for entry in json.loads(output)["agents"]] == [0.5, 0.5]
    assert (status, "tournament-2" in errors) == (0, True)
    assert "tournament-2" in cli(*command, "--resume")[1]


def test_regret_prints_tables_and_json(cli):
    status, out, _ = cli("regret", "13", "greedy", "--positions", 500, "--workers", 1)
    assert status == 0
    assert all(part in out for part in ("500 of the", "Cards in the deck", "| set", "mistakes"))
    assert from_position(json.loads(out.splitlines()[-1])).legal_moves()
    figures = json.loads(cli("regret", "thirteen", "greedy", "--json", "--workers", 1)[1])
    assert figures["interval"][0] < figures["regret"] < figures["interval"][1]
    assert figures["positions"] == len(solved_positions("thirteen").states)


def test_stats_covers_every_size(cli):
    command = ["stats", "greedy", "--games", 8, "--workers", 1]
    lines = [json.loads(line)["rules"] for line in cli(*command, "--json")[1].splitlines()]
    assert len({(rules["decks"], rules["players"]) for rules in lines}) == 16
    _, output, _ = cli(*command, "--rule", "players=1", "--decks", 1)
    assert "## Solo games won" in output
    assert "each seat" not in output


def test_calibrate_prints_and_draws(cli, tmp_path):
    picture = tmp_path / "plot.png"
    status, output, _ = cli("calibrate", "expert", "--games", 4, "--workers", 1, "--out", picture)
    assert (status, "The largest gap is" in output) == (0, True)
    assert picture.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("calibrate greedy", "does not value moves"),
        ("calibrate greedy --out plot.txt", "ends in .png"),
        ("stats tests.arena.agents:First --workers 1", "not a built-in agent"),
        ("stats greedy --decks 1 --decks 9", "decks must be"),
    ],
)
def test_nonsense_gets_one_line(cli, command, cause):
    status, output, errors = cli(*command.split())
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors


def test_a_dataset_has_the_experts_values(cli, tmp_path):
    path = tmp_path / "games.npz"
    assert cli("dataset", "13", "expert", "--games", 5, "--out", path, "--workers", 1)[0] == 0
    data = np.load(path)
    assert (np.isnan(data["values"]) != data["action_masks"]).all()
    assert (np.nanargmax(data["values"], axis=1) == data["actions"]).all()
    assert (data["format_version"], data["action_names"][109]) == (1, "end")


@pytest.mark.parametrize(
    "flags",
    [["--games", 0], ["--reward", "fun"], ["--players", 1, "--vs", "random"], ["--out", "x.txt"]],
)
def test_a_bad_dataset_gets_one_line_and_keeps_the_old_file(cli, tmp_path, flags):
    (path := tmp_path / "games.npz").write_text("old")
    flags = "--out", path, "--overwrite", "--workers", 1, *flags
    status, _, errors = cli("dataset", "13", "random", *flags)
    assert (status, errors.count("\n"), path.read_text()) == (2, 1, "old")


@pytest.mark.parametrize(
    ("command", "stopped_in", "cure"),
    [
        ("tournament 13 random greedy", "arena.round_robin.play_shard", "add --out job --resume"),
        ("playtest 13", "training.run.train", "faceup playtest 13 --out job --resume"),
    ],
)
def test_ctrl_c_says_how_to_carry_on(cli, home, monkeypatch, command, stopped_in, cure):
    monkeypatch.setattr(f"faceup.{stopped_in}", Mock(side_effect=KeyboardInterrupt))
    status, output, errors = cli(*command.split(), "--out", "job", "--workers", 1)
    assert (status, output, f"To carry on: {cure}\n" in errors) == (130, "", True)
