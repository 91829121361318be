"""What clients are told. Nothing here may depend on an undrawn card or on the seed."""

from dataclasses import asdict

from faceup.agents import Advice
from faceup.agents.review import Reviewed
from faceup.server.boards import Board, board_for
from faceup.server.boards.base import Json
from faceup.server.messages import ListedSeat, ListedTable
from faceup.server.room import Room
from faceup.server.store import Saved


def state_payload(room: Room, key: str | None, log_from: int) -> Json:
    """The room as the holder of a seat's key sees it, with the log from an entry on."""
    setup, game, phase = room.saved.setup, room.board.game, room.phase
    left = room.clock.left
    return {
        "type": "state",
        "table": room.saved.id,
        "state": room.state,
        "round": setup.round,
        "phase": phase,
        "game": game.name,
        "rules": game.rules,
        "seats": [
            {
                "name": seat.name,
                "agent": seat.agent,
                "connected": room.connected(seat),
                "score": score,
                "wins": seat.wins + (number == game.winner),
                "rematch": seat.rematch,
            }
            for number, (seat, score) in enumerate(zip(setup.seats, game.scores, strict=True))
        ],
        "you": room.seat_of(key),
        "watchers": sum(visitor.key is None for visitor in room.visitors),
        "to_move": game.seat if phase == "playing" else None,
        "legal": game.legal_moves() if phase == "playing" else [],
        "winner": game.winner,
        "ending": game.ending,
        "clock": None
        if left is None
        else {"seconds": setup.clock, "left": round(left, 2), "running": room.clock.running},
        "hints": room.gives_hints,
        "winnable": setup.winnable and not setup.by_elevens,
        "board": None if phase == "waiting" else room.board.payload(),
        "log_from": log_from,
        "log": room.board.log[log_from:],
    }


def hint_payload(state: int, board: Board, advice: list[Advice]) -> Json:
    return {
        "type": "hint",
        "state": state,
        "advice": [asdict(item) | {"picked": board.places_for(item.move)} for item in advice],
    }


def review_payload(saved: Saved, reviewed: list[Reviewed]) -> Json:
    """Each move of a game of 13, with the table as its mover found it."""
    board, steps = board_for(saved.setup.deal, saved.setup.seed), []
    for move, judged in zip(saved.moves, reviewed, strict=True):
        before = {
            "places": board.payload()["places"],
            "scores": board.game.scores,
            "best_picked": board.places_for(judged.best),
        }
        board.apply(move)
        steps.append(asdict(judged) | before | {"loss": judged.loss, "picked": move.picked})
    return {"steps": steps, "places": board.payload()["places"], "scores": board.game.scores}


def listing(room: Room) -> ListedTable:
    game = room.board.game
    seats = [ListedSeat(name=seat.name, agent=seat.agent) for seat in room.seats]
    return ListedTable(
        table=room.saved.id, game=game.name, phase=room.phase, rules=game.rules, seats=seats
    )
