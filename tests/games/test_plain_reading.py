"""The kernels work on bits and keep running totals. Here the cards themselves are looked at."""

from collections import Counter
from itertools import pairwise

import pytest

from faceup.games.cards import RANK_NAMES
from tests.games.positions import random_game


def goes_on(card, other):
    return card.red == other.red and card.rank + 1 == other.rank


def card_moves(game, from_waste):
    """What the column cards could do, and these cards if each were on top of the waste."""
    columns = game.columns
    uncovered = [column[-1] for column in columns if column]
    runs = [
        card
        for column in columns
        for place, card in enumerate(column)
        if all(goes_on(upper, lower) for lower, upper in pairwise(column[place:]))
    ]
    moves = {f"{card} out" for card in uncovered if card.rank == 10}
    for card in uncovered + from_waste:
        if card.rank == game.foundations[card.suit] + 1:
            moves.add(f"{card} up")
    for card in runs + from_waste:
        moves |= {f"{card} on {other}" for other in uncovered if goes_on(card, other)}
        opens = card.rank == 10 and len(columns) < 7
        takes = [] in columns and (card in runs or not game.rules["hard"])
        if (opens or takes) and [card] not in (column[:1] for column in columns):
            moves.add(f"{card} alone")
    return moves


@pytest.mark.parametrize("name", ["patience", "quicky"])
@pytest.mark.parametrize("hard", [False, True])
def test_patience_offers_the_moves_that_its_cards_allow(name, hard):
    for seed in range(15):
        for game in random_game(name, seed, hard=hard):
            if not game.over:
                offered = set(game.legal_moves()) - {"draw", "flip", "stop"}
                assert offered == card_moves(game, game.waste[-1:])
            elif game.ending == "stuck":
                assert not card_moves(game, game.waste if name == "patience" else game.waste[-1:])


@pytest.mark.parametrize("decks", [1, 4])
def test_13_offers_the_sets_that_lie_on_the_table(decks):
    for seed in range(5):
        for game in random_game("thirteen", seed, decks=decks, players=4):
            if not game.over and not game.state["set_made"]:
                lying = Counter(dict(zip(RANK_NAMES, game.state["table"].tolist(), strict=True)))
                sets = [name for name in game.MOVES[:97] if Counter(name.split("+")) <= lying]
                assert sets == [name for name in game.legal_moves() if "+" in name]
