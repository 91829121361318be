"""How a finished run went, in words: its level, and whether it was still improving."""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import cache

import numpy as np

from faceup.agents import LEVELS, Policy, load_opponent
from faceup.agents.loader import plays
from faceup.agents.runner import play_out
from faceup.arena.deals import Variant
from faceup.arena.intervals import Estimate, bounded_mean, rise
from faceup.games import Game
from faceup.games.rng import derive
from faceup.training.progress import Check, Checker, checked_against, standing
from faceup.training.settings import Settings

LADDER_GAMES = 1000
_LADDER = -1_000_000  # its deals are not the checks', by which the opponent was picked
_FEWEST_CHECKS = 4


def strength(settings: Settings, policy: Policy, game: Game) -> str | None:
    """A run's level by the rules of `game`, or where no ladder applies, how `expert` does."""
    if game.players > 1 and plays(LEVELS[0], game):
        stream = derive(settings.seed, _LADDER)
        deals = np.array([derive(stream, n) for n in range(-(-LADDER_GAMES // game.players))])
        text = placing(lambda level: _win_rate(policy, level, game, deals), 1 / game.players)
        variant = Variant(game.name, game.rules)
        if variant != (usual := Variant.of(game.name)):
            text += f"\nThat is for {variant}. The levels' steps are set only for {usual}."
        return text
    if not (expert := Checker(settings).check_expert()):
        return None
    text = f"On those, expert {standing(expert, None)}."
    return text + " The levels are no ladder for one player." * plays(LEVELS[0], game)


def _win_rate(policy: Policy, level: str, game: Game, deals: np.ndarray) -> Estimate:
    others, won = [load_opponent(level).policy(game)] * (game.players - 1), []
    for seat in range(game.players):
        ends = play_out(game.state, [*others[:seat], policy, *others[seat:]], deals)
        won.append(ends["winner"] == seat)
    return bounded_mean(np.mean(won, axis=0))


def placing(win_rate: Callable[[str], Estimate], even: float) -> str:
    """Bisect the ladder for the levels that an agent neither clearly beats nor clearly loses to."""
    win_rate = cache(win_rate)
    first = bisect_left(LEVELS, True, key=lambda level: win_rate(level).low <= even)
    stop = bisect_left(LEVELS, True, first, key=lambda level: win_rate(level).high < even)
    if first == stop:
        shown = LEVELS[max(0, first - 1) : first + 1]
        where = "between" if shown[1:] else "above" if first else "below"
        place = f"{where} {' and '.join(shown)}"
    else:
        shown = tuple(dict.fromkeys([LEVELS[first], LEVELS[stop - 1]]))
        place = f"about {' to '.join(shown)}, from which these games can't tell it apart"
    rates = " and ".join(f"{win_rate(level):.1%} against {level}" for level in shown)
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
    luck = math.sqrt(results.mean() * (1 - results.mean()) / settings.check_games) * only_wins
    change = rise(np.array([check.steps for check in late], float), results, luck)
    against = f" against {name}" if (name := checked_against(settings)) else ""
    measure = ("win rate" if only_wins else "mean result") + against
    verdict = "Its checks can't show that it was still improving"
    if change.low > 0:
        verdict = "It was still improving"
    elif change.high < 0:
        verdict = "It was getting worse"
    return f"{verdict}: in the second half, its {measure} changed by {change:+.1%}."
