"""Positions of 13 that Python, JavaScript and the schema are all held to."""

from faceup.games.cards import RANK_NAMES

TABLE = ["K", "8", "5", "A", "Q", "7", "6", "2", "9", "4", "J", "5", "*", "8"]
EXAMPLE = {
    **{"players": 2, "decks": 1, "seat": 1, "turn": 2, "set_made": False, "scores": [80, 0]},
    **{"out": [], "table": TABLE, "discards": ["10", "3"], "spaces": [0, 2, 0, 0]},
    "used": {"pair": 0, "rescue": 0, "recall": 0},
}
PACK = [*RANK_NAMES[1:] * 4, "*", "*"]

SAME_AS_THE_EXAMPLE = [
    {"players": None, "decks": None, "set_made": None, "out": None, "used": {"pair": None}},
    {"format": 1, "game": "thirteen", "pair_limit": 2, "face_points": "set", "used": {}},
    {"$schema": "position.schema.json", "table": "K 8 5 A\nQ 7 6 2\r\n9 4 J 5\n* 8\n"},
    {"game": 13, "turn": 2.0, "discards": [10, 3]},
    {"table": "K 8 5 A Q 7 6 2 9 4 J 5 * 8", "discards": "Th, 3 of clubs"},
    {"table": "Ks 8♥️ five 1 queen 7♣ 6d c2 nine 4 J 5 🃏 🂨", "discards": ["ten", " 3H "]},
    {"table": "king, two 8s, 2 fives, AQ7629 4 jack & joker"},
]

IMPOSSIBLE = [  # a change to the example, the field at fault, and part of the cause
    ({"table": ["K"] * 5 + TABLE[5:]}, "table", "5 × K; expected at most 4"),
    ({"discards": ["K"] * 4}, "discards", "5 × K; expected at most 4"),
    ({"discards": "* *", "decks": 4}, "discards", "3 × *; expected at most 2"),
    ({"table": PACK[:17]}, "table", "17 cards"),
    ({"spaces": [1, 2, 0, 0]}, "spaces", "make 17 places"),
    ({"spaces": [0, 0, 0, 0]}, "spaces", "make 14 places"),
    ({"spaces": [3, -1, 0, 0]}, "spaces", "not -1"),
    ({"spaces": [2]}, "spaces", "a list of 4 numbers"),
    ({"table": "K 8 5 A # row 1\nQ 7 6 2 9 4 J 5 * 8", "spaces": None}, "table", "a comment"),
    ({"discards": "10 // 3"}, "discards", "a comment"),
    ({"table": None}, "table", "expected a list of cards"),
    ({"table": [*TABLE[1:], "11"]}, "table", "is not a card"),
    ({"table": [*TABLE[1:], 13]}, "table", "13 is not one card"),
    ({"table": [*TABLE[1:], True]}, "table", "is not one card"),
    ({"discards": ["10 3"]}, "discards", "is not one card"),
    ({"discards": [""]}, "discards", "is not one card"),
    ({"discards": {"10": 1}}, "discards", "expected a list of cards"),
    ({"used": {"pair": 3}}, "used", "`pair` must be a whole number from 0 to 2, not 3"),
    ({"used": {"pair": 1}, "pair_limit": 0}, "used", "from 0 to 0"),
    ({"used": {"rescue": 2}}, "used", "`rescue` must be a whole number from 0 to 1"),
    ({"used": {"recall": 3}}, "used", "`recall` must be a whole number from 0 to 2"),
    ({"used": {"recalls": 1}}, "used", "it has no"),
    ({"used": [0, 0, 0]}, "used", "must be a JSON object"),
    ({"discard": []}, "discard", "no such field"),
    ({"setMade": True}, "setMade", "no such field"),
    ({"set_made": 1}, "set_made", "true or false"),
    ({"players": 5}, "players", "from 1 to 4"),
    ({"decks": "1"}, "decks", "from 1 to 4"),
    ({"pair_limit": 100}, "pair_limit", "from 0 to 99"),
    ({"face_points": "each"}, "face_points", "card"),
    ({"seat": 2}, "seat", "from 0 to 1"),
    ({"out": [1]}, "seat", "seat 1 is in `out`"),
    ({"out": [2]}, "out", "from 0 to 1"),
    ({"out": [0, 0]}, "out", "twice"),
    ({"scores": [80]}, "scores", "a list of 2 numbers"),
    ({"scores": [0.5, 0]}, "scores", "not 0.5"),
    ({"scores": [2**31, 0]}, "scores", "to 1000000"),
    ({"scores": [-500, 0]}, "scores", "expected it in `out`"),
    ({"turn": 0}, "turn", "from 1 to 9999"),
    ({"turn": 2**15}, "turn", "from 1 to 9999"),
    ({"format": 2, "trumps": "h"}, "format", "newer"),
    ({"game": "patience"}, "game", "patience"),
]
