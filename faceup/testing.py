"""Checking that a game keeps the promises that envs, agents and records rely on."""

import copy
import math
import pickle
import random
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from faceup.envs.render import render_image, render_text
from faceup.errors import FaceupError
from faceup.games import Game, game_spec, kernels, new_game, replay
from faceup.games.encoding import observation_size
from faceup.games.spec import check_spec
from faceup.games.state import ALLOWED, MAX_MOVES

__all__ = ["check_game"]

_LONGEST = 100_000  # moves, after which a game is taken to go on for ever
_POSITIONS = 4  # of each game, for the slower checks


def check_game(name: str, *, games: int = 4, seed: int = 0, **rules: Any) -> None:
    """Play random games, and raise `AssertionError` at the first promise that is broken.

    An unfinished game has a move. The lists of moves, the masks and `play` agree. A move's points
    are what its mover gains. Records, copies and pickles give the same game. Nothing that a
    player is shown depends on unseen cards. Observations and results are from 0 to 1.

    Kernels check no bounds, so run it once with `NUMBA_BOUNDSCHECK=1` too.

    Args:
        name: A registered game.
        games: How many to play.
        seed: That of the first deal. The others count up from it.
        **rules: Options of `new_game`. By default, the game's usual ones.
    """
    spec = game_spec(name)
    check_spec(spec)
    for deal in range(seed, seed + games):
        game = new_game(name, seed=deal, **{**spec.usual, **rules})
        positions, choose = [game.copy()], random.Random(deal).choice
        _expect(not game.over, game, "a deal is over before its first move")
        while not game.over:
            _check_moves(game)
            game.play(choose(game.legal_actions()))
            positions.append(game.copy())
            _expect(len(positions) < _LONGEST, positions[0], "random play does not end")
        _check_whole_game(positions[0], game)
        stride = math.ceil(len(positions) / _POSITIONS)
        for position in [*positions[:-1:stride], game]:
            for check in _check_refusals, _check_record, _check_hidden, _check_observation:
                check(position)
        _check_copies(positions[len(positions) // 2], game)


def _expect(holds: object, game: Game, fault: str) -> None:
    if not holds:
        raise AssertionError(f"{fault}, in this game:\n{game.record()}")


def _fields(game: Game, *without: str) -> dict[str, Any]:
    names = [name for name in game.state.dtype.names if name not in without]
    return {name: game.state[name].tolist() for name in names}


def _check_moves(game: Game) -> None:
    every, listed = range(len(game.MOVES)), np.full(2 * MAX_MOVES, -1)
    allowed = [action for action in every if kernels.refusal(game.state, action) == ALLOWED]
    legal = listed[: kernels.legal_moves(game.state, listed)].tolist()
    useful = game.useful_actions()
    _expect(legal, game, "an unfinished game has no legal move")
    _expect(legal == allowed, game, "`legal_moves` is not what `refusal` allows, in order")
    _expect(useful, game, "an unfinished game has no useful move")
    in_order = [action for action in legal if action in useful]
    _expect(useful == in_order, game, "`useful_moves` are not legal moves, in order")
    for kind, actions in ("legal", legal), ("useful", useful):
        kernels.write_mask(game.state, mask := np.full(len(every), -1, np.int8), kind == "useful")
        same = mask.tolist() == [action in actions for action in every]
        _expect(same, game, f"the mask is not the {kind} moves")
    _expect(game.winner is None, game, "an unfinished game has a winner")
    _expect(game.seat in range(game.players), game, "no seat is to move")


def _check_whole_game(first: Game, last: Game) -> None:
    _expect(not last.legal_actions(), last, "a finished game has legal moves")
    _expect(last.state["moves"] == len(last.history), last, "`play` does not count its moves")
    results = [kernels.result(last.state, seat) for seat in range(last.players)]
    _expect(all(0 <= result <= 1 for result in results), last, "a result is not from 0 to 1")
    whole, halves = first.copy(), first.copy()
    for move in last.history:
        score = whole.scores[move.seat] + sum(points for _, points in move.points)
        kernels.play(whole.state, action := last.MOVES.index(move.name))
        _expect(score == whole.scores[move.seat], last, "a move's points are not its mover's gain")
        kernels.begin(halves.state, action)
        kernels.finish(halves.state)
    _expect(_fields(whole) == _fields(last), last, "the kernel `play` differs from `Game.play`")
    _expect(_fields(halves) == _fields(last), last, "`begin` and `finish` differ from `play`")


def _check_refusals(game: Game) -> None:
    accepted = []
    for name in game.MOVES:
        trial = game.copy()
        try:
            accepted.append(trial.play(name).name)
        except FaceupError:
            unchanged = _fields(trial) == _fields(game) and trial.history == game.history
            _expect(unchanged, game, f"refusing `{name}` changes the game")
    _expect(accepted == game.legal_moves(), game, "`play` takes other moves than the legal ones")


def _check_record(game: Game) -> None:
    again = replay(game.record())
    unstated = ["stream", *(name for name, rule in game.spec.rules.items() if not rule.header)]
    same = _fields(again, *unstated) == _fields(game, *unstated) and again.history == game.history
    _expect(same and again.record() == game.record(), game, "its record replays differently")


def _observations(game: Game) -> Iterator[np.ndarray]:
    for seat in range(game.players):
        for memory in True, False:
            seen = np.full(observation_size(game.state, memory), np.nan, np.float32)
            kernels.observe(game.state, seat, seen)
            yield seen


def _check_observation(game: Game) -> None:
    for seen in _observations(game):
        _expect(((seen >= 0) & (seen <= 1)).all(), game, "`observe` must fill `out` from 0 to 1")


def _check_hidden(game: Game) -> None:
    other = game.sample(1)
    _expect(other.state["stream"] != game.state["stream"], game, "a sample keeps the true stream")
    same = _fields(game.sample(7)) == _fields(other.sample(7))
    _expect(same, game, "a sample keeps something of the unseen cards' true order")
    shown: dict[str, Callable[[Game], object]] = {
        "the scores": lambda twin: twin.scores,
        "the refusals": lambda twin: [twin.why_not(name) for name in twin.MOVES],
        "the useful moves": Game.useful_moves,
        "the observations": lambda twin: [seen.tobytes() for seen in _observations(twin)],
        "the text": render_text,
        "the picture": lambda twin: render_image(twin).tobytes(),
        "the afterstates": _afterstates,
    }
    for what, look in shown.items():
        _expect(look(game) == look(other), game, f"unseen cards show in {what}")


def _afterstates(game: Game) -> list[dict[str, Any]]:
    """Without `begin`, a game has none, and only a value network would need them."""
    found = []
    for action in game.legal_actions() if hasattr(game.spec.load("kernels"), "begin") else ():
        kernels.begin((after := game.copy()).state, action)
        found.append(_fields(after.sample(2)))
    return found


def _check_copies(game: Game, last: Game) -> None:
    before = _fields(game), game.record()
    for twin in game.copy(), copy.deepcopy(game), pickle.loads(pickle.dumps(game)):
        for move in last.history[len(game.history) :]:
            twin.play(move.name)
        same = (_fields(twin), twin.record()) == (_fields(last), last.record())
        _expect(same, game, "a copy has another future")
        _expect((_fields(game), game.record()) == before, last, "playing a copy changes the game")
