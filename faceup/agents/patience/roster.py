"""Which policy each built-in name stands for in patience and quicky."""

from faceup.agents.base import KernelPolicy, Policy
from faceup.agents.patience import baselines
from faceup.agents.patience.champion import Champion
from faceup.agents.shipped import shipped_policy
from faceup.errors import OpponentError
from faceup.games import Game


def policy(name: str, game: Game) -> Policy:
    if name == "greedy":
        return KernelPolicy(baselines.act_greedily)
    if name == "heuristic":
        return KernelPolicy(baselines.act_by_heuristic)
    if name in ("expert", "champion"):
        expert = shipped_policy(f"{game.name}-{'hard' if game.rules['hard'] else 'standard'}")
        return expert if name == "expert" else Champion(expert.network)
    raise OpponentError(
        f"{name} plays only 13; for {game.name} use random, greedy, heuristic, expert or champion"
    )
