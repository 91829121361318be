"""The built-in agents of 13, by name."""

from typing import cast

from faceup.agents.base import KernelPolicy
from faceup.agents.mcts import MctsPolicy
from faceup.agents.opponent_file import WHERE_NEEDED
from faceup.agents.shipped import shipped_file
from faceup.agents.thirteen.baselines import act_by_heuristic, act_greedily, playout_move
from faceup.agents.thirteen.champion import Champion
from faceup.agents.thirteen.endgame import position_key
from faceup.agents.thirteen.levels import NAMED, LevelPolicy
from faceup.agents.thirteen.search import Expert
from faceup.games import Game
from faceup.games.thirteen.rules import STATE

_SPECIALISTS = {(1, 1): "thirteen-solo", (2, 1): "thirteen-duel-2"}  # by players and decks

# One policy for all rules, so that an env whose rules are drawn asks it once for all its games.
_GREEDY = KernelPolicy(act_greedily, state_type=STATE, deterministic=True)
_HEURISTIC = KernelPolicy(act_by_heuristic, state_type=STATE, deterministic=True)


def _expert(game: Game) -> Expert:
    name = _SPECIALISTS.get((game.players, game.rules["decks"]), "thirteen-any")
    if game.players > 1 and game.rules["winner"] == "points":
        name = "thirteen-points"
    return cast(Expert, shipped_file(name, WHERE_NEEDED).policy(game))


AGENTS = {
    "greedy": lambda _: _GREEDY,
    "heuristic": lambda _: _HEURISTIC,
    "easy": lambda game: LevelPolicy(_expert(game), NAMED["easy"]),
    "medium": lambda game: LevelPolicy(_expert(game), NAMED["medium"]),
    "expert": _expert,
    "champion": lambda game: Champion(_expert(game)),
    "mcts:N": lambda _, playouts: MctsPolicy(playouts, STATE, position_key, playout_move),
    "level:N": lambda game, level: LevelPolicy(_expert(game), level),
}
