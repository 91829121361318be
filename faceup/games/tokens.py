"""The one tokenizer for records and typed moves: text as people write it, into words and cards."""

import re
import unicodedata

from faceup.errors import NotationError, brief
from faceup.games.cards import JOKER, RANK_NAMES, RANK_WORDS, SUIT_WORDS, TEN, Card

Token = Card | str

_RANKS = (
    {name.lower(): rank for rank, name in enumerate(RANK_NAMES)}
    | {word: rank for rank, word in enumerate(RANK_WORDS)}
    | {f"{word}s": rank for rank, word in enumerate(RANK_WORDS)}
    | {"1": 1, "t": TEN, "jk": JOKER, "jkr": JOKER, "sixes": 6}
)
_SUITS = {name: suit for suit, word in SUIT_WORDS.items() for name in (suit, word, word[:-1])}
_SYMBOLS = str.maketrans(
    dict(zip("♣♧♠♤♦♢♥♡", "ccssddhh", strict=True))
    | {"🃏": " * ", "★": " * ", "→": " on "}
    # Marks that editors and phones add unseen: byte order, emoji style, zero width, end of file.
    | dict.fromkeys("\ufeff\ufe0e\ufe0f\u200b\u200c\u200d\u200e\u200f\u2060\x1a", "")
)
_SHORT_CARD = re.compile(r"(10|[1-9atjqk])([csdh]?)")
_RUN_OF_CARDS = re.compile(r"(?:(?:10|[1-9atjqk])[csdh])+|(?:10|[2-9atjqk])+")
_PUNCTUATION = re.compile(r"""[\s,;:+&|/()\[\]"'`‘’“”]+|[.!]+(?!\d)""")  # noqa: RUF001
_FILLERS = {"of", "and", "the", "plus"}


def clean(line: str) -> str:
    """A line in lower case and plain characters, without its comment or a list's bullet."""
    line = unicodedata.normalize("NFKC", line).translate(_SYMBOLS).lower()
    line = line.partition("#")[0].replace("->", " on ").strip(" \t,;")
    return re.sub(r"^[-–•]\s+", "", line)


def words(text: str) -> list[str]:
    """The words of a cleaned text. `*` and `=` are words; other punctuation only separates."""
    spaced = re.sub(r"([*=])", r" \1 ", text)
    return [word for word in _PUNCTUATION.split(spaced) if word and word not in _FILLERS]


def tokenize(text: str) -> list[Token]:
    """The cards and other words of a text: `5♣ on six of spades` is two cards and `on`."""
    tokens: list[Token] = []
    for word in words(clean(text)):
        last = tokens[-1] if tokens else None
        if word in _SUITS and isinstance(last, Card) and not last.suit:
            tokens[-1] = Card(last.rank, _SUITS[word])
        elif word in _RANKS:
            tokens.append(Card(_RANKS[word]))
        elif _RUN_OF_CARDS.fullmatch(word):
            tokens += [Card(_RANKS[rank], suit) for rank, suit in _SHORT_CARD.findall(word)]
        else:
            tokens.append(word)
    return tokens


def only_cards(tokens: list[Token]) -> list[Card]:
    """The tokens, each of which must be a card."""
    for token in tokens:
        if not isinstance(token, Card):
            raise NotationError(f"{brief(token)} is not a card; expected A, 2 to 10, J, Q, K or *")
    return [token for token in tokens if isinstance(token, Card)]
