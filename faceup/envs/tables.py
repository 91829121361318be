"""Games in progress with a learner at each. A single env has one, and a batch has many."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from faceup.envs import loops
from faceup.envs.episodes import next_seed, open_episode
from faceup.envs.openings import opening
from faceup.envs.options import Options, ResetNeededError
from faceup.envs.rivals import Policy, Rival, Stranger
from faceup.envs.transcript import Transcript
from faceup.errors import OpponentError, OptionError
from faceup.games import Game
from faceup.games.rng import checked_seed


class Tables:
    def __init__(
        self,
        options: Options,
        count: int,
        rivals: Sequence[Rival | Stranger],
        *,
        transcribe: bool,
        max_steps: int | None = None,
    ) -> None:
        if options.players > 1 and not rivals:
            raise OptionError("this env is solo; use faceup/ThirteenDuel-v0 for more players")
        if options.players == 1 and rivals:
            raise OptionError("a duel has 2 to 4 players; use faceup/Thirteen-v0 for one")
        self.options, self.rivals = options, list(rivals)
        self.states = np.zeros(count, options.blank.dtype)  # padding too, for checkpoints
        self.states[:] = options.blank
        self.episodes = options.episodes(count, len(rivals), max_steps)
        self.rows = np.arange(count)
        self._one_seed = np.zeros(1, np.int64)
        self.started = False
        self.transcribing = transcribe or any(isinstance(rival, Stranger) for rival in rivals)
        self.transcripts: dict[int, Transcript] = {}
        self._policies: dict[int, Policy] = {}
        for place, rival in enumerate(rivals):  # so that one made for other rules is refused now
            if not isinstance(rival, Stranger):
                self._policy(place, rival)

    def reset(self, rows: np.ndarray, seeds: np.ndarray, asked: Mapping[str, Any] | None) -> None:
        """Start these rows' episodes. `seeds` has a seed or `FOLLOW_ON` for every row."""
        if not self.started:
            if len(rows) < len(self.rows):
                raise ResetNeededError("reset every game once before resetting some")
            for row in np.flatnonzero(seeds == loops.FOLLOW_ON):
                seeds[row] = checked_seed(None)
        if asked and self._take_up(rows, seeds, asked):
            return
        if self.options.keeps_cards:  # a seed must give the same deal whatever came before
            self.states[rows[seeds[rows] != loops.FOLLOW_ON]] = self.options.blank
        loops.start_rows(self.states, self.episodes, rows, seeds)
        self.started = True
        self._follow(rows, rows)
        self._answer(rows)

    def move(self, rows: np.ndarray, actions: np.ndarray) -> None:
        """Attempt checked actions, or deal where an episode is over, and let the rivals answer."""
        loops.move_rows(self.states, self.episodes, rows, actions)
        if self.transcribing:
            self._follow(rows, actions[rows])
        self._answer(rows)

    def move_one(self, action: int) -> None:
        """`move` for a single duel in progress, with as few calls as can be."""
        states, episodes, played = self.states, self.episodes, self.transcripts[0].actions
        legal, place, seed = loops.attempt_one(states, episodes, action)
        if legal:
            played.append(action)
        self.started = False  # if a rival fails, as in `_answer`
        while place != loops.NONE:
            self._one_seed[0], rival = seed, place
            copy = np.frombuffer(bytearray(states.tobytes()), states.dtype)
            (action,) = self._choose(rival, self.rows, copy, self._one_seed).tolist()
            legal, place, seed = loops.answer_one(states, episodes, action, len(self.options.moves))
            if not legal:
                raise OpponentError(f"{self.rivals[rival]} chose an illegal action")
            played.append(action)
        self.started = True

    def masks(self) -> np.ndarray:
        self._require_started()
        masks = np.empty((len(self.states), len(self.options.moves)), np.int8)
        loops.write_masks(self.states, masks)
        return masks.view(np.bool_)

    def game(self, row: int) -> Game:
        """A row's live game, with its history."""
        self._require_started()
        return self.transcripts[row].game()

    def endings(self, rows: Any) -> tuple[Any, Any]:
        """How the terminated episodes of some rows, or one, ended, and whether the learner won."""
        won = self.states["winner"][rows] == self.episodes["seat"][rows]
        return self.options.endings[self.states["ending"][rows]], won

    def _require_started(self) -> None:
        if not self.started:
            raise ResetNeededError

    def _take_up(self, rows: np.ndarray, seeds: np.ndarray, asked: Mapping[str, Any]) -> bool:
        games = {}
        for row in rows.tolist():
            seed = next_seed(self.states[row]) if seeds[row] == loops.FOLLOW_ON else int(seeds[row])
            if not (game := opening(self.options, asked, seed)):
                return False
            games[row] = game, seed
        for row, (game, seed) in games.items():
            self.states[row] = game.state
            open_episode(self.states[row], self.episodes[row], seed)
            if self.options.seat is None:
                self.episodes["seat"][row] = game.seat
            self.transcripts[row] = Transcript(game)
        self.started, streams = True, self.episodes["stream"].copy()
        self._answer(rows)
        if (self.episodes["stream"] != streams).any():
            self.started = False
            raise OptionError(f"that game ended before seat {self.options.seat} had a move")
        return True

    def _answer(self, rows: np.ndarray) -> None:
        """Play the rivals' moves, until each game is over or back with its learner."""
        if not self.rivals:
            return
        waiting, seeds = np.empty_like(rows), np.empty_like(rows)
        copies = np.empty(len(rows), self.states.dtype)
        states, episodes, moves = self.states, self.episodes, len(self.options.moves)
        try:
            while True:
                place, count = loops.gather_waiting(states, episodes, rows, waiting, copies, seeds)
                if not count:
                    return
                movers = waiting[:count]
                actions = self._choose(place, movers, copies[:count], seeds[:count])
                if loops.answer_rows(states, episodes, movers, actions, moves) != loops.NONE:
                    raise OpponentError(f"{self.rivals[place]} chose an illegal action")
                self._follow(movers, actions)
        except BaseException:
            self.started = False  # or the learner's next action would be played from another seat
            raise

    def _choose(
        self, place: int, rows: np.ndarray, states: np.ndarray, seeds: np.ndarray
    ) -> np.ndarray:
        rival = self.rivals[place]
        if isinstance(rival, Stranger):
            asked = zip(rows.tolist(), seeds.tolist(), strict=True)
            return np.array(
                [rival.action(self.transcripts[row].game(), seed) for row, seed in asked]
            )
        actions = np.asarray(self._policy(place, rival).act(states, seeds), np.int64)
        if actions.shape != rows.shape:
            raise OpponentError(f"{rival} gave {actions.size} actions for {len(rows)} games")
        return actions

    def _policy(self, place: int, rival: Rival) -> Policy:
        if place not in self._policies:
            self._policies[place] = rival.policy(self.options.new_game(0))
        return self._policies[place]

    def _follow(self, rows: np.ndarray, actions: np.ndarray) -> None:
        """Note in each row's transcript its new deal, or else its action if that was played."""
        if not self.transcribing:
            return
        moves, steps, streaks = (
            self.states["moves"],
            self.episodes["steps"],
            self.episodes["streak"],
        )
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            if not moves[row] and not steps[row]:
                self.transcripts[row] = Transcript(self.states[row : row + 1])
            elif not streaks[row]:
                self.transcripts[row].actions.append(action)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_policies": {}}
