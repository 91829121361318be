import json
import re

import pytest

from faceup.arena import evaluate, tournament
from faceup.errors import FaceupError, FileError, OptionError
from tests.arena.agents import First, Raises, Says, untimed

BASELINES = ["random", "greedy", "heuristic"]


class Tires(First):
    """Is interrupted, as by Ctrl-C, after so many moves."""

    def __init__(self, stamina=-1):
        self.stamina, self.moves = stamina, 0

    def choose(self, game):
        if self.moves == self.stamina:
            raise KeyboardInterrupt
        self.moves += 1
        return super().choose(game)


def test_the_cross_table_agrees_with_evaluate_for_any_workers_and_order(pool):
    standings = tournament("13", BASELINES, games=120)
    for entry in standings.agents:
        for rival, rate in entry.against.items():
            expected = evaluate("13", entry.agent, rival, games=120).win_rate
            assert (rate.value, rate.low) == pytest.approx((expected.value, expected.low))
    ratings = [entry.rating.value for entry in standings.agents]
    assert ratings == sorted(ratings, reverse=True)
    assert standings.agents[0].agent == "heuristic"
    shared = tournament("13", BASELINES[::-1], games=120, workers=pool)
    assert untimed(shared.as_dict()) == untimed(standings.as_dict())


def test_fouls_forfeit_and_the_report_says_so(tmp_path):
    agents = {"fair": "random", "<i>$raises$": Raises(), "cheats": Says("match")}
    standings = tournament("13", agents, games=8, out=tmp_path)
    fair, *others = standings.agents
    assert (fair.agent, fair.win_rate.value, fair.forfeits) == ("fair", 1, 0)
    assert [entry.forfeits for entry in others] == [12, 12]  # against each other, who moves first
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;i&gt;$raises$ forfeited 12 of its 16 games" in page
    assert "<i>" not in page
    assert "<b>" not in page
    links = re.findall(r'(?:src|href)="(\w*)', page)
    assert links == ["data"] * 3
    assert json.loads((tmp_path / "results.json").read_text()) == standings.as_dict()


def test_an_interrupted_tournament_resumes_to_the_same_result(tmp_path):
    def play(agent, **options):
        return untimed(tournament("13", ["random", agent], games=64, **options).as_dict())

    whole, rest = Tires(), Tires()
    expected = play(whole)
    with pytest.raises(KeyboardInterrupt):
        play(Tires(whole.moves * 2 // 3), out=tmp_path)
    assert play(rest, out=tmp_path, resume=True) == expected
    assert 0 < rest.moves < whole.moves * 2 // 3


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Somewhere for tournaments whose reports nobody reads."""
    monkeypatch.setattr("faceup.arena.standings.Standings.html", lambda _: "")
    monkeypatch.setattr("faceup.arena.standings.RESAMPLES", 50)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_an_agent_can_join_a_finished_tournament(folder):
    tournament("13", ["random", Tires()], games=16, out=folder)
    veteran, newcomer = Tires(), Tires()
    joined = tournament("13", ["random", veteran, "greedy"], games=16, out=folder, resume=True)
    evaluate("13", newcomer, "greedy", games=16)
    assert len(joined.agents) == 3
    assert veteran.moves == newcomer.moves


def test_games_are_never_overwritten_or_mixed(folder, network_file):
    agents = ["random", network_file()]
    tournament("13", agents, games=4, out=(folder := folder / "cup"))
    saved = (folder / "games.json").read_text()
    with pytest.raises(OptionError, match="already holds a tournament"):
        tournament("13", agents, games=4, out=folder)
    for change in {"games": 6}, {"seed": 1}, {"pair_limit": 0}:
        with pytest.raises(OptionError, match=f"has {next(iter(change))}"):
            tournament("13", agents, out=folder, resume=True, **{"games": 4} | change)
    network_file(seed=1)
    with pytest.raises(OptionError, match="has changed"):
        tournament("13", agents, games=4, out=folder, resume=True)
    assert (folder / "games.json").read_text() == saved


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format_version": 1', '"format_version": 2', "newer format"),
        ('"won": "', '"won": "11', "damaged"),
        ('"won": "', '"won": "x', "damaged"),
        ("{", "[", "damaged"),
    ],
)
def test_a_newer_or_damaged_file_is_refused(folder, old, new, cause):
    tournament("13", BASELINES, games=4, out=folder)
    path = folder / "games.json"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(FileError, match=cause):
        tournament("13", BASELINES, games=4, out=folder, resume=True)


@pytest.mark.parametrize(
    ("game", "agents", "options", "cause"),
    [
        ("13", ["random"], {}, "two agents"),
        ("13", ["random", 7], {}, "object with `choose`"),
        ("patience", BASELINES, {}, "use `evaluate`"),
        ("13", BASELINES, {"resume": True}, "no tournament to resume"),
        ("13", [Tires(0), Tires(0)], {"out": "a-file/below"}, "can't write"),
    ],
)
def test_mistakes_are_refused_before_any_game(folder, game, agents, options, cause):
    (folder / "a-file").touch()
    with pytest.raises(FaceupError, match=cause):
        tournament(game, agents, **options)
