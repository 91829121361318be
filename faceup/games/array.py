"""Many positions in one array, for searches and networks that work in batches."""

from collections.abc import Iterable, Iterator
from typing import Any, Self, overload

import numpy as np

from faceup.errors import IllegalMoveError, OptionError
from faceup.games import kernels
from faceup.games.base import SAMPLES, Game, game_at, keys_of
from faceup.games.config import read_rules
from faceup.games.rng import checked_seed, derive, seeds_from
from faceup.games.spec import GameSpec, spec_of
from faceup.games.state import ALLOWED, NOTHING, PLAYING, Array, blank_state, copied
from faceup.jit import kernel
from faceup.values import brief, whole_number

MAX_GAMES = 1 << 24
_NO_ROW = -1


class GameArray:
    """Positions of one game under one set of rules, worked on together in compiled code.

    It never changes: each method returns a new one. It keeps no history. `games[3]` is a `Game`,
    and a slice, an array of indices or a boolean mask gives a `GameArray`. `faceup.envs.observe`,
    an agent's `act` and `values`, and a `Policy` all take one.

    Like a `Game`, it holds the unseen cards, so a search must play on a `sample`.

    Args:
        games: Games, or arrays of them, to join in order. Or the `states` that a `Policy` is given.

    Attributes:
        spec: The game's declaration.
        rules: The options with which `new_game` deals such a game.
    """

    def __init__(self, games: "Iterable[Game | GameArray] | np.ndarray") -> None:
        if isinstance(games, GameArray):
            vars(self).update(vars(games))
            return
        self._states = states = states_of(games)
        if not len(states):
            raise OptionError("expected at least one game")
        self.spec: GameSpec = spec_of(states[0])
        for name, rule in self.spec.rules.items():
            values = states[rule.field or name]
            if (values != values[0]).any():
                raise OptionError(f"expected games with the same rules, but they differ in {name}")
        self.rules = dict(vars(self.spec.configure(read_rules(self.spec.rules, states[0]))))
        self._players = int(states["players"][0])

    @classmethod
    def new(cls, name: str, count: int, *, seed: int | None = None, **options: Any) -> Self:
        """Deal games.

        Args:
            name: Which game, as in `new_game`.
            count: How many.
            seed: That of the first deal. The others count up from it. By default it is fresh.
            **options: The game's rules.
        """
        count = whole_number("count", count, 0, MAX_GAMES)
        states = np.full(max(count, 1), blank_state(name, **options))  # one, to hold the rules
        _deal(states, seeds_from(seed, len(states)))
        return cls(states)[:count]

    @property
    def states(self) -> np.ndarray:
        """The same array of states as envs and policies use. It is read-only."""
        view = self._states.view()
        view.flags.writeable = False
        return view

    @property
    def over(self) -> np.ndarray:
        """Whether each game has ended."""
        return np.asarray(self._states["ending"] != PLAYING)

    @property
    def pending(self) -> np.ndarray:
        """Whether each is an afterstate that waits for chance."""
        return np.asarray(self._states["pending"] != NOTHING)

    @property
    def seat(self) -> np.ndarray:
        """Who is to move in each, from 0."""
        return self._states["seat"].astype(np.int64)

    @property
    def scores(self) -> np.ndarray:
        """The points, with a row for each game and a column for each seat."""
        return self._states["scores"][:, : self._players].astype(np.int64)

    @property
    def results(self) -> np.ndarray:
        """What each game is worth to each seat, from 0 to 1. An unfinished game's row is NaN."""
        seats = [kernels.results(self._states, seat) for seat in range(self._players)]
        return np.where(self.over[:, None], np.stack(seats, axis=1), np.nan)

    def keys(self, *, cards_only: bool = False) -> np.ndarray:
        """Each game's `Game.key`, with or without `cards_only`, as an array of bytes."""
        return keys_of(self.spec, self.rules, self._states, cards_only)

    def play(self, actions: Any) -> Self:
        """The games after one of `actions` in each, with all the chance that is part of it."""
        return self._after_actions(actions, with_chance=True)

    def afterstates(self, actions: Any) -> Self:
        """The games after `actions`, as far as each mover can foresee. Some may be `pending`."""
        return self._after_actions(actions, with_chance=False)

    def sample(self, seed: int | None = None) -> Self:
        """The games with their unseen cards and all future chance drawn anew, each in its own way.

        Args:
            seed: Decides them. By default it is fresh.
        """
        states = copied(self._states)
        _resample(states, derive(checked_seed(seed), SAMPLES))
        return self._with_states(states)

    def outcomes(self) -> tuple[np.ndarray, np.ndarray, Self]:
        """Each card that each `pending` game may turn next.

        Returns:
            For each such card, its game's index; its probability; and the game that follows, which
            is still pending if more cards are to be turned. A game that is not pending has none.
        """
        cards = len(self.spec.load("game").CARDS)
        parents, _, odds, states = kernels.all_outcomes(self._states, cards)
        return parents, odds, self._with_states(states)

    def __len__(self) -> int:
        return len(self._states)

    def __iter__(self) -> Iterator[Game]:
        return map(game_at, self._states)

    @overload
    def __getitem__(self, index: int | np.integer) -> Game: ...
    @overload
    def __getitem__(self, index: slice | np.ndarray | list[int]) -> Self: ...
    def __getitem__(self, index: Any) -> Game | Self:
        kind = self._states.dtype
        as_bytes = self._states.view(f"V{kind.itemsize}")  # or NumPy would copy a field at a time
        try:
            chosen = as_bytes[index if isinstance(index, slice) else _as_index(index)]
        except (IndexError, TypeError, ValueError):
            chosen = None
        if chosen is None or chosen.ndim > 1:
            raise GameIndexError(
                f"expected indices below {len(self)}, or as many booleans, not {brief(index)}"
            )
        states = np.ascontiguousarray(chosen).view(kind)
        return self._with_states(states) if chosen.ndim else game_at(states[0])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return copied(self._states) if copy else self.states

    def __repr__(self) -> str:
        return f"<{len(self)} games of {self.spec.name}>"

    def _with_states(self, states: np.ndarray) -> Self:
        """Other positions under the same rules, which need no checking."""
        games = object.__new__(type(self))
        vars(games).update(vars(self), _states=states)
        return games

    def _after_actions(self, given: Any, with_chance: bool) -> Self:
        actions, names = _as_index(given), self.spec.load("game").MOVES
        if actions.shape != (len(self),) or actions.dtype.kind not in "iu":
            raise OptionError(f"expected {len(self)} whole numbers as actions, not {brief(given)}")
        states = copied(self._states)
        row = _make_moves(states, actions.astype(np.int64), len(names), with_chance)
        if row != _NO_ROW:
            action = whole_number(f"the action for game {row}", actions[row], 0, len(names) - 1)
            reason = self[row].why_not(action)
            raise IllegalMoveError(f"can't play {names[action]} in game {row}: {reason}")
        return self._with_states(states)


class GameIndexError(OptionError, IndexError):
    """An index that a `GameArray` does not have."""


def states_of(games: object) -> np.ndarray:
    """The states of a caller's games, which must all be of one game, as a new batch."""
    if isinstance(games, np.ndarray) and games.dtype.names and games.ndim == 1:
        parts = [games]
    else:
        listed = [games] if isinstance(games, GameArray) else games
        listed = list(listed) if isinstance(listed, Iterable) else []
        if not listed or not all(isinstance(each, Game | GameArray) for each in listed):
            raise OptionError(f"expected a list of one or more games, not {brief(games)}")
        if len(names := {each.spec.name for each in listed}) > 1:
            raise OptionError(f"expected games of one kind, not {' and '.join(sorted(names))}")
        parts = [each.states for each in listed]
    return np.frombuffer(bytearray().join(part.tobytes() for part in parts), parts[0].dtype)


def _as_index(given: Any) -> np.ndarray:
    """An array, a list or a tensor as an array. An empty list is taken to be of whole numbers."""
    try:
        found = np.asarray(given)
    except (ValueError, TypeError):
        return np.array(None)
    return found if found.size else found.astype(np.int64)


@kernel
def _deal(states: Array, seeds: Array) -> None:
    for row in range(len(states)):
        kernels.deal(states[row], seeds[row])


@kernel
def _resample(states: Array, stream: int) -> None:
    for row in range(len(states)):
        kernels.resample(states[row], derive(stream, row))


@kernel
def _make_moves(states: Array, actions: Array, moves: int, with_chance: bool) -> int:
    """Play or begin each action. Returns the first row that refuses its own, if any does."""
    for row in range(len(states)):
        state, action = states[row], actions[row]
        if not 0 <= action < moves or state.pending != NOTHING or state.ending != PLAYING:
            return row
        if kernels.refusal(state, action) != ALLOWED:
            return row
        if with_chance:
            kernels.play(state, action)
        else:
            kernels.begin(state, action)
    return _NO_ROW
