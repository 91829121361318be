"""How a finished run went, in words: its level, its match with a search, and its trend."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from faceup.agents import LEVELS, Policy, load_opponent
from faceup.agents.loader import plays, plays_quickly
from faceup.arena.deals import Variant
from faceup.arena.intervals import Estimate, bounded_mean, rise
from faceup.arena.matches import play_every_seat
from faceup.games import Game
from faceup.training.progress import Check, Checker, Progress, checked_against, own_deals, standing
from faceup.training.run_folder import RunFolder
from faceup.training.settings import Settings

LADDER_GAMES = 1000
SEARCH, SEARCH_GAMES = "mcts:500", 200
_LADDER = -1_000_000  # its deals are not the checks', by which the opponent was picked
_FEWEST_CHECKS = 4


def summary(out: Path, progress: Progress) -> str:
    """How far a run got, and how the opponent that it kept did in its checks."""
    text = f"Trained for {progress.steps:,} steps in {progress.seconds:.0f} s."
    if not progress.kept:
        return text
    settings = (folder := RunFolder(out)).saved_settings()
    kept = standing(progress.kept, checked_against(settings))
    alone = " before its search" if settings.td and settings.td.search else ""
    return f"{text}\n{folder.opponent} {kept}, on the run's own deals{alone}."


def verdict(settings: Settings, out: Path, game: Game, checks: list[Check]) -> Iterator[str]:
    """What there is to say of a finished run, by the rules of `game`. Each part takes a while."""
    policy = load_opponent(out).policy(game)
    for measure in strength, beside_a_search:
        if found := measure(settings, policy, game):
            yield found
    yield trend(settings, checks)


def strength(settings: Settings, policy: Policy, game: Game) -> str | None:
    """A run's level by the rules of `game`, or where no ladder applies, how `expert` does."""
    if policy.searches:  # so many games would take longer than the run
        return None
    if game.players > 1 and plays_quickly(LEVELS[0], game):
        deals = own_deals(settings, _LADDER, min(LADDER_GAMES, settings.check_games), game.players)
        text = placing(
            lambda level: bounded_mean(_wins(policy, level, game, deals)), 1 / game.players
        )
        variant = Variant(game.name, game.rules)
        if variant != (usual := Variant.of(game.name)):
            text += f"\nThat is for {variant}. The levels' steps are set only for {usual}."
        return text
    if not (expert := Checker(settings).check_expert()):
        return None
    text = f"On those, expert {standing(expert, None)}."
    return f"{text} The levels are no ladder for one player." if plays(LEVELS[0], game) else text


def beside_a_search(settings: Settings, policy: Policy, game: Game) -> str | None:
    """How a run's network does against a plain search, and then with its own if it has one."""
    if not plays(LEVELS[0], game):  # in patience a search takes as long as the run
        return None
    deals = own_deals(settings, _LADDER, min(SEARCH_GAMES, settings.check_games), game.players)
    even: np.ndarray | float = 1 / game.players
    if game.players == 1:
        even = _wins(load_opponent(SEARCH).policy(game), SEARCH, game, deals)

    def outcome(player: Policy) -> str:
        wins = _wins(player, SEARCH, game, deals)
        lead, verdict = bounded_mean((1 + wins - even) / 2), "too close to call"
        if lead.low > 0.5:
            verdict = "it is the better player"
        elif lead.high < 0.5:
            verdict = f"{SEARCH} is the better player"
        return f"wins {bounded_mean(wins):.1%}: {verdict}."

    lines = [
        f"{SEARCH} is a search that knows only the rules. In {len(deals) * game.players} games, "
        f"{np.mean(even):.1%} would be even with it.",
        f"The network {outcome(getattr(policy, 'guide', policy))}",
    ]
    if policy.searches:
        lines.append(f"The opponent that is saved also searches, and {outcome(policy)}")
    return "\n".join(lines)


def _wins(policy: Policy, other: str, game: Game, deals: list[int]) -> Any:
    """For each deal, the share of its seats from which the policy wins."""
    others = [load_opponent(other).policy(game)] * (game.players - 1)
    outcomes = play_every_seat(Variant(game.name, game.rules), policy, others, deals)
    return outcomes["win_rate"].mean(axis=1)


def placing(win_rate: Callable[[str], Estimate], even: float) -> str:
    """Bisect the ladder for the levels that an agent neither clearly beats nor clearly loses to."""
    win_rate = cache(win_rate)
    first = bisect_left(LEVELS, True, key=lambda level: win_rate(level).low <= even)
    stop = bisect_left(LEVELS, True, first, key=lambda level: win_rate(level).high < even)
    if first == stop:
        nearest = LEVELS[max(0, first - 1) : first + 1]
        where = "between" if nearest[1:] else "above" if first else "below"
        place = f"{where} {' and '.join(nearest)}"
    else:
        nearest = tuple(dict.fromkeys([LEVELS[first], LEVELS[stop - 1]]))
        place = f"about {' to '.join(nearest)}, from which these games can't tell it apart"
    rates = " and ".join(f"{win_rate(level):.1%} against {level}" for level in nearest)
    return (
        f"On the ladder of {len(LEVELS)} it is {place}.\nIt wins {rates}, where {even:.1%} is even."
    )


def trend(settings: Settings, checks: list[Check]) -> str:
    """Whether the second half of a run's checks rose by more than their noise."""
    late = [check for check in checks if 2 * check.steps >= checks[-1].steps]
    if len({check.steps for check in late}) < _FEWEST_CHECKS:
        return "It has too few checks to say whether it was still improving."
    results = np.array([check.mean_result for check in late])
    only_wins = all(check.mean_result == check.win_rate for check in late)
    binomial_noise = math.sqrt(results.mean() * (1 - results.mean()) / settings.check_games)
    steps = np.array([check.steps for check in late], float)
    change = rise(steps, results, least_noise=binomial_noise if only_wins else 0)
    against = f" against {name}" if (name := checked_against(settings)) else ""
    measure = ("win rate" if only_wins else "mean result") + against
    verdict = "Its checks can't show that it was still improving"
    if change.low > 0:
        verdict = "It was still improving"
    elif change.high < 0:
        verdict = "It was getting worse"
    return f"{verdict}: in the second half, its {measure} changed by {change:+.1%}."
