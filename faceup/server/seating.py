"""Who sits where. A seat keeps its name and its wins for as long as its game is on show."""

import hashlib
import secrets
from collections.abc import Iterable
from itertools import count

from faceup.server.store import Seat

Seats = tuple[Seat, ...]


def key_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def new_person(name: str, seat: int, token: str | None = None) -> tuple[Seat, str]:
    """A seat for a person, and the token that proves it theirs."""
    token = token or secrets.token_urlsafe(24)
    return Seat(name=name or f"Player {seat + 1}", key=key_of(token)), token


def changed(seats: Seats, number: int, **changes: object) -> Seats:
    return (*seats[:number], seats[number].model_copy(update=changes), *seats[number + 1 :])


def with_newcomers(seats: Seats, newcomers: Iterable[tuple[int, Seat]]) -> Seats:
    """Seat them by number, each under a name that nobody else has."""
    for number, seat in newcomers:
        taken = {other.name for other in seats}
        names = (f"{seat.name} ({n})" if n > 1 else seat.name for n in count(1))
        name = next(name for name in names if name not in taken)
        seats = changed(seats, number, **(dict(seat) | {"name": name}))
    return seats


def after_leaving(seats: Seats, number: int, heir: str | None) -> Seats:
    """The agent `heir` plays on under the leaver's name. Nobody has asked for this rematch."""
    seats = changed(seats, number, key=None, former_key=seats[number].key, agent=heir)
    return tuple(seat.model_copy(update={"rematch": False}) for seat in seats)


def for_next_round(seats: Seats, winner: int | None) -> Seats:
    """The lead passes on, and the seats of those who left are free."""
    rested = [
        Seat()
        if seat.left
        else seat.model_copy(update={"rematch": False, "wins": seat.wins + (number == winner)})
        for number, seat in enumerate(seats)
    ]
    return (*rested[1:], rested[0])
