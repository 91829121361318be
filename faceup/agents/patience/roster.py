"""Which policy each built-in name stands for in patience and quicky."""

from faceup.agents.base import KernelPolicy, Policy
from faceup.agents.patience import baselines
from faceup.errors import OpponentError
from faceup.games import Game


def policy(name: str, game: Game) -> Policy:
    if name == "greedy":
        return KernelPolicy(baselines.act_greedily)
    if name in ("heuristic", "expert", "champion"):
        return KernelPolicy(baselines.act_by_heuristic)
    raise OpponentError(
        f"{name} plays only 13; for {game.name} use random, greedy, heuristic, expert or champion"
    )
