"""A game's history, kept cheaply and turned into a `Game` only when somebody asks."""

import numpy as np

from faceup.games import Game, game_at


class Transcript:
    def __init__(self, start: Game | np.ndarray) -> None:
        """Follow a game, or the deal that a batch of one state holds."""
        self._start = start if isinstance(start, Game) else (start.tobytes(), start.dtype)
        self.actions: list[int] = []
        """The legal actions played since `game` was last called."""

    def game(self) -> Game:
        """The game as it now stands. It is live: copy it before handing it out."""
        if not isinstance(self._start, Game):
            self._start = game_at(np.frombuffer(*self._start)[0])
        for action in self.actions:
            self._start.play(action)
        self.actions.clear()
        return self._start
