"""Which policy each built-in name stands for in 13."""

from faceup.agents.base import KernelPolicy
from faceup.agents.shipped import shipped_policy
from faceup.agents.thirteen.baselines import act_by_heuristic, act_greedily, heuristic
from faceup.agents.thirteen.champion import Champion
from faceup.agents.thirteen.mcts import MctsPolicy
from faceup.agents.valuation import Network, choose_by_value
from faceup.agents.value_network import ValuePolicy
from faceup.games import Game
from faceup.games.rng import uniform
from faceup.games.state import Array
from faceup.games.thirteen.rules import STATE
from faceup.jit import kernel

_SPECIALISTS = {  # by players and decks, whatever the house rules
    (1, 1): "thirteen-solo",
    (2, 1): "thirteen-duel",
    **{(players, decks): "thirteen-long" for players in (2, 3, 4) for decks in (3, 4)},
}

AGENTS = {
    "greedy": lambda _: KernelPolicy(act_greedily, state_type=STATE),
    "heuristic": lambda _: KernelPolicy(act_by_heuristic, state_type=STATE),
    "easy": lambda game: _with_lapses(game, 0.9),
    "medium": lambda game: _with_lapses(game, 0.42),
    "expert": lambda game: _expert(game),
    "champion": lambda game: Champion(_expert(game).network),
    "mcts:N": lambda _, playouts: MctsPolicy(playouts),
}


def _expert(game: Game) -> ValuePolicy:
    return shipped_policy(_SPECIALISTS.get((game.players, game.rules["decks"]), "thirteen-any"))


def _with_lapses(game: Game, share: float) -> KernelPolicy:
    """The expert, but on a share of its moves it plays as `heuristic` does, counting no cards.

    That is how a person errs, and it never looks absurd.
    """
    return KernelPolicy(act_with_lapses, _expert(game).network, share, state_type=STATE)


@kernel
def act_with_lapses(
    states: Array, seeds: Array, actions: Array, network: Network, lapses: float
) -> None:
    for index in range(len(states)):
        if uniform(seeds[index], 0) < lapses:
            actions[index] = heuristic(states[index])
        else:
            actions[index] = choose_by_value(states[index], network)
