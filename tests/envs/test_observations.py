import gymnasium as gym
import numpy as np
import pytest

from faceup.games.encoding import observation_size
from faceup.games.kernels import observe, write_mask
from faceup.games.patience.moves import CARD_LIST

from .helpers import DUEL, PATIENCE, SOLO, each_id, each_variant, episode


def seen(state, memory=True, filler=np.nan):
    observation = np.full(observation_size(state, memory), filler, np.float32)
    mask = np.ones(200, np.int8)
    observe(state, state["seat"], observation)
    write_mask(state, mask, useful=True)
    return observation.tolist(), mask.tolist()


def parts(env, observation):
    return {name: observation[at] for name, at in env.observation_slices.items()}


@each_variant
def test_the_unseen_cards_change_nothing(env_id, options):
    env = gym.make(env_id, **options)
    for number, _ in enumerate(episode(env, 1)):
        assert seen(env.game.state) == seen(env.game.sample(number).state, filler=7)


@each_id
def test_the_slices_cover_the_observation_and_memory_is_its_tail(env_id):
    full, forgetful = gym.make(env_id), gym.make(env_id, memory=False)
    for env in (full, forgetful):
        places = [n for at in env.observation_slices.values() for n in range(at.start, at.stop)]
        assert places == list(range(env.observation_space.shape[0]))
    for one, other in zip(episode(full, 0), episode(forgetful, 0), strict=True):
        assert np.array_equal(one.observation[: len(other.observation)], other.observation)


def test_without_memory_the_discards_are_hidden():
    env = gym.make(SOLO)
    for _ in zip(range(6), episode(env, 0), strict=False):
        pass
    state, other = env.game.state, env.game.state
    gone, kept = other["discards"][1:].argmax() + 1, other["deck"][1:11].argmax() + 1
    assert gone != kept
    other["discards"][[gone, kept]] += np.array([-1, 1], np.int8)
    other["deck"][[gone, kept]] += np.array([1, -1], np.int8)
    assert seen(state, memory=False) == seen(other, memory=False)
    assert seen(state) != seen(other)


def test_13_shows_the_table_the_piles_and_the_scores():
    env = gym.make(DUEL, decks=2, players=3)
    for step in episode(env, 2):
        part, state = parts(env, step.observation), env.game.state
        in_play = state["table"] + state["deck"]
        for name, counts in (("table", state["table"]), ("in_play", in_play)):
            assert np.array_equal(part[name].reshape(4, 14).sum(0), np.minimum(counts, 4))
        assert np.array_equal(part["deck"] * 8, state["deck"])
        assert np.array_equal(part["table_share"] * 16, state["table"])
        assert np.array_equal(part["discards"] * 8, state["discards"])
        assert np.array_equal(part["spaces"] * 16, state["spaces"])
        pips = np.arange(11) @ in_play[:11]
        assert part["remainder"].argmax() == pips % 13
        assert part["thirteens"].argmax() == min(pips // 13, 7)
        assert part["odd_turns"].argmax() == (pips // 13 + state["set_made"]) % 3
        scores = np.roll(env.game.scores, -step.info["seat"])
        assert part["scores"] == pytest.approx([*(scores + 500) / (scores + 1500), 0])


def test_patience_shows_where_every_seen_card_lies():
    env, flipped = gym.make(PATIENCE, mask="legal"), False

    def cards(values):
        order = np.argsort(-values, kind="stable")[: np.count_nonzero(values)]
        return [CARD_LIST[card] for card in order]

    for step in episode(env, 4):
        part, game = parts(env, step.observation), env.game
        for number, column in enumerate(game.columns, start=1):
            inside = np.isclose(part["column"], number / 7)
            assert cards(inside * (1 + part["covered_by"])) == column
        assert set(cards(part["uncovered"])) == {c[-1] for c in game.columns if c}
        assert set(cards(part["heads"])) == {c[0] for c in game.columns if c}
        assert cards(part["waste"]) == game.waste[::-1]
        assert cards(part["waste_top"]) == game.waste[-1:]
        assert part["up"].reshape(4, 10).sum(1).tolist() == list(game.foundations.values())
        pool = [
            CARD_LIST[card] for card in game.state["stock"][len(game.waste) :][: game.pool_size]
        ]
        flipped = game.marks > 0
        assert cards(part["pool"]) == (pool if flipped else [])
        assert set(cards(part["unseen"])) == (set() if flipped else set(pool))
    assert flipped
