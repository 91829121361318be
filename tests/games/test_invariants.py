"""What holds in every game, size and variant, checked along seeded random games."""

import copy
import os
import pickle
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from faceup.envs.render.image import render_image
from faceup.envs.render.text import render_text
from faceup.errors import FaceupError
from faceup.games import blank_state, game_at, kernels, new_game, replay
from faceup.games.cards import Card
from faceup.games.thirteen.layout import Layout, Space
from tests.games.positions import PACK, VARIANTS, patience, played, random_game, thirteen


@pytest.fixture(scope="module", params=VARIANTS, ids=str)
def games(request):
    """Four games of one variant, each as a list of its positions."""
    name, rules = request.param
    return [[game.copy() for game in random_game(name, seed, **rules)] for seed in range(4)]


def every(step, games):
    """Every `step`th position of each game, counting back from its last."""
    return [position for game in games for position in game[::-step]]


def fields(game, *without):
    names = set(game.state.dtype.names) - set(without)
    return {name: game.state[name].tolist() for name in names}


def test_cards_are_conserved(games):
    for game in every(1, games):
        state = game.state
        if game.name == "thirteen":
            piles = np.array([state["table"], state["deck"], state["discards"]])
            assert piles.min() >= 0
            assert piles.sum(axis=0).tolist() == [2] + [4 * game.rules["decks"]] * 13
            assert state["deck"].sum() == state["deck_size"]
            assert state["table"].sum() + state["spaces"].sum() == 16
        else:
            up = [Card(n + 1, suit) for suit, top in game.foundations.items() for n in range(top)]
            lying = [card for column in game.columns for card in column]
            stock = [PACK[card] for card in state["stock"][: state["stock_size"]]]
            assert sorted(map(str, up + lying + game.tens_out + stock)) == sorted(PACK)


def test_a_game_has_a_move_until_it_ends(games):
    for *playing, last in games:
        assert playing, "a deal that is over at once is dealt again"
        assert all(game.legal_moves() and game.winner is None for game in playing)
        assert last.ending in last.ENDINGS[1:]
        assert last.legal_moves() == []
        assert last.winner is not None or last.players == 1


def test_the_points_of_the_moves_add_up_to_the_scores(games):
    for first, *_, last in games:
        scores = first.scores
        for move in last.history:
            scores[move.seat] += sum(points for _, points in move.points)
        assert scores == last.scores


def test_play_accepts_exactly_the_legal_moves_and_a_refusal_changes_nothing(games):
    for game in every(40, games[:2]):
        accepted, before = [], (fields(game), game.record())
        for name in game.MOVES:
            trial = game.copy()
            try:
                accepted.append(trial.play(name).name)
            except FaceupError:
                assert (trial.states == game.states).all()
                assert trial.history == game.history
        assert accepted == game.legal_moves()
        assert (fields(game), game.record()) == before


def test_the_list_of_legal_moves_agrees_with_the_referee_everywhere(games):
    for game in every(5, games):
        allowed = [n for n in range(len(game.MOVES)) if not kernels.refusal(game.state, n)]
        assert game.over or allowed == game.legal_actions()


def test_a_record_replays_to_the_same_state(games):
    for game in every(60, games):
        again = replay(game.record())
        assert fields(again, "stream", "elevens") == fields(game, "stream", "elevens")
        assert (again.history, again.record()) == (game.history, game.record())


def test_the_kernels_play_the_same_game_as_the_python_interface(games):
    for first, *_, last in games:
        game = first.copy()
        for move in last.history:
            kernels.play(game.state, game.MOVES.index(move.name))
        assert fields(game) == fields(last)


def test_reordering_the_unseen_cards_changes_nothing_visible(games):
    for game in every(60, games):
        other = game.sample(1)
        assert other.state["stream"] != game.state["stream"]
        assert (other.legal_moves(), other.scores) == (game.legal_moves(), game.scores)
        assert render_text(other) == render_text(game)
        if not game.over:
            for action in game.legal_actions():
                foreseen = [twin.copy() for twin in (game, other)]
                for twin in foreseen:
                    kernels.begin(twin.state, action)
                assert fields(foreseen[0].sample(2)) == fields(foreseen[1].sample(2))
    game = games[0][1]
    assert (render_image(game) == render_image(game.sample(1))).all()
    assert [game.why_not(n) for n in game.MOVES] == [game.sample(1).why_not(n) for n in game.MOVES]


def test_a_sample_keeps_nothing_of_the_true_order(games):
    for game in every(60, games):
        one, other = game.sample(7), game.sample(1).sample(7)
        assert (fields(one), one.record()) == (fields(other), other.record())


@pytest.mark.parametrize(
    "duplicate", [lambda game: game.copy(), copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_a_copy_has_the_same_future_and_a_life_of_its_own(games, duplicate):
    game, last = games[0][len(games[0]) // 2 - 1], games[0][-1]
    before, twin = (fields(game), game.record()), duplicate(game)
    for move in last.history[len(game.history) :]:
        twin.play(move.name)
    assert (fields(twin), twin.record()) == (fields(last), last.record())
    assert (fields(game), game.record()) == before


@pytest.mark.parametrize("decks", [1, 2, 3, 4])
def test_the_layout_agrees_with_the_counts(decks):
    for seed in range(4):
        for game in random_game("thirteen", seed, decks=decks, players=4):
            if not game.history:
                followed = Layout(game)
            else:
                followed.follow(game.history[-1])
            for layout in (followed, Layout(game_at(game.state))):
                cards = [place for place in layout.places if isinstance(place, Card)]
                ages = [3 - layout.turns_left(at) for at in layout.places if isinstance(at, Space)]
                assert Counter(card.rank for card in cards) == counted(game.state["table"])
                assert Counter(ages) == counted(game.state["spaces"])
                assert all(n <= decks for card, n in Counter(cards).items() if card.suit)
        assert Layout(game).places == followed.places


def counted(counts):
    return Counter(dict(enumerate(counts.tolist())))


@pytest.mark.parametrize("name", ["thirteen", "patience"])
def test_a_sample_with_the_deals_own_seed_is_not_the_truth(name):
    game = new_game(name, seed=3)
    assert game.sample(3).state["stream"] != game.state["stream"]


def test_no_deal_is_over_before_its_first_move():
    state = blank_state("thirteen")
    for seed in range(4000):  # the first shuffles of 1205 and 3589 have no move
        kernels.deal(state, seed)
        assert kernels.legal_moves(state, np.empty(160, np.int64))


def assert_in_proportion(seen, shares):
    """Each outcome is within four standard errors of its share."""
    trials, whole = seen.total(), sum(shares.values())
    assert set(seen) == set(+Counter(shares))
    for outcome, share in shares.items():
        expected = trials * share / whole
        assert abs(seen[outcome] - expected) <= 4 * (expected * (1 - share / whole)) ** 0.5


def test_recall_picks_each_discarded_card_alike_and_never_a_joker():
    game = thirteen("* * J J J J 5 5 3 10 2 A 7 6 K K", "four J, 5+5+3, recall J")
    seen = Counter(game.sample(seed).play("recall").ranks[0] for seed in range(2000))
    assert_in_proportion(seen, {11: 3, 5: 2, 3: 1})


def test_fill_picks_each_card_of_the_deck_alike():
    game = thirteen("K K K J J 5 5 5 5 3 10 2 A 7 6 8", "10+3")
    fills = [game.sample(seed).play("fill").ranks for seed in range(2000)]
    for place in range(2):
        assert_in_proportion(Counter(fill[place] for fill in fills), counted(game.state["deck"]))


def test_a_sample_puts_each_unseen_card_next_alike():
    game = patience("6s | 4c 2s | 8c 8s 9s | 3s 10s 5h 4s | 7s As 5s 6h 7h", moves="draw," * 21)
    seen = Counter(str(played(game.sample(seed), "draw").waste[-1]) for seed in range(1000))
    assert_in_proportion(seen, dict.fromkeys(["4h", "8h", "9h", "10h"], 1))


def transcript():
    finished = [list(random_game(name, 9, **rules))[-1] for name, rules in VARIANTS[::5]]
    return "".join(game.record() + render_text(game) for game in finished)


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_another_process_plays_and_shows_the_same_games(hash_seed):
    script = "from tests.games.test_invariants import transcript; print(transcript(), end='')"
    other = subprocess.check_output(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": hash_seed},
        text=True,
    )
    assert other == transcript()
