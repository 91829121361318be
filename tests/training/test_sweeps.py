import json
from shutil import copytree

import numpy as np
import pytest

from faceup import FaceupError
from faceup.arena import evaluate
from faceup.arena.intervals import across_runs, between_runs
from faceup.games.patience.scores import QUICKY_DEDUCTION
from faceup.training import compare, train, train_sweep
from faceup.training.run_folder import RunFolder
from faceup.training.sweeps import parse_sweeps
from tests.training.helpers import TINY, interrupt, tiny, weights

COMMON = {"steps": 4000, "checks": 4, "check_games": 20, "keep": "last", "td": TINY}
SWEEP = {"td.gamma": [1, 0.5], "td.exploration": [0.05]}
SAME, OTHER = (f"td.gamma={gamma},td.exploration=0.05" for gamma in (1, 0.5))


def sweep(out, values=SWEEP, seeds=2, **options):
    options = {"overrides": COMMON, "workers": 1} | options
    runs = train_sweep("13", out, values, seeds, **options)
    return sorted(path.relative_to(out).as_posix() for path, _ in runs)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    out = tmp_path_factory.mktemp("sweep")
    assert len(sweep(out)) == 4
    return out


@pytest.fixture
def swept(original, tmp_path):
    return copytree(original, tmp_path / "swept")


def test_each_combination_and_seed_is_the_run_that_train_makes(swept, finished):
    assert np.array_equal(weights(swept / SAME / "seed-0"), weights(finished))
    runs = [RunFolder(path.parent).saved_settings() for path in swept.glob("*/*/settings.toml")]
    assert {(run.td["gamma"], run.seed) for run in runs} == {(1, 0), (1, 1), (0.5, 0), (0.5, 1)}


def test_resume_needs_only_the_folder_and_trains_only_what_is_missing(swept, cli):
    lost = swept / OTHER / "seed-1"
    before = weights(lost)
    lost.rename(swept.parent / "elsewhere")
    status, out, _ = cli("train", "13", "--out", swept, "--resume", "--workers", 1)
    assert (status, out.count("Trained for")) == (0, 1)
    assert np.array_equal(weights(lost), before)


def test_resume_takes_more_values_more_seeds_and_a_larger_budget(swept):
    assert sweep(swept, None, 3, resume=True) == [f"{OTHER}/seed-2", f"{SAME}/seed-2"]
    wider = SWEEP | {"td.gamma": [0.9]}
    assert sweep(swept, wider, 1, resume=True) == ["td.gamma=0.9,td.exploration=0.05/seed-0"]
    (run,) = sweep(swept, None, None, resume=True, overrides={"steps": 6000})
    progress = RunFolder(swept / run).load()[1]
    assert progress.checks[0].steps < 2000 < 6000 <= progress.steps


def test_the_learner_can_beoriginal(tmp_path):
    small = {"envs": 16, "batch": 128, "hidden": [8]}
    runs = sweep(
        tmp_path, {"algo": ["td", "ppo"]}, 1, overrides=COMMON | {"steps": 1, "ppo": small}
    )
    assert runs == ["algo=ppo/seed-0", "algo=td/seed-0"]
    assert sorted(group.name for group in compare(tmp_path, games=8).groups) == [
        "algo=ppo",
        "algo=td",
    ]


def test_values_are_read_as_in_a_recipe():
    texts = ["td.hidden=[64,32], [8]", "ppo.reward=win,'a,b'", "rules.hard=true", "steps=1e6,2"]
    assert list(parse_sweeps(texts).values()) == [[[64, 32], [8]], ["win", "a,b"], [True], [1e6, 2]]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--sweep td.gamma", "expected a sweep such as"),
        ("--sweep td.gamma=", "expected a sweep such as"),
        ("--sweep td.gama=1,0.5", "did you mean 'gamma'"),
        ("--sweep td.gamma=1,7", "td.gamma should be less than or equal to 1"),
        ("--sweep td.gamma=1,1.0", "the same run"),
        ("--sweep td.gamma=1 --sweep td.gamma=0.5", "swept twice"),
        ("--sweep td.gamma=1,0.5 --set td.gamma=1", "both swept and set"),
        ("--sweep steps=1,2 --minutes 1", "both swept and set"),
        ("--sweep seed=1,2", "--seeds"),
        ("--sweep ppo.clip=0.1,0.2", "would do nothing"),
        ("--sweep td.gamma=1,0.5 --seeds 0", "seeds must be"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_run(cli, tmp_path, flags, message):
    status, _, error = cli("train", "13", "--out", tmp_path, "--workers", 1, *flags.split())
    assert (status, error.count("\n")) == (2, 1)
    assert message in error
    assert not list(tmp_path.glob("*/*"))


def test_a_sweep_is_not_replaced_or_changed_unasked(swept):
    plan = (swept / "sweep.json").read_text()
    for options, message in [
        ({}, "already holds runs"),
        ({"resume": True, "overrides": {"td.batch": 100}}, "was trained with td.batch 250"),
        ({"resume": True, "overrides": {"steps": 100}}, "give more than that"),
        ({"resume": True, "values": {"td.redraws": [1]}}, "is over td.gamma, td.exploration"),
    ]:
        with pytest.raises(FaceupError, match=message):
            sweep(swept, **options)
    assert (swept / "sweep.json").read_text() == plan
    for text, message in (plan[:40], "damaged"), (plan.replace('n": 1', 'n": 2'), "newer faceup"):
        (swept / "sweep.json").write_text(text)
        with pytest.raises(FaceupError, match=message):
            sweep(swept, resume=True)
    (swept / "sweep.json").write_text("my notes")
    with pytest.raises(FaceupError, match="not as faceup wrote it"):
        sweep(swept, overwrite=True)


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
