"""Reading checkpoints of format 1, which have no checksum, and hold PPO's games as raw bytes.

The layouts here are frozen. Kernels check no bounds, so each game is looked over before use.
"""

from typing import Any

import numpy as np

_SHARED = (
    "stream <i8, scores (4)<i4, moves <i4, pending <i2, players i1, seat i1, winner i1, ending i1"
)
_THIRTEEN = f"""{_SHARED}, turn <i2, deck_size <i2, drawn <i2, table (14)i1, deck (14)i1,
    discards (14)i1, spaces (4)i1, out (4)i1, set_made ?, pairs i1, rescues i1, recalls i1,
    decks i1, pair_limit i1, points_per_face ?"""
_PATIENCE = f"""{_SHARED}, up <i8, out <i8, in_stock <i8, uncovered <i8, runs <i8, heads <i8,
    marks <i4, limit <i4, columns (7x14)i1, heights (7)i1, open_columns i1, column_of (40)i1,
    place_of (40)i1, stock (25)i1, stock_size i1, waste i1, unseen i1, quicky ?, hard ?,
    elevens ?"""
_EPISODE = """gamma <f8, max_steps <i8, pool_size <i4, reward i1, wanted_seat i1, stream <i8,
    paid <f8, steps <i8, rival <i4, streak <i2, seat i1, over ?"""

# These follow from the run's settings, so every game has the same.
_ALIKE = (
    "players decks pair_limit points_per_face limit quicky hard elevens "
    "gamma max_steps pool_size reward wanted_seat"
)
_LARGEST = 1e9  # no weight, moment or count comes near it


def upgraded(game: str, tensors: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The tensors as format 2 names them. Raises `ValueError` for what no run could have saved."""
    tensors = dict(tensors)
    if "states" in tensors:
        states = tensors.pop("states").view(_layout(_THIRTEEN if game == "thirteen" else _PATIENCE))
        episodes = tensors.pop("episodes").view(_layout(_EPISODE))
        sound = _thirteen_is_sound if game == "thirteen" else _patience_is_sound
        pairs = zip(states, episodes, strict=True)
        for name, records in ("states", states), ("episodes", episodes):
            tensors |= {f"{name}.{field}": records[field] for field in records.dtype.names or ()}
        alike = (each for name, each in tensors.items() if name.split(".")[-1] in _ALIKE.split())
        if any((each != each[0]).any() for each in alike) or not all(
            _is_in_play(state, episode) and sound(state) for state, episode in pairs
        ):
            raise ValueError("a game in progress is impossible")
        tensors["episodes.potential"] = np.zeros(len(episodes), np.int8)  # the only one it had
        tensors["episodes.shaping_weight"] = np.ones(len(episodes))
    floats = (tensor for tensor in tensors.values() if tensor.dtype.kind == "f")
    if not all((abs(each) < _LARGEST).all() for each in floats):
        raise ValueError("a number is impossible")
    if not 0 <= tensors["rounds"].item() < _LARGEST:
        raise ValueError("the count of rounds is impossible")
    return tensors


def _layout(fields: str) -> np.dtype[np.void]:
    named = (field.split() for field in fields.split(","))
    kinds = [(name, kind.replace("x", ",").replace(")", ",)")) for name, kind in named]
    return np.dtype(kinds, align=True)


def _is_in_play(state: Any, episode: Any) -> bool:
    return bool(
        (state["ending"], state["pending"], state["winner"]) == (0, -1, -1)
        and 0 <= state["seat"] == episode["seat"] < state["players"] <= 4
        and 0 <= episode["rival"] < max(1, episode["pool_size"])
    )


def _thirteen_is_sound(state: Any) -> bool:
    piles = np.array([state["table"], state["deck"], state["discards"]], int)
    return bool(
        min(piles.min(), state["spaces"].min(), state["drawn"], state["turn"] - 1) >= 0
        and min(state["pairs"], state["rescues"], state["recalls"]) >= 0
        and piles.sum(axis=0).tolist() == [2] + [4 * int(state["decks"])] * 13
        and piles[1].sum() == state["deck_size"]
        and piles[0].sum() + state["spaces"].sum() == 16
        and set(state["out"].tolist()) <= {0, 1}
        and not state["out"][state["seat"]]
    )


def _patience_is_sound(state: Any) -> bool:
    def cards(field: str) -> list[int]:
        return [card for card in range(64) if int(state[field]) >> card & 1]

    size, heights = int(state["stock_size"]), state["heights"].tolist()
    laid = [
        (int(card), column, place)
        for column, height in enumerate(heights)
        for place, card in enumerate(state["columns"][column, :height])
    ]
    in_columns = [card for card, _, _ in laid]
    return bool(
        0 <= state["waste"] <= size - int(state["unseen"]) <= size <= 25
        and 0 <= min(heights) <= max(heights) <= 14
        and 5 <= state["open_columns"] <= 7
        and sorted(state["stock"][:size].tolist()) == cards("in_stock")
        and sorted(in_columns + cards("in_stock") + cards("up") + cards("out")) == [*range(40)]
        and all([state["column_of"][card], state["place_of"][card]] == at for card, *at in laid)
        and cards("heads") == sorted(card for card, _, place in laid if not place)
        and cards("uncovered") == sorted(card for card, n, at in laid if at == heights[n] - 1)
        and set(cards("runs")) <= set(in_columns)
    )
