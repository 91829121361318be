"""A match: an agent plays each deal from every seat, with an opponent in all the others."""

import copy
import hashlib
import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout, suppress
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from faceup.agents.asking import (
    AGENTS,
    BEFORE_THE_GAME,
    moves_by_policy,
    seeded_generators,
    seeds_at,
)
from faceup.agents.runner import Watcher, dealt, play_out
from faceup.arena.deals import Variant, held_out_deals
from faceup.arena.named_agent import NamedAgent, Stopwatch, TimedAgent, load_for
from faceup.errors import OpponentError
from faceup.games.kernels import results
from faceup.games.rng import derive

OUTCOME = np.dtype(
    [("won", "?"), ("score", "i4"), ("others_score", "f4"), ("result", "f8"), ("ending", "i1")]
)
TRIAL_GAMES = 16

logger = logging.getLogger(__name__)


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
    vs_stopwatch: Stopwatch
    forfeits: list[Forfeit]
    metrics: dict[str, np.ndarray] = field(default_factory=dict)  # of a solo game, by deal

    @classmethod
    def joined(cls, shards: Iterable[Self]) -> Self:
        parts = list(shards)
        return cls(
            np.concatenate([part.outcomes for part in parts]),
            sum((part.stopwatch for part in parts), Stopwatch()),
            sum((part.vs_stopwatch for part in parts), Stopwatch()),
            [forfeit for part in parts for forfeit in part.forfeits],
            {
                key: np.concatenate([part.metrics[key] for part in parts])
                for key in parts[0].metrics
            },
        )


def play_match(
    variant: Variant, agent: NamedAgent, vs: NamedAgent, deals: range, *, forfeits: bool = False
) -> Match:
    """Play one shard. An agent's fault raises, or with `forfeits` loses a duel."""
    player, others = agent.seated(variant), [vs.seated(variant) for _ in range(1, variant.players)]
    outcomes = np.zeros((len(deals), variant.players), OUTCOME)
    forfeited = []
    for seat in range(variant.players):
        seats = [*others[:seat], player, *others[seat:]]
        finals, faults = play_deals(variant, seats, deals, forfeits)
        for row, reason in faults.items():
            loser = int(finals["seat"][row])
            finals["winner"][row] = 1 - loser
            names = seats[loser].name, seats[1 - loser].name
            forfeited.append(Forfeit(*names, deals[row], loser, reason))
        scores, outcome = finals["scores"], outcomes[:, seat]
        outcome["won"], outcome["score"] = finals["winner"] == seat, scores[:, seat]
        outcome["result"], outcome["ending"] = results(finals, seat), finals["ending"]
        outcome["others_score"] = (scores.sum(axis=1) - scores[:, seat]) / max(1, len(others))
    metrics = {each.name: np.array(each.measure(finals)) for each in variant.spec.metrics}
    others_time = sum((other.stopwatch for other in others), Stopwatch())
    return Match(outcomes, player.stopwatch, others_time, forfeited, metrics)


def repeats(variant: Variant, agent: NamedAgent, games: int) -> bool:
    """Whether an agent plays a deal the same way twice, by a trial that is small beside `games`."""
    seated = agent.seated(variant)
    if seated.compiled or (seated.policy is None and hasattr(seated.agent, "reseed")):
        return True
    return bool(digest_of_play(variant, agent, min(TRIAL_GAMES, -(-games // 8))))


def digest_of_play(variant: Variant, agent: NamedAgent, games: int = TRIAL_GAMES) -> str:
    """Of some games against `random`. It is empty, with a warning, if they differ when replayed."""
    if not moves_by_policy(agent.agent):
        with suppress(Exception):  # where it can be copied, the trial leaves no trace in it
            agent = replace(agent, agent=copy.deepcopy(agent.agent))
    others, plays = [load_for("random", variant)] * (variant.players - 1), []
    seats = [each.seated(variant) for each in (*others, agent)]
    for _ in range(2):
        finals, _ = play_deals(variant, seats, held_out_deals(games), past_faults=True)
        plays.append([finals[figure].tolist() for figure in ("moves", "scores", "winner")])
    if plays[0] == plays[1]:
        return hashlib.sha256(repr(plays[0]).encode()).hexdigest()
    logger.warning(
        "%s played the same deal in two ways, so its results may not repeat, and may depend on the "
        "workers. Draw its luck from the global generators, or give it `reseed(seed)`.",
        agent.name,
    )
    return ""


def play_deals(
    variant: Variant,
    seats: Sequence[TimedAgent],
    deals: Sequence[int],
    past_faults: bool = False,
    watch: Watcher | None = None,
) -> tuple[np.ndarray, dict[int, str]]:
    """The last state of each deal's game, and by row the faults that cut any short."""
    if any(seat.policy is None for seat in seats):
        return _one_at_a_time(variant, seats, deals, past_faults, watch)
    try:
        compiled = all(seat.compiled for seat in seats)
        with nullcontext() if compiled else repeatable(derive(AGENTS, deals[0])):
            return _in_a_batch(variant, seats, deals, watch), {}
    except OpponentError as error:
        finals, faults = _one_at_a_time(variant, seats, deals, past_faults)  # to find the deals
        if not faults:
            raise type(error)(f"{error}; it fails only in a batch of games") from error
        return finals, faults


def _in_a_batch(
    variant: Variant, seats: Sequence[TimedAgent], deals: Sequence[int], watch: Watcher | None
) -> np.ndarray:
    blank, finals = variant.blank(), []
    if watch or any(seat.batched for seat in seats):
        return play_out(blank, seats, deals, watch=watch)
    # A batch makes a move look cheap, so the first deal is played alone and only it is timed.
    for timing, some in (True, deals[:1]), (False, deals[1:]):
        for seat in seats:
            seat.timing = timing
        finals.append(play_out(blank, seats, some))
    return np.concatenate(finals)


def _one_at_a_time(
    variant: Variant,
    seats: Sequence[TimedAgent],
    deals: Sequence[int],
    past_faults: bool,
    watch: Watcher | None = None,
) -> tuple[np.ndarray, dict[int, str]]:
    """An agent may keep a game's state, or draw on the global generators."""
    runner, faults = dealt(variant.blank(), seats, deals), {}
    for row, deal in enumerate(deals):
        try:
            with repeatable(runner.seating["stream"][row]):
                runner.run(np.array([row]), watch)
        except OpponentError as error:
            faults[row] = f"{error} of the deal with seed {deal}"
            if not past_faults:
                raise type(error)(faults[row]) from error.__cause__
    return runner.states, faults


@contextmanager
def repeatable(stream: int) -> Iterator[None]:
    """Seed the global generators for the agents, and keep their prints out of our JSON."""
    seed, _ = seeds_at(stream, BEFORE_THE_GAME)
    with seeded_generators(seed), redirect_stdout(sys.stderr):
        yield
