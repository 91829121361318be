"""Proofs that a solo game of 13 is lost. Each is certain, though together they miss some."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

from faceup.games.cards import ACE, JACK, JOKER, KING, RANK_WORDS, TEN
from faceup.games.thirteen.game import Thirteen
from faceup.games.thirteen.moves import SET_CARDS, TARGET

_POSITIONS_TRIED = 300  # this runs on the event loop
_NUMBERS = range(ACE, TEN + 1)
_SETS_LED_BY = {
    rank: [cards for cards in SET_CARDS if cards and max(cards) == rank] for rank in _NUMBERS
}


def why_lost(game: Thirteen) -> str | None:
    """It reads only which cards are outside the discards, which the log also tells."""
    if game.players > 1 or game.over:
        return None
    left: list[int] = (game.state["table"] + game.state["deck"]).tolist()
    jokers, uses = left[JOKER], game.uses_left
    # The first of two rescues brings a discarded joker back.
    recalls = min(uses["recall"], 2 if jokers and uses["rescue"] > 1 else jokers)
    if jokers == 1 and not recalls and not uses["rescue"]:
        return "the last joker has no move left"
    for face in range(JACK, KING + 1):
        if not jokers and left[face] % 4:
            return f"no joker is left to remove the odd {RANK_WORDS[face]}"
    seen: set[tuple[int, ...]] = set()
    if any(_may_split(counts, seen) for counts in _after_recalls(left, recalls)):
        return None
    return f"the number cards can't all go in sets of {TARGET}"


def _after_recalls(left: list[int], recalls: int) -> Iterator[tuple[int, ...]]:
    """The number cards, by rank, after each choice of recalls that leaves a multiple of 13."""
    for cards in range(recalls + 1):
        for recalled in combinations_with_replacement(_NUMBERS, cards):
            counts = (0, *(left[rank] + recalled.count(rank) for rank in _NUMBERS))
            if sum(rank * count for rank, count in enumerate(counts)) % TARGET == 0:
                yield counts


def _may_split(counts: tuple[int, ...], seen: set[tuple[int, ...]]) -> bool:
    """False only if these cards certainly can't be split into sets."""
    if not any(counts) or len(seen) > _POSITIONS_TRIED:
        return True
    if counts in seen:
        return False
    seen.add(counts)
    highest = max(rank for rank in _NUMBERS if counts[rank])
    for cards in _SETS_LED_BY[highest]:
        rest = tuple(count - cards.count(rank) for rank, count in enumerate(counts))
        if min(rest) >= 0 and _may_split(rest, seen):
            return True
    return False
