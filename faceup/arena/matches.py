"""A match: an agent plays each deal from every seat, with an opponent in all the others."""

import copy
import hashlib
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from faceup.agents import Policy, asking
from faceup.agents.asking import SeatedAgent, Stopwatch
from faceup.agents.runner import Watcher, dealt, play_out
from faceup.arena.deals import Variant, held_out_deals, in_shards
from faceup.arena.entrants import Entrant, load_for
from faceup.arena.executor import Executor, map_shards
from faceup.errors import OpponentError
from faceup.games.kernels import results, successes
from faceup.games.rng import derive
from faceup.games.state import NOBODY, State

Samples = dict[str, np.ndarray]
"""By a figure's name, its value in each game: a row for each deal, and any columns for seats."""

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
    outcomes: Samples  # the agent's, from each seat
    stopwatch: Stopwatch
    vs_stopwatch: Stopwatch
    forfeits: list[Forfeit]

    @classmethod
    def joined(cls, shards: Iterable[Self]) -> Self:
        parts = list(shards)
        return cls(
            concatenated(part.outcomes for part in parts),
            sum((part.stopwatch for part in parts), Stopwatch()),
            sum((part.vs_stopwatch for part in parts), Stopwatch()),
            [forfeit for part in parts for forfeit in part.forfeits],
        )


def concatenated(shards: Iterable[Samples]) -> Samples:
    parts = list(shards)
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def play_every_seat(
    variant: Variant,
    agent: SeatedAgent | Policy,
    others: Sequence[SeatedAgent | Policy],
    deals: Sequence[int],
    play: Callable[[State, Any, Any], np.ndarray] = play_out,
) -> Samples:
    """An agent's `outcomes_of` each deal from each seat, with the `others` in the rest."""
    by_seat = []
    for seat in range(variant.players):
        finals = play(variant.blank(), [*others[:seat], agent, *others[seat:]], deals)
        by_seat.append(outcomes_of(variant, finals, seat))
    return {name: np.stack([each[name] for each in by_seat], axis=1) for name in by_seat[0]}


def outcomes_of(variant: Variant, finals: np.ndarray, seat: int) -> Samples:
    """What one seat made of some finished games."""
    scores, winners, others = finals["scores"], finals["winner"], max(1, variant.players - 1)
    return {
        **{f"metric {each.name}": np.array(each.measure(finals)) for each in variant.spec.metrics},
        "win_rate": winners == seat,
        "mean_score": scores[:, seat],
        "mean_result": results(finals, seat),
        "success_rate": successes(finals, seat),
        "others_win_rate": ((winners != seat) & (winners != NOBODY)) / others,
        "others_score": (scores.sum(axis=1) - scores[:, seat]) / others,
        "ending": finals["ending"],
    }


def solo_figures(variant: Variant, outcomes: Samples) -> Samples:
    """The outcomes that are reported of a game for one, by deal."""
    metrics = {name: outcomes[f"metric {name}"] for name, *_ in variant.spec.metrics}
    figures = {"win_rate": outcomes["win_rate"], **metrics, "mean_score": outcomes["mean_score"]}
    return {name: values.ravel() for name, values in figures.items()}


def play_match(
    executor: Executor, variants: Sequence[Variant], agent: Entrant, vs: Entrant, deals: range
) -> Match:
    """Share a match among the workers. Its deals go to the `variants` in turn."""
    shards = [
        (variant, shard)
        for number, variant in enumerate(variants)
        for shard in in_shards(deals[number :: len(variants)], agent.batched or vs.batched)
    ]
    label = agent.name if variants[0].players == 1 else f"{agent.name} against {vs.name}"
    return Match.joined(map_shards(executor, partial(play_shard, agent, vs), shards, label))


def play_shard(
    agent: Entrant, vs: Entrant, shard: tuple[Variant, range], *, may_forfeit: bool = False
) -> Match:
    """Play some deals of a match. An agent's fault raises, or with `may_forfeit` loses a duel."""
    variant, deals = shard
    stopwatch, vs_stopwatch, forfeits = Stopwatch(), Stopwatch(), []

    def play(blank: State, seats: list[SeatedAgent], deals: range) -> np.ndarray:
        finals, faults = play_deals(blank, seats, deals, past_faults=may_forfeit)
        for row, reason in faults.items():
            loser = int(finals["seat"][row])
            finals["winner"][row] = winner = 1 - loser
            names = seats[loser].name, seats[winner].name
            forfeits.append(Forfeit(*names, deals[row], loser, reason))
        return finals

    player = agent.seated(variant, stopwatch)
    others = [vs.seated(variant, vs_stopwatch) for _ in range(1, variant.players)]
    outcomes = play_every_seat(variant, player, others, deals, play)
    return Match(outcomes, stopwatch, vs_stopwatch, forfeits)


def repeats(variant: Variant, agent: Entrant, games: int) -> bool:
    """Whether an agent plays a deal the same way twice, by a trial that is small beside `games`."""
    seated = agent.seated(variant)
    if seated.compiled or (seated.policy is None and hasattr(seated.agent, "reseed")):
        return True
    return bool(digest_of_play(variant, agent, min(TRIAL_GAMES, -(-games // 8))))


def digest_of_play(variant: Variant, agent: Entrant, games: int = TRIAL_GAMES) -> str:
    """Of some games against `random`. It is empty, with a warning, if they differ when replayed."""
    if not asking.moves_by_policy(agent.agent):
        with suppress(Exception):  # where it can be copied, the trial leaves no trace in it
            agent = replace(agent, agent=copy.deepcopy(agent.agent))
    others, plays = [load_for("random", variant)] * (variant.players - 1), []
    seats = [each.seated(variant) for each in (*others, agent)]
    for _ in range(2):
        finals, _ = play_deals(variant.blank(), seats, held_out_deals(games), past_faults=True)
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
    blank: State,
    seats: Sequence[SeatedAgent],
    deals: Sequence[int],
    past_faults: bool = False,
    watch: Watcher | None = None,
) -> tuple[np.ndarray, dict[int, str]]:
    """`play_out` for users' agents. Also returns, by row, the faults that cut any game short."""
    one_at_a_time = partial(_one_at_a_time, blank, seats, deals, past_faults)
    if any(seat.policy is None for seat in seats):
        return one_at_a_time(watch)
    # A move is timed in a game by itself, so the first deal is played alone.
    batches = [deals] if watch or any(seat.batched for seat in seats) else [deals[:1], deals[1:]]
    try:
        compiled = all(seat.compiled for seat in seats)
        with nullcontext() if compiled else repeatable(derive(asking.AGENTS, deals[0])):
            finals = [play_out(blank, seats, batch, watch=watch) for batch in batches]
        return np.concatenate(finals), {}
    except OpponentError as error:
        states, faults = one_at_a_time(None)  # to find the deals
        if not faults:
            raise type(error)(f"{error}; it fails only in a batch of games") from error
        return states, faults


def _one_at_a_time(
    blank: State,
    seats: Sequence[SeatedAgent],
    deals: Sequence[int],
    past_faults: bool,
    watch: Watcher | None,
) -> tuple[np.ndarray, dict[int, str]]:
    """For an agent that may keep a game's state, or draw on the global generators."""
    runner, faults = dealt(blank, seats, deals), {}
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
    seed, _ = asking.seeds_at(stream, asking.BEFORE_THE_GAME)
    with asking.seeded_generators(seed), redirect_stdout(sys.stderr):
        yield
