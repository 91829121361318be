"""A tournament's folder loses no games, and no file of the user's."""

import json
import sys
from functools import partial
from pathlib import Path
from shutil import copytree

import pytest

from faceup.agents import load_agent
from faceup.arena import tournament
from faceup.errors import FaceupError
from tests.arena.agents import First, Stateful, untimed
from tests.damage import contents, damaged, lay, one_line

RELEASED = Path(__file__).parent / "data" / "format-1"  # never edit it


@pytest.fixture(autouse=True)
def _few_resamples(monkeypatch):
    monkeypatch.setattr("faceup.arena.standings.RESAMPLES", 20)


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr("faceup.arena.standings.Standings.html", lambda _: "")


def play(out, *more, **options):
    return tournament("13", ["random", "greedy", *more], games=40, out=out, **options)


@pytest.mark.parametrize("name", ["games.json", "report.html", "notes.txt"])
@pytest.mark.parametrize("resume", [False, True])
def test_a_folder_of_the_users_own_is_refused(tmp_path, name, resume):
    lay(tmp_path, name, '{"mine": 1}')
    before = contents(tmp_path)
    with pytest.raises(FaceupError, match=f"{name}|no tournament"):
        play(tmp_path, resume=resume)
    assert contents(tmp_path) == before


def test_a_released_folder_resumes_and_then_again(tmp_path, no_report):
    copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    for _ in range(2):
        assert len(play(tmp_path, "heuristic", resume=True).agents) == 3


def test_a_rule_that_is_newer_than_a_journal_means_its_default(tmp_path, no_report):
    journal = json.loads((RELEASED / "games.json").read_text())
    del journal["settings"]["face_points"], journal["settings"]["pair_limit"]
    lay(tmp_path, "games.json", json.dumps(journal))
    with pytest.raises(FaceupError, match="has face_points 'set', not 'card'"):
        play(tmp_path, resume=True, face_points="card")
    assert play(tmp_path, resume=True).games == 40


def test_the_games_of_a_level_that_has_changed_are_played_again(tmp_path, no_report):
    journal = json.loads((RELEASED / "games.json").read_text())
    journal["agents"]["greedy"] = "easy"  # as if that had played under this name
    lay(tmp_path, "games.json", json.dumps(journal))
    play = partial(tournament, "13", {"random": "random", "greedy": "easy"}, games=40)
    assert untimed(play(out=tmp_path, resume=True).as_dict()) == untimed(play().as_dict())


def test_a_run_that_has_trained_on_does_not_join_its_old_games(tmp_path, network_file, no_report):
    (run := tmp_path / "run").mkdir()
    network_file().replace(run / "opponent.safetensors")
    play(tmp_path / "cup", run)
    network_file(seed=1).replace(run / "opponent.safetensors")
    with pytest.raises(FaceupError, match="has changed"):
        play(tmp_path / "cup", run, resume=True)


LOADS_WEIGHTS = """
from pathlib import Path
class Bot:
    def __init__(self):
        self.weight = int(Path("weights").read_text())
    def choose(self, game):
        return game.legal_moves()[self.weight]
"""


@pytest.mark.parametrize("form", ["module:name", "object"])
def test_a_python_agent_is_known_by_how_it_plays(tmp_path, monkeypatch, no_report, caplog, form):
    def go_on(weight):
        lay(tmp_path, "weights", str(weight))
        bot = "loads_weights:Bot"
        return play("cup", load_agent(bot) if form == "object" else bot, resume=True)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    lay(tmp_path, "loads_weights.py", LOADS_WEIGHTS)
    assert go_on(0).as_dict() == go_on(0).as_dict()  # times and all, so no game is played again
    with pytest.raises(FaceupError, match="Bot has changed"):
        go_on(-1)

    journal = json.loads(Path("cup/games.json").read_text())
    del journal["plays"]  # as 0.2 wrote it
    lay(tmp_path, "cup/games.json", json.dumps(journal))
    resumed = go_on(-1)
    Path("cup").rename("earlier")
    assert untimed(resumed.as_dict()) == untimed(go_on(-1).as_dict())
    assert "plays again" in caplog.text


def test_a_network_that_no_longer_ships_keeps_its_games(tmp_path, no_report, caplog):
    def go_on(*agents):
        return tournament("13", agents, games=20, out=tmp_path / "cup", resume=True)

    before = go_on("thirteen-any", "greedy", "random").as_dict()
    journal = tmp_path / "cup" / "games.json"
    stored = json.loads(journal.read_text().replace("thirteen-any", "thirteen-long"))
    stored["played"] = [entry | {"checksum": None} for entry in stored["played"]]
    journal.write_text(json.dumps(stored))
    after = go_on("thirteen-long", "greedy", "random").as_dict()
    assert json.dumps(after) == json.dumps(before).replace("thirteen-any", "thirteen-long")
    assert len(go_on("thirteen-long", "greedy", "heuristic").agents) == 2
    assert "thirteen-long no longer comes with faceup" in caplog.text


@pytest.mark.parametrize(("rules", "again"), [({}, {"easy"}), ({"decks": 2}, {"easy", "expert"})])
def test_built_in_agents_that_have_changed_play_again(tmp_path, no_report, caplog, rules, again):
    agents, options = ["easy", "expert", "greedy"], {"games": 4, "out": tmp_path, "resume": True}
    tournament("13", agents, **options, **rules)
    stored = json.loads((tmp_path / "games.json").read_text())
    stored["settings"]["faceup"] = "0.2.0"
    (tmp_path / "games.json").write_text(json.dumps(stored))
    tournament("13", agents, **options, **rules)
    assert {message.split()[0] for message in caplog.messages if "plays again" in message} == again


def test_an_agent_that_does_not_repeat_plays_again(tmp_path, no_report, caplog):
    for _ in range(2):
        play(tmp_path, Stateful(), resume=True)
    assert caplog.text.count("Stateful may have changed") == 1


def test_a_folder_in_use_is_refused(tmp_path, no_report):
    refusals = []

    class Meddler(First):
        def choose(self, game):
            try:
                refusals or play(tmp_path, resume=True)
            except FaceupError as error:
                refusals.append(str(error))
            return super().choose(game)

    tournament("13", ["random", Meddler()], games=40, out=tmp_path)
    assert "another job is writing" in refusals[0]


def test_damage_gives_one_line_or_the_same_wins(tmp_path, no_report):
    def wins(standings):
        return untimed(standings.as_dict())["agents"]

    path, expected, replayed = tmp_path / "games.json", wins(play(tmp_path)), 0
    for data in damaged(path.read_bytes(), 120):
        path.write_bytes(data)
        try:
            assert wins(play(tmp_path, resume=True)) == expected
            replayed += 1
        except FaceupError as error:
            assert one_line(error)  # noqa: PT017
            assert path.read_bytes() == data
    assert replayed


def test_a_game_whose_result_has_flipped_is_played_again(tmp_path, no_report, caplog):
    path, expected = tmp_path / "games.json", untimed(play(tmp_path).as_dict())
    path.write_text(path.read_text().replace('"won": "1', '"won": "0'))
    assert untimed(play(tmp_path, resume=True).as_dict()) == expected
    assert "played again" in caplog.text
