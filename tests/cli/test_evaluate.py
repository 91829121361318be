"""`faceup evaluate`: its flags, its tables and its JSON."""

import json
import re

import pytest

from faceup.arena import evaluate
from faceup.games import PatienceConfig


def test_json_is_one_object_for_each_rival(cli):
    command = "evaluate 13 tests.arena.agents:Unseeded --games 10 --workers 1 --json"
    status, output, _ = cli(*command.split())
    figures = json.loads(output)
    assert (status, figures["games"], figures["vs"]["agent"]) == (0, 10, "heuristic")
    assert figures["interval"][0] < figures["win_rate"] < figures["interval"][1]
    _, output, _ = cli(*command.split(), "--vs", "random", "--vs", "greedy", "--players", 1)
    lines = [json.loads(line) for line in output.splitlines()]
    assert [line["vs"]["agent"] for line in lines] == ["random", "greedy"]
    for side in figures, lines[0], lines[0]["vs"]:
        assert {"games", "win_rate", "interval", "mean_score", "ms_per_move"} <= side.keys()


@pytest.mark.parametrize(
    "flags",
    ["--limit 80 --hard", "--rule limit=80 --rule Hard=yes", "--rules rules.toml --rule limit=80"],
)
@pytest.mark.parametrize("command", ["evaluate patience greedy", "winnability patience --nodes 9"])
def test_every_rule_can_be_given(cli, tmp_path, monkeypatch, command, flags):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.toml").write_text('Hard = "Yes"\nlimit = 5\n')
    _, output, _ = cli(*f"{command} {flags} --games 2 --workers 1 --json".split())
    assert json.loads(output)["rules"] == vars(PatienceConfig(hard=True, limit=80))


@pytest.mark.parametrize("players", [1, 2])
def test_people_get_one_table_and_by_default_a_word_on_expert(cli, players):
    command = f"evaluate 13 greedy --games 20 --workers 1 --players {players}".split()
    result = evaluate("13", "greedy", "expert", games=20, players=players)
    figure = f"{result.difference.get('win_rate', result.win_rate).value:.1%}"
    *_, last = cli(*command)[1].splitlines()
    assert ("expert" in last, figure in last) == (True, True)
    assert "expert" not in cli(*command, "--vs", "heuristic")[1]
    several = cli(*command, "--vs", "random", "--vs", "expert")[1]
    assert (several.count("Win rate"), figure in several) == (1, True)


def test_the_table_shows_the_figures(cli):
    command = "evaluate quicky greedy --hard --vs random --games 9 --workers 1"
    _, output, _ = cli(*command.split())
    result = evaluate("quicky", "greedy", "random", games=9, hard=True)
    assert output.startswith("quicky, hard: the same 9 deals")
    assert f"{result.mean_score:.2f}" in output
    assert f"{result.difference['mean_score']:+.2f}" in output


def test_the_ceiling_bounds_the_agents_on_the_same_deals(cli):
    command = "evaluate patience greedy --hard --games 16 --ceiling --nodes 20000 --workers 1"
    figures = json.loads(cli(*command.split(), "--json")[1])
    ceiling = figures["ceiling"]
    assert (ceiling["games"], ceiling["nodes"], ceiling["rules"]) == (16, 20000, figures["rules"])
    assert ceiling["won"]["value"] > max(figures["clean_win_rate"], figures["vs"]["clean_win_rate"])
    _, _, solved = cli(*command.split())[1].partition("Ceiling")
    assert re.search(rf"Won with no mark +\| {ceiling['won']['value']:.1%}", solved)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("13 random --games 0", "games must be"),
        ("13 random --games 99999999999", "games must be"),
        ("13 random --seed -1", "seed must be"),
        ("13 random --decks 9", "decks must be"),
        ("13 random --workers 0", "workers must be"),
        ("13 random --hard", "no option 'hard'"),
        ("patience random --players 2", "no option 'players'"),
        ("13 random --ceiling", "patience or quicky"),
        ("13 random --rule seed=1", "unknown rule 'seed'"),
        ("13 random --rule decks", "expects KEY=VALUE"),
        ("13 random --rule decks=2 --decks 3", "given twice"),
        ("13 random --rule decks=many", "decks must be"),
        (f"13 random --rules {__file__}", "expected lines like"),
        ("chess random", "unknown game"),
        ("13 random --vs random --vs gredy", "did you mean 'greedy'"),
        ("13 no_such_module:agent", "can't load"),
        ("13 tests.arena.agents:Raises --workers 1", "out of ideas"),
    ],
)
def test_nonsense_gets_one_line(cli, command, cause):
    status, output, errors = cli("evaluate", *command.split())
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors


def test_a_task_has_a_normalised_score(cli):
    task = "faceup/ThirteenVsExpert-v1"
    flags = "evaluate", task, "thirteen-duel-2", "--games", 20, "--workers", 1
    assert "Normalised score: 1.00 (" in cli(*flags)[1]
    figures = json.loads(cli(*flags, "--json")[1])
    assert (figures["task"], figures["normalized_score"]) == (task, 1)
    assert "normalized_score" not in evaluate("thirteen", "greedy", games=2).as_dict()


@pytest.mark.parametrize("command", ["evaluate 13 greedy --vs", "tournament 13 greedy"])
def test_a_refusal_of_other_rules_names_the_flag_that_lifts_it(cli, home, command):
    words = f"{command} thirteen-solo --games 4 --workers 1 --json".split()
    status, _, error = cli(*words)
    assert (status, "--any-rules" in error) == (2, True)
    assert json.loads(cli(*words, "--any-rules")[1])["games"] == 4
