"""A match: an agent plays each deal from every seat, with a rival in all the others."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np

from faceup.arena.deals import Variant
from faceup.arena.entrants import Entrant, Player, Resident
from faceup.arena.lockstep import Lockstep
from faceup.arena.referee import Foul, hosting_guests, play_game
from faceup.arena.stopwatch import Stopwatch
from faceup.games import blank_state
from faceup.games.state import State

OUTCOME = np.dtype([("won", "?"), ("score", "i4"), ("rival_score", "f4"), ("marks", "i4")])


@dataclass(frozen=True)
class Forfeit:
    """A game that an agent lost by raising or by naming no legal move."""

    agent: str
    against: str
    deal: int
    seat: int
    reason: str


@dataclass(frozen=True)
class Match:
    outcomes: np.ndarray  # of the agent, by deal and then by its seat
    stopwatch: Stopwatch
    rival_stopwatch: Stopwatch
    forfeits: list[Forfeit]

    @classmethod
    def joined(cls, shards: Iterable[Self]) -> Self:
        parts = list(shards)
        return cls(
            np.concatenate([part.outcomes for part in parts]),
            sum((part.stopwatch for part in parts), Stopwatch()),
            sum((part.rival_stopwatch for part in parts), Stopwatch()),
            [forfeit for part in parts for forfeit in part.forfeits],
        )


def play_match(
    variant: Variant, agent: Entrant, rival: Entrant, deals: range, *, forfeits: bool = False
) -> Match:
    """Play one shard. A foul raises, or with `forfeits` loses a duel. Solo, no rival sits."""
    player = agent.seated(variant)
    rivals = [rival.seated(variant) for _ in range(variant.players - 1)]
    outcomes = np.zeros((len(deals), variant.players), OUTCOME)
    forfeited = []
    for seat in range(variant.players):
        seats = [*rivals[:seat], player, *rivals[seat:]]
        finals, fouls = play_deals(variant, seats, deals, past_fouls=forfeits)
        for deal, foul in fouls.items():
            loser, winner = seats[foul.seat], seats[1 - foul.seat]
            finals["winner"][deals.index(deal)] = 1 - foul.seat
            forfeited.append(Forfeit(loser.name, winner.name, deal, foul.seat, str(foul.error)))
        _score(finals, seat, outcomes[:, seat])
    rivals_time = sum((other.stopwatch for other in rivals), Stopwatch())
    return Match(outcomes, player.stopwatch, rivals_time, forfeited)


def play_deals(
    variant: Variant, seats: Sequence[Player], deals: range, *, past_fouls: bool = False
) -> tuple[np.ndarray, dict[int, Foul]]:
    """The last state of each deal's game, and the fouls that cut any short, by deal."""
    residents = [player for player in seats if isinstance(player, Resident)]
    if len(residents) == len(seats):
        with suppress(Exception):  # one game at a time, below, shows whose fault it was
            return _in_lockstep(variant, residents, deals), {}
    finals = np.full(len(deals), blank_state(variant.game, **variant.rules))
    fouls = {}
    with hosting_guests():
        for index, deal in enumerate(deals):
            game, foul = play_game(variant, seats, deal)
            finals[index] = game.state
            if foul and not past_fouls:
                raise foul.error
            if foul:
                fouls[deal] = foul
    return finals, fouls


def _in_lockstep(variant: Variant, seats: Sequence[Resident], deals: range) -> np.ndarray:
    """A batch makes a move look cheap, so the first deal is played alone and only it is timed."""
    first, rest = Lockstep(variant, deals[:1]), Lockstep(variant, deals[1:])
    for due in first:
        mover = seats[due.seat]
        first.play(due, mover.stopwatch.time(mover.policy.act, due.views, due.seeds))
    for due in rest:
        rest.play(due, seats[due.seat].policy.act(due.views, due.seeds))
    return np.concatenate([first.states, rest.states])


def _score(finals: State, seat: int, outcomes: np.ndarray) -> None:
    scores = finals["scores"]
    outcomes["won"] = finals["winner"] == seat
    outcomes["score"] = scores[:, seat]
    others = np.maximum(1, finals["players"] - 1)
    outcomes["rival_score"] = (scores.sum(axis=1) - scores[:, seat]) / others
    if "marks" in finals.dtype.names:
        outcomes["marks"] = finals["marks"]
