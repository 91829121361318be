"""What holds in every game, size and variant, checked along seeded random games."""

import os
import subprocess
import sys
from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np
import pytest

from faceup.envs.render.text import render_text
from faceup.games import blank_state, game_at, kernels, new_game
from faceup.games.cards import Card
from faceup.games.thirteen.layout import Layout, Space
from faceup.testing import check_game
from tests.games.positions import PACK, VARIANTS, patience, played, random_game, thirteen


@pytest.fixture(scope="module", params=VARIANTS, ids=str)
def games(request):
    """Four games of one variant, each as a list of its positions."""
    name, rules = request.param
    return [[game.copy() for game in random_game(name, seed, **rules)] for seed in range(4)]


def test_cards_are_conserved(games):
    for game in chain(*games):
        state = game.state
        if game.name == "thirteen":
            piles = np.array([state["table"], state["deck"], state["discards"]])
            assert piles.min() >= 0
            assert piles.sum(axis=0).tolist() == [2] + [4 * game.rules["decks"]] * 13
            assert state["deck"].sum() == state["deck_size"]
            assert state["table"].sum() + state["spaces"].sum() == game.rules["table_size"]
        else:
            up = [Card(n + 1, suit) for suit, top in game.foundations.items() for n in range(top)]
            lying = [card for column in game.columns for card in column]
            stock = [PACK[card] for card in state["stock"][: state["stock_size"]]]
            assert sorted(map(str, up + lying + game.tens_out + stock)) == sorted(PACK)


@pytest.mark.parametrize(("name", "rules"), VARIANTS, ids=str)
def test_the_shared_invariants_hold(name, rules):
    check_game(name, games=3, **rules)


@pytest.mark.parametrize("decks", [1, 2, 3, 4])
def test_the_layout_agrees_with_the_counts(decks):
    for seed in range(4):
        for game in random_game("thirteen", seed, decks=decks, players=4):
            if not game.history:
                followed = Layout(game)
            else:
                followed.show_move(game.history[-1])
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
