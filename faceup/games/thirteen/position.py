"""A position of 13 as JSON. Kernels check nothing, so all that they assume is checked here."""

import re
import unicodedata
from collections import Counter
from typing import Any

import numpy as np

from faceup.errors import PositionError
from faceup.games.base import stated_rules
from faceup.games.cards import ACE, RANK_NAMES, TEN
from faceup.games.config import Rule
from faceup.games.position import Fields
from faceup.games.spec import MAX_SEATS, game_spec
from faceup.games.state import NOBODY, State, blank_state
from faceup.games.thirteen import LARGEST_TABLE, OVERDUE, RECALL_LIMIT, rules
from faceup.games.thirteen.game import Thirteen
from faceup.games.thirteen.moves import RANKS
from faceup.games.tokens import only_cards, tokenize
from faceup.values import brief, suggest, whole_number

FORMAT = 1
MAX_TURN, MAX_SCORE = 9999, 10_000_000  # far past any game's, and well within a state's fields
THIRTEEN = game_spec("thirteen")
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
    unlisted, ranks = Counter(dict(enumerate(counts.tolist()))), []
    for rank in order:
        if unlisted[rank]:
            unlisted[rank] -= 1
            ranks.append(rank)
    return [RANK_NAMES[rank] for rank in ranks + sorted(unlisted.elements(), reverse=True)]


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
                meant = value.strip().lower() if isinstance(value, str) else value
                given[name] = getattr(THIRTEEN.configure({name: meant}), name)
    return given


def _read_cards(fields: Fields, state: State) -> list[int]:
    """Move the cards of both lists out of the deck, and return the table's in their order."""
    piles, pack, places = {}, state["deck"].tolist(), state["table_size"]
    for name, usual in ("table", None), ("discards", []):
        with fields.at(name, usual) as cards:
            piles[name] = _ranks(cards)
            if len(piles["table"]) > places:
                raise PositionError(f"it has {len(piles[name])} cards; expected at most {places}")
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
        if re.search("#|//", unicodedata.normalize("NFKC", cards)):
            raise PositionError(
                f"{brief(cards)} has a comment, which could hide cards; expected only cards"
            )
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
    places = int(state["table_size"])
    with fields.at("spaces", [places - cards] + [0] * OVERDUE) as given:
        spaces = _numbers(given, 0, places, OVERDUE + 1)
        if cards + sum(spaces) != places:
            raise PositionError(
                f"{sum(spaces)} of them and {cards} cards on the table make "
                f"{cards + sum(spaces)} places; expected {places}"
            )
    state["spaces"] = spaces


def _read_seats(fields: Fields, state: State) -> None:
    players, bust = int(state["players"]), int(state["bust"])
    with fields.at("out", []) as given:
        out = _numbers(given, 0, players - 1)
        if len(set(out)) < len(out):
            raise PositionError("it lists a seat twice; expected each once")
    with fields.at("seat", 0) as given:
        seat = whole_number("it", given, 0, players - 1)
        if seat in out and players > 1:
            raise PositionError(f"seat {seat} is in `out`; expected a seat that is still playing")
    with fields.at("scores", _starting_scores(state)) as given:
        scores = _numbers(given, -MAX_SCORE, MAX_SCORE, players)
        for other, score in enumerate(scores):
            if score <= bust and other not in out:
                raise PositionError(f"seat {other} has {bust} or less; expected it in `out`")
    state["out"][out], state["seat"], state["scores"][:players] = True, seat, scores


def _starting_scores(state: State) -> list[int]:
    return [seat * int(state["head_start"]) for seat in range(state["players"])]


def _read_progress(fields: Fields, state: State) -> None:
    with fields.at("turn", 1) as turn:
        state["turn"] = whole_number("it", turn, 1, MAX_TURN)
    with fields.at("set_made", False) as made:
        if not isinstance(made, bool):
            raise PositionError(f"it must be true or false, not {brief(made)}")
        state["set_made"] = made
    limits = int(state["pair_limit"]), int(rules.rescue_limit(state)), int(state["recall_limit"])
    with fields.at("used", {}) as given:
        used = Fields(given, "it")
        for move in given.keys() - _USES.keys():
            raise PositionError(f"it has no {brief(move)}; {suggest(str(move), _USES)}")
        for (move, field), limit in zip(_USES.items(), limits, strict=True):
            state[field] = whole_number(f"`{move}`", used.get(move, 0), 0, limit)


def _numbers(given: object, low: int, high: int, count: int | None = None) -> list[int]:
    if not isinstance(given, list) or count not in (None, len(given)):
        expected = {None: "numbers", 1: "1 number"}.get(count, f"{count} numbers")
        raise PositionError(f"expected a list of {expected}, not {brief(given)}")
    return [whole_number("each", number, low, high) for number in given]


def _settle(state: State) -> None:
    """Work out what a position leaves unsaid: whether it is a fresh deal, and whether it's over."""
    players, out = int(state["players"]), np.flatnonzero(state["out"])
    dealt = state["turn"] == 1 and not state["spaces"].any() and not state["discards"].any()
    traces = "seat", "set_made", "out", *_USES.values()
    scored = state["scores"][:players].tolist() != _starting_scores(state)
    fresh = dealt and not scored and not any(state[field].any() for field in traces)
    state["moves"] = 0 if fresh else state["turn"]  # only a game with none has a record
    if len(out) < max(1, players - 1):
        rules.settle(state)
    else:
        all_bust = state["scores"][out].max() <= state["bust"]
        rules.end_game(state, rules.WENT_BUST if all_bust else rules.STUCK)
    if dealt:
        state["winner"] = NOBODY  # as in a record, of a deal that is over before its first move


def schema() -> dict[str, Any]:
    seat, card = _whole(0, MAX_SEATS - 1), {"anyOf": [{"type": "string"}, _whole(ACE, TEN)]}
    cards = {"type": ["array", "string"], "items": card}
    limits = {"pair": THIRTEEN.rules["pair_limit"].high, "rescue": 2, "recall": RECALL_LIMIT}
    optional = {
        "$schema": _field("Where this schema is, for an editor.", {"type": "string"}),
        "format": _field("The version of this format.", _whole(1, FORMAT)),
        "game": _field("`thirteen`.", {"type": ["string", "integer"]}),
        **{name: _rule(rule) for name, rule in THIRTEEN.rules.items()},
        "seat": _field("Who is to move, from 0.", seat),
        "turn": _field("From 1. Every player's turn counts.", _whole(1, MAX_TURN)),
        "set_made": _field("Whether this turn's set is made.", {"type": "boolean"}),
        "scores": _field("Each seat's points.", _list(_whole(-MAX_SCORE, MAX_SCORE), 1, MAX_SEATS)),
        "out": _field("The seats that are out.", _list(seat, 0, MAX_SEATS) | {"uniqueItems": True}),
        "discards": _field("Every discarded card. The deck is whatever is in neither list.", cards),
        "spaces": _field(
            f"The empty places, by age in turns. The last are {OVERDUE} or more turns old.",
            _list(_whole(0, LARGEST_TABLE), OVERDUE + 1, OVERDUE + 1),
        ),
        "used": _field(
            "How often each of these moves has been made, by all players together.",
            _object({move: _nullable(_whole(0, limit)) for move, limit in limits.items()}),
        ),
    }
    table = _field("The face-up cards: A, 2 to 10, J, Q, K, or * for a joker.", cards)
    fields = {name: _nullable(field) for name, field in optional.items()}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A position of 13",
        **_object({"table": table | {"maxItems": LARGEST_TABLE}, **fields}),
        "required": ["table"],
    }


def _rule(rule: Rule) -> dict[str, Any]:
    kinds: dict[type, dict[str, Any]] = {
        str: {"type": "string", "enum": [*rule.choices, None]},
        bool: {"type": "boolean"},
        int: _whole(rule.low, rule.high),
    }
    return _field(f"{rule.description.capitalize()}.", kinds[rule.kind])


def _field(description: str, kind: dict[str, Any]) -> dict[str, Any]:
    return {"description": description, **kind}


def _nullable(field: dict[str, Any]) -> dict[str, Any]:
    kinds = field["type"]
    return field | {"type": [*([kinds] if isinstance(kinds, str) else kinds), "null"]}


def _whole(low: int, high: int) -> dict[str, Any]:
    return {"type": "integer", "minimum": low, "maximum": high}


def _list(items: dict[str, Any], fewest: int, most: int) -> dict[str, Any]:
    return {"type": "array", "items": items, "minItems": fewest, "maxItems": most}


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "additionalProperties": False}
