import numpy as np
import pytest

from faceup.agents import load_opponent
from faceup.agents.patience.champion import EFFORT, Champion
from faceup.agents.runner import play_out
from faceup.agents.shipped import shipped_file, shipped_policy
from faceup.errors import OpponentError
from faceup.games import new_game, positions, replay_file
from tests.agents.helpers import untrained_file
from tests.games.patience_deals import along_a_game, clean, deals, each_variant, endings

AGENTS = ["greedy", "heuristic", "expert", "champion"]


def mean_score(states):
    return states["scores"][:, 0].mean()


@pytest.mark.parametrize(
    ("agent", "moves", "points"), [("greedy", 70437, 27739), ("heuristic", 76670, 30132)]
)
def test_the_baselines_play_is_frozen(agent, moves, points):
    variants = [(name, hard) for name in ("patience", "quicky") for hard in (False, True)]
    ends = np.concatenate([endings(agent, *variant, 200) for variant in variants])
    assert (ends["moves"].sum(), ends["scores"].sum()) == (moves, points)


@pytest.mark.parametrize("agent", AGENTS[:3])
@each_variant
def test_agents_finish_long_before_any_limit(agent, name, hard):
    game = new_game(name, hard=hard, seed=0, limit=1000)
    ends = play_out(game.state, [load_opponent(agent).policy(game)], deals(300), 0)
    assert ends["moves"].max() < 240


@pytest.mark.parametrize("agent", AGENTS)
@each_variant
def test_agents_finish_a_game_that_random_play_began(agent, name, hard):
    player = load_opponent(agent, 0)
    for seed in range(4):
        *_, game = list(along_a_game(name, hard, seed, "random", limit=None))[: 40 + 40 * seed]
        for _ in range(600):
            if not game.over:
                game.play(player.choose(game))
        assert game.over


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("name", ["patience", "quicky"])
def test_reordering_the_unseen_cards_changes_no_choice(agent, name):
    games = [game for seed in range(3) for game in along_a_game(name, True, seed)]
    policy, seeds = load_opponent(agent).policy(games[0]), np.arange(len(games))
    if agent == "champion":  # made to search everywhere
        policy = Champion(policy.network, EFFORT._replace(nodes=1, margin=1.0, settled=2.0))
    true = np.concatenate([game.states for game in games])
    reordered = np.concatenate([game.sample(1).states for game in games])
    assert (true["stock"] != reordered["stock"]).any()
    assert (policy.act(true, seeds) == policy.act(reordered, seeds)).all()


@pytest.mark.parametrize("agent", ["expert", "champion"])
def test_advice_covers_every_move_and_does_not_peek(agent):
    for game in list(along_a_game("patience", True, 3))[::12]:
        advice = load_opponent(agent, 5).advise(game)
        assert sorted(item.move for item in advice) == sorted(game.legal_moves())
        assert all(0 <= item.value <= 1 for item in advice)
        assert advice == load_opponent(agent, 5).advise(game.sample(9))


@pytest.mark.parametrize(("agent", "games"), [("expert", 20), ("champion", 2)])
@pytest.mark.parametrize("hard", [False, True])
def test_following_the_hints_wins_with_no_mark(agent, games, hard, tmp_path):
    """With marks allowed, the hints of random weights would win too."""

    def share_won(source):
        adviser, won = load_opponent(source, 0), []
        for seed in range(5, 5 + games):
            game = new_game("patience", hard=hard, seed=seed)
            while not game.over:
                game.play(adviser.advise(game)[0].move)
            won.append(game.winner == 0 and game.marks == 0)
        return np.mean(won)

    untrained = tmp_path / "untrained.safetensors"
    untrained_file(new_game("patience", hard=hard, seed=0)).write(untrained)
    assert share_won(untrained) < 0.75 <= share_won(agent)


@pytest.mark.parametrize("agent", AGENTS)
def test_no_agent_stalls_for_the_higher_score(agent, records):
    stalled = replay_file(records / "patience-stalled.txt")
    game, player = list(positions(stalled))[-2], load_opponent(agent, 0)
    assert stalled.history[-1].name == "stop"
    while not game.over:
        game.play(player.choose(game))
    assert game.winner == 0
    assert game.scores[0] < stalled.scores[0]


@each_variant
def test_each_shipped_network_is_made_for_its_game(name, hard):
    file = shipped_file(f"{name}-{'hard' if hard else 'standard'}")
    assert file.mismatch(new_game(name, hard=hard, seed=0)) is None


def test_the_expert_is_strong_in_the_standard_games():
    assert clean(endings("expert", "patience", False, 500)).mean() >= 0.996
    expert, heuristic = (endings(agent, "quicky", False, 3000) for agent in ("expert", "heuristic"))
    assert mean_score(expert) > mean_score(heuristic)


def test_the_expert_is_far_ahead_of_the_heuristic_in_the_hard_games():
    assert clean(endings("expert", "patience", True, 1000)).mean() > 0.82
    expert, heuristic = (endings(agent, "quicky", True, 3000) for agent in ("expert", "heuristic"))
    assert mean_score(expert) > mean_score(heuristic) + 3


def test_search_improves_a_network_that_was_trained_for_another_game():
    game, unsuited = new_game("quicky", hard=True, seed=0), shipped_policy("patience-standard")
    searching = Champion(
        unsuited.network, EFFORT._replace(nodes=1, draws=25, decay=1.0, settled=2.0)
    )
    alone, helped = (play_out(game.state, [p], deals(20), 0) for p in (unsuited, searching))
    assert mean_score(helped) > mean_score(alone) + 2


def test_more_playouts_win_more_with_no_mark():
    few, many = (clean(endings(f"mcts:{n}", "patience", True, 120)).mean() for n in (3, 100))
    assert few + 0.15 < many
    assert many > 0.65  # its playouts alone win about 60%


@pytest.mark.parametrize("agent", ["easy", "medium", "level:3"])
def test_the_names_of_13_are_refused(agent):
    with pytest.raises(OpponentError, match=r"does not play quicky.*heuristic"):
        load_opponent(agent).choose(new_game("quicky", seed=0))
