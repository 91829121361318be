"""What clients are told. Nothing here may depend on an undrawn card or on the seed."""

from dataclasses import asdict

from faceup.agents import Advice
from faceup.agents.review import Reviewed
from faceup.table.boards import Board, board_for
from faceup.table.boards.base import Json
from faceup.table.messages import ListedSeat, ListedTable
from faceup.table.store import Saved
from faceup.table.table import Table


def state_view(table: Table, key: str | None, log_from: int) -> Json:
    """The table as the holder of a seat's key sees it, with the log from an entry on."""
    setup, game, phase = table.saved.setup, table.board.game, table.phase
    left = table.clock.left
    return {
        "type": "state",
        "table": table.saved.id,
        "state": table.state,
        "round": setup.round,
        "phase": phase,
        "game": game.name,
        "rules": game.rules,
        "seats": [
            {
                "name": seat.name,
                "agent": seat.agent,
                "connected": table.connected(seat),
                "score": score,
                "wins": seat.wins + (number == game.winner),
                "rematch": seat.rematch,
            }
            for number, (seat, score) in enumerate(zip(setup.seats, game.scores, strict=True))
        ],
        "you": table.seat_of(key),
        "watchers": sum(visitor.key is None for visitor in table.visitors),
        "to_move": game.seat if phase == "playing" else None,
        "legal": game.legal_moves() if phase == "playing" else [],
        "winner": game.winner,
        "ending": game.ending,
        "clock": None
        if left is None
        else {"seconds": setup.clock, "left": round(left, 2), "running": table.clock.running},
        "hints": table.gives_hints,
        "winnable": setup.winnable and not setup.by_elevens,
        "board": None if phase == "waiting" else table.board.view(),
        "log_from": log_from,
        "log": table.board.log[log_from:],
    }


def hint_view(state: int, board: Board, advice: list[Advice]) -> Json:
    return {
        "type": "hint",
        "state": state,
        "advice": [asdict(item) | {"picked": board.places_for(item.move)} for item in advice],
    }


def review_view(saved: Saved, reviewed: list[Reviewed]) -> Json:
    """Each move of a game of 13, with the table as its mover found it."""
    board, steps = board_for(saved.setup.deal, saved.setup.seed), []
    for move, judged in zip(saved.moves, reviewed, strict=True):
        before = {
            "places": board.view()["places"],
            "scores": board.game.scores,
            "best_picked": board.places_for(judged.best),
        }
        board.apply(move)
        steps.append(asdict(judged) | before | {"loss": judged.loss, "picked": move.picked})
    return {"steps": steps, "places": board.view()["places"], "scores": board.game.scores}


def listing(table: Table) -> ListedTable:
    game = table.board.game
    seats = [ListedSeat(name=seat.name, agent=seat.agent) for seat in table.seats]
    return ListedTable(
        table=table.saved.id, game=game.name, phase=table.phase, rules=game.rules, seats=seats
    )
