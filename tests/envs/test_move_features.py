"""`move_features=True` and `features(games)`."""

import gymnasium as gym
import numpy as np
import pytest

from faceup.agents import BatchAgent, load_opponent
from faceup.agents.features import FEATURES
from faceup.arena import evaluate
from faceup.envs import features, observe, thirteen_v1
from faceup.errors import OptionError
from faceup.games import GameArray, from_position, new_game
from faceup.games.rng import derive
from faceup.training import TDSettings, afterstate_targets
from tests.agents.helpers import untrained_file
from tests.games.positions import random_game

from .helpers import DUEL, PATIENCE, QUICKY, SELF_PLAY, SOLO, assert_same, episode, legal_action

LAST_SET = 43  # among the features of a duel
CASES = [
    (DUEL, {}),
    (DUEL, {"players": 3, "decks": 4, "table_size": 25, "winner": "points"}),
    (SELF_PLAY, {"winner": "points"}),
    (SOLO, {}),
    (PATIENCE, {"limit": 80}),
    (QUICKY, {"mask": "legal"}),
]


@pytest.mark.parametrize(("env_id", "options"), CASES, ids=str)
def test_each_move_in_the_mask_has_the_row_of_its_afterstate(env_id, options):
    env, outcomes = gym.make(env_id, move_features=True, **options), 0
    for seed in range(10):
        for seen, *_ in episode(env, seed):
            assert seen in env.observation_space
            games, actions = GameArray([env.game]), seen["action_mask"].nonzero()[0]
            assert_same(seen["features"], features(env.game))
            assert not seen["move_features"][len(actions) :].any()
            rows, after = (
                seen["move_features"][: len(actions)],
                games[0 * actions].afterstates(actions),
            )
            assert (rows[:, :-2] == features(after)).all()
            assert ((after.seat + rows[:, -2]) % env.game.players == env.game.seat).all()
            assert ((rows[:, -1] > 0) == after.over).all()
            results = after.results[after.over, env.game.seat]
            assert (rows[after.over, -1] - 1) / 254 == pytest.approx(results, abs=0.002)
            outcomes += after.over.sum()
    assert outcomes


def test_a_table_that_offers_most_of_the_sets_loses_none():
    table = "A A A A A A A 2 2 2 2 2 3 3 3 4 4 4 5 5 6 6 7 8 9"
    game = from_position({"table": table, "decks": 4, "table_size": 25})
    seen, mask = observe(game, move_features=True)
    assert seen["move_features"].any(axis=1).sum() == mask.sum() > 80


def test_a_mask_with_more_moves_than_rows_is_refused_and_not_cut(monkeypatch):
    monkeypatch.setitem(FEATURES["patience"].MOST_MOVES, "legal", 1)
    with pytest.raises(OptionError, match="more than 1 moves"):
        observe(GameArray.new("patience", 8, seed=0), mask="legal", move_features=True)


@pytest.mark.parametrize("env_id", [DUEL, SOLO, PATIENCE])
def test_a_step_takes_under_32_kb_of_sb3s_buffer(env_id):
    from sb3_contrib.common.maskable.buffers import MaskableDictRolloutBuffer

    env = gym.make(env_id, move_features=True)
    buffer = MaskableDictRolloutBuffer(1, env.observation_space, env.action_space)
    arrays = [*buffer.observations.values(), *vars(buffer).values()]
    assert sum(getattr(array, "nbytes", 0) for array in arrays) < 32_000


@pytest.mark.parametrize(("name", "rules"), [("thirteen", {"players": 2}), ("patience", {})])
def test_the_unseen_cards_change_nothing(name, rules):
    for game in random_game(name, 3, **rules):
        assert_same(*(observe(game.sample(seed), move_features=True) for seed in (1, 2)))


def test_features_are_what_td_learns_from_and_what_its_network_reads():
    game = new_game("thirteen", players=2, seed=0)
    file = untrained_file(game, hidden=(), version=2)
    first_afterstate = afterstate_targets([game], file.tensors, TDSettings(shard_steps=1), 5)[0][0]
    games = GameArray.new("thirteen", 1, players=2, seed=derive(5, 0))
    moves = observe(games, move_features=True)[0]["move_features"][0, :, :-2]
    assert (moves == first_afterstate).all(axis=1).any()

    inputs = features(games, thermometer=True)
    odds = np.exp(inputs @ file.tensors["layers.0.weight"].T + file.tensors["layers.0.bias"])
    assert file.built.values(games.states) == pytest.approx(odds[:, :2] / odds.sum(), abs=1e-5)


def test_the_version_is_the_latest_for_the_rules_unless_one_is_asked_for():
    def width(**options):
        return (
            gym.make(DUEL, **{"move_features": True} | options).observation_space["features"].shape
        )

    assert width() == (51,)
    assert width(move_features=1) == width(decks=2) == width(decks=[1, 2]) == (109,)
    assert features(new_game("13", players=2), 1).shape == (109,)
    assert features(GameArray.new("13", 0, players=2)).shape == (0, 51)


def test_where_the_winner_is_drawn_the_features_say_whether_points_decide():
    env, flags = gym.make(DUEL, move_features=True, winner=["last", "points"]), {}
    for seed in range(8):
        seen, _ = env.reset(seed=seed)
        flags[env.game.rules["winner"]] = seen["features"][-1], seen["move_features"][0, -3]
        assert_same(seen["features"][:109], features(env.game, 1))
    assert flags == {"last": (0, 0), "points": (1, 1)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"memory": False}, "perfect memory"),
        ({"memory": "recent"}, "perfect memory"),
        ({"move_features": 2, "decks": 2}, "must be 1 or 5 for these rules, not 2"),
        ({"move_features": "yes"}, "must be 1 or 2"),
    ],
)
def test_what_cannot_be_shown_is_refused(options, message):
    with pytest.raises(OptionError, match=message):
        gym.make(DUEL, **{"move_features": True} | options)


def test_a_function_can_play_by_them():
    def surest_of_the_last_set(seen, masks):
        rows = seen["move_features"].astype(int)
        odds = np.where(rows[:, :, -2] == 0, rows[:, :, LAST_SET], 31 - rows[:, :, LAST_SET])
        worth = np.full(masks.shape, -1)
        worth[masks] = odds[np.arange(odds.shape[1]) < masks.sum(axis=1, keepdims=True)]
        return worth.argmax(axis=1)

    agent = BatchAgent(surest_of_the_last_set, move_features=True)
    assert evaluate("thirteen", agent, load_opponent("random"), games=400).win_rate.low > 0.55


def test_pettingzoo_shows_the_moves_of_the_agent_to_move():
    table = thirteen_v1.env(move_features=True)
    table.reset(seed=0)
    mover, other = map(table.observe, table.agents)
    assert mover in table.observation_space("player_0")
    assert (mover["move_features"].any(), other["move_features"].any()) == (True, False)


@pytest.mark.parametrize(
    ("name", "rules", "moves"),
    [
        ("thirteen", {"players": 2}, {"fill", "recall"}),
        ("thirteen", {"fill_spaces": "one", "recall_points": 0}, {"fill", "recall"}),
        ("patience", {"limit": None}, {"draw"}),
    ],
)
@pytest.mark.parametrize("memory", [True, False])
def test_an_afterstate_that_waits_for_chance_looks_unlike_its_parent(name, rules, moves, memory):
    games, chance, met = GameArray.new(name, 64, seed=0, **rules), np.random.default_rng(0), set()
    for _ in range(25):
        before, masks = observe(games, memory)
        actions = legal_action(masks, chance)
        after = games.afterstates(actions)
        shown = observe(after, memory)[0]
        assert (shown != before).any(axis=1)[after.pending].all()
        assert 0 <= shown.min() <= shown.max() <= 1
        assert_same(shown, observe(after.sample(1), memory)[0])
        met |= {games[0].MOVES[action] for action in actions[after.pending]}
        games = games.play(actions)
        games = games[~games.over]
    assert met == moves
