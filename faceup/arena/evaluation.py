"""Measuring one agent on held-out deals: against others, and against the solver."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np

from faceup.agents.loader import AgentLike
from faceup.agents.patience.solver import MAX_NODES, NODES
from faceup.agents.sb3_agent import sampling_agent
from faceup.arena.deals import Variant, held_out_deals, in_shards
from faceup.arena.executor import Executor, executor_for, map_shards
from faceup.arena.intervals import (
    Estimate,
    as_json,
    bounded_mean,
    mean_count,
    mean_difference,
    mean_score,
    rate,
)
from faceup.arena.matches import Match, play_match, repeats
from faceup.arena.named_agent import NamedAgent, line_up
from faceup.arena.tasks import line_up_task, summary_of, task_id, usual_rival
from faceup.errors import OptionError
from faceup.games.spec import SPECS, Parts
from faceup.games.state import PLAYING
from faceup.tasks import TASKS
from faceup.values import brief, true_or_false, whole_number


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
        keys = {metric.name: metric.interval for spec in SPECS.values() for metric in spec.metrics}
        keys |= {"win_rate": "interval", "mean_score": "score_interval"}
        figures: dict[str, Any] = {"agent": self.agent}
        for name, estimate in self.estimates.items():
            figures |= {name: estimate.value, keys[name]: estimate.interval}
        return figures | {"endings": self.endings, "ms_per_move": self.ms_per_move}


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
        return {name: value for name, value in as_json(self).items() if value is not None}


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
        variant = self.variant
        played = {"games": self.games, "deals": self.games // variant.players, "seed": self.seed}
        figures = {"game": variant.game, "rules": variant.rules} | played | super().as_dict()
        figures |= {"repeats": self.repeats, "vs": played | self.vs.as_dict()}
        if variant.players > 1:
            figures["win_rate_by_seat"] = as_json(self.win_rate_by_seat)
        else:
            figures["difference"] = as_json(self.difference)
        if score := self.normalized_score:
            figures |= {"task": self.task, "normalized_score": score.value}
            figures["normalized_interval"] = score.interval
        if self.ceiling:
            figures["ceiling"] = self.ceiling.as_dict()
        return figures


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
        variants, loaded = line_up_task(task, agent, rivals, rules, move_seconds, any_rules)
    else:
        variant, loaded = line_up(game, [agent, *rivals], rules, move_seconds, any_rules)
        variants = [variant]
    variant, (named, *others) = variants[0], loaded
    deals = held_out_deals(games, seed, variant.players)

    with executor_for(workers) as executor:

        def play(player: NamedAgent, vs: NamedAgent) -> Match:
            label = player.name if variant.players == 1 else f"{player.name} against {vs.name}"
            shards = [
                (own, shard)
                for number, own in enumerate(variants)
                for shard in in_shards(deals[number :: len(variants)], player.batched or vs.batched)
            ]
            return Match.joined(map_shards(executor, partial(_play, player, vs), shards, label))

        solved = None
        if ceiling:
            solved = winnability(
                variant.game, games=games, seed=seed, nodes=nodes, workers=executor, **variant.rules
            )
        alone = play(named, named) if variant.players == 1 else None
        agent_repeats = cache(partial(repeats, variant, named, len(deals)))
        for other in others:
            match = alone or play(named, other)
            others_match = play(other, other) if alone else match
            if alone:
                own, theirs, difference = _side_by_side(alone, others_match)
            else:
                own, theirs, difference = *_face_to_face(match), {}
            yield Evaluation(
                agent=named.name,
                **own,
                endings=_endings(variant, match),
                variant=summary_of(variants),
                games=match.outcomes.size,
                seed=int(seed),
                vs=Performance(agent=other.name, **theirs, endings=_endings(variant, others_match)),
                win_rate_by_seat=[rate(won) for won in match.outcomes["won"].T],
                difference=difference,
                ceiling=solved,
                repeats=repeats(variant, other, len(deals)) & agent_repeats(),
                task=task,
            )


Figures = dict[str, Any]


def _play(player: NamedAgent, vs: NamedAgent, shard: tuple[Variant, range]) -> Match:
    variant, deals = shard
    return play_match(variant, player, vs, deals)


def _endings(variant: Variant, match: Match) -> dict[str, int]:
    names, codes = variant.spec.load("game").ENDINGS, match.outcomes["ending"]
    return {name: int(np.sum(codes == code)) for code, name in enumerate(names) if code != PLAYING}


def _face_to_face(match: Match) -> tuple[Figures, Figures]:
    outcomes = match.outcomes
    won, others = outcomes["won"].mean(axis=1), outcomes.shape[1] - 1
    own = {
        "win_rate": bounded_mean(won),
        "mean_score": mean_score(outcomes["score"].mean(axis=1)),
        "ms_per_move": match.stopwatch.ms_per_move,
    }
    theirs = {
        "win_rate": bounded_mean((1 - won) / others, 0, 1 / others),
        "mean_score": mean_score(outcomes["others_score"].mean(axis=1, dtype=float)),
        "ms_per_move": match.vs_stopwatch.ms_per_move,
    }
    return own, theirs


def _side_by_side(*matches: Match) -> tuple[Figures, Figures, Figures]:
    first, second = (
        {
            "win_rate": match.outcomes["won"][:, 0],
            **match.metrics,
            "mean_score": match.outcomes["score"][:, 0],
        }
        for match in matches
    )
    difference = {name: mean_difference(values, second[name]) for name, values in first.items()}
    return _alone(matches[0]), _alone(matches[1]), difference


def _alone(match: Match) -> Figures:
    outcomes = match.outcomes[:, 0]
    return {
        "win_rate": rate(outcomes["won"]),
        "mean_score": mean_score(outcomes["score"]),
        "ms_per_move": match.stopwatch.ms_per_move,
        "metrics": {
            name: rate(values) if values.dtype == bool else mean_count(values)
            for name, values in match.metrics.items()
        },
    }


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
