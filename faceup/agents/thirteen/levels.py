"""`easy` and `medium`: the expert with lapses of attention.

In a lapse they play as `heuristic` does, going by what lies on the table and counting no cards.
That is how a person errs, and it never looks absurd.
"""

from faceup.agents.thirteen.baselines import heuristic
from faceup.agents.valuation import Network, choose_by_value
from faceup.games.rng import uniform
from faceup.games.state import Array
from faceup.jit import kernel

LAPSES = {"easy": 0.9, "medium": 0.42}  # the share of moves


@kernel
def act_with_lapses(
    states: Array, seeds: Array, actions: Array, network: Network, lapses: float
) -> None:
    for index in range(len(states)):
        if uniform(seeds[index], 0) < lapses:
            actions[index] = heuristic(states[index])
        else:
            actions[index] = choose_by_value(states[index], network)
