"""A tournament's folder loses no games, and no file of the user's."""

from pathlib import Path
from shutil import copytree

import pytest

from faceup.arena import tournament
from faceup.errors import FaceupError
from tests.arena.agents import First, untimed
from tests.damage import contents, damaged, lay, one_line

RELEASED = Path(__file__).parent / "data" / "format-1"  # never edit it


@pytest.fixture(autouse=True)
def _few_resamples(monkeypatch):
    monkeypatch.setattr("faceup.arena.ratings.RESAMPLES", 20)


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr("faceup.arena.standings.Standings.html", lambda _: "")


def play(out, *more, **options):
    return tournament("13", ["random", "greedy", *more], games=40, out=out, **options)


@pytest.mark.parametrize("name", ["games.json", "results.json", "report.html"])
@pytest.mark.parametrize("resume", [False, True])
def test_a_users_file_by_one_of_our_names_is_never_replaced(tmp_path, name, resume):
    if resume:
        copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    lay(tmp_path, name, '{"mine": 1}')
    before = contents(tmp_path)
    with pytest.raises(FaceupError, match=name):
        play(tmp_path, resume=resume)
    assert contents(tmp_path) == before


def test_a_released_folder_resumes_under_another_version_and_then_again(tmp_path, monkeypatch):
    monkeypatch.setattr("faceup.arena.journal.__version__", "99.0")
    copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    for _ in range(2):
        assert len(play(tmp_path, "heuristic", resume=True).agents) == 3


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
    assert "another tournament is using" in refusals[0]


def test_damage_gives_one_line_or_the_same_wins(tmp_path, no_report):
    def wins(standings):
        return untimed(standings.as_dict())["agents"]

    path, expected, replayed = tmp_path / "games.json", wins(play(tmp_path)), 0
    for data in damaged(path.read_bytes(), 400):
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
