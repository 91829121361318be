"""The JSON Schema of a position of 13, which also names the fields that the reader knows."""

from typing import Any

from faceup.games.cards import ACE, TEN
from faceup.games.config import Rule
from faceup.games.spec import MAX_SEATS
from faceup.games.thirteen import THIRTEEN
from faceup.games.thirteen.moves import SPACES
from faceup.games.thirteen.scores import OVERDUE, RECALL_LIMIT

FORMAT = 1
MAX_TURN, MAX_SCORE = 9999, 1_000_000  # far past any game's, and well within a state's fields


def schema() -> dict[str, Any]:
    seat, card = _whole(0, MAX_SEATS - 1), {"anyOf": [{"type": "string"}, _whole(ACE, TEN)]}
    cards = {"type": ["array", "string"], "items": card}
    limits = {"pair": THIRTEEN.rules["pair_limit"].high, "rescue": 2, "recall": RECALL_LIMIT}
    optional = {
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
            _list(_whole(0, SPACES), OVERDUE + 1, OVERDUE + 1),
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
        **_object({"table": table | {"maxItems": SPACES}, **fields}),
        "required": ["table"],
    }


def _rule(rule: Rule) -> dict[str, Any]:
    words = {"type": "string", "enum": [*rule.choices, None]}
    return _field(
        f"{rule.help.capitalize()}.", words if rule.choices else _whole(rule.low, rule.high)
    )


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
