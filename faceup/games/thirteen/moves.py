"""The 110 moves of 13: 97 sets, fewest cards first, and then the rest."""

from collections.abc import Iterator

import numpy as np

from faceup.games.cards import JACK, KING, RANK_NAMES, TEN

TARGET = 13
MOST_OF_A_RANK = 16  # with four decks
RANKS = KING + 1  # the joker is rank 0


def _sums(total: int, highest: int) -> Iterator[tuple[int, ...]]:
    if total == 0:
        yield ()
    for first in range(min(total, highest), 0, -1):
        for rest in _sums(total - first, first):
            yield (first, *rest)


SET_CARDS = tuple(sorted(_sums(TARGET, TEN), key=len))
SETS = len(SET_CARDS)

FILL = SETS
FOUR = FILL + 1  # each of these three is followed by its queen and king
PAIR = FOUR + 3
RESCUE = PAIR + 3
RECALL = RESCUE + 3
MATCH = RECALL + 1
END = MATCH + 1
MOVES = END + 1

NAMES = (
    *("+".join(RANK_NAMES[rank] for rank in cards) for cards in SET_CARDS),
    "fill",
    *(f"{verb} {face}" for verb in ("four", "pair", "rescue") for face in RANK_NAMES[JACK:]),
    *("recall", "match", "end"),
)

SET_SIZE = np.array([len(cards) for cards in SET_CARDS], np.int8)
SET_NEEDS = np.array([np.bincount(cards, minlength=RANKS) for cards in SET_CARDS], np.int8)
"""`SET_NEEDS[move, rank]` cards of a rank are in a set."""

WORD = 56  # moves to a word of bits; two words hold them all


def _sets_within() -> np.ndarray:
    within = np.zeros((TEN + 1, MOST_OF_A_RANK + 1, 2), np.int64)
    for move, needs in enumerate(SET_NEEDS):
        for rank in range(TEN + 1):
            within[rank, needs[rank] :, move // WORD] |= 1 << move % WORD
    return within


SETS_WITHIN = _sets_within()
"""`SETS_WITHIN[rank, n]` has a bit for each set that needs at most n cards of that rank."""
