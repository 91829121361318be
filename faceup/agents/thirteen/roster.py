"""Which policy each built-in name stands for in 13."""

from faceup.agents.base import KernelPolicy, Policy
from faceup.agents.shipped import shipped_policy
from faceup.agents.thirteen import baselines, levels
from faceup.agents.thirteen.champion import Champion
from faceup.agents.thirteen.mcts import MctsPolicy
from faceup.games import Game

_SPECIALISTS = {  # by players and decks, whatever the house rules
    (1, 1): "thirteen-solo",
    (2, 1): "thirteen-duel",
    **{(players, decks): "thirteen-long" for players in (2, 3, 4) for decks in (3, 4)},
}


def policy(name: str, game: Game) -> Policy:
    if name == "greedy":
        return KernelPolicy(baselines.act_greedily)
    if name == "heuristic":
        return KernelPolicy(baselines.act_by_heuristic)
    if name.startswith("mcts:"):
        return MctsPolicy(int(name.removeprefix("mcts:")))
    size = game.players, game.rules["decks"]
    expert = shipped_policy(_SPECIALISTS.get(size, "thirteen-any"))
    if name == "champion":
        return Champion(expert.network)
    if name in levels.LAPSES:
        return KernelPolicy(levels.act_with_lapses, expert.network, levels.LAPSES[name])
    return expert
