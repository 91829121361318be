"""Measuring agents: matches, tournaments and self-play, with honest intervals."""

from faceup.arena.deals import held_out_deals
from faceup.arena.evaluation import Evaluation, Performance, evaluate, evaluate_each
from faceup.arena.executor import Executor
from faceup.arena.intervals import Estimate

__all__ = [
    "Estimate",
    "Evaluation",
    "Executor",
    "Performance",
    "evaluate",
    "evaluate_each",
    "held_out_deals",
]
