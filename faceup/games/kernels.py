"""The rules of whichever game a state belongs to, for code that serves every game.

Nothing here validates: `move` must come from `legal_moves`, or have passed `refusal`.
"""

from collections.abc import Callable
from typing import Any

from faceup.games.patience import rules as patience
from faceup.games.thirteen import rules as thirteen
from faceup.jit import by_game


def _rule(name: str) -> Callable[..., Any]:
    return by_game({rules.STATE: getattr(rules, name) for rules in (thirteen, patience)}.get)


deal = _rule("deal")
"""`deal(state, seed)` starts a new game under the state's rules."""

legal_moves = _rule("legal_moves")
"""`legal_moves(state, moves)` lists the legal actions in order, and returns how many."""

refusal = _rule("refusal")
"""`refusal(state, move)` is `ALLOWED`, or the game's reason against the move."""

play = _rule("play")
"""`play(state, move)` makes a move, chance included."""

begin = _rule("begin")
"""`begin(state, move)` makes a move as far as the mover can foresee it. If chance has a part in
it, `state.pending` holds the move and no hidden card has been touched."""

finish = _rule("finish")
"""`finish(state)` lets chance complete a pending move."""

resample = _rule("resample")
"""`resample(state, seed)` draws all that is hidden anew, keeping nothing of the true order."""
