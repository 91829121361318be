"""How a run ends: its level, its trend, its curve and what to do next."""

import re
import shlex

import numpy as np
import pytest

from faceup.agents import load_opponent
from faceup.agents.opponent_file import ALWAYS
from faceup.arena import Estimate
from faceup.games import new_game
from faceup.server.opponents import Opponents
from faceup.training import settings_for
from faceup.training.progress import Check, Checker, draw_curve
from faceup.training.verdict import beside_a_search, placing, strength, trend
from tests.agents.helpers import untrained_file
from tests.training.helpers import TINY_FLAGS, tiny


@pytest.mark.parametrize(
    ("level", "reach", "says"),
    [
        (4, 0.03, "about level:4, from which"),
        (4.5, 0.02, "between level:4 and level:5."),
        (4, 0.13, "about level:2 to level:6,"),
        (0, 0.03, "below level:1."),
        (11, 0.03, "above level:10."),
    ],
)
def test_a_place_on_the_ladder_is_as_sharp_as_the_intervals(level, reach, says):
    def win_rate(name):
        wins = 0.5 + 0.06 * (level - int(name.removeprefix("level:")))
        return Estimate(wins, wins - reach, wins + reach)

    assert says in placing(win_rate, 0.5)


def test_a_level_is_placed_at_itself(monkeypatch):
    monkeypatch.setattr("faceup.training.verdict.LADDER_GAMES", 400)
    (game,) = (settings := tiny(check_games=1000)).games()
    assert "level:7" in strength(settings, load_opponent("level:7").policy(game), game)


@pytest.mark.parametrize("players", [1, 2])
def test_it_says_when_a_plain_search_is_the_better_player(monkeypatch, players):
    monkeypatch.setattr("faceup.training.verdict.SEARCH", "mcts:100")
    rules = {"players": players, "table_size": 20, "solo_win": "remainder"}
    (game,) = (settings := tiny(rules=rules, check_games=40)).games()
    untrained = untrained_file(game).with_search(ALWAYS).policy(game)
    _, alone, searching = beside_a_search(settings, untrained, game).splitlines()
    assert alone.endswith("mcts:100 is the better player.")
    assert players == 1 or searching.endswith("it is the better player.")


@pytest.mark.parametrize(
    ("overrides", "searches"),
    [
        ({}, False),
        ({"rules": {"table_size": 25}}, True),
        ({"rules": {"table_size": 25}, "td": {"search": False}}, False),
        ({"rules": {"table_size": 25}, "steps": 1000}, False),
    ],
)
def test_by_default_an_opponent_for_other_rules_searches(overrides, searches):
    assert settings_for("13", overrides=overrides).td.search == searches


def test_a_run_saves_its_search_and_measures_it(cli, home):
    flags = "--table-size", 10, "--minutes", 0.005, "--out", "run", *TINY_FLAGS
    printed = cli("train", "13", *flags)[1]
    assert "The opponent that is saved also searches, and wins" in printed
    assert load_opponent("run").policy(new_game("13", players=2, table_size=10)).searches
    assert "without the search" in cli("export", "run", "--onnx", "model.onnx")[1]


@pytest.mark.parametrize(
    ("rates", "says"),
    [
        (np.linspace(0.5, 0.8, 20), "It was still improving"),
        (np.linspace(0.8, 0.5, 20), "getting worse"),
        (np.linspace(0.5, 1.2, 20).clip(max=0.8), "can't show"),
        (np.linspace(0.8, 0.81, 20), "can't show"),
        (np.linspace(0.5, 0.6, 20) + np.resize([0.1, -0.1], 20), "can't show"),
        ([0.1, 0.5, 0.9], "too few checks"),
    ],
)
def test_only_a_late_change_beyond_the_noise_counts(rates, says):
    checks = [Check(steps, 0, rate, 0, rate) for steps, rate in enumerate(rates, start=1)]
    assert says in trend(tiny(check_games=2000), checks)


@pytest.mark.parametrize(
    ("flags", "says", "uses"),
    [
        ("13 --players 3 --decks 2", "steps are set only for", "play serve export"),
        ("13 --players 1", "no ladder for one player", "play export"),
        ("quicky --hard", "expert wins", "play export"),
    ],
)
def test_the_commands_that_end_a_run_work(cli, home, monkeypatch, flags, says, uses):
    monkeypatch.setattr("builtins.input", lambda _: "quit")
    out = cli("train", *flags.split(), "--steps", 500, "--out=-it's mine", *TINY_FLAGS)[1]
    commands = [shlex.split(line) for line in re.findall("^To .*: +faceup (.*)", out, re.MULTILINE)]
    assert (says in out, [words[0] for words in commands]) == (True, uses.split())
    for command, *words in commands:
        if command == "serve":
            assert Opponents(home.parent / "elsewhere" / words[1], 1).listed()[-1].game
        else:
            assert cli(command, *words)[0] == 0


@pytest.mark.parametrize("players", [1, 2])
def test_the_curve_has_its_yardsticks(tmp_path, players):
    settings = tiny(rules={"players": players})
    draw_curve(path := tmp_path / "a.svg", settings, [Check(1, 1, 1, 1, 1)], Checker(settings))
    shown = [words in path.read_text() for words in ("expert", "against heuristic", "even play")]
    assert shown == [True, players > 1, players > 1]
