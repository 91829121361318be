import copy
import pickle

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment

from benchmarks.open_spiel_bot import OpenSpielMcts
from faceup.arena import evaluate
from faceup.envs import observe
from faceup.envs.open_spiel import state_of
from faceup.errors import FaceupError
from faceup.games import new_game
from tests.games.positions import random_rules
from tests.manual import ROOT, blocks


@pytest.mark.parametrize(
    "rules", ["", "(players=1)", "(players=3,pair_limit=0)", "(players=4,decks=4,face_points=card)"]
)
def test_openspiels_own_random_simulation(rules):
    game = pyspiel.load_game(f"faceup_thirteen{rules}")
    pyspiel.random_sim_test(game, num_sims=3, serialize=True, verbose=False)


@pytest.mark.parametrize("seed", range(6))
def test_and_under_random_rules(seed):
    game = pyspiel.load_game("faceup_thirteen", new_game("13", **random_rules(seed)).rules)
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)


@pytest.mark.parametrize("players", [1, 2, 4])
def test_it_is_the_same_game(players):
    chance = np.random.default_rng(players)
    for seed in range(10):
        game = new_game("13", seed=seed, **random_rules(seed, players=players))
        state = pyspiel.load_game("faceup_thirteen", game.rules).new_initial_state()
        ranks = game.board
        while True:
            for rank in ranks:
                assert sum(odds for _, odds in state.chance_outcomes()) == pytest.approx(1)
                state.apply_action(rank)
            if game.over:
                break
            assert (state.current_player(), state.legal_actions()) == (
                game.seat,
                game.legal_actions(),
            )
            assert state.observation_tensor() == observe(game)[0].tolist()
            assert state.game().key() == state_of(game).game().key() == game.key()
            state.apply_action(action := int(chance.choice(game.legal_actions())))
            ranks = game.play(action).ranks
        assert [gain == 1 for gain in state.returns()] == [n == game.winner for n in range(players)]


def test_an_illegal_action_never_reaches_a_kernel():
    state = pyspiel.load_game("faceup_thirteen").new_initial_state()
    for position, action in (state, 14), (state_of(new_game("13", seed=0)), 109):
        with pytest.raises(FaceupError):
            position.apply_action(action)


def test_its_rl_environment_plays_to_the_end():
    env = rl_environment.Environment("faceup_thirteen")
    step = env.reset()
    while not step.last():
        step = env.step(step.observations["legal_actions"][step.current_player()][:1])
    assert sorted(step.rewards) == [-1, 1]


def test_its_mcts_bot_plays_in_the_arena_and_beats_a_beginner():
    assert evaluate("thirteen", OpenSpielMcts(10), "level:1", games=16).win_rate.value > 0.5


def test_positions_with_no_history_have_information_states_of_their_own():
    states = [state_of(new_game("13", players=2, seed=seed)) for seed in (0, 1, 2, 0)]
    assert len({state.information_state_string(0) for state in states}) == 3


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_game_and_a_state_survive_copying(duplicate):
    game = duplicate(pyspiel.load_game("faceup_thirteen(players=3,decks=2)"))
    assert game.new_initial_state().game().rules == new_game("13", players=3, decks=2).rules
    state = state_of(new_game("13", players=2, seed=0))
    twin = duplicate(state)
    for each in state, twin:
        each.apply_action(each.legal_actions()[0])
    assert twin.observation_tensor(0) == state.observation_tensor(0)


def test_the_manuals_example_runs():
    (example,) = blocks(ROOT / "docs" / "search.md", "python", ["not run"])
    exec(example, names := {})
    assert names["game"].num_players() == 2
