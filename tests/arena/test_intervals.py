import numpy as np
import pytest

from faceup.arena.intervals import (
    Estimate,
    across_runs,
    between_runs,
    bounded_mean,
    clustered_rate,
    difference,
    least_of,
    mean,
    mean_count,
    mean_difference,
    mean_score,
    wilson,
)
from faceup.arena.standings import bootstrapped_ratings, fit
from tests.arena.agents import cover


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
    samples = np.random.default_rng(0).choice([0, 0.5, 1], (600, deals), p=odds)
    covered = cover(odds[1] / 2 + odds[2], map(bounded_mean, samples))
    assert 0.93 <= covered <= (1 if deals == 20 else 0.99)


def test_a_mean_has_students_interval_and_one_value_has_none():
    assert mean(np.arange(10)).interval == pytest.approx([2.334, 6.666], abs=0.005)
    assert mean(np.array([7])).interval == [None, None]
    assert f"{mean(np.array([7])):.1f}" == "7.0"


@pytest.mark.parametrize("deals", [20, 200, 2000])
def test_a_score_and_a_difference_allow_for_a_rare_loss(deals):
    """As between strong agents in patience, which score 40 in all but a few deals."""
    scores = np.random.default_rng(0).choice([40, 12], (400, deals), p=[0.998, 0.002])
    assert cover(40 - 28 * 0.002, map(mean_score, scores)) >= 0.94
    assert cover(28 * 0.002, (mean_difference(np.full(deals, 40), s) for s in scores)) >= 0.94


def _skill(rng, leads, runs, deals):
    """As a playtest has it: leads in duels from both seats, by runs that differ."""
    chances = (
        1 + np.array(leads)[:, None] + rng.normal(0, 0.05 * (runs > 1), (len(leads), runs))
    ) / 2
    by_rival = rng.binomial(2, chances.clip(0, 1)[..., None], (len(leads), runs, deals)) - 1.0
    return least_of([across_runs(values, -1, 1) for values in by_rival])


@pytest.mark.parametrize(("runs", "deals"), [(1, 30), (1, 500), (3, 200)])
@pytest.mark.parametrize("leads", [(0.5, 0.5, 0.5), (0.3, 0.34, 0.8), (0.85, 0.02, 0.6)])
def test_the_least_lead_and_its_difference_from_another_cover_the_truth(leads, runs, deals):
    rng = np.random.default_rng(0)
    skills = [_skill(rng, leads, runs, deals) for _ in range(400)]
    others = [_skill(rng, (0.9, 0.7, 0.4), 1, 100) for _ in skills]
    assert cover(min(leads), skills) >= 0.93
    assert cover(min(leads) - 0.4, map(difference, skills, others)) >= 0.93
    assert np.median([skill.high - skill.low for skill in skills]) < 0.15 + 3 / deals**0.5


@pytest.mark.parametrize(("one", "other"), [(0.5, 0.6), (0.1, 0.0025), (0.998, 0.86)])
def test_a_difference_of_shares_covers_the_truth_and_little_more(one, other):
    rng = np.random.default_rng(0)
    gaps = [
        difference(bounded_mean(rng.random(500) < one), bounded_mean(rng.random(4000) < other))
        for _ in range(600)
    ]
    assert 0.93 <= cover(one - other, gaps) <= 0.99


def test_runs_that_all_did_alike_leave_some_doubt():
    alike = np.full((3, 100), 40.0)
    assert across_runs(alike).low < 40
    assert between_runs(alike, alike).high > 0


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
    assert bootstrapped_ratings(won)[0].interval == pytest.approx(expected, abs=2)


def test_a_clean_sweep_has_a_finite_rating_with_a_wide_interval():
    won = np.triu(np.full((3, 3), 2), 1)[..., None].repeat(50, axis=2)
    best, middle, worst = bootstrapped_ratings(won)
    assert worst.high < middle.value < best.low < best.value < best.high < 10_000
    assert best.high - best.low > 300


def test_ratings_cover_the_strengths_that_made_the_games(monkeypatch):
    monkeypatch.setattr("faceup.arena.standings.RESAMPLES", 100)
    true, random, covered = np.array([150.0, 0, -150]), np.random.default_rng(0), []
    chance = 1 / (1 + 10 ** ((true - true[:, None]) / 400))
    upper = np.triu(np.ones((3, 3), int), 1)[..., None]
    for _ in range(40):
        wins = random.binomial(2, chance[..., None], (3, 3, 30))
        ratings = bootstrapped_ratings(upper * wins + (upper * (2 - wins)).transpose(1, 0, 2))
        covered += [each.low <= at <= each.high for each, at in zip(ratings, true, strict=True)]
    assert np.mean(covered) > 0.88


def test_an_estimate_converts_and_orders_as_its_value():
    low, high = Estimate(0.4, 0.0, 1.0), Estimate(0.6, 0.5, 0.7)
    assert (float(high), max(low, high), sorted([high, low])) == (0.6, high, [low, high])
    assert 0.4 <= low < 0.5 < high <= 0.6
