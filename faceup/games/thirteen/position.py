"""A position of 13 as JSON. Kernels check nothing, so all that they assume is checked here."""

from collections import Counter
from typing import Any

import numpy as np

from faceup.errors import PositionError
from faceup.games.base import blank_state, stated_rules
from faceup.games.cards import ACE, RANK_NAMES, TEN
from faceup.games.position import Fields
from faceup.games.state import NOBODY, State
from faceup.games.thirteen import THIRTEEN, rules
from faceup.games.thirteen.game import Thirteen
from faceup.games.thirteen.moves import RANKS, SPACES
from faceup.games.thirteen.position_schema import FORMAT as FORMAT
from faceup.games.thirteen.position_schema import MAX_SCORE, MAX_TURN
from faceup.games.thirteen.position_schema import schema as schema
from faceup.games.thirteen.scores import BUST, OVERDUE, RECALL_LIMIT
from faceup.games.tokens import only_cards, tokenize
from faceup.values import brief, suggest, whole_number

_USES = {"pair": "pairs", "rescue": "rescues", "recall": "recalls"}  # each one's field in a state


def write(game: Thirteen) -> dict[str, Any]:
    state = game.state
    return stated_rules(game.name, game.rules, {}) | {
        "seat": game.seat,
        "turn": int(state["turn"]),
        "set_made": bool(state["set_made"]),
        "scores": game.scores,
        "out": np.flatnonzero(state["out"]).tolist(),
        "table": _names(state["table"], game.board),
        "discards": _names(state["discards"], []),
        "spaces": state["spaces"].tolist(),
        "used": {move: int(state[field]) for move, field in _USES.items()},
    }


def _names(counts: np.ndarray, order: list[int]) -> list[str]:
    """The cards in this order as far as it goes, and then highest first."""
    left, ranks = Counter(dict(enumerate(counts.tolist()))), []
    for rank in order:
        if left[rank]:
            left[rank] -= 1
            ranks.append(rank)
    return [RANK_NAMES[rank] for rank in ranks + sorted(left.elements(), reverse=True)]


def read(fields: Fields, seed: int) -> Thirteen:
    state = blank_state(THIRTEEN.name, **_read_rules(fields))
    rules.gather(state, seed)
    table = _read_cards(fields, state)
    _read_spaces(fields, state, len(table))
    _read_seats(fields, state)
    _read_progress(fields, state)
    _settle(state)
    return Thirteen(state, table)


def _read_rules(fields: Fields) -> dict[str, Any]:
    given, scores = dict(THIRTEEN.usual), fields.get("scores")
    if isinstance(scores, list) and 1 <= len(scores) <= THIRTEEN.rules["players"].high:
        given["players"] = len(scores)
    for name in THIRTEEN.rules:
        with fields.at(name) as value:
            if value is not None:
                given[name] = getattr(THIRTEEN.configure({name: value}), name)
    return given


def _read_cards(fields: Fields, state: State) -> list[int]:
    """Move the cards of both lists out of the deck, and return the table's in their order."""
    piles, pack = {}, state["deck"].tolist()
    for name, usual in ("table", None), ("discards", []):
        with fields.at(name, usual) as cards:
            piles[name] = _ranks(cards)
            if len(piles["table"]) > SPACES:
                raise PositionError(f"it has {len(piles[name])} cards; expected at most {SPACES}")
            seen = Counter(rank for pile in piles.values() for rank in pile)
            for rank in range(RANKS):
                if seen[rank] > pack[rank]:
                    holder = "it has" if name == "table" else "with the table that makes"
                    raise PositionError(
                        f"{holder} {seen[rank]} × {RANK_NAMES[rank]}; expected at most "
                        f"{pack[rank]} when `decks` is {state['decks']}"
                    )
        state[name] = [piles[name].count(rank) for rank in range(RANKS)]
    state["deck"] -= state["table"] + state["discards"]
    state["deck_size"] = state["deck"].sum()
    return piles["table"]


def _ranks(cards: object) -> list[int]:
    if isinstance(cards, str):
        return [card.rank for card in only_cards(tokenize(cards))]
    if not isinstance(cards, list):
        raise PositionError(f'expected a list of cards such as ["K", "8"], not {brief(cards)}')
    return [_rank(card) for card in cards]


def _rank(card: object) -> int:
    if type(card) is int and ACE <= card <= TEN:
        return card
    if isinstance(card, str) and len(ranks := _ranks(card)) == 1:
        return ranks[0]
    raise PositionError(f"{brief(card)} is not one card; expected A, 2 to 10, J, Q, K or *")


def _read_spaces(fields: Fields, state: State, cards: int) -> None:
    with fields.at("spaces", [SPACES - cards] + [0] * OVERDUE) as given:
        spaces = _numbers(given, 0, SPACES, OVERDUE + 1)
        if cards + sum(spaces) != SPACES:
            raise PositionError(
                f"{sum(spaces)} of them and {cards} cards on the table make "
                f"{cards + sum(spaces)} places; expected {SPACES}"
            )
    state["spaces"] = spaces


def _read_seats(fields: Fields, state: State) -> None:
    players = int(state["players"])
    with fields.at("out", []) as given:
        out = _numbers(given, 0, players - 1)
        if len(set(out)) < len(out):
            raise PositionError("it lists a seat twice; expected each once")
    with fields.at("seat", 0) as given:
        seat = whole_number("it", given, 0, players - 1)
        if seat in out and players > 1:
            raise PositionError(f"seat {seat} is in `out`; expected a seat that is still playing")
    with fields.at("scores", [0] * players) as given:
        scores = _numbers(given, -MAX_SCORE, MAX_SCORE, players)
        for other, score in enumerate(scores):
            if score <= BUST and other not in out:
                raise PositionError(f"seat {other} has {BUST} or less; expected it in `out`")
    state["out"][out], state["seat"], state["scores"][:players] = True, seat, scores


def _read_progress(fields: Fields, state: State) -> None:
    with fields.at("turn", 1) as turn:
        state["turn"] = whole_number("it", turn, 1, MAX_TURN)
    with fields.at("set_made", False) as made:
        if not isinstance(made, bool):
            raise PositionError(f"it must be true or false, not {brief(made)}")
        state["set_made"] = made
    limits = int(state["pair_limit"]), int(rules.rescue_limit(state)), RECALL_LIMIT
    with fields.at("used", {}) as given:
        used = Fields(given, "it")
        for move in given.keys() - _USES.keys():
            raise PositionError(f"it has no {brief(move)}; {suggest(str(move), _USES)}")
        for (move, field), limit in zip(_USES.items(), limits, strict=True):
            state[field] = whole_number(f"`{move}`", used.get(move, 0), 0, limit)


def _numbers(given: object, low: int, high: int, count: int | None = None) -> list[int]:
    if not isinstance(given, list) or count not in (None, len(given)):
        wanted = "numbers" if count is None else f"{count} number{'s' * (count > 1)}"
        raise PositionError(f"expected a list of {wanted}, not {brief(given)}")
    return [whole_number("each", number, low, high) for number in given]


def _settle(state: State) -> None:
    """Work out what a position leaves unsaid: whether it is a fresh deal, and whether it's over."""
    players, out = int(state["players"]), np.flatnonzero(state["out"])
    dealt = state["turn"] == 1 and not state["spaces"].any() and not state["discards"].any()
    traces = "seat", "set_made", "scores", "out", *_USES.values()
    fresh = dealt and not any(state[field].any() for field in traces)
    state["moves"] = 0 if fresh else state["turn"]  # only a game with none has a record
    if len(out) < max(1, players - 1):
        rules.settle(state)
    else:
        state["ending"] = rules.WENT_BUST if state["scores"][out].max() <= BUST else rules.STUCK
        state["winner"] = state["seat"] if players > 1 else NOBODY
    if dealt:
        state["winner"] = NOBODY  # as in a record, of a deal that is over before its first move
