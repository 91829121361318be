"""A run's progress: measuring its opponent while it trains, and showing how it does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rich import progress as rich
from rich.console import Console

from faceup.agents import Policy, load_opponent
from faceup.agents.loader import plays_quickly
from faceup.agents.runner import play_out
from faceup.arena.deals import Variant
from faceup.arena.matches import play_every_seat
from faceup.arena.plots import Figure
from faceup.files import replacing
from faceup.games import Game
from faceup.games.rng import derive
from faceup.training.settings import Settings


class Check(NamedTuple):
    """How an opponent did at one point of its training.

    Attributes:
        steps: The moves trained on by then.
        seconds: The time spent by then.
        win_rate: Its share of the games.
        mean_score: By the game's own score table.
        mean_result: From 0 to 1, as the `win` reward ranks endings.
        success_rate: Its share of the games that an env's `is_success` counts: in patience, wins
            with no mark. None in a check that was stored without it.
    """

    steps: int
    seconds: float
    win_rate: float
    mean_score: float
    mean_result: float
    success_rate: float | None = None


@dataclass
class Progress:
    """How far a run has got.

    Args:
        steps: Moves learned from.
        seconds: Time spent, less any that went on compiling.
        checks: Each measurement so far, with its `steps`, `seconds`, `win_rate` and `mean_score`.
        kept: The check of the opponent on disk, if there is one yet.
        finished: Whether the whole budget is spent.
    """

    steps: int = 0
    seconds: float = 0.0
    checks: list[Check] = field(default_factory=list)
    kept: Check | None = None
    finished: bool = False


Watcher = Callable[[float, Progress], None]
"""Called after each round, with the share of the budget that is spent and the progress."""


class Checker:
    """Plays the run's own deals, never held-out ones, from every seat under each of its rules."""

    def __init__(self, settings: Settings) -> None:
        games, opponent = settings.games(), load_opponent(settings.check_against)
        self._matches = []
        for number, game in enumerate(games):
            deals = own_deals(
                settings, -1 - number, settings.check_games, len(games) * game.players
            )
            others = [opponent.policy(game) for _ in range(game.players - 1)]
            self._matches.append((game, others, deals))

    def check(self, policy: Policy, steps: int, seconds: float) -> Check:
        return Check(steps, seconds, *self._figures(lambda _: policy))

    def check_expert(self) -> Check | None:
        """How `expert` does in the same games, unless it would have to search."""
        if not all(plays_quickly("expert", game) for game, _, _ in self._matches):
            return None
        return Check(0, 0, *self._figures(load_opponent("expert").policy))

    def _figures(self, policy_for: Callable[[Game], Policy]) -> list[float]:
        play = partial(play_out, seed=0)
        matches = [
            play_every_seat(Variant(game.name, game.rules), policy_for(game), others, deals, play)
            for game, others, deals in self._matches
        ]
        figures = "win_rate", "mean_score", "mean_result", "success_rate"
        return [
            np.concatenate([at[name] for at in matches], None).mean().item() for name in figures
        ]


def own_deals(settings: Settings, purpose: int, games: int, games_a_deal: int) -> list[int]:
    """Enough deals for so many games, from the run's seed. Each `purpose` has others."""
    stream = derive(settings.seed, purpose)
    return [derive(stream, number) for number in range(-(-games // games_a_deal))]


def checked_against(settings: Settings) -> str | None:
    """The agent in the other seats of a run's checks, if there are any."""
    return settings.check_against if any(game.players > 1 for game in settings.games()) else None


@contextmanager
def progress_bar(against: str | None = None) -> Iterator[Watcher]:
    """A `watch` for `train` and `resume`: `with progress_bar() as watch: train(..., watch=watch)`.

    It redraws one line in a terminal or a notebook, where it needs no widgets. Anywhere else it
    prints a line for each check.

    Args:
        against: The agent that the checks are played against, if the bar is to name it.
    """
    # A notebook redraws a line after a carriage return, but knows no other cursor movement.
    notebook, console = Console().is_jupyter, Console(force_jupyter=False)
    columns = rich.BarColumn(20), rich.TaskProgressColumn(), rich.TimeElapsedColumn()
    bar = rich.Progress(
        *columns,
        rich.TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        disable=notebook,
    )
    task, last_printed, line = bar.add_task("starting", total=1), None, ""

    def watch(spent: float, progress: Progress) -> None:
        nonlocal last_printed, line
        check = progress.checks[-1]
        bar.update(task, completed=spent, description=standing(check, against))
        if notebook:
            filled = "█" * int(20 * spent)
            if line != (new := f"{filled:░<20} {spent:4.0%}  {standing(check, against)}"):
                print(f"\r{new:{len(line)}}", end="", flush=True)
                line = new
        elif check != last_printed and not console.is_terminal:
            last_printed, when = check, f"{check.seconds:6.0f} s {check.steps:>12,} steps"
            print(f"{when}  {standing(check, against)}", flush=True)

    try:
        with bar:
            yield watch
    finally:
        if line:
            print()


def standing(check: Check, against: str | None) -> str:
    versus = f" against {against}" if against else ""
    if _successes_differ([check]):
        versus += f", succeeds in {check.success_rate:.1%}"
    return f"wins {check.win_rate:.1%}{versus}, mean score {check.mean_score:.1f}"


def _successes_differ(checks: list[Check]) -> bool:
    rates = [check.success_rate for check in checks]
    return None not in rates and rates != [check.win_rate for check in checks]


def draw_curve(path: Path, settings: Settings, checks: list[Check], checker: Checker) -> None:
    """Draw the checks' wins and scores, with lines for even play and for `expert`.

    Where some wins are no success, it draws the successes.
    """
    figure = Figure((9, 3.5), layout="constrained")
    wins, scores = figure.subplots(1, 2)
    millions = [check.steps / 1e6 for check in checks]
    rate, counted = "win_rate", "games won, %"
    if _successes_differ(checks):
        rate, counted = "success_rate", "successes, %"
    percents = [100 * getattr(check, rate) for check in checks]
    wins.plot(millions, percents, marker=".", label="this run")
    scores.plot(millions, [check.mean_score for check in checks], marker=".")
    if expert := checker.check_expert():
        for axes, height in ((wins, 100 * getattr(expert, rate)), (scores, expert.mean_score)):
            axes.axhline(height, color="tab:orange", linestyle="--", label="expert")
    seats = np.array([game.players for game in settings.games()])
    if seats.min() > 1:
        wins.axhline(np.mean(100 / seats), color="grey", linestyle=":", label="even play")
    wins.legend(loc="best")
    for axes, label in ((wins, counted), (scores, "mean score")):
        axes.set(xlabel="steps, millions", ylabel=label)
        axes.margins(y=0.08)  # or a line may hide under the frame
        axes.grid(alpha=0.3)
    against = f" against {name}" if (name := checked_against(settings)) else ""
    title = f"{settings.game} by {settings.algo}: {settings.check_games:,} games a point{against}"
    figure.suptitle(title, parse_math=False)
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=110)
