"""Games in progress with a learner at each. A single env has one, and a batch has many."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from faceup.agents.asking import SeatedAgent
from faceup.agents.runner import Runner, Transcript
from faceup.envs.core import loops
from faceup.envs.core.episodes import SEAT, next_seed, open_episode
from faceup.envs.core.openings import opening, variant_of
from faceup.envs.core.options import EnvOptions, ResetNeededError
from faceup.envs.core.pool import NO_POOL, Pool, pinned, read_pool
from faceup.errors import OptionError
from faceup.games import Game, game_at
from faceup.games.encoding import RECENT, watched
from faceup.games.state import MAX_SEATS
from faceup.jit import Specialised
from faceup.values import plain_number


class EnvCore:
    """With `transcribe`, each game's history is kept even if no opponent needs it."""

    def __init__(
        self,
        options: EnvOptions,
        count: int,
        *,
        transcribe: bool,
        self_play: bool,
        max_steps: int | None = None,
    ) -> None:
        self.options, self.transcribing, self.started = options, transcribe, False
        self.states = np.zeros(count, options.blanks.dtype)
        self.states[:] = options.blanks[0]
        self._blank = self.states[:1].copy()
        self.episodes = options.episodes(count, max_steps)
        self.seats = np.zeros((count, max(options.players) if self_play else 0), SEAT)
        self.rows = np.arange(count)
        self._runner = Runner(self.states, self.episodes, [], len(options.moves))
        self._draws = options.draws()
        self._start_rows = Specialised(loops.start_rows)
        self._move_rows = Specialised(loops.move_rows)
        self._deal_again = Specialised(loops.deal_again)
        self._force_rows = Specialised(loops.force_rows)
        self.transcripts = self._runner.transcripts
        self.noted: np.ndarray | None = None  # by game and seat, as of that seat's last step
        if options.view.memory == RECENT:
            self.noted = np.stack([watched(self.states, options.spec)] * MAX_SEATS, axis=1)
        if self_play and options.seat is not None:
            raise OptionError("the caller plays every seat here; `seat` is for a duel")
        if self_play and len(options.players) > 1:
            raise OptionError("self-play has one number of players; a duel can draw them")
        if options.opponent is not NO_POOL:
            self.set_opponents(options.opponent)
        elif max(options.players) > 1 and not self_play:
            raise OptionError("this env is solo; use faceup/ThirteenDuel-v1 for more players")

    @property
    def opponents(self) -> Sequence[SeatedAgent]:
        """The pool, and after it those of earlier pools who still have a game to finish."""
        return self._runner.agents

    def set_opponents(self, pool: Pool) -> None:
        if self.seats.size:
            raise OptionError("the caller plays every seat here; opponents are for a duel")
        if 1 in self.options.players:
            raise OptionError("a duel has 2 to 4 players; use faceup/Thirteen-v1 for one")
        pool = pinned(pool)
        agents, weights, numbers = read_pool(pool, self.options.games())
        self._draws = self._draws._replace(weights=weights, agents=numbers)
        self.options.opponent = pool
        if self.started:
            staying, places = np.unique(self.episodes["opponent"], return_inverse=True)
            self.episodes["opponent"] = len(agents) + places
            agents += [self.opponents[number] for number in staying]
        self._runner.seat(agents)
        self.transcribing |= self._runner.needs_transcripts

    def start(self, rows: np.ndarray, seeds: np.ndarray, options: Mapping[str, Any] | None) -> None:
        """Start these rows' episodes. An opponent may then be due to move.

        `seeds` has a seed or `FOLLOW_ON` for every row, and `options` are those of `reset`.
        """
        if not self.started and len(rows) < len(self.rows):
            raise ResetNeededError("reset every game once before resetting some")
        if options and self._start_as_given(rows, seeds, options):
            return
        self._start_rows(self.states, self.episodes, rows, seeds, self._draws, self._blank)
        self.started = True
        self._record_deals(rows)

    def move(self, rows: np.ndarray, actions: np.ndarray, points: np.ndarray) -> None:
        """Attempt checked actions, or deal where an episode is over, and let opponents answer."""
        if self.noted is not None:
            self.note_watched(rows)
        self._move_rows(self.states, self.episodes, rows, actions, self._draws, points)
        if self.noted is not None or self._runner.memories or self.transcribing:
            dealt = self.episodes["steps"][rows] == 0
            played = rows[~dealt & (self.episodes["streak"][rows] == 0)]
            self._record_deals(rows[dealt])
            self._record_moves(played, actions[played])
        self.reach_the_learner(rows, points)

    def answer(self, rows: np.ndarray) -> None:
        """Play the opponents' moves, until each game is over or back with its learner."""
        try:
            self._runner.answer(rows)
        except BaseException:
            self.started = False  # or the learner's next action would be played from another seat
            raise

    def reach_the_learner(self, rows: np.ndarray, points: np.ndarray) -> None:
        """Play on to the learner's next step, and replace any game that ends before its first."""
        while len(rows) and (self._runner.agents or self.options.view.skip_forced):
            self._play_to_a_choice(rows, points)
            dealt = np.empty_like(rows)
            count = self._deal_again(self.states, self.episodes, rows, self._draws, dealt)
            self._record_deals(rows := dealt[:count])

    def _play_to_a_choice(self, rows: np.ndarray, points: np.ndarray) -> None:
        """The opponents' moves, and with `skip_forced` any of the learner's that are no choice."""
        while len(rows):
            if self._runner.agents:
                self.answer(rows)
            if not self.options.view.skip_forced:
                return
            made = np.empty((2, len(rows)), np.int64)
            count = self._force_rows(self.states, self.episodes, rows, points, made)
            rows, actions = made[0, :count], made[1, :count]
            self._record_moves(rows, actions)

    def note_watched(self, rows: np.ndarray) -> None:
        """With `memory="recent"`: each of these games' movers is about to take a step."""
        assert self.noted is not None
        movers = self.states["seat"][rows]
        self.noted[rows, movers] = watched(self.states, self.options.spec)[rows]

    def observations_for(
        self,
        observations: np.ndarray,
        masks: np.ndarray,
        seats: Any,
        rows: np.ndarray | None = None,
    ) -> Any:
        """All that these seats are shown, given what the kernels wrote. By default, every game."""
        view = self.options.view
        if not view.adds:
            return view.keyed(observations, masks)
        states, rows = (self.states, self.rows) if rows is None else (self.states[rows], rows)
        noted = None if self.noted is None else self.noted[rows, seats]
        return view.completed(observations, masks, states, noted)

    def masks(self) -> np.ndarray:
        self.require_started()
        masks = np.empty((len(self.states), len(self.options.moves)), np.int8)
        loops.write_masks(self.states, masks, self.options.view.mask == "useful")
        return masks.view(np.bool_)

    def game(self, row: int) -> Game:
        """A row's live game, with its history if that is kept."""
        self.require_started()
        kept = self.transcripts.get(row)
        return kept.game() if kept else game_at(self.states[row])

    def require_started(self) -> None:
        if not self.started:
            raise ResetNeededError

    def _forget_games(self, rows: np.ndarray) -> None:
        """These games are new, so no seat has a past in them."""
        self._runner.forget(rows)
        if self.noted is not None:
            self.noted[rows] = 0

    def _start_as_given(
        self, rows: np.ndarray, seeds: np.ndarray, options: Mapping[str, Any]
    ) -> bool:
        """Start from the deal, record or position that is asked for, if one is."""
        games = {}
        for row in rows.tolist():
            following = next_seed(self.states[row], self.episodes[row])
            seed = following if seeds[row] == loops.FOLLOW_ON else int(seeds[row])
            if not (game := opening(self.options, options, seed)):
                return False
            games[row] = game, seed
        self.started, any_seat = False, self.options.seat is None  # until every game is seated
        for row, (game, seed) in games.items():
            # The learner takes the mover's seat in a record, or if a deal leaves its own no move.
            drawn = options.get("deal") is not None or not any_seat
            if not (drawn and self._seat_learner(row, game, seed, None)):
                if not any_seat:
                    raise OptionError(f"that game ended before seat {self.options.seat} had a move")
                if not self._seat_learner(row, game, seed, game.seat):
                    raise OptionError("that game has no choice left; leave out `skip_forced`")
            self.episodes["deal_given"][row] = isinstance(plain_number(options.get("deal")), int)
        self.started = True
        return True

    def _seat_learner(self, row: int, game: Game, seed: int, seat: int | None) -> bool:
        """Whether the game still goes on when the learner's turn comes."""
        self.states[row], self.transcripts[row] = game.state, Transcript(game.copy())
        variant = variant_of(self.options, game)
        open_episode(self.states[row], self.episodes[row], seed, self._draws, variant)
        self._forget_games(self.rows[row : row + 1])
        if seat is not None:
            self.episodes["seat"][row] = seat
        if self.opponents:
            self._runner.remind(row, game)
        unreported = np.zeros((row + 1, len(self.options.points)), np.int64)
        self._play_to_a_choice(self.rows[row : row + 1], unreported)
        if not self.transcribing:
            del self.transcripts[row]
        return not self.states["ending"][row]

    def _record_deals(self, rows: np.ndarray) -> None:
        self._forget_games(rows)
        for row in rows.tolist() if self.transcribing else ():
            self.transcripts[row] = Transcript(self.states[row : row + 1])

    def _record_moves(self, rows: np.ndarray, actions: np.ndarray) -> None:
        if not self.transcripts:
            return
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            if transcript := self.transcripts.get(row):
                transcript.actions.append(action)
