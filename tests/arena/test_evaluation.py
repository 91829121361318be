import time

import numba
import numpy as np
import pytest

from faceup.agents import Policy, PolicyAgent, load_opponent
from faceup.agents.asking import SeatedAgent
from faceup.agents.runner import play_out
from faceup.arena import evaluate, held_out_deals
from faceup.arena.deals import Variant
from faceup.arena.entrants import load_for
from faceup.errors import IllegalMoveError, OpponentError
from faceup.games import new_game
from tests.arena.agents import First, Raises, Reseeded, Says, Stateful, Unseeded, untimed

VARIANTS = [
    Variant.of("thirteen"),
    Variant.of("thirteen", players=4, decks=2),
    Variant.of("patience", hard=True),
    Variant.of("quicky", shuffle="elevens"),
]


class Spy(First):
    def __init__(self):
        self.views = []

    def choose(self, game):
        self.views.append(game)
        return super().choose(game)


def play_by_hand(game, agents):
    while not game.over:
        game.play(agents[game.seat].choose(game))
    return game


@pytest.mark.parametrize("players", [2, 3, 4])
def test_each_deal_is_played_from_every_seat(players):
    ours, theirs = load_opponent("heuristic"), First()
    played = [
        (seat, play_by_hand(new_game("13", players=players, seed=deal), lineup))
        for deal in held_out_deals(12, seed=5)
        for seat in range(players)
        for lineup in [[theirs] * seat + [ours] + [theirs] * (players - 1 - seat)]
    ]
    result = evaluate("13", ours, theirs, games=12 * players - 1, seed=5, players=players)
    assert result.games == 12 * players
    assert result.win_rate.value == pytest.approx(np.mean([g.winner == s for s, g in played]))
    assert result.mean_score.value == pytest.approx(np.mean([g.scores[s] for s, g in played]))
    table = result.mean_score.value + (players - 1) * result.vs.mean_score.value
    assert table == pytest.approx(np.mean([sum(game.scores) for _, game in played]))


def test_solo_agents_are_compared_deal_by_deal():
    result = evaluate("patience", "heuristic", "greedy", games=40, hard=True)
    for side in result, result.vs:
        agent = [load_opponent(side.agent)]
        games = [
            play_by_hand(new_game("patience", hard=True, seed=deal), agent)
            for deal in held_out_deals(40)
        ]
        clean = np.mean([game.winner == 0 and game.marks == 0 for game in games])
        assert side.clean_win_rate.value == pytest.approx(clean)
        assert side.mean_marks.value == pytest.approx(np.mean([game.marks for game in games]))
    for name, gap in result.difference.items():
        assert gap.value == pytest.approx(
            getattr(result, name).value - getattr(result.vs, name).value
        )
    assert evaluate("quicky", "random", "random", games=20).difference["mean_score"].value == 0


@pytest.mark.parametrize("agent", ["random", "heuristic"])
@pytest.mark.parametrize("players", [2, 3])
def test_equal_agents_come_out_equal(agent, players):
    rate = evaluate("13", agent, agent, games=60, players=players).win_rate
    assert rate.low < rate.value == pytest.approx(1 / players)
    assert rate.value < rate.high


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_a_batch_plays_the_same_games_as_one_at_a_time(variant):
    names = ["random", "heuristic", "greedy", "random"][: variant.players]
    seats, deals = [load_for(name, variant).seated(variant) for name in names], held_out_deals(6)
    finals = play_out(variant.blank(), seats, deals)
    assert all(play_out(variant.blank(), seats, [d])[0] == finals[n] for n, d in enumerate(deals))


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_an_agent_sees_only_fresh_samples(variant):
    spy, true = Spy(), variant.deal()
    play_out(variant.blank(), [SeatedAgent(spy, true)] * variant.players, held_out_deals(1))
    streams = [int(view.state["stream"]) for view in [true, *spy.views]]
    assert len(set(streams)) == len(streams) > 2
    assert spy.views[0].legal_moves() == true.legal_moves()
    if variant.game != "thirteen":
        assert spy.views[0].record() != true.record()


def test_our_own_policies_see_only_samples_too():
    streams, greedy = set(), load_opponent("greedy").policy(new_game("13", players=2))

    class Peeks(Policy):
        def act(self, states, seeds):
            streams.update(states["stream"].tolist(), seeds.tolist())
            return greedy.act(states, seeds)

    evaluate("13", PolicyAgent("peeks", lambda _: Peeks()), games=20)
    true = {int(new_game("13", seed=deal).state["stream"]) for deal in held_out_deals(10)}
    assert len(streams) > 100
    assert not streams & {*true, *held_out_deals(10)}


@pytest.mark.parametrize("answer", ["end", "nonsense", None, 109, ["fill"]])
def test_an_illegal_move_raises(answer):
    with pytest.raises(IllegalMoveError, match=r"Says chose .* at move 1 of the deal with seed 46"):
        evaluate("13", Says(answer), games=2)


def test_an_agent_may_not_pick_its_cards_or_stop_the_clock():
    class Picks(First):
        def choose(self, game):
            return game.copy().play(super().choose(game)).line

    with pytest.raises(IllegalMoveError, match=r"chose 'fill \w"):
        evaluate("13", Picks(), games=2)
    with pytest.raises(IllegalMoveError, match="chose 'time'"):
        evaluate("patience", Says("time"), games=1)


@pytest.mark.parametrize("action", [-1, 109, 110])
def test_a_broken_policy_never_reaches_the_rules(action):
    class Broken(Policy):
        def act(self, states, seeds):
            return np.full(len(states), action)

    with pytest.raises(IllegalMoveError, match="broken chose"):
        evaluate("13", PolicyAgent("broken", lambda _: Broken()), games=4)


def test_an_agents_error_is_named_and_kept():
    with pytest.raises(OpponentError, match="Raises raised RuntimeError") as raised:
        evaluate("13", "random", Raises(), games=2)
    assert isinstance(raised.value.__cause__, RuntimeError)


@pytest.mark.parametrize(
    "agent", ["random", Unseeded(), "tests.arena.agents:Stateful", "tests.arena.agents:stateful"]
)
def test_results_are_the_same_for_any_number_of_workers(agent, pool):
    here, there = (evaluate("13", agent, games=48, workers=workers) for workers in (1, pool))
    assert untimed(here.as_dict()) == untimed(there.as_dict())


@pytest.mark.parametrize("seat", ["agent", "vs"])
def test_an_agent_whose_luck_is_its_own_is_said_not_to_repeat(seat, caplog):
    others = {"agent": "greedy", "vs": "greedy", "games": 32}
    assert evaluate("13", **others | {seat: Reseeded()}).repeats
    assert not caplog.text
    assert evaluate("13", **others | {seat: Stateful()}).as_dict()["repeats"] is False
    assert "Stateful played the same deal in two ways" in caplog.text


def test_a_moves_time_leaves_out_loading_and_compiling(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "thread_time", lambda: clock[0])

    class Slow(Spy):
        def choose(self, game):
            if len(self.views) == 3:
                numba.njit(lambda: 0)()
            clock[0] += 60 if len(self.views) in (0, 3) else 0.002
            return super().choose(game)

    result = evaluate("13", Slow(), games=4)
    assert (result.ms_per_move, result.vs.ms_per_move) == pytest.approx((2, 0))


def test_a_file_for_other_rules_is_refused(network_file):
    with pytest.raises(OpponentError, match="players 2, not 3"):
        evaluate("13", network_file(), players=3)
