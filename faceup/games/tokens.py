"""The one tokenizer for records and typed moves: text as people write it, into words and cards."""

import re
import unicodedata
from itertools import pairwise

from faceup.errors import NotationError
from faceup.games.cards import ACE, JOKER, RANK_NAMES, RANK_WORDS, SUIT_WORDS, TEN, Card
from faceup.values import brief

Token = Card | str

_PLURALS = {f"{word}s": rank for rank, word in enumerate(RANK_WORDS)} | {"sixes": 6}
_RANKS = (
    {name.lower(): rank for rank, name in enumerate(RANK_NAMES)}
    | {word: rank for rank, word in enumerate(RANK_WORDS)}
    | _PLURALS
    | {"1": ACE, "one": ACE, "deuce": 2, "t": TEN, "jk": JOKER, "jkr": JOKER}
)
_COUNTS = {"one": 1} | {RANK_WORDS[count]: count for count in range(2, TEN + 1)}
_SUITS = {name: suit for suit, word in SUIT_WORDS.items() for name in (suit, word, word[:-1])}
_CARD_PICTURES = {  # Unicode has a knight between the jack and the queen
    chr(0x1F0A1 + 16 * row + place): f" {rank}{suit} "
    for row, suit in enumerate("shdc")
    for place, rank in enumerate("a23456789tj?qk")
}
_SYMBOLS = str.maketrans(
    dict(zip("♣♧♠♤♦♢♥♡❤", "ccssddhhh", strict=True))
    | _CARD_PICTURES
    | dict.fromkeys("🃏🂿🃟★☆∗", " * ")  # noqa: RUF001
    | dict.fromkeys("‐‑‒–—−", "-")  # noqa: RUF001
    | dict.fromkeys("‘’`", "'")  # noqa: RUF001
    | dict.fromkeys("“”„«»", '"')
    | {"→": " on "}
    | {"\ufffd": " "}  # a byte that is not UTF-8, as an older editor's quotes and dashes are
    # Marks that editors and phones add unseen: byte order, emoji style, zero width, end of file.
    | dict.fromkeys("\ufeff\ufe0e\ufe0f\u200b\u200c\u200d\u200e\u200f\u2060\xad\x1a", "")
)
_RANK, _SUIT = "(10|[1-9atjqk])", "([csdh])"
_SHORT_PLURAL = re.compile(f"{_RANK}s")
_SUITED_RUN = re.compile(f"(?:{_RANK}{_SUIT})+")
_SUIT_FIRST_RUN = re.compile(f"(?:{_SUIT}{_RANK})+")
_BARE_RUN = re.compile("(?:10|[2-9atjqk])+")  # no `1`, so that `11` is never two aces
_PUNCTUATION = re.compile(r"""[\s,;:+&|/()\[\]{}"'-]+|[.!]+(?!\d)""")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_FILLERS = {"of", "and", "the", "an", "plus", "with"}


def clean(line: str) -> str:
    """A line in lower case and plain characters, without its comment or a list's bullet."""
    line = unicodedata.normalize("NFKC", _TERMINAL_COLOUR.sub("", line)).translate(_SYMBOLS).lower()
    line = re.split("#|//", line, maxsplit=1)[0].replace("->", " on ").strip().strip(" \t,;")
    return re.sub(r"^[-•>]+\s+", "", line)


def words(text: str) -> list[str]:
    """The words of a cleaned text. `*` and `=` are words; other punctuation only separates."""
    spaced = re.sub(r"([*=])", r" \1 ", re.sub(r"(?<=\w)'s\b", "s", text))
    return [word for word in _PUNCTUATION.split(spaced) if word and word not in _FILLERS]


def tokenize(text: str) -> list[Token]:
    """The cards and other words of a text: `5♣ on six of spades` is two cards and `on`."""
    tokens: list[Token] = []
    for before, word in pairwise(["", *words(clean(text))]):
        last = tokens[-1] if tokens else None
        if word in _SUITS and isinstance(last, Card) and not last.suit:
            tokens[-1] = Card(last.rank, _SUITS[word])
        elif several := _several(before, word):
            tokens[-1:] = several
        else:
            tokens += _cards_in(word) or [word]
    return tokens


def _several(count: str, plural: str) -> list[Card]:
    """`two eights`, `2 eights` and `two 8s` are 8 and 8, never 2 and 8."""
    if plural in _PLURALS and count in (*_COUNTS, *RANK_NAMES[2:TEN]):
        return [Card(_PLURALS[plural])] * _RANKS[count]
    if count in _COUNTS and (short := _SHORT_PLURAL.fullmatch(plural)):
        return [Card(_RANKS[short[1]])] * _COUNTS[count]
    return []


def _cards_in(word: str) -> list[Card]:
    """The cards that a word names, if any: several may be run together."""
    if word in _RANKS:
        return [Card(_RANKS[word])]
    if _SUITED_RUN.fullmatch(word):
        return [Card(_RANKS[rank], suit) for rank, suit in re.findall(_RANK + _SUIT, word)]
    if _SUIT_FIRST_RUN.fullmatch(word):
        return [Card(_RANKS[rank], suit) for suit, rank in re.findall(_SUIT + _RANK, word)]
    if _BARE_RUN.fullmatch(word):
        return [Card(_RANKS[rank]) for rank in re.findall(_RANK, word)]
    return []


def only_cards(tokens: list[Token]) -> list[Card]:
    """The tokens, each of which must be a card."""
    for token in tokens:
        if not isinstance(token, Card):
            raise NotationError(f"{brief(token)} is not a card; expected A, 2 to 10, J, Q, K or *")
    return [token for token in tokens if isinstance(token, Card)]
