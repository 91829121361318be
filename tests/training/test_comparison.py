import json
from shutil import copy, copytree

import numpy as np
import pytest

from faceup.arena import evaluate
from faceup.arena.intervals import across_runs, between_runs
from faceup.games.patience.scores import QUICKY_DEDUCTION
from faceup.training import compare, train, train_sweep
from faceup.training.progress import Progress
from faceup.training.run_folder import RunFolder
from tests.training.helpers import OTHER, SAME, interrupt, tiny


def test_compare_groups_seeds_and_plays_what_evaluate_does(swept):
    copytree(swept / SAME / "seed-0", swept / "a copy")
    groups = compare([swept, swept / SAME], games=200).groups
    assert sorted(group.name for group in groups) == ["td.gamma=0.5", "td.gamma=1.0"]
    assert groups[0].win_rate >= groups[1].win_rate
    for group in groups:
        alone = [evaluate("13", run, games=200).win_rate.value for run in group.folders]
        assert (len(alone), group.win_rates) == (2, pytest.approx(alone))
        assert group.win_rate.value == pytest.approx(np.mean(alone))


def test_the_command_prints_a_table_or_json_and_draws(swept, cli, tmp_path):
    flags = "compare", swept, "--games", 40, "--workers", 1
    status, out, _ = cli(*flags, "--plot", tmp_path / "time.svg", "--by", "time")
    assert (status, "Can't be told apart from" in out) == (0, True)
    assert all(word in (tmp_path / "time.svg").read_text() for word in ("td.gamma=0.5", "Minutes"))
    first, second = map(json.loads, cli(*flags, "--json")[1].splitlines())
    assert (first["runs"], first["tied_with"]) == (2, [second["name"]])
    assert first["interval"][0] < first["win_rate"] < first["interval"][1]
    assert "One run says nothing" in cli("compare", swept / SAME / "seed-0", *flags[2:])[1]


def test_the_matrix_plays_each_group_by_the_rules_of_each(finished, cli, tmp_path):
    train(tiny(rules={"players": 3}), three := tmp_path / "three")
    flags = "compare", finished, three, "--games", 30, "--workers", 1, "--matrix"
    *cells, refusal = map(json.loads, cli(*flags, "--json")[1].splitlines())
    rates = {(c["trained_on"][0]["players"], c["rules"]["players"]): c["win_rate"] for c in cells}
    assert rates.keys() == {(2, 2), (3, 2), (3, 3)}
    (alone,) = compare(three, games=30, players=2, any_rules=True).groups
    assert rates[3, 2] == alone.win_rate.value
    assert (refusal["rules"]["players"], "version 2" in refusal["error"]) == (3, True)
    out = cli(*flags, "--plot", tmp_path / "a.svg")[1]
    for shown in out, (tmp_path / "a.svg").read_text():
        assert (f"{rates[3, 2]:.1%}" in shown, "can't play" in shown) == (True, True)


def test_quicky_is_compared_by_its_share_of_cards_up(cli, tmp_path):
    small = {"steps": 1, "checks": 1, "check_games": 8, "device": "cpu"}
    list(train_sweep("quicky", tmp_path, {"td.hidden": [[4], [8]]}, 2, overrides=small, workers=1))
    first, second = compare(tmp_path, games=40).groups
    for group in first, second:
        cards_up = group.mean_score.value + QUICKY_DEDUCTION
        assert group.mean_result.value == pytest.approx(cards_up / 40)
    gap = first.mean_result.value - second.mean_result.value
    assert first.differences[second.name].value == pytest.approx(gap)
    assert gap > 0
    out = cli("compare", tmp_path, "--games", 8, "--workers", 1, "--plot", tmp_path / "a.svg")[1]
    assert "Mean result" in out
    assert "Mean result" in (tmp_path / "a.svg").read_text()


def test_other_rules_and_unfinished_runs_are_kept_apart(finished, tmp_path):
    train(tiny(rules={"players": 1}), tmp_path / "solo")
    train(tiny(seed=1), tmp_path / "stopped", watch=interrupt)
    groups = {group.name: group for group in compare([finished, tmp_path], games=8).groups}
    assert groups["rules.players=1 finished=true"].differences == {}
    assert groups["rules.players=2 finished=false"].tied_with == ["rules.players=2 finished=true"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["compare", "missing"], "is not a folder"),
        (["compare", "x" * 300], "is not a folder"),
        (["compare", "."], "holds no run"),
        (["compare", "SWEPT", "--players", 3], "trained for other rules"),
        (["compare", "SWEPT", "--plot", "x.gif"], "can't draw"),
        (["compare", "SWEPT", "--by", "time"], "add --plot"),
        (["evaluate", "13", "SWEPT"], "is a folder of runs; name one"),
        (["evaluate", "13", "./"], "a folder with no opponent.safetensors"),
    ],
)
def test_bad_folders_get_one_line(cli, original, home, flags, message):
    status, _, error = cli(*(original if flag == "SWEPT" else flag for flag in flags))
    assert (status, error.count("\n"), message in error) == (2, 1, True)


def runs_compared(folder):
    return sorted(run.name for group in compare(folder, games=8).groups for run in group.folders)


def test_a_run_with_a_cut_checkpoint_is_compared_and_a_cut_opponent_stops_no_other(swept, caplog):
    RunFolder(swept / SAME / "seed-0").checkpoint.write_bytes(b"cut")
    RunFolder(swept / OTHER / "seed-1").opponent.write_bytes(b"cut")
    assert runs_compared(swept) == ["seed-0", "seed-0", "seed-1"]
    assert "seed-1 is left out" in caplog.text


def test_a_run_that_may_not_have_finished_is_marked(swept, stopped):
    RunFolder(swept / SAME / "seed-0").checkpoint.unlink()
    groups = compare(swept / SAME, games=8).groups
    runs = {group.name: [run.name for run in group.folders] for group in groups}
    assert runs == {"finished=unknown": ["seed-0"], "finished=true": ["seed-1"]}
    assert compare(stopped, games=8).groups[0].name == "finished=false"


def test_links_are_followed_once(finished, tmp_path, caplog):
    for name, target in {"run": finished, "circle": tmp_path, "broken": tmp_path / "no"}.items():
        (tmp_path / name).symlink_to(target)
    assert runs_compared(tmp_path) == ["run"]
    assert "broken is left out" in caplog.text


def test_an_opponent_from_before_an_overwrite_is_left_out(swept, finished):
    """Release 0.1 kept it until the new run's first check."""
    folder = RunFolder(swept / OTHER / "seed-0")
    folder.load()._replace(progress=Progress()).write(folder.checkpoint)
    copy(finished / "opponent.safetensors", folder.opponent)
    assert runs_compared(swept / OTHER) == ["seed-1"]


def test_a_tournament_takes_runs(swept, cli):
    runs = swept / SAME / "seed-0", swept / OTHER / "seed-0"
    status, out, _ = cli(
        "tournament", "13", *runs, "--games", 8, "--workers", 1, "--out", swept.parent / "t"
    )
    assert (status, OTHER in out) == (0, True)


@pytest.mark.parametrize(("by_seed", "by_deal"), [(0.05, 0), (0, 0.3), (0.02, 0.2)])
def test_intervals_cover_the_spread_of_seeds_and_of_deals(by_seed, by_deal):
    rng, covered, widths = np.random.default_rng(0), [], []
    for _ in range(600):
        deals = rng.uniform(-by_deal, by_deal, 200)
        first, second = (
            1.0 * (rng.random((5, 200)) < 0.5 + rng.normal(0, by_seed, (5, 1)) + deals)
            for _ in range(2)
        )
        rate, gap = across_runs(first, 0, 1), between_runs(first, second)
        covered.append([rate.low <= 0.5 <= rate.high, gap.low <= 0 <= gap.high])
        widths.append((rate.high - rate.value, rate.value))
    assert (np.mean(covered, axis=0) > 0.93).all()
    assert np.mean(widths, axis=0)[0] < 3 * np.std(widths, axis=0)[1]


def test_a_clear_difference_is_told_apart_and_losing_every_game_is_no_certainty():
    rng = np.random.default_rng(0)
    assert (
        between_runs(1.0 * (rng.random((3, 500)) < 0.7), 1.0 * (rng.random((3, 500)) < 0.4)).low > 0
    )
    assert 0 < across_runs(np.zeros((3, 500)), 0, 1).high < 0.01
