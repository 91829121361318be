"""Measuring one agent against others, on held-out deals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from faceup.agents.patience.solver import NODES
from faceup.arena.deals import Variant, held_out_deals, in_shards
from faceup.arena.entrants import AgentLike, Entrant, enter
from faceup.arena.executor import Executor, executor_for
from faceup.arena.intervals import Estimate, bounded_mean, mean, mean_count, wilson
from faceup.arena.matches import Match, play_match
from faceup.arena.progress import tracked
from faceup.arena.winnability import Winnability, winnability
from faceup.games import blank_state


@dataclass(frozen=True, kw_only=True)
class Performance:
    """How one agent did. Only patience and quicky have marks, and clean wins, which have none."""

    agent: str
    win_rate: Estimate
    mean_score: Estimate
    ms_per_move: float
    clean_win_rate: Estimate | None = None
    mean_marks: Estimate | None = None

    def as_dict(self) -> dict[str, Any]:
        figures: dict[str, Any] = {"agent": self.agent}
        for name, interval in _INTERVAL_KEYS.items():
            if estimate := getattr(self, name):
                figures |= {name: estimate.value, interval: estimate.interval}
        return figures | {"ms_per_move": self.ms_per_move}


_INTERVAL_KEYS = {
    "win_rate": "interval",
    "clean_win_rate": "clean_interval",
    "mean_marks": "marks_interval",
    "mean_score": "score_interval",
}


@dataclass(frozen=True, kw_only=True)
class Evaluation(Performance):
    """An agent's performance, and beside it that of the agent it was measured against."""

    variant: Variant
    games: int
    seed: int
    vs: Performance  # with several rivals at the table, that of one of them on average
    win_rate_by_seat: list[Estimate]
    difference: dict[str, Estimate]  # solo: the agent's figure less the other's, deal by deal
    ceiling: Winnability | None = None

    def as_dict(self) -> dict[str, Any]:
        """What `faceup evaluate --json` prints."""
        variant = self.variant
        played = {"games": self.games, "deals": self.games // variant.players, "seed": self.seed}
        figures = {"game": variant.game, "rules": variant.rules} | played | super().as_dict()
        figures["vs"] = played | self.vs.as_dict()
        if variant.players > 1:
            figures["win_rate_by_seat"] = [rate.as_dict() for rate in self.win_rate_by_seat]
        else:
            figures["difference"] = {name: gap.as_dict() for name, gap in self.difference.items()}
        if self.ceiling:
            figures["ceiling"] = self.ceiling.as_dict()
        return figures


def evaluate(
    game: str,
    agent: AgentLike,
    vs: AgentLike = "heuristic",
    *,
    games: int = 2000,
    seed: int = 0,
    ceiling: bool = False,
    nodes: int = NODES,
    workers: int | Executor | None = 1,
    **rules: Any,
) -> Evaluation:
    """Play `agent` against `vs`, each deal from every seat. Solo, each plays the same deals.

    An agent is a built-in name, an opponent file, `module:name` or any object with `choose`.
    `rules` are those of `new_game`, except that 13 has two players unless they say otherwise.
    With `ceiling`, the patience solver plays the same deals, visiting `nodes` positions at most.
    `workers` is a number of processes, None for one a core, or an open `Executor`.
    """
    (evaluation,) = evaluate_each(
        game,
        agent,
        [vs],
        games=games,
        seed=seed,
        ceiling=ceiling,
        nodes=nodes,
        workers=workers,
        **rules,
    )
    return evaluation


def evaluate_each(
    game: str,
    agent: AgentLike,
    rivals: Sequence[AgentLike],
    *,
    games: int = 2000,
    seed: int = 0,
    ceiling: bool = False,
    nodes: int = NODES,
    workers: int | Executor | None = 1,
    **rules: Any,
) -> Iterator[Evaluation]:
    """As `evaluate`, against each rival in turn. Every agent is checked before any game starts."""
    variant = Variant.of(game, **rules)
    deals = held_out_deals(games, seed, variant.players)
    entrant, *others = [enter(source, variant) for source in (agent, *rivals)]
    shards = in_shards(deals)

    with executor_for(workers) as executor:

        def play(player: Entrant, rival: Entrant) -> Match:
            label = player.name if variant.players == 1 else f"{player.name} against {rival.name}"
            results = executor.map(partial(play_match, variant, player, rival), shards)
            return Match.joined(tracked(results, len(shards), label))

        solved = None
        if ceiling:
            solved = winnability(
                game, games=games, seed=seed, nodes=nodes, workers=executor, **rules
            )
        alone = play(entrant, entrant) if variant.players == 1 else None
        for other in others:
            match = alone or play(entrant, other)
            if alone:
                own, theirs, difference = _side_by_side(variant, alone, play(other, other))
            else:
                own, theirs, difference = *_face_to_face(match), {}
            yield Evaluation(
                agent=entrant.name,
                **own,
                variant=variant,
                games=match.outcomes.size,
                seed=int(seed),
                vs=Performance(agent=other.name, **theirs),
                win_rate_by_seat=[wilson(won.sum(), len(won)) for won in match.outcomes["won"].T],
                difference=difference,
                ceiling=solved,
            )


Figures = dict[str, Any]


def _face_to_face(match: Match) -> tuple[Figures, Figures]:
    outcomes = match.outcomes
    won, rivals = outcomes["won"].mean(axis=1), outcomes.shape[1] - 1
    own = {
        "win_rate": bounded_mean(won),
        "mean_score": mean(outcomes["score"].mean(axis=1)),
        "ms_per_move": match.stopwatch.ms_per_move,
    }
    theirs = {
        "win_rate": bounded_mean((1 - won) / rivals, 0, 1 / rivals),
        "mean_score": mean(outcomes["rival_score"].mean(axis=1, dtype=float)),
        "ms_per_move": match.rival_stopwatch.ms_per_move,
    }
    return own, theirs


def _side_by_side(variant: Variant, *matches: Match) -> tuple[Figures, Figures, Figures]:
    own: Figures = {"ms_per_move": matches[0].stopwatch.ms_per_move}
    theirs: Figures = {"ms_per_move": matches[1].stopwatch.ms_per_move}
    difference = {}
    first, second = (_by_deal(variant, match.outcomes[:, 0]) for match in matches)
    for name in first:
        is_rate = first[name].dtype == bool
        average = mean_count if name == "mean_marks" else mean
        for figures, values in (own, first[name]), (theirs, second[name]):
            figures[name] = wilson(values.sum(), len(values)) if is_rate else average(values)
        gaps = first[name].astype(float) - second[name]
        difference[name] = bounded_mean(gaps, -1, 1) if is_rate else mean(gaps)
    return own, theirs, difference


def _by_deal(variant: Variant, outcomes: np.ndarray) -> dict[str, np.ndarray]:
    figures = {"win_rate": outcomes["won"]}
    if "marks" in blank_state(variant.game).dtype.names:
        marks = outcomes["marks"]
        figures |= {"clean_win_rate": outcomes["won"] & (marks == 0), "mean_marks": marks}
    return figures | {"mean_score": outcomes["score"]}
