"""The words around the cards, which the text and the picture share."""

from faceup.games import Game
from faceup.games.cards import ACE, JOKER, TEN
from faceup.games.patience.game import Patience
from faceup.games.thirteen import rules
from faceup.games.thirteen.game import Thirteen
from faceup.games.thirteen.layout import Layout, Space
from faceup.games.thirteen.moves import TARGET

_SOLO_ENDINGS = {
    "cleared": "Won: the table is clear",
    "stuck": "Stuck: no move is left",
    "bust": f"Lost: at {rules.BUST} or below",
    "stopped": "Stopped",
    "time": "Out of time",
}
_WINS = {"cleared": "took the last card", "stuck": "no move is left", "bust": "the last one in"}


def seat_name(seat: int) -> str:
    return f"Player {seat + 1}"


def outcome(game: Game) -> str:
    """How a game ended, or nothing while it goes on."""
    if game.ending is None:
        return ""
    if game.players == 1 or game.winner is None:
        return _SOLO_ENDINGS[game.ending]
    return f"{seat_name(game.winner)} wins: {_WINS[game.ending]}"


def last_move(game: Game) -> str:
    if not game.history:
        return ""
    played = game.history[-1]
    return played.line if game.players == 1 else f"{seat_name(played.seat)}: {played.line}"


def seats(game: Thirteen) -> list[tuple[str, int, bool]]:
    """Each seat's name and score, and whether it is to move."""
    if game.players == 1:
        return [("Score", game.scores[0], False)]
    return [
        (
            seat_name(seat) + (" (out)" if game.state["out"][seat] else ""),
            score,
            seat == game.seat and not game.over,
        )
        for seat, score in enumerate(game.scores)
    ]


def turn(game: Thirteen) -> str:
    if game.over:
        return "Game over"
    return f"Turn {game.state['turn']}: set {'made' if game.state['set_made'] else 'to make'}"


def discard_count(game: Thirteen) -> int:
    return int(game.state["discards"].sum())


def uses_left(game: Thirteen) -> str:
    state = game.state
    return (
        f"pair {state['pair_limit'] - state['pairs']}, "
        f"rescue {rules.rescue_limit(state) - state['rescues']}, "
        f"recall {rules.RECALL_LIMIT - state['recalls']}"
    )


def recall_target(game: Thirteen) -> str:
    """What a solo player's recalls must still bring. It follows from those made so far."""
    if game.players > 1 or game.over:
        return ""
    state = game.state
    short = -sum(rank * rules.in_play(state, rank) for rank in range(ACE, TEN + 1)) % TARGET
    if not short:
        return "No recall is needed"
    recalls = rules.RECALL_LIMIT - state["recalls"] if rules.in_play(state, JOKER) else 0
    totals = [str(total) for total in (short, short + TARGET) if total <= TEN * recalls]
    return f"Recall must bring {' or '.join(totals)}" if totals else "The cards can't come out"


def is_overdue(game: Thirteen, layout: Layout, space: Space) -> bool:
    """Whether a space would cost points if the turn ended now."""
    return bool(game.state["deck_size"]) and not game.over and layout.turns_left(space) == 0


def patience_status(game: Patience) -> str:
    rules = game.rules
    title = f"Hard {game.name}" if rules["hard"] else game.name.capitalize()
    limit = f" of {rules['limit']}" if rules["limit"] else ""
    marks = f"   marks {game.marks}" if game.name == "patience" else ""
    return f"{title}   score {game.scores[0]}{marks}   moves {game.state['moves']}{limit}"
