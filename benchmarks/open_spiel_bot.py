"""OpenSpiel's own MCTS bot on `faceup_thirteen`, against `expert`."""

import argparse
from typing import Any

import numpy as np

from faceup.arena import evaluate
from faceup.games import Game

UCT_C = 2  # the weight of exploration


class OpenSpielMcts:
    def __init__(self, simulations: int) -> None:
        self.name = f"OpenSpiel's MCTS with {simulations} simulations"
        self._simulations = simulations

    def reseed(self, seed: int) -> None:
        self._random = np.random.RandomState(seed % 2**32)

    def choose(self, game: Game) -> Any:
        from open_spiel.python.algorithms import mcts

        from faceup.envs.open_spiel import state_of

        if len(legal := game.legal_actions()) == 1:
            return legal[0]
        state, rollouts = state_of(game), mcts.RandomRolloutEvaluator(1, self._random)
        bot = mcts.MCTSBot(
            state.get_game(), UCT_C, self._simulations, rollouts, random_state=self._random
        )
        return bot.step(state)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=100)
    parser.add_argument("--games", type=int, default=200)
    args = parser.parse_args()
    result = evaluate("thirteen", OpenSpielMcts(args.simulations), "expert", games=args.games)
    print(f"{result.agent} wins {result.win_rate:.1%} of {result.games:,} games,")
    print(f"and takes {result.ms_per_move:.0f} ms a move.")
