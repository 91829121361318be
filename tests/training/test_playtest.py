import json
import re
from shutil import copytree

import numpy as np
import pytest

from faceup.arena import Executor
from faceup.arena.deals import Variant, held_out_deals
from faceup.arena.entrants import load_for
from faceup.arena.self_play import JOKER_MOVES, summarise
from faceup.errors import FaceupError
from faceup.training import playtest, playtest_play, playtesting
from faceup.training.run_folder import RunFolder
from tests.agents.helpers import positions_of
from tests.damage import lay

SMALL = {"steps": 100, "seeds": 1, "games": 16, "workers": 1}
RIVALS = "random", "greedy", "heuristic"


@pytest.fixture(scope="module", autouse=True)
def short_trials():
    """A trial of `champion` would take most of these tests' time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(playtest_play, "SEARCH_TRIAL_SHARE", 1000)
        yield


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    out = tmp_path_factory.mktemp("playtest")
    return out, playtest("13", out, {"winner": ["last", "points"]}, **SMALL | {"games": 400})


def test_it_finds_what_a_rule_changes(found):
    out, result = found
    last, points = (each.figures for each in result.variants)
    assert result.names == ["winner=last", "winner=points"]
    assert last["top_score_wins"].high < 0.8 < points["top_score_wins"].value == 1
    leads = [last[f"lead_over_{name}"] for name in RIVALS]
    assert last["trained_skill"].high < 0.5 < last["skill"].value == min(leads).value
    assert last["skill"].low == min(lead.low for lead in leads)
    assert result.variants[1].differences["turns"].high < 0
    assert "Length in turns: clearly falls" in (out / "report.html").read_text(encoding="utf-8")


def test_moves_are_counted_in_a_searchs_games(found):
    variant, tested = Variant.of("13", winner="points"), found[1].variants[1]
    game, _ = summarise(variant, load_for("champion", variant), held_out_deals(1))
    assert tested.player.name == "expert"
    for verb in "four", *JOKER_MOVES:
        assert tested.figures[verb].value == game[verb].item()


def test_search_finds_the_skill_that_training_misses(tmp_path):
    result = playtest("13", tmp_path, table_size=25, **SMALL)
    (variant,) = result.variants
    assert variant.player == ("expert", True, 16)
    assert variant.figures["skill"].low > variant.figures["trained_skill"].high
    assert "training missed what search found" in result.html()


@pytest.mark.parametrize(("run", "strongest"), [("expert", "trained"), ("greedy", "heuristic")])
def test_only_a_clearly_better_opponent_takes_over(monkeypatch, run, strongest):
    monkeypatch.setattr(playtest_play, "plays", lambda name, _: name in RIVALS)
    figures, player = playtest_play.measure(Executor(1), Variant.of("13"), [run], ["random"], 200)
    assert player.name == strongest
    assert (figures["skill"] == figures["trained_skill"]) == (strongest == "trained")


def test_a_search_that_wins_its_trial_gives_the_skill(monkeypatch):
    def stand_in(name, variant):
        return load_for({"expert": "heuristic", "champion": "expert"}.get(name, name), variant)

    monkeypatch.setattr(playtest_play, "load_for", stand_in)
    monkeypatch.setattr(playtest_play, "SEARCH_TRIAL_SHARE", 1)
    solo = Variant.of("13", players=1)
    figures, player = playtest_play.measure(Executor(1), solo, ["greedy"], ["random"], 200)
    assert player == ("champion", True, 100)
    assert figures["skill"].low > 0
    assert "open_at_halfway" in figures


def test_solo_has_its_own_rows(tmp_path):
    result = playtest("13", tmp_path, players=1, **SMALL | {"games": 400})
    figures, text = result.variants[0].figures, " ".join(map(str, result.rows())).lower()
    assert 0.25 < figures["win_rate"].value < 0.45
    assert 0.1 < figures["skill"].value < figures["win_rate"].value
    assert figures["open_at_the_deal"].low > figures["open_at_halfway"].high
    assert figures["open_at_halfway"] > figures["open_near_the_end"]
    assert not re.search("seat|changes of lead|top score", text)


def test_patience_counts_only_wins_with_no_mark_as_skill(tmp_path, cli):
    flags = "--steps", 100, "--seeds", 1, "--games", 200, "--workers", 1, "--out", tmp_path
    status, text, _ = cli("playtest", "patience", "--vary", "hard=no,yes", *flags)
    standard, hard = map(json.loads, (tmp_path / "results.jsonl").read_text().splitlines())
    assert (status, hard["win_rate"]["value"]) == (0, 1)
    assert standard["skill"]["value"] < 0.05 < 0.2 < hard["skill"]["value"]
    assert standard["outscored_wins"]["value"] > 0.9
    assert "Good play counts most with “the hard game”" in text


def test_quicky_has_no_rows_about_marks(tmp_path):
    labels = [label for label, _ in playtest("quicky", tmp_path, **SMALL).rows()]
    assert {"Won", "Skill", "Score", "Length in moves"} <= set(labels)
    assert not any("mark" in label.lower() for label in labels)


def test_it_resumes_with_no_training_and_prints_json(found, cli):
    out, result = found
    files = {path: path.stat().st_mtime_ns for path in out.rglob("opponent.safetensors")}
    status, text, _ = cli("playtest", 13, "--out", out, "--resume", "--json", "--workers", 1)
    lines = list(map(json.loads, text.splitlines()))
    assert (status, lines) == (0, result.as_dicts())
    assert text == (out / "results.jsonl").read_text(encoding="utf-8")
    assert [line["rules"]["winner"] for line in lines] == ["last", "points"]
    assert lines[0]["turns"].keys() == {"value", "interval"}
    assert files == {path: path.stat().st_mtime_ns for path in out.rglob("opponent.safetensors")}
    with pytest.raises(FaceupError, match="already holds an experiment"):
        playtest("13", out, **SMALL)


def test_a_rule_that_changes_nothing_is_too_close_to_call(tmp_path):
    result = playtest("13", tmp_path, {"rescue_reshuffles": [True, False]}, **SMALL)
    assert "Nothing clearly changes" in result.sentences()[-1]


def test_it_reports_the_steps_that_its_runs_had(tmp_path):
    result = playtest("13", tmp_path, {"decks": [1]}, resume=True, **SMALL)
    (had,) = {RunFolder(run).load().progress.steps for run in tmp_path.glob("*/seed-0")}
    assert result.steps == result.shorter_steps == result.as_dicts()[0]["steps"] == had > 8000
    assert result.heading().count(f"{had:,} steps") == 2


def test_a_playtest_of_format_3_keeps_its_games(found, tmp_path, monkeypatch):
    out, tested = copytree(found[0], tmp_path / "copy"), found[1].variants[0]
    plan = json.loads((out / "sweep.json").read_text())
    del plan["longest_name"], plan["playtest"]
    lay(out, "sweep.json", json.dumps(plan | {"format_version": 3}))
    monkeypatch.setattr(playtesting, "measure", lambda *_: (tested.figures, tested.player))
    assert playtest("13", out, resume=True, workers=1).games == 400


def test_its_folder_is_held_while_it_measures(found, monkeypatch):
    def intrude(*_):
        monkeypatch.undo()
        playtest("13", found[0], resume=True, workers=1)

    monkeypatch.setattr(playtesting, "measure", intrude)
    with pytest.raises(FaceupError, match="another job"):
        playtest("13", found[0], resume=True, workers=1)


def test_leads_and_top_scores_are_counted_as_a_person_would():
    variant, deals = Variant.of("13", players=3), held_out_deals(40)
    games, _ = summarise(variant, load_for("heuristic", variant), deals)
    for row, deal in enumerate(deals):
        played = list(positions_of("13", deal, "heuristic", players=3))
        end = played[-1].copy()
        end.play(load_for("heuristic", variant).agent.choose(end))
        rounds = [game for game in played[1:] if game.history[-1].name == "end" and not game.seat]
        scores = [game.scores for game in [*rounds, end]]
        leaders = [np.argmax(each) for each in scores if each.count(max(each)) == 1]
        assert games["lead_changes"][row] == np.count_nonzero(np.diff(leaders))
        assert games["top_score_wins"][row] == (end.scores[end.winner] == max(end.scores))
    assert games["lead_changes"].any()
