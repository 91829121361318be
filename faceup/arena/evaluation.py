"""Measuring one agent on held-out deals: against others, and against the solver."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np

from faceup.agents.loader import AgentLike
from faceup.agents.patience.solver import MAX_NODES, NODES
from faceup.agents.sb3_agent import sampling_agent
from faceup.arena.deals import Variant, held_out_deals, in_shards
from faceup.arena.entrants import line_up, line_up_task, task_id, usual_rival
from faceup.arena.executor import Executor, executor_for, map_shards
from faceup.arena.intervals import (
    Estimate,
    bounded_mean,
    mean_count,
    mean_difference,
    mean_score,
    rate,
)
from faceup.arena.json_form import as_json
from faceup.arena.matches import Match, play_match, repeats, solo_figures
from faceup.errors import OptionError
from faceup.games.spec import Parts
from faceup.tasks import TASKS
from faceup.values import brief, one_or_all, true_or_false, whole_number


@dataclass(frozen=True, kw_only=True)
class Performance:
    """How one agent did.

    Attributes:
        agent: Its name.
        win_rate: The share of its games that it won.
        mean_score: By the game's own score table.
        ms_per_move: Processor time, for one game at a time.
        endings: How many of its games ended in each of the game's ways, such as on `time`.
        metrics: The game's other figures, by name.
        clean_win_rate: The metric of that name: in patience, wins with no mark.
        mean_marks: The metric of that name: in patience, marks a game.
    """

    agent: str
    win_rate: Estimate
    mean_score: Estimate
    ms_per_move: float
    endings: dict[str, int] = field(default_factory=dict, hash=False)
    metrics: dict[str, Estimate] = field(default_factory=dict, hash=False)
    clean_win_rate: Estimate | None = None
    mean_marks: Estimate | None = None

    def __post_init__(self) -> None:
        for name in self.metrics.keys() & {"clean_win_rate", "mean_marks"}:
            object.__setattr__(self, name, self.metrics[name])

    @property
    def estimates(self) -> dict[str, Estimate]:
        """The win rate, the metrics and the mean score, by name."""
        return {"win_rate": self.win_rate, **self.metrics, "mean_score": self.mean_score}

    def as_dict(self) -> dict[str, Any]:
        """The figures, fit for JSON."""
        others = {"endings": self.endings, "ms_per_move": self.ms_per_move}
        return as_json({"agent": self.agent, **self.estimates, **others}, flat=True)


@dataclass(frozen=True)
class Winnability:
    """Shares of the deals. The first three add up to 1; an unknown is never counted as a win."""

    variant: Variant
    games: int
    seed: int
    nodes: int
    won: Estimate  # with no mark
    impossible: Estimate
    unknown: Estimate
    won_with_marks: Estimate | None = None  # patience: with any number of them, or none
    best_score: Estimate | None = None  # quicky: the mean of the best found
    best_proved: Estimate | None = None

    def as_dict(self) -> dict[str, Any]:
        """What `faceup winnability --json` prints."""
        return as_json({name: value for name, value in vars(self).items() if value is not None})


@dataclass(frozen=True, kw_only=True)
class Evaluation(Performance):
    """An agent's `Performance`, and beside it that of the agent it was measured against.

    Attributes:
        variant: The `game` and its `rules`.
        games: How many were played.
        seed: The block of held-out deals.
        vs: The other agent's performance. Where it had several seats, that of one on average.
        win_rate_by_seat: The agent's, from each seat.
        difference: In a solo game, each of the agent's figures less the other's, deal by deal.
        ceiling: What the solver made of the same deals, if it was asked.
        repeats: False if either agent played a deal in two ways, so that the figures may differ
            from run to run, or with the workers.
        task: The id of the task, if it was one. A rule that differs among its games is a list.
    """

    variant: Variant
    games: int
    seed: int
    vs: Performance
    win_rate_by_seat: list[Estimate]
    difference: dict[str, Estimate]
    ceiling: Winnability | None = None
    repeats: bool = True
    task: str | None = None

    @property
    def normalized_score(self) -> Estimate | None:
        """In a task, the win rate on a scale: 0 for random useful moves, 1 for its reference."""
        if self.task is None:
            return None
        return Estimate(*map(TASKS[self.task].normalized, astuple(self.win_rate)))

    def as_dict(self) -> dict[str, Any]:
        """What `faceup evaluate --json` prints."""
        players = self.variant.players
        played = {"games": self.games, "deals": self.games // players, "seed": self.seed}
        figures = vars(self.variant) | played | super().as_dict()
        figures |= {"repeats": self.repeats, "vs": played | self.vs.as_dict()}
        optional = ["win_rate_by_seat" if players > 1 else "difference", "task", "normalized_score"]
        more = {name: value for name in [*optional, "ceiling"] if (value := getattr(self, name))}
        return figures | as_json(more, flat=True)


def evaluate(
    game: str,
    agent: AgentLike,
    vs: AgentLike | None = None,
    *,
    games: int = 2000,
    seed: int = 0,
    ceiling: bool = False,
    nodes: int = NODES,
    workers: int | Executor | None = 1,
    move_seconds: float | None = None,
    any_rules: bool = False,
    deterministic: bool = True,
    **rules: Any,
) -> Evaluation:
    """Play `agent` against `vs`, each deal from every seat. Solo, each plays the same deals.

    Args:
        game: The game's name, or the id of a task, which then sets the rules and the opponent.
        agent: A built-in name, an opponent file, `module:name`, a `BatchAgent`, an SB3 model, or
            any object with `choose`.
        vs: The same, for all the other seats. By default it is `heuristic`.
        games: How many to play. It is rounded up, so that each seat gets as many.
        seed: Which block of held-out deals to play.
        ceiling: Whether the game's solver plays the same deals too.
        nodes: The positions that the solver may visit in each.
        workers: A number of processes, None for one a core, or an open `Executor`.
        move_seconds: The most that an agent written in Python may take for a move. By default
            there is no limit.
        any_rules: Whether an opponent file may play rules that it wasn't trained for. It is still
            refused if its inputs don't fit them.
        deterministic: False draws the moves of an `agent` that is an SB3 model by their
            probabilities, as in its training. By default it makes the likeliest.
        **rules: Those of `new_game`. One that is left out is that of an SB3 model's env, or else
            the default, and 13 is a duel.
    """
    (evaluation,) = evaluate_each(
        game,
        agent,
        [usual_rival(game) if vs is None else vs],
        games=games,
        seed=seed,
        ceiling=ceiling,
        nodes=nodes,
        workers=workers,
        move_seconds=move_seconds,
        any_rules=any_rules,
        deterministic=deterministic,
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
    move_seconds: float | None = None,
    any_rules: bool = False,
    deterministic: bool = True,
    **rules: Any,
) -> Iterator[Evaluation]:
    """`evaluate` an `agent` against each of `rivals` in turn, all checked before any game starts.

    `game`, `games`, `seed`, `ceiling`, `nodes`, `workers`, `move_seconds`, `any_rules`,
    `deterministic` and `rules` are as there.
    """
    ceiling = true_or_false("ceiling", ceiling)
    if isinstance(rivals, str) or not isinstance(rivals, Iterable):
        raise OptionError(f"expected a list of opponents, not {brief(rivals)}")
    if not true_or_false("deterministic", deterministic):
        agent = sampling_agent(agent)
    if task := task_id(game):
        variants, entrants = line_up_task(task, agent, rivals, rules, move_seconds, any_rules)
    else:
        variant, entrants = line_up(game, [agent, *rivals], rules, move_seconds, any_rules)
        variants = [variant]
    variant, (player, *others) = variants[0], entrants
    deals = held_out_deals(games, seed, variant.players)
    played_rules = {rule: one_or_all(at.rules[rule] for at in variants) for rule in variant.rules}
    player_repeats = cache(partial(repeats, variant, player, len(deals)))

    with executor_for(workers) as executor:
        solved = None
        if ceiling:
            solved = winnability(
                variant.game, games=games, seed=seed, nodes=nodes, workers=executor, **variant.rules
            )
        play = partial(play_match, executor, variants, deals=deals)
        solo = play(player, player) if variant.players == 1 else None
        for other in others:
            match, difference = solo or play(player, other), {}
            own = _performance(player.name, variant, match)
            if solo:
                others_solo = play(other, other)
                theirs = _performance(other.name, variant, others_solo)
                first, second = (solo_figures(variant, at.outcomes) for at in (solo, others_solo))
                difference = {name: mean_difference(first[name], second[name]) for name in first}
            else:
                theirs = _in_the_other_seats(other.name, own, match)
            won = match.outcomes["win_rate"]
            yield Evaluation(
                **vars(own),
                variant=Variant(variant.game, played_rules),
                games=won.size,
                seed=int(seed),
                vs=theirs,
                win_rate_by_seat=[rate(from_a_seat) for from_a_seat in won.T],
                difference=difference,
                ceiling=solved,
                repeats=repeats(variant, other, len(deals)) & player_repeats(),
                task=task,
            )


def _performance(agent: str, variant: Variant, match: Match) -> Performance:
    outcomes, won, metrics = match.outcomes, match.outcomes["win_rate"], {}
    for name, *_ in variant.spec.metrics if variant.players == 1 else ():
        values = solo_figures(variant, outcomes)[name]
        metrics[name] = rate(values) if values.dtype == bool else mean_count(values)
    endings = outcomes["ending"]
    return Performance(
        agent=agent,
        win_rate=rate(won) if variant.players == 1 else bounded_mean(won.mean(axis=1)),
        mean_score=mean_score(outcomes["mean_score"].mean(axis=1)),
        ms_per_move=match.stopwatch.ms_per_move,
        endings={name: int(np.sum(endings == code)) for code, name in variant.endings.items()},
        metrics=metrics,
    )


def _in_the_other_seats(agent: str, own: Performance, match: Match) -> Performance:
    won = match.outcomes["win_rate"]
    others = won.shape[1] - 1
    return replace(
        own,
        agent=agent,
        win_rate=bounded_mean((1 - won.mean(axis=1)) / others, 0, 1 / others),
        mean_score=mean_score(match.outcomes["others_score"].mean(axis=1)),
        ms_per_move=match.vs_stopwatch.ms_per_move,
    )


def winnability(
    game: str,
    *,
    games: int = 1000,
    seed: int = 0,
    nodes: int = NODES,
    workers: int | Executor | None = 1,
    **rules: Any,
) -> Winnability:
    """Solve the held-out deals that `evaluate` plays with the same `games` and `seed`."""
    variant, nodes = Variant.of(game, **rules), whole_number("nodes", nodes, 1, MAX_NODES)
    if variant.spec.solver is None:
        games_solved = " or ".join(Parts("solver"))
        raise OptionError(f"the solver takes a game of {games_solved}, not {variant.game}")
    shards = in_shards(held_out_deals(games, seed))
    results = map_shards(workers, partial(_solve_all, variant, nodes), shards, str(variant))
    deals = [deal for shard in results for deal in shard]
    figures = {}
    for name in deals[0]:
        values = np.array([deal[name] for deal in deals])
        figures[name] = rate(values) if values.dtype == bool else mean_score(values)
    return Winnability(variant, len(deals), int(seed), nodes, **figures)


def _solve_all(variant: Variant, nodes: int, seeds: range) -> list[dict[str, Any]]:
    return [variant.spec.load("solver")(variant.deal(seed), nodes) for seed in seeds]
