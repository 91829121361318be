"""What clients are told. Nothing here may depend on an undrawn card or on the seed."""

from dataclasses import asdict

from faceup.agents import Advice
from faceup.agents.review import Reviewed
from faceup.server.boards import Board, Json, board_for, house_rules_among
from faceup.server.messages import ListedSeat, ListedTable, MyGame, MyTable
from faceup.server.room import Room
from faceup.server.store import GameSummary, Saved, Setup


def state_payload(room: Room, key: str | None, log_from: int) -> Json:
    """The room as the holder of a seat's key sees it, with the log from an entry on."""
    setup, game, phase = room.saved.setup, room.board.game, room.phase
    clock = None
    if (left := room.clock.left) is not None:
        clock = {"seconds": setup.clock, "left": round(left, 2), "running": room.clock.running}
    return {
        "type": "state",
        "table": room.saved.id,
        "state": room.state,
        "round": setup.round,
        "phase": phase,
        "game": game.name,
        "rules": game.rules,
        "house_rules": room.board.house_rules,
        "seats": [
            {
                "name": seat.name,
                "agent": seat.agent,
                "connected": room.connected(seat),
                "left": seat.left,
                "handed_over": seat.handed_over,
                "score": score,
                "wins": seat.wins + (number == game.winner),
                "rematch": seat.rematch,
            }
            for number, (seat, score) in enumerate(zip(setup.seats, game.scores, strict=True))
        ],
        "you": room.seat_of(key),
        "watchers": sum(visitor.key is None for visitor in room.visitors),
        "to_move": game.seat if phase == "playing" else None,
        "stand_in": room.stand_in,
        "legal": game.legal_moves() if phase == "playing" else [],
        "winner": game.winner,
        "won_by_stand_in": room.board.won_by_stand_in,
        "ending": room.board.ending,
        "ended": setup.ended,
        "clock": clock,
        "hints": room.gives_hints,
        "undo": room.undo_to is not None if room.has_one_person else None,
        "practice": setup.practice,
        "open_discards": setup.open_discards,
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
        made = {"loss": judged.loss, "picked": move.picked, "scores_after": board.game.scores}
        steps.append(asdict(judged) | before | made)
    return {"steps": steps, "places": board.payload()["places"], "scores": board.game.scores}


def listing(room: Room) -> ListedTable:
    game, setup = room.board.game, room.saved.setup
    return ListedTable(
        table=room.saved.id,
        game=game.name,
        phase=room.phase,
        rules=game.rules,
        seats=_listed_seats(setup),
        house_rules=room.board.house_rules,
        clock=setup.clock,
        open_discards=setup.open_discards,
        shuffling=room.board.shuffling,
    )


def my_table(room: Room, you: int) -> MyTable:
    game = room.board.game
    return MyTable(
        **dict(listing(room)),
        you=you,
        to_move=game.seat if room.phase == "playing" else None,
        scores=game.scores,
        moves=len(game.history),
        visited=room.saved.visited,
    )


def my_game(table: str, setup: Setup, summary: GameSummary, you: int) -> MyGame:
    facts = setup.model_dump(include={"round", "ended", "practice"}) | dict(summary)
    facts["house_rules"] = house_rules_among(summary.game, summary.rules)
    return MyGame(table=table, seats=_listed_seats(setup), you=you, **facts)


def _listed_seats(setup: Setup) -> list[ListedSeat]:
    return [ListedSeat.model_validate(seat, from_attributes=True) for seat in setup.seats]
