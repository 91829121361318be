"""Reading the moves of 13, and saying why one is refused."""

from faceup.errors import NotationError
from faceup.games.cards import JACK, JOKER, RANK_NAMES, RANK_WORDS, TEN, Card
from faceup.games.state import State
from faceup.games.thirteen import moves, rules
from faceup.games.tokens import Token, clean, only_cards, tokenize, words
from faceup.values import brief, suggest

_ACTIONS = {name: action for action, name in enumerate(moves.NAMES)}
_SETS = {cards: action for action, cards in enumerate(moves.SET_CARDS)}
_VERBS = ("fill", "four", "pair", "rescue", "recall", "match", "end")
_SYNONYMS = {
    **dict.fromkeys(("end turn", "end my turn", "done"), "end"),
    **dict.fromkeys(("match jokers", "match * *", "match joker joker"), "match"),
}


def read_move(text: str) -> tuple[int, tuple[int, ...]]:
    """A move's action, and the ranks that the text says chance brought."""
    if text in _ACTIONS:
        return _ACTIONS[text], ()
    said = " ".join(words(clean(text)))
    verb, _, rest = _SYNONYMS.get(said, said).partition(" ")
    cards = tokenize(rest)
    if second := next((token for token in cards if token in _VERBS), None):
        raise NotationError(f"`{second}` starts a move; expected one move a line")
    if verb == "4" and "+" not in text and len(_faces(cards)) == 1:
        verb = "four"
    if verb in ("fill", "recall"):
        return _ACTIONS[verb], tuple(card.rank for card in only_cards(cards))
    if verb in ("match", "end"):
        if rest:
            raise NotationError(f"expected nothing after `{verb}`, not {brief(rest)}")
        return _ACTIONS[verb], ()
    if verb in _VERBS:
        if len(faces := _faces(cards)) == 1:
            return _ACTIONS[f"{verb} {RANK_NAMES[faces.pop()]}"], ()
        if verb != "four" or not rest:  # `four nine` is a set
            raise NotationError(f"`{verb}` takes one face; expected, say, `{verb} K`")
    cards = tokenize(said.removeprefix("set "))
    if len(cards) == 4 and len(faces := _faces(cards)) == 1:
        return _ACTIONS[f"four {RANK_NAMES[faces.pop()]}"], ()
    return _read_set(cards), ()


def _faces(tokens: list[Token]) -> set[int]:
    """The ranks of tokens that are all faces; nothing if any is not."""
    ranks = [token.rank if isinstance(token, Card) else JOKER for token in tokens]
    return set(ranks) if all(rank >= JACK for rank in ranks) else set()


def _read_set(tokens: list[Token]) -> int:
    if tokens[-2:] == ["=", "13"]:
        tokens = tokens[:-2]
    elif tokens[:2] == ["13", "="]:
        tokens = tokens[2:]
    if not tokens:
        raise NotationError("expected a move, such as `10+3`, `fill` or `end`")
    if isinstance(first := tokens[0], str) and first.isalpha():
        cure = suggest(first, ["a set such as 10+3", *_VERBS])
        raise NotationError(f"{brief(first)} is not a move; {cure}")
    if "=" in tokens:
        raise NotationError("a set adds to 13; expected, say, `10+3=13`")
    ranks = sorted((card.rank for card in only_cards(tokens)), reverse=True)
    if ranks[0] > TEN or ranks[-1] == JOKER:
        raise NotationError("faces and jokers never count in a set; expected A and 2 to 10")
    if sum(ranks) != moves.TARGET:
        raise NotationError(f"those cards add to {sum(ranks)}; a set must add to 13")
    return _SETS[tuple(ranks)]


_REASONS = {
    rules.SET_ALREADY_MADE: "this turn's set is already made",
    rules.SET_NOT_MADE: "a turn needs a set before it can end",
    rules.NO_SPACE: "no space is empty",
    rules.DECK_EMPTY: "the deck is empty",
    rules.NEEDS_A_JOKER: "it needs a joker on the table",
    rules.NEEDS_BOTH_JOKERS: "it needs both jokers on the table",
    rules.NEEDS_JOKERS_APART: "it needs one joker on the table and the other in the discards",
    rules.NO_ACE_LEFT: "every ace has been discarded",
    rules.NO_FACE_LEFT: "every card of that face has been discarded",
    rules.NOTHING_TO_RECALL: "the discards hold no card to bring back",
    rules.USED_UP: "this game has no uses of it left",
}


def explain(state: State, action: int, refusal: int) -> str:
    if refusal != rules.CARDS_MISSING:
        return _REASONS[refusal]
    needed = moves.SET_CARDS[action] if action < moves.SETS else (rules.face_of(action),) * 4
    rank = next(rank for rank in needed if needed.count(rank) > state["table"][rank])
    if lying := state["table"][rank]:
        return f"it needs {needed.count(rank)} × {RANK_NAMES[rank]}, and the table has {lying}"
    return f"the table has no {RANK_WORDS[rank]}"
