"""Agents that keep a state, and the observation that lets them count the cards."""

import copy

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import RecurrentPPO

from faceup import FaceupError
from faceup.agents import BatchAgent, load_opponent
from faceup.agents.asking import SeatedAgent, Seeds
from faceup.arena import evaluate
from faceup.envs import observe, thirteen_v1
from faceup.games import GameArray, from_position, new_game, positions, replay
from tests.envs.helpers import DUEL, SELF_PLAY, assert_same, legal_action

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

DISCARDED, RETURNED = slice(99, 113), slice(113, 127)


def change_in(observations, decks=1):
    return np.rint(4 * decks * (observations[..., DISCARDED] - observations[..., RETURNED]))


@pytest.mark.parametrize("env_id", [DUEL, SELF_PLAY])
def test_the_discards_can_be_rebuilt_from_what_each_seat_is_shown(env_id):
    env = gym.make(env_id, memory="recent", players=3, decks=2)
    chance, returned = np.random.default_rng(0), 0
    assert env.observation_slices["discarded"] == DISCARDED
    for seed in range(10):
        (seen, info), counted, over = env.reset(seed=seed), np.zeros((3, 14)), False
        while not over:
            counted[info["seat"]] += change_in(seen, decks=2)
            assert counted[info["seat"]].tolist() == env.game.state["discards"].tolist()
            assert seen in env.observation_space
            returned += seen[RETURNED].any()
            action = 0 if chance.random() < 0.05 else legal_action(info["action_mask"], chance)
            seen, _, over, _, info = env.step(action)
    assert returned


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_batch_shows_the_same_as_single_envs(mode):
    options = {"memory": "recent", "opponent": BatchAgent(by_count, initial_state=0)}
    ours = gym.make_vec(DUEL, 3, autoreset_mode=mode, **options)
    theirs = gym.make_vec(DUEL, 3, "sync", {"autoreset_mode": mode}, **options)
    assert_same(ours.reset(seed=0), theirs.reset(seed=0))
    for number in range(90):
        ours = copy.deepcopy(ours) if number == 40 else ours
        actions = ours.action_masks().argmax(1)
        assert_same(ours.step(actions), theirs.step(actions))


def test_pettingzoo_shows_a_waiting_seat_what_the_mover_took():
    env = thirteen_v1.env(memory="recent")
    env.reset(seed=0)
    env.step(env.observe("player_0")["action_mask"].argmax())
    assert change_in(env.observe("player_1")["observation"]) @ np.arange(14) == 13


def by_count(observations, masks, counts):
    """Its nth move of a game is the nth legal one, counting round."""
    return (masks.cumsum(1) > (counts % masks.sum(1))[:, None]).argmax(1), counts + 1


class ByHistory:
    """The same moves as `by_count`, with no state."""

    def choose(self, game):
        made = sum(move.seat == game.seat for move in game.history)
        return (legal := game.legal_actions())[made % len(legal)]


@pytest.fixture(scope="module")
def onnx_file(tmp_path_factory):
    class Counting(torch.nn.Module):
        def forward(self, observation, action_mask, state):
            place = state % action_mask.sum(1, keepdim=True)
            logits = (action_mask.long().cumsum(1) == place + 1).float() + 0 * observation[:, :1]
            return logits, state + 1

    path = tmp_path_factory.mktemp("onnx") / "counting.onnx"
    torch.onnx.export(
        Counting(),
        (torch.zeros(2, 127), torch.ones(2, 110, dtype=torch.bool), torch.zeros(2, 1).long()),
        path,
        input_names=(names := ["observation", "action_mask", "state"]),
        output_names=["logits", "next_state"],
        dynamic_axes={name: {0: "N"} for name in names},
        dynamo=False,  # the newer exporter takes many seconds
    )
    return path


@pytest.fixture(params=["function", "onnx"])
def counting(request):
    if request.param == "onnx":
        return load_opponent(request.getfixturevalue("onnx_file"))
    return BatchAgent(by_count, initial_state=0)


def test_a_state_is_kept_for_each_game_and_seat_in_an_evaluation(counting):
    ours, theirs = (
        evaluate("13", "greedy", vs, games=30, players=3) for vs in (counting, ByHistory())
    )
    assert (ours.mean_score, ours.vs.mean_score) == (theirs.mean_score, theirs.vs.mean_score)


def test_in_a_league_too_though_the_pool_changes(counting):
    batches = [gym.make_vec(DUEL, 4, opponent=vs, players=3) for vs in (counting, ByHistory())]
    assert_same(*(batch.reset(seed=0) for batch in batches))
    for number in range(60):
        for batch in batches if number == 5 else ():
            batch.set_opponents(["greedy", batch.opponent])
        actions = batches[0].action_masks().argmax(1)
        assert_same(*(batch.step(actions) for batch in batches))


def test_a_caller_that_keeps_nothing_gets_the_same_moves_in_any_order(counting):
    game = new_game("13", players=2, seed=3)
    while not game.over:
        game.play(ByHistory().choose(game))
    unfinished = list(positions(game))[:-1]
    for position in [*unfinished[::-3], *unfinished]:
        wanted = ByHistory().choose(position)
        assert (
            SeatedAgent(counting, position).ask(position, Seeds(0, 0)) == wanted
        )  # as at the table
        assert counting.choose(replay(position.record())) == game.MOVES[wanted]


def test_a_record_that_an_env_takes_up_is_shown_to_its_opponent(counting):
    game = new_game("13", players=2, seed=3)
    for _ in range(9):
        game.play(ByHistory().choose(game))
    envs = [gym.make(DUEL, opponent=vs) for vs in (counting, ByHistory())]
    assert_same(*(env.reset(seed=0, options={"record": game}) for env in envs))
    while not envs[0].unwrapped.game.over:
        action = envs[0].action_masks().argmax()
        assert_same(*(env.step(action) for env in envs))


def test_it_is_refused_a_game_that_has_begun_and_has_no_history(counting):
    game = new_game("13", players=2, seed=3)
    assert counting.act(GameArray([game])).tolist() == [ByHistory().choose(game)]
    game.play(game.legal_moves()[0])
    env = gym.make(DUEL, opponent=counting)
    for ask in (
        lambda: counting.act(GameArray([game])),
        lambda: counting.choose(from_position(game.position())),
        lambda: env.reset(options={"position": game.position()}),
    ):
        with pytest.raises(FaceupError, match="needs the game so far"):
            ask()


def test_an_agent_can_count_the_discards_in_its_state():
    def count(observations, masks, counted):
        totals.append(counted := counted + change_in(observations))
        return masks.argmax(1), counted

    totals, game = [], new_game("13", players=2, seed=1)
    agent = BatchAgent(count, memory="recent", initial_state=np.zeros(14))
    while not game.over:
        move = agent.choose(game)
        assert totals[-1].tolist() == [game.state["discards"].tolist()]
        game.play(move)
    assert len(totals) == len(game.history)


def test_a_recurrent_model_makes_the_moves_that_it_prefers_with_its_own_state():
    env = gym.make(DUEL, memory="recent", seat=0)
    shape = {"lstm_hidden_size": 8, "n_lstm_layers": 2}
    model = RecurrentPPO("MlpLstmPolicy", env, policy_kwargs=shape, seed=0)
    for parameter in model.policy.lstm_actor.parameters():
        parameter.data *= 10  # so that its state sways its moves
    played = gym.make(DUEL, opponent=model, seat=1)
    played.reset(seed=0)
    while not played.step(played.action_masks().argmax())[2]:
        pass
    state, noted, policy = torch.zeros(2, 2, 1, 8), 0, model.policy
    for position, move in zip(positions(played.game), played.game.history, strict=False):
        if move.seat == 0:
            seen, mask = observe(position, memory=False)
            change, noted = (position.state["discards"] - noted) / 4, position.state["discards"]
            seen = torch.tensor(np.hstack([seen, change.clip(0), (-change).clip(0)]))[None].float()
            odds, state = policy.get_distribution(seen, tuple(state), torch.zeros(1))
            logits = odds.distribution.logits[0].detach().numpy()
            assert move.name == position.MOVES[np.where(mask, logits, -np.inf).argmax()]


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda seen, masks, states: masks.argmax(1), "both actions and states"),
        (lambda seen, masks, states: (masks.argmax(1), states[:, 0]), r"expected int64 \[\d+, 2\]"),
        (lambda seen, masks, states: (masks.argmax(1), states + 0.5), "are float64"),
    ],
)
def test_a_state_that_would_not_be_kept_whole_is_refused(act, cause):
    with pytest.raises(FaceupError, match=cause):
        evaluate("13", BatchAgent(act, initial_state=[0, 0]), games=2)


def test_an_initial_state_must_be_numbers():
    with pytest.raises(FaceupError, match="array of numbers"):
        BatchAgent(by_count, initial_state="none")
