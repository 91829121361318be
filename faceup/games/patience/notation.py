"""Reading the moves and deals of patience, and saying why a move is refused."""

import re

from faceup.errors import NotationError
from faceup.games.cards import TEN, Card
from faceup.games.patience import moves, rules
from faceup.games.state import State
from faceup.games.tokens import Token, only_cards, tokenize
from faceup.values import brief, suggest

_ACTIONS = {name: action for action, name in enumerate(moves.NAMES)}
_NUMBERS = {card: number for number, card in enumerate(moves.CARD_LIST)}
_SYNONYMS = {  # the inventor calls the foundations the shapes
    "up": r"(to |on |in )?(foundations?|shapes?( section)?|home)",
    "alone": r"(to |on |in )?((empty|new) column|empty)",
    "out": r"removed?|deleted?",
    "on": r"onto|to",
}
_FILLERS = {"move", "moved", "goes", "went", "so", "then", "later"}
_CARD = r"\b(?:10|[A2-9])[csdh]\b"
_MOVE = re.compile(
    rf"(?P<raised>(?:{_CARD} )+)up|{_CARD} (?:on )?{_CARD}|{_CARD} (?:on it|alone|out)|out {_CARD}"
    rf"|draw(?: {_CARD}(?! (?:on|up|alone|out)))?|flip|stop|time"
)
_SEPARATORS = (r"[|/]", r"\n", r";", r",", r"\s")  # between columns, the plainest first
_VERBS = ("on", "up", "alone", "out", "draw", "flip", "stop")
_FORMS = "`5c on 6s`, `Ah up`, `5s alone`, `10d out`, `draw`, `flip` or `stop`"


def moves_in(line: str) -> list[str]:
    """A line's moves, or else the whole line, for `read_move` to say what is wrong with it."""
    if line in _ACTIONS:
        return [line]
    said = _in_our_words(line)
    found = list(_MOVE.finditer(said))
    if " ".join(move[0] for move in found) != said:
        return [line]
    listed: list[str] = []
    for move in found:
        last_card = listed[-1].split()[0] if listed else "it"
        raised = [f"{card} up" for card in (move["raised"] or "").split()]  # as in `3c 4c 5c up`
        listed += raised or [move[0].replace("on it", f"on {last_card}")]
    return listed or [line]


def _in_our_words(text: str) -> str:
    said = " ".join(str(token) for token in tokenize(text) if token not in _FILLERS)
    for verb, synonyms in _SYNONYMS.items():
        said = re.sub(rf"\b(?:{synonyms})\b", verb, said)
    return said


def read_move(text: str) -> int:
    if text in _ACTIONS:
        return _ACTIONS[text]
    tokens = tokenize(_in_our_words(text))
    cards = [moves.CARD_LIST[n] for n in read_cards([t for t in tokens if isinstance(t, Card)])]
    verbs = [token for token in tokens if isinstance(token, str)]
    if cards and not verbs:
        verbs = ["on"]
    if len(cards) == 2 and verbs in (["on"], ["on", "up"]) and _follows(*cards):
        cards, verbs = cards[:1], ["up"]  # `2h on Ah`
    for verb in verbs:
        if verb not in _VERBS:
            raise NotationError(f"{brief(verb)} is not a move or a card; {suggest(verb, _VERBS)}")
    if len(verbs) > 1:
        raise NotationError(f"{brief(text)} is more than a move; expected one move at a time")
    name = " ".join(map(str, cards[:1] + verbs + cards[1:]))
    if name in _ACTIONS:
        return _ACTIONS[name]
    if verbs == ["on"] and len(cards) == 2:
        raise NotationError(f"{name}: a card goes only on one of its own colour and one higher")
    if verbs == ["out"] and len(cards) == 1:
        raise NotationError(f"{name}: only a ten can leave the game")
    raise NotationError(f"expected a move such as {_FORMS}")


def _follows(card: Card, below: Card) -> bool:
    return card == Card(below.rank + 1, below.suit)


def read_cards(tokens: list[Token]) -> list[int]:
    cards = only_cards(tokens)
    for card in cards:
        if not 1 <= card.rank <= TEN:
            raise NotationError(f"patience has no {card}; expected A to 10")
        if not card.suit:
            raise NotationError(f"{card} has no suit; expected, say, {card}h")
    return [_NUMBERS[card] for card in cards]


def read_columns(text: str) -> list[int]:
    """The cards of the five columns in order, however the columns are told apart."""
    cards = read_cards(tokenize(text))
    sizes = list(range(1, rules.DEALT_COLUMNS + 1))
    if len(cards) != sum(sizes):
        raise NotationError(f"the columns have {len(cards)} cards; expected {sum(sizes)}")
    # A wrong grouping is refused, but cards that are all set apart alike are just a list.
    groupings = [_grouping(text, _SEPARATORS[: n + 1]) for n in range(len(_SEPARATORS))]
    found = next((grouping for grouping in groupings if len(grouping) > 1), sizes)
    if sizes not in groupings and found != sizes and max(found) > 1:
        raise NotationError(
            f"the columns have {', '.join(map(str, found))} cards; expected 1, 2, 3, 4, 5"
        )
    return cards


def _grouping(text: str, separators: tuple[str, ...]) -> list[int]:
    """How many cards lie between one separator and the next."""
    parts = (tokenize(part) for part in re.split("|".join(separators), text) if part)
    counts = (sum(isinstance(token, Card) for token in part) for part in parts)
    return [count for count in counts if count]


_REASONS = {
    rules.POOL_EMPTY: "the pool is empty",
    rules.POOL_NOT_EMPTY: "the pool still has cards",
    rules.WASTE_EMPTY: "the waste is empty",
    rules.NO_FLIP: "this game has only one pass through the pool",
}


def explain(state: State, action: int, refusal: int) -> str:
    if refusal != rules.CARD_CANT:
        return _REASONS[refusal]
    kind, card = moves.KIND[action], moves.CARD_LIST[moves.CARD[action]]
    bit = 1 << _NUMBERS[card]
    if bit & int(state["up"] | state["out"]):
        return f"{card} has left play"
    if bit & int(state["in_stock"]):
        if bit != rules.waste_top(state):
            return f"{card} is neither in a column nor on top of the waste"
    elif not bit & state["uncovered" if kind in (moves.UP, moves.OUT) else "runs"]:
        return f"{card} is covered"
    if kind == moves.UP:
        return f"its foundation is not ready for {card}"
    if kind == moves.OUT:
        return "only a ten in a column can leave the game"
    if kind != moves.ALONE:
        return f"{moves.CARD_LIST[moves.ONTO[action]]} is not uncovered in a column"
    if bit & state["heads"]:
        return f"{card} already heads its column"
    if rules.empty_columns(state):
        return "in the hard game a waste card can't take an empty column"
    return "no column is empty"
