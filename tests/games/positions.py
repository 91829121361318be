"""Short ways to set up a position."""

import random

from faceup.games import new_game, replay

PACK = [f"{rank}{suit}" for suit in "csdh" for rank in ("A", *range(2, 11))]

VARIANTS = [
    *(("thirteen", {"decks": d, "players": p}) for d in range(1, 5) for p in range(1, 5)),
    ("thirteen", {"players": 2, "pair_limit": 0}),
    ("thirteen", {"decks": 2, "pair_limit": 99, "face_points": "card"}),
    *((name, {"hard": hard}) for name in ("patience", "quicky") for hard in (False, True)),
    ("patience", {"shuffle": "elevens", "limit": 60}),
    ("quicky", {"shuffle": "elevens", "limit": None}),
]


def thirteen(board, moves="", **headers):
    """A game of 13 after these moves, which commas separate."""
    return _replayed({"game": 13, "board": board, **headers}, moves)


def patience(columns, pool="", moves="", game="patience", **headers):
    """A patience after these moves. The pool starts as given, and the rest is in pack order."""
    dealt = f"{columns} {pool}".split()
    pool = " ".join(pool.split() + [card for card in PACK if card not in dealt])
    return _replayed({"game": game, "columns": columns, "pool": pool, **headers}, moves)


def played(game, moves):
    for move in moves.split(","):
        game.play(move)
    return game


def random_game(name, seed, **rules):
    """Yield one game before each of its random moves, and once more when it is over."""
    game, chooser = new_game(name, seed=seed, **rules), random.Random(seed)
    yield game
    while not game.over:
        game.play(chooser.choice(game.legal_moves()))
        yield game


def _replayed(headers, moves):
    lines = [f"{name} {value}" for name, value in headers.items()] + moves.split(",")
    return replay("\n".join(lines), seed=0)
