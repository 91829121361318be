"""The built-in agents of 13, by name."""

from faceup.agents.base import KernelPolicy
from faceup.agents.mcts import MctsPolicy
from faceup.agents.shipped import shipped_policy
from faceup.agents.thirteen.baselines import act_by_heuristic, act_greedily
from faceup.agents.thirteen.champion import Champion
from faceup.agents.thirteen.endgame import position_key
from faceup.agents.thirteen.levels import NAMED, LevelPolicy
from faceup.agents.thirteen.playouts import playout_move
from faceup.agents.value_network import ValuePolicy
from faceup.games import Game
from faceup.games.thirteen.rules import STATE

_SPECIALISTS = {  # by players and decks
    (1, 1): "thirteen-solo",
    (2, 1): "thirteen-duel-2",
    **{(players, decks): "thirteen-long" for players in (2, 3, 4) for decks in (3, 4)},
}

AGENTS = {
    "greedy": lambda _: KernelPolicy(act_greedily, state_type=STATE, deterministic=True),
    "heuristic": lambda _: KernelPolicy(act_by_heuristic, state_type=STATE, deterministic=True),
    "easy": lambda game: LevelPolicy(_expert(game), NAMED["easy"]),
    "medium": lambda game: LevelPolicy(_expert(game), NAMED["medium"]),
    "expert": lambda game: _expert(game),
    "champion": lambda game: Champion(_expert(game)),
    "mcts:N": lambda _, playouts: MctsPolicy(playouts, STATE, position_key, playout_move),
    "level:N": lambda game, level: LevelPolicy(_expert(game), level),
}


def _expert(game: Game) -> ValuePolicy:
    size = game.players, game.rules["decks"]
    if game.players > 1 and game.rules["winner"] == "points":
        return shipped_policy("thirteen-points-duel" if size == (2, 1) else "thirteen-points")
    return shipped_policy(_SPECIALISTS.get(size, "thirteen-any"))
