"""Short ways to set up a position."""

import random

from faceup.games import game_spec, new_game, replay

PACK = [f"{rank}{suit}" for suit in "csdh" for rank in ("A", *range(2, 11))]

VARIANTS = [
    *(("thirteen", {"decks": d, "players": p}) for d in range(1, 5) for p in range(1, 5)),
    ("thirteen", {"players": 2, "pair_limit": 0}),
    ("thirteen", {"decks": 2, "pair_limit": 99, "face_points": "card"}),
    ("thirteen", {"players": 3, "winner": "points", "table_size": 25, "decks": 4, "bust": -9}),
    ("thirteen", {"players": 2, "table_size": 10, "fill_spaces": "one", "set_points": 0}),
    *((name, {"hard": hard}) for name in ("patience", "quicky") for hard in (False, True)),
    ("patience", {"shuffle": "elevens", "limit": 60}),
    ("quicky", {"shuffle": "elevens", "limit": None}),
]


def random_rules(seed, **given):
    """Rules of 13 in which each is as likely to be the usual one, an extreme or anything."""
    chooser, rules = random.Random(seed), {}
    for name, rule in game_spec("thirteen").rules.items():
        if rule.kind is int:
            near = chooser.randint(max(rule.low, -300), min(rule.high, 300))
            extreme = chooser.choice([rule.low, rule.high])
            rules[name] = chooser.choice([rule.default, extreme, near, near])
        else:
            rules[name] = chooser.choice(rule.choices or [True, False])
    return rules | given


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
