"""`champion` for patience and quicky: the expert's network, with rollouts over the unseen cards."""

import numpy as np

from faceup.agents.base import Advice, KernelPolicy
from faceup.agents.patience.rollouts import Effort, act_by_rollouts, add_round
from faceup.agents.valuation import Network
from faceup.agents.value_network import as_advice
from faceup.games import Game

EFFORT = Effort(nodes=2000, draws=4, trace=0.7, margin=0.05, settled=0.998)
ADVICE_ROUNDS = 8


class Champion(KernelPolicy):
    def __init__(self, network: Network, effort: Effort = EFFORT) -> None:
        super().__init__(act_by_rollouts, network, effort)
        self.network, self.effort = network, effort

    def advise(self, game: Game, seed: int) -> list[Advice]:
        moves = np.array(game.legal_actions())
        values = np.zeros(len(moves))
        for rounds in range(ADVICE_ROUNDS):
            add_round(game.state, moves, values, rounds, seed, self.network, self.effort)
        return as_advice(game, values.tolist())
