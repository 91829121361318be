import numpy as np
import pytest

from faceup.arena.intervals import bounded_mean, clustered_rate, mean, mean_count, wilson
from faceup.arena.ratings import fit, rate


def cover(truth, estimates):
    return np.mean([estimate.low <= truth <= estimate.high for estimate in estimates])


@pytest.mark.parametrize(
    ("wins", "games", "interval"),
    [(81, 263, [0.2553, 0.3662]), (0, 20, [0, 0.1611]), (20, 20, [0.8389, 1])],
)
def test_wilson_gives_the_textbook_values(wins, games, interval):
    assert wilson(wins, games).interval == pytest.approx(interval, abs=1e-4)


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_deals_that_all_went_one_way_leave_some_doubt(share):
    estimate = bounded_mean(np.full(100, share))
    assert 0 <= estimate.low <= share <= estimate.high <= 1
    assert 0.03 < estimate.high - estimate.low < 0.05  # about the rule of three


@pytest.mark.parametrize("deals", [20, 500])
@pytest.mark.parametrize(
    "odds", [(0.25, 0.5, 0.25), (0.4, 0, 0.6), (0.02, 0.9, 0.08), (0, 0.05, 0.95)]
)
def test_the_paired_interval_covers_the_truth(odds, deals):
    samples = np.random.default_rng(0).choice([0, 0.5, 1], (1000, deals), p=odds)
    covered = cover(odds[1] / 2 + odds[2], map(bounded_mean, samples))
    assert 0.93 <= covered <= (1 if deals == 20 else 0.99)


def test_a_mean_has_students_interval_and_one_value_has_none():
    assert mean(np.arange(10)).interval == pytest.approx([2.334, 6.666], abs=0.005)
    assert mean(np.array([7])).interval == [None, None]
    assert f"{mean(np.array([7])):.1f}" == "7.0"


def test_a_count_never_seen_is_not_ruled_out():
    estimate = mean_count(np.zeros(100, int))
    assert estimate.low == 0 < 0.03 < estimate.high


def test_positions_that_share_a_game_count_as_one():
    random = np.random.default_rng(0)
    positions = random.integers(1, 30, (500, 200))
    won = positions * (random.random(positions.shape) < 0.7)
    assert 0.92 <= cover(0.7, map(clustered_rate, won, positions)) <= 0.98
    assert cover(0.7, map(wilson, won.sum(axis=1), positions.sum(axis=1))) < 0.6
    assert clustered_rate(np.full(20, 9), np.full(20, 9)).low == pytest.approx(wilson(20, 20).low)


def test_ratings_recover_the_strengths_that_made_the_games():
    true = np.array([300.0, 100, -400])
    chance = 1 / (1 + 10 ** ((true - true[:, None]) / 400))
    assert fit(1000 * chance) == pytest.approx(true, abs=0.01)


def test_a_two_agent_rating_interval_agrees_with_the_win_rates():
    wins = np.random.default_rng(0).binomial(2, 0.64, 1000)
    won = np.array([[0 * wins, wins], [2 - wins, 0 * wins]])
    expected = [200 * np.log10(p / (1 - p)) for p in bounded_mean(wins / 2).interval]
    assert rate(won)[0].interval == pytest.approx(expected, abs=2)


def test_a_clean_sweep_has_a_finite_rating_with_a_wide_interval():
    won = np.triu(np.full((3, 3), 2), 1)[..., None].repeat(50, axis=2)
    best, middle, worst = rate(won)
    assert worst.high < middle.value < best.low < best.value < best.high < 10_000
    assert best.high - best.low > 300
