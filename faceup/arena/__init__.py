"""Measuring agents: matches, tournaments and self-play, with honest intervals."""

from faceup.arena.datasets import dataset
from faceup.arena.deals import held_out_deals
from faceup.arena.evaluation import Evaluation, Performance, evaluate, evaluate_each
from faceup.arena.executor import Executor
from faceup.arena.intervals import Estimate
from faceup.arena.regrets import Mistake, Regret, RegretPart, regret
from faceup.arena.round_robin import tournament
from faceup.arena.self_play import Calibration, SelfPlayStats, calibrate, self_play_stats
from faceup.arena.standings import Standings

__all__ = [
    "Calibration",
    "Estimate",
    "Evaluation",
    "Executor",
    "Mistake",
    "Performance",
    "Regret",
    "RegretPart",
    "SelfPlayStats",
    "Standings",
    "calibrate",
    "dataset",
    "evaluate",
    "evaluate_each",
    "held_out_deals",
    "regret",
    "self_play_stats",
    "tournament",
]
