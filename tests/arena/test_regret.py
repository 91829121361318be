import numpy as np
import pytest

from faceup import FaceupError
from faceup.agents import BatchAgent, load_opponent
from faceup.arena import regret
from faceup.arena.intervals import clustered_mean, clustered_rate
from faceup.arena.regrets import FOLDER, solved_positions
from faceup.games import from_position, game_at
from scripts import solve_positions
from tests.arena.agents import First, cover

SOLVED = solved_positions("thirteen")


def test_the_set_is_large_small_on_disk_and_has_a_value_for_each_legal_move():
    assert len(SOLVED.states) >= 20_000
    assert (FOLDER / f"thirteen-{SOLVED.version}.npz").stat().st_size < 3_000_000
    assert 0 <= np.nanmin(SOLVED.values) < np.nanmax(SOLVED.values) <= 1
    for state, values in zip(SOLVED.states[::97], SOLVED.values[::97], strict=True):
        legal = from_position(game_at(state).position()).legal_actions()
        assert np.flatnonzero(~np.isnan(values)).tolist() == legal
        assert len(legal) > 1


def test_its_command_makes_the_same_positions_again():
    again = solve_positions.solved_set(games=3, workers=1)
    count = len(again.states)
    assert count == (SOLVED.games < 3).sum() > 0
    assert np.array_equal(again.states["table"], SOLVED.states["table"][:count])
    assert again.values == pytest.approx(SOLVED.values[:count], abs=1e-6, nan_ok=True)


def test_regret_is_the_best_value_less_that_of_the_move_made():
    values = SOLVED.values[:300]
    losses = np.nanmax(values, axis=1) - values[range(300), (~np.isnan(values)).argmax(axis=1)]
    for agent in First(), BatchAgent(lambda _, masks: masks.argmax(axis=1)):
        found = regret("13", agent, positions=300, worst=2)
        assert found.regret.value == pytest.approx(losses.mean(), abs=1e-6)
        assert found.mistake_rate.value == (losses > 0.01).mean()
        assert [mistake.loss for mistake in found.worst] == pytest.approx(sorted(losses)[:-3:-1])
        for parts in found.by_deck_size, found.by_move:
            total = sum(part.positions * part.regret.value for part in parts.values())
            assert total == pytest.approx(losses.sum(), abs=1e-3)


def test_it_tells_agents_apart_and_asks_a_search_for_a_sample():
    weak, strong, search = (regret("13", name) for name in ("heuristic", "expert", "mcts:2"))
    assert strong.regret.high < weak.regret.low / 10
    assert (strong.positions, search.positions) == (len(SOLVED.states), 1000)


def test_an_interval_takes_each_game_as_one_sample():
    apart = clustered_mean(np.tile([0.0, 1.0], 5000), np.ones(10_000), 0)
    together = clustered_mean(np.tile([0.0, 10.0], 500), np.full(1000, 10), 0)
    assert apart.value == together.value == 0.5
    assert (together.high - 0.5) / (apart.high - 0.5) == pytest.approx(10**0.5, rel=0.05)


@pytest.mark.parametrize("games", [11, 110, 1000])  # about nine positions each
def test_the_intervals_cover_a_strong_agents_regret(games):
    actions = load_opponent("expert").policy(SOLVED.variant.deal()).act(SOLVED.states, SOLVED.games)
    losses = np.nanmax(SOLVED.values, axis=1) - SOLVED.values[range(len(actions)), actions]
    counts, lost, mistakes = (
        np.bincount(SOLVED.games, each) for each in (None, losses, losses > 0.01)
    )
    samples = np.random.default_rng(0).choice(np.flatnonzero(counts), (500, games))
    regrets = [clustered_mean(lost[at], counts[at], SOLVED.blunder) for at in samples]
    rates = [clustered_rate(mistakes[at], counts[at]) for at in samples]
    assert cover(losses.mean(), regrets) >= 0.94
    assert cover(np.mean(losses > 0.01), rates) >= 0.92


def test_no_mistake_in_a_few_positions_does_not_prove_perfect_play():
    found = regret("13", "champion", positions=30).regret
    assert found.value < 1e-3 < found.high


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("patience", "expert"), {}, "no solved positions; try thirteen"),
        (("13", "expert"), {"positions": 0}, "positions must be"),
        (("13", BatchAgent(lambda _, masks: masks.argmax(1), memory="recent")), {}, "a memory"),
        (("13", "thirteen-solo"), {}, "trained for other rules"),
        (("13", BatchAgent(lambda _, masks: masks.argmin(axis=1))), {}, "BatchAgent chose"),
        (("13", BatchAgent(lambda _, masks: np.full(len(masks), -1))), {}, "BatchAgent chose -1"),
    ],
)
def test_bad_input_is_refused(arguments, options, message):
    with pytest.raises(FaceupError, match=message):
        regret(*arguments, **options)
