"""The mask of useful moves: it is sound, and everything that shows a network a mask shows it."""

import random
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from faceup import FaceupError
from faceup.agents import BatchAgent, load_opponent
from faceup.agents.patience.solver import solve
from faceup.arena import dataset, evaluate
from faceup.envs import observe
from faceup.games import GameArray, new_game, positions, replay_file
from faceup.games.patience.rules import POOL
from faceup.games.patience.useful import IDLE_PASSES
from tests.games.patience_deals import along_a_game, each_variant


def positions_of_any_play(name, hard, games):
    """Random legal moves lead to positions that useful moves never would."""
    for seed in range(games):
        yield from along_a_game(name, hard, seed, "random")
        yield from along_a_game(name, hard, seed, "heuristic")


@each_variant
def test_there_is_always_one_and_each_is_legal(name, hard):
    for game in positions_of_any_play(name, hard, 3):
        useful = game.useful_moves()
        assert useful
        assert useful == [move for move in game.legal_moves() if move in useful]
        assert "stop" not in useful or useful == ["stop"]


@each_variant
def test_no_choice_of_moves_between_two_draws_goes_round_in_a_circle(name, hard):
    """Every line of the runs' moves is followed to its end, which a circle would not have.

    No card comes back from a foundation or to the waste, so those moves are in no circle.
    """
    games = GameArray(positions_of_any_play(name, hard, 6))
    turns_the_pool = np.isin(games[0].MOVES, ["draw", "flip"])
    for _ in range(30):
        rows, actions = np.nonzero(observe(games)[1] & ~turns_the_pool)
        before, after = games[rows], games[rows].play(actions)
        same = [before.states[pile] == after.states[pile] for pile in ("up", "in_stock")]
        games = after[np.all(same, axis=0) & ~after.over]
        if not len(games):
            return
        known = np.char.add(games.keys(cards_only=True), games.states["shifted"].astype(bytes))
        _, distinct = np.unique(known, return_index=True)
        games = games[distinct]
    pytest.fail("some line goes on and on")


@each_variant
@pytest.mark.parametrize("seed", range(3))
def test_any_fixed_order_of_preference_ends_the_game_and_repeats_no_position(name, hard, seed):
    """Such a player is what a network's favourite moves are. Half of them turn the pool first."""
    chance, count = np.random.default_rng(seed), 200
    games = GameArray.new(name, count, seed=seed * count, hard=hard, limit=None)
    liking, numbers, seen = 1 + chance.random((count, 159)), np.arange(count), set()
    liking[::2, -3:] += 1
    for _ in range(500):
        marks = games.states["marks"].tolist()
        now = set(zip(numbers.tolist(), marks, games.keys(cards_only=True), strict=True))
        assert not now & seen
        seen |= now
        games = games.play((observe(games)[1] * liking[numbers]).argmax(axis=1))
        if games.over.all():
            return
        games, numbers = games[~games.over], numbers[~games.over]
    pytest.fail("a game goes on and on")


@each_variant
def test_the_unseen_cards_change_nothing(name, hard):
    games = GameArray(positions_of_any_play(name, hard, 6))
    for seed in range(5):
        other = games.sample(seed)
        assert (other.states["stock"] != games.states["stock"]).any()
        assert np.array_equal(observe(other)[1], observe(games)[1])


@pytest.mark.parametrize("hard", [False, True])
def test_the_solver_wins_as_often_when_it_is_held_to_them(hard):
    games = [new_game("patience", hard=hard, seed=seed) for seed in range(150)]
    winnable = [game for game in games if solve(game, 10_000, max_marks=0)]
    held = [solve(game, 200_000, max_marks=0, mask="useful") for game in winnable]
    assert len(winnable) > 130
    assert np.mean(list(map(bool, held))) >= 0.99
    for won in [solution.game for solution in held if solution][:10]:
        for game, played in zip(positions(won), won.history, strict=False):
            assert played.name in game.useful_moves()


def test_in_13_every_legal_move_is_useful():
    game = new_game("thirteen", players=2, seed=0)
    while not game.over:
        assert game.useful_moves() == game.legal_moves()
        game.play(game.legal_moves()[0])
    assert game.useful_moves() == []


@pytest.mark.parametrize("env_id", ["faceup/Patience-v1", "faceup/Quicky-v1"])
@pytest.mark.parametrize("asked", [{}, {"mask": "legal"}], ids=str)
def test_envs_and_observe_show_the_mask_that_is_asked_for_and_take_any_legal_move(env_id, asked):
    env, batch = (make(env_id, illegal="raise", **asked) for make in (gym.make, gym.make_vec))
    (_, info), (_, infos) = env.reset(seed=0), batch.reset(seed=0)
    chance, unmasked = np.random.default_rng(0), 0
    while not info["ending"]:
        game = env.game
        masks = info["action_mask"], env.action_masks(), observe(game, **asked)[1]
        for mask in *masks, infos["action_mask"][0], batch.action_masks()[0]:
            wanted = game.legal_actions() if asked else game.useful_actions()
            assert np.flatnonzero(mask).tolist() == wanted
        action = int(chance.choice(game.legal_actions()))
        unmasked += action not in game.useful_actions()
        info, infos = env.step(action)[-1], batch.step([action])[-1]
    assert unmasked
    assert not info["action_mask"].any()


def test_a_function_is_shown_them_unless_it_asks_for_every_legal_move():
    def first_move(observations, masks):
        return masks.argmax(axis=1)

    useful, legal = (BatchAgent(first_move, **asked) for asked in ({}, {"mask": "legal"}))
    result = evaluate("patience", useful, legal, games=40, hard=True)
    assert result.endings == {"cleared": 40, "stuck": 0, "stopped": 0, "time": 0}
    assert result.vs.endings["time"] > 30  # it moves a run to and fro
    assert result.as_dict()["vs"]["endings"] == result.vs.endings


@pytest.mark.parametrize("agent", ["expert", "random"])
def test_a_dataset_has_them_and_the_move_that_was_made(agent):
    useful, legal = (
        dataset("patience", agent, games=3, values=False, **asked)
        for asked in ({}, {"mask": "legal"})
    )
    masks = useful["action_masks"]
    assert masks[np.arange(len(masks)), useful["actions"]].all()
    assert (masks <= legal["action_masks"]).all()
    assert masks.sum() < 0.8 * legal["action_masks"].sum()


@pytest.mark.parametrize(
    "call",
    [
        lambda mask: gym.make("faceup/Patience-v1", mask=mask),
        lambda mask: observe(new_game("patience"), mask=mask),
        lambda mask: BatchAgent(max, mask=mask),
        lambda mask: dataset("patience", "greedy", games=1, mask=mask),
        lambda mask: solve(new_game("patience"), mask=mask),
    ],
)
@pytest.mark.parametrize("mask", ["all", True, None])
def test_another_mask_is_refused(call, mask):
    with pytest.raises(FaceupError, match="mask"):
        call(mask)


@pytest.mark.parametrize(("number", "best"), [(1, 10), (2, 40), (3, 38)])
def test_a_detour_reaches_the_best_ending_and_champion_finds_it(number, best):
    game = replay_file(Path(__file__).with_name("data") / f"mask-{number}.txt")
    assert solve(game).best_score == solve(game, mask="useful").best_score == best
    champion = load_opponent("champion", seed=0)
    assert champion.advise(game)[0].exact
    while not game.over:
        game.play(champion.choose(game))
    assert game.scores == [best]


def after_careless_play(seed):
    """A game as its last card is drawn, or after a few more passes that were nearly all draws."""
    chance = random.Random(seed)
    name, hard = chance.choice(["patience", "quicky"]), chance.random() < 0.7
    game = new_game(name, seed=seed, hard=hard, limit=None)
    marks = chance.choice([0, 0, 0, 4]) if name == "patience" else 0
    any_move, draws = chance.choice([0, 0.1, 0.5]), 0.85 if marks else chance.choice([0, 0.5])
    while not game.over and (game.state["unseen"] or game.marks < marks):
        moves = game.legal_moves() if chance.random() < any_move else game.useful_moves()
        turn = "draw" if game.pool_size else "flip"
        game.play(turn if chance.random() < draws else chance.choice(moves))
    return game


def test_they_never_cost_the_best_ending():
    compared = 0
    for seed in range(3000):
        game = after_careless_play(seed)
        if game.over or game.state["idle_passes"] >= IDLE_PASSES - 1:
            continue
        if (free := solve(game, 5000)).proved:
            assert solve(game, 100_000, mask="useful").best_score == free.best_score, seed
            compared += 1
    assert compared > 2500


def test_cards_come_before_the_pool_only_after_idle_passes():
    idle, busy = (new_game("patience", seed=3, limit=None) for _ in range(2))
    for game in idle, busy:
        while game.marks < IDLE_PASSES:
            passed = POOL - game.pool_size - len(game.waste)
            from_waste = [
                m for m in game.useful_moves() if game.waste and m.startswith(str(game.waste[-1]))
            ]
            plays = game is busy and passed == game.marks and from_waste
            game.play(from_waste[0] if plays else "draw" if game.pool_size else "flip")
        while len(game.useful_moves()) == 1 and game.useful_moves()[0].endswith("up"):
            game.play(game.useful_moves()[0])
    assert "draw" not in idle.useful_moves()
    assert "draw" in busy.useful_moves()
    assert len(busy.useful_moves()) > 1
