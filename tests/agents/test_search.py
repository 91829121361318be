"""The search that plays 13 where no network has learnt the rules."""

import numpy as np
import pytest

from benchmarks.any_rules import GRID, drawn_rules
from faceup.agents import load_opponent
from faceup.agents.opponent_file import ALWAYS, read_opponent_file
from faceup.errors import OpponentError
from faceup.games import GameArray, from_position, new_game
from tests.agents.helpers import exact_values, positions_of, untrained_file, win_rate
from tests.games.positions import random_rules


@pytest.mark.parametrize(
    ("rules", "deals"),
    [({"table_size": 20}, 25), ({"table_size": 25, "decks": 2}, 12), ({"recall_limit": 0}, 25)],
    ids=str,
)
def test_where_skill_counts_it_is_far_ahead_of_a_plain_search(rules, deals):
    assert win_rate("expert", "mcts:200", deals, **rules) > 0.65


def test_over_the_benchmarks_rules_it_wins_more_than_its_share():
    """A few games of each of those with one deck. An even player would lead by 0 ± 0.04."""
    every = [{"players": 2, "decks": 1} | rules for rules in (*GRID, *map(drawn_rules, range(20)))]
    short = [rules for rules in every if rules["players"] > 1 and rules["decks"] == 1]
    leads = [win_rate("expert", "mcts:200", 3, **rules) - 1 / rules["players"] for rules in short]
    assert np.mean(leads) > 0.08


def test_alone_it_plays_for_a_remainder():
    rules = {"players": 1, "solo_win": "remainder"}
    expert, greedy = (win_rate(agent, "greedy", 80, **rules) for agent in ("expert", "greedy"))
    assert expert > greedy + 0.1


@pytest.mark.parametrize("rules", [{"table_size": 22}, {"table_size": 22, "winner": "points"}])
def test_its_last_moves_give_almost_nothing_away(rules):
    expert, regrets = load_opponent("expert"), []
    for seed in range(15):
        for game in positions_of("13", seed, "heuristic", players=2, **rules):
            moves = game.legal_actions()
            if game.state["deck_size"] < 3 and (exact := exact_values(game.state, moves, 5000)):
                regrets.append(max(exact) - exact[game.legal_moves().index(expert.choose(game))])
    assert len(regrets) > 80
    assert np.mean(regrets) < 0.01


def test_it_sees_that_a_rule_of_thumb_would_lose():
    """A playout always fills, which here would bring a face that the mover can't pay for."""
    position = {"table": "10 9 8 7 6 5 4 3 2 A", "discards": "10 9 8 5 4 3", "set_made": True}
    game = from_position(position | {"turn": 5, "face_penalty": 10_000})
    assert load_opponent("expert").choose(game) == "end"


@pytest.mark.parametrize("seed", range(8))
def test_it_sees_no_undrawn_card_and_advises_the_move_that_it_makes(seed):
    expert = load_opponent("expert")
    for game in list(positions_of("13", seed, **random_rules(seed, table_size=18)))[::9]:
        advice = expert.advise(game)
        assert advice == load_opponent("expert").advise(game.sample(seed))
        assert all(0 <= each.value <= 1 for each in advice)
        assert advice[0].move == expert.choose(game) or advice[0].value == 0


def test_it_values_afterstates_and_finished_games():
    rules = {"players": 3, "table_size": 20}
    *_, last = games = list(positions_of("13", 0, **rules))
    afterstates = [game.afterstate(move) for game in games[::5] for move in game.legal_moves()[-2:]]
    assert any(each.pending for each in afterstates)
    while not last.over:
        last.play(last.legal_moves()[0])
    values = load_opponent("expert").values(GameArray([*afterstates, last]))
    assert values.sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert values[-1] == pytest.approx(last.results, abs=1e-4)


@pytest.mark.parametrize(
    ("rules", "searches"),
    [
        ({}, False),
        ({"players": 4, "decks": 4}, False),
        ({"winner": "points", "head_start": 160}, False),
        ({"table_size": 17}, True),
        ({"players": 1, "recall_limit": 1}, True),
    ],
)
def test_a_network_plays_alone_only_the_rules_that_it_has_learnt(rules, searches):
    game = new_game("13", **{"players": 2} | rules)
    assert load_opponent("expert").policy(game).searches == searches


def test_a_file_keeps_its_search_and_an_unknown_one_is_refused(tmp_path):
    game = new_game("13", players=2, table_size=20)
    untrained_file(game).with_search(ALWAYS).write(path := tmp_path / "opponent.safetensors")
    assert load_opponent(path).policy(game).searches
    with pytest.raises(OpponentError, match="table_size 20, not 16"):
        load_opponent(path).policy(new_game("13", players=2))
    untrained_file(game).with_search("deeper").write(path)
    with pytest.raises(OpponentError, match="'deeper', is unknown"):
        read_opponent_file(path)


def test_a_network_that_has_gone_is_named_with_its_successor():
    with pytest.raises(OpponentError, match="no longer comes with faceup; use `expert`"):
        load_opponent("thirteen-long")
