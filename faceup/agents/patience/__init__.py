"""The built-in agents of patience and quicky, by name."""

from faceup.agents.base import KernelPolicy
from faceup.agents.mcts import MctsPolicy
from faceup.agents.patience.baselines import (
    act_by_heuristic,
    act_greedily,
    playout_move,
    position_key,
)
from faceup.agents.patience.champion import Champion
from faceup.agents.shipped import shipped_policy
from faceup.agents.value_network import ValuePolicy
from faceup.games import Game
from faceup.games.patience.rules import STATE


def _expert(game: Game) -> ValuePolicy:
    return shipped_policy(f"{game.name}-{'hard' if game.rules['hard'] else 'standard'}")


AGENTS = {
    "greedy": lambda _: KernelPolicy(act_greedily, state_type=STATE),
    "heuristic": lambda _: KernelPolicy(act_by_heuristic, state_type=STATE),
    "expert": _expert,
    "champion": lambda game: Champion(_expert(game).network),
    "mcts:N": lambda _, playouts: MctsPolicy(playouts, STATE, position_key, playout_move),
}
