"""Playtests whose figures are made up, for tests of the report."""

from pathlib import Path

from faceup.arena.deals import Variant
from faceup.arena.intervals import Estimate
from faceup.training import Playtest, Playtested
from faceup.training.playtest_figures import Player

USUAL = {"skill": 0.6, "trained_skill": 0.6, "seat_1_wins": 0.55, "seat_edge": 0.05, "turns": 12.0}
USUAL |= {"top_score_wins": 0.6, "recall": 1.4, "match": 0.1, "bust": 0.0}


def made_up(*variants, seeds=3, games=4000):
    """Each variant is its rules and its unusual figures. A plain number is known to within 0.01."""
    tested = []
    for rules, unusual in variants:
        figures = {
            name: at if isinstance(at, Estimate) else Estimate(at, at - 0.01, at + 0.01)
            for name, at in (USUAL | unusual).items()
        }
        player = Player("expert", False, games)
        tested.append(Playtested(Variant.of("13", **rules), [Path()] * seeds, figures, {}, player))
    return Playtest(tested, 1000, games, 100)
