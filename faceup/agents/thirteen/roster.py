"""Which policy each built-in name stands for in 13."""

from faceup.agents.base import KernelPolicy, Policy
from faceup.agents.thirteen import baselines
from faceup.games import Game


def policy(name: str, game: Game) -> Policy:
    if name == "greedy":
        return KernelPolicy(baselines.act_greedily)
    return KernelPolicy(baselines.act_by_heuristic)
