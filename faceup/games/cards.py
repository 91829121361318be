"""Cards as people see and write them."""

from typing import NamedTuple

JOKER, ACE, TEN, JACK, QUEEN, KING = 0, 1, 10, 11, 12, 13
RANK_NAMES = ("*", "A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
RANK_WORDS = (
    *("joker", "ace", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("jack", "queen", "king"),
)
SUITS = "csdh"  # the black suits, then the red
SUIT_WORDS = {"c": "clubs", "s": "spades", "d": "diamonds", "h": "hearts"}
SUIT_SYMBOLS = {"c": "♣", "s": "♠", "d": "♦", "h": "♥"}


class Card(NamedTuple):
    """A rank, and a letter of `SUITS` unless it is a joker or its suit goes unsaid."""

    rank: int
    suit: str = ""

    @property
    def red(self) -> bool:
        return self.suit in ("d", "h")

    def __str__(self) -> str:
        return RANK_NAMES[self.rank] + self.suit
