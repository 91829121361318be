"""Which rules an opponent plays, and how well it plays for points."""

import gymnasium as gym
import numpy as np
import pytest

from faceup.agents import load_opponent
from faceup.agents.features import describe, feature_versions, versions_for
from faceup.agents.loader import under_any_rules
from faceup.agents.thirteen.lost import proved_lost
from faceup.arena import evaluate
from faceup.errors import OpponentError
from faceup.games import new_game
from tests.agents.helpers import positions_of, untrained_file, win_rate
from tests.games.positions import random_rules


def test_the_expert_for_points_beats_the_one_that_ignores_them():
    found = evaluate("13", "expert", "thirteen-duel-2", winner="points", any_rules=True)
    assert found.win_rate.low > 0.62


@pytest.mark.parametrize(("players", "decks", "bar"), [(2, 4, 0.66), (3, 1, 0.62), (4, 2, 0.56)])
def test_it_plays_for_points_at_other_sizes(players, decks, bar):
    rules = {"players": players, "decks": decks, "winner": "points"}
    assert win_rate("expert", "heuristic", 2400, **rules) > bar


def test_the_levels_rise_when_points_decide():
    rates = [win_rate(f"level:{n}", "greedy", 250, winner="points") for n in (1, 4, 7, 10)]
    assert np.diff(rates).min() > 0.05


@pytest.mark.parametrize("seed", range(16))
def test_features_keep_within_their_levels(seed):
    duel = {"players": 2, "decks": 1} if seed % 2 else {}
    for game in positions_of("13", seed, **random_rules(seed, winner="points", **duel)):
        for features in map(feature_versions("thirteen").get, versions_for([game])):
            levels = np.full(len(features.LEVELS), 255, np.uint8)
            describe(game.state, features.tables(), levels)
            assert (levels <= features.LEVELS).all()


def test_a_solo_network_has_no_lead_to_see():
    assert versions_for([new_game("13", players=1, winner="points")]) == [1, 5]
    assert versions_for([new_game("13", players=2, winner="points")]) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("seed", range(4))
def test_no_position_of_a_won_solo_game_was_proved_lost(seed):
    rules = random_rules(seed, players=1, decks=1 + seed % 2, bust=-1_000_000, table_size=25)
    rules |= {"recall_limit": 2}  # or few games could be won
    agent, wins = under_any_rules(load_opponent("thirteen-any")), 0
    for deal in range(25):
        game, proofs = new_game("13", seed=deal, **rules), []
        while not game.over:
            proofs.append(proved_lost(game.state))
            game.play(agent.choose(game))
        wins += game.winner == 0
        assert game.winner is None or not any(proofs)
    assert wins


@pytest.mark.parametrize(
    ("trained", "changed", "plays"),
    [
        ({}, {"face_points": "card", "match_points": 0, "rescue_reshuffles": False}, True),
        ({"players": 1}, {"winner": "points"}, True),
        ({"winner": "points"}, {"head_start": 160, "solo_win": "remainder"}, True),
        ({"players": 1}, {"solo_win": "remainder"}, False),
        ({}, {"recall_limit": 1}, False),
        ({"winner": "points"}, {"face_points": "card"}, False),
        ({"decks": 2}, {"rescue_reshuffles": False}, False),
        ({}, {"winner": "points"}, False),
        ({}, {"set_points": 0}, False),
        ({}, {"table_size": 25}, False),
    ],
)
def test_a_file_is_bound_only_by_rules_that_change_good_play(trained, changed, plays):
    rules = {"players": 2} | trained
    file, game = untrained_file(new_game("13", **rules)), new_game("13", **rules | changed)
    if plays:
        assert file.policy(game) is file.built
    else:
        with pytest.raises(OpponentError, match=f"other rules: {next(iter(changed))} "):
            file.policy(game)


@pytest.mark.parametrize(
    ("agent", "flags", "said"),
    [
        ("thirteen-solo", ["--any-rules", "--players", 3], "players 1, not 3"),
        ("expert", ["--table-size", 21], None),
        ("level:3", ["--rule", "bust=-77"], None),
        ("champion", ["--table-size", 9], None),
    ],
)
def test_a_command_says_when_a_network_has_not_learnt_the_rules(cli, caplog, agent, flags, said):
    assert (
        cli("evaluate", 13, agent, "--vs", "greedy", "--games", 4, "--workers", 1, *flags)[0] == 0
    )
    warnings = [message for message in caplog.messages if "other rules" in message]
    assert warnings == [
        f"{agent} was trained for other rules: {said}. It may play these badly."
    ] * bool(said)


def test_the_default_shaping_follows_the_lead_when_points_decide():
    env = gym.make("faceup/ThirteenSelfPlay-v1", winner="points", face_points="card")
    _, info = env.reset(seed=1)
    paid = []
    for _ in range(8):
        _, reward, _, _, info = env.step(int(info["action_mask"].argmax()))
        paid.append((reward, info["points"].sum()))
    rewards, points = np.transpose(paid)
    assert points.any()
    assert rewards == pytest.approx(points * rewards.max() / points.max(), abs=1e-6)
