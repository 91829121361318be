"""An episode of any game: its deal, its moves, what the caller sees, and the rewards."""

from typing import NamedTuple

import numpy as np

from faceup.games.kernels import (
    deal,
    dispatch,
    is_out,
    itemise,
    masked_moves,
    observe,
    play,
    refusal,
    result,
    succeeded,
    write_mask,
)
from faceup.games.rng import below, derive, uniform
from faceup.games.spec import specs_with
from faceup.games.state import ALLOWED, MAX_MOVES, MAX_SEATS, NOBODY, PLAYING, Array, State
from faceup.jit import by_game, clone, kernel, prefetch, scratch

REWARDS = ("shaped", "win", "score")
SHAPED, WIN, SCORE = range(3)

ILLEGAL_PENALTY = 0.01
FORFEIT_STREAK = 100  # illegal actions in a row
ANY_SEAT = -1
NO_MOVE = -1
NO_ENTRY = -1  # in place of an index of the potential's lookup, or of what it holds there

EPISODE = np.dtype(
    [
        # Settings, which outlast an episode.
        ("gamma", np.float64),
        ("shaping_weight", np.float64),
        ("max_steps", np.int64),
        ("reward", np.int8),
        ("wanted_seat", np.int8),
        ("forfeit", np.int8),  # that ending's code
        ("useful_mask", np.bool_),
        # The episode in progress.
        ("deal_given", np.bool_),  # so the state's stream may be the same in other games
        ("pool_place", np.int32),  # of the opponent, in the pool from which it was drawn
        ("stream", np.int64),  # for seats and opponents, so that they never draw on the deal's
        ("rewarded", np.float64),  # the score or potential that rewards have covered so far
        ("steps", np.int64),
        ("opponent", np.int32),  # among the runner's agents, or NOBODY
        ("streak", np.int8),
        ("potential", np.int8),  # a setting: 0 for the points, and then the game's others
        ("seat", np.int8),  # the learner's; in self-play, the one that acted last
        ("over", np.bool_),
    ],
    align=True,
)
Episode = State

SEAT = np.dtype([("rewarded", np.float64), ("reward", np.float64), ("done", np.bool_)], align=True)
"""In self-play each seat has one of these. Other envs have none."""

StepResult = tuple[float, bool, int, int, bool, bool, bool, int]
"""The reward, whether it is the last, and the info from `score` to `ending`, as in `info_of`."""

_SEAT, _OPPONENT, _NEXT_DEAL, _VARIANT = -2, -3, -4, -5  # counters that nothing else uses


class Draws(NamedTuple):
    """What each episode draws its rules and its opponent from. A *variant* is one set of rules."""

    settings: np.ndarray  # an `EPISODE` for each variant
    rule_places: np.ndarray  # of the bytes in which the variants' states differ
    rule_bytes: np.ndarray  # by variant, and then by those places
    weights: np.ndarray  # the running sum of the pool's
    agents: np.ndarray  # the runner's number for each place in the pool, and then each variant


@kernel
def _no_potential(state: State, seat: int) -> float:
    return 0.0


potential = by_game(lambda dtype: specs_with(dtype)[0].load("potential") or _no_potential)


@kernel
def _no_other(state: State, seat: int, number: int, entry: int) -> float:
    return 0.0


@kernel
def _no_index(state: State) -> int:
    return NO_ENTRY


_other_potential = dispatch("shaping", "other", _no_other)
_lookup_index = dispatch("shaping", "lookup_index", _no_index)


@kernel
def lookup_index(state: State, lookup: Array) -> int:
    """Where the potential's lookup has this state's entry. It prefetches that, too."""
    index: int = _lookup_index(state) if len(lookup) else NO_ENTRY
    prefetch(lookup, index)
    return index


@kernel
def entry_at(lookup: Array, index: int) -> int:
    return NO_ENTRY if index == NO_ENTRY else int(lookup[np.uint64(index)])


@kernel
def drawn_variant(seed: int, variants: int) -> int:
    return below(derive(seed, 1), _VARIANT, variants) if variants > 1 else 0


@kernel
def open_episode(state: State, episode: Episode, seed: int, draws: Draws, variant: int) -> None:
    """Take a seat, an opponent and the rewards' settings for the game in `state`."""
    episode.stream = derive(seed, 1)
    episode.seat = episode.wanted_seat
    if episode.seat == ANY_SEAT:
        episode.seat = below(episode.stream, _SEAT, state.players)
    episode.opponent = episode.pool_place = NOBODY
    pool = draws.weights
    if len(pool):
        point, drawn = uniform(episode.stream, _OPPONENT) * pool[-1], 0
        while pool[drawn] <= point:
            drawn += 1
        episode.opponent, episode.pool_place = draws.agents[drawn, variant], drawn
    if len(draws.settings) > 1:
        own = draws.settings[variant]
        episode.potential, episode.shaping_weight = own.potential, own.shaping_weight
        episode.gamma = own.gamma
    episode.rewarded = episode.steps = episode.streak = 0
    episode.over = episode.deal_given = False


@kernel
def start(states: Array, episodes: Array, row: int, seed: int, draws: Draws) -> None:
    """Only the rules are written over, since a deal may gather the last game's cards."""
    variant, first = drawn_variant(seed, len(draws.settings)), np.int64(row) * states.itemsize
    for number, place in enumerate(draws.rule_places):
        states.view(np.uint8)[first + place] = draws.rule_bytes[variant, number]
    deal(states[row], seed)
    open_episode(states[row], episodes[row], seed, draws, variant)


@kernel
def next_seed(state: State, episode: Episode) -> int:
    return derive(episode.stream if episode.deal_given else state.stream, _NEXT_DEAL)


@kernel
def attempt(state: State, episode: Episode, action: int, points: Array) -> None:
    """Play an action if it is legal. `points` holds zeros."""
    episode.steps += 1
    episode.seat = state.seat
    if refusal(state, action) != ALLOWED:
        episode.streak += 1
        return
    episode.streak, before = 0, clone(state)
    play(state, action)
    itemise(before, state, action, points)


@kernel
def play_if_forced(state: State, episode: Episode, points: Array) -> int:
    """Make the move that is alone in the mask, and return it. Adds to the learner's `points`."""
    moves, items = scratch(MAX_MOVES, np.int64), scratch(MAX_MOVES, np.int64)
    if state.ending != PLAYING or masked_moves(state, moves, episode.useful_mask) != 1:
        return NO_MOVE
    before = clone(state)
    play(state, moves[0])
    if before.seat == episode.seat:
        items[: len(points)].fill(0)
        itemise(before, state, moves[0], items)
        for item in range(len(points)):
            points[item] += items[item]
    return int(moves[0])


@kernel
def terminal_reward(state: State, seat: int) -> float:
    """The result as a reward: 0 to 1 alone, and -1 or 1 against others."""
    share: float = result(state, seat)
    return share if state.players == 1 else 2 * share - 1


@kernel
def reward(
    state: State, episode: Episode, seat: int, account: State, last: bool, entry: int
) -> float:
    """A seat's reward since its last, which `account.rewarded` remembers.

    The potential counts as 0 at the start and the end, so shaping cancels.
    """
    penalty = ILLEGAL_PENALTY if episode.streak and seat == episode.seat else 0.0
    if penalty and not last:
        return -penalty
    before: float = account.rewarded
    worth = 0.0
    if episode.reward == SCORE:
        account.rewarded = worth = state.scores[seat]
    elif last:
        if penalty or not episode.streak:  # another's forfeit is neither won nor lost
            worth = terminal_reward(state, seat)
    elif episode.reward == SHAPED:
        if episode.potential:
            worth = _other_potential(state, seat, episode.potential, entry)
        else:
            worth = potential(state, seat)
        account.rewarded = episode.shaping_weight * worth
        worth = episode.gamma * account.rewarded
    return float(worth - before - penalty)


@kernel
def _reward_every_seat(
    state: State, episode: Episode, seats: Array, ended: bool, entry: int
) -> None:
    for number in range(min(len(seats), MAX_SEATS)):
        seat = seats[number]
        was_done, seat.done = seat.done, ended or is_out(state, number)
        if episode.steps == 0:
            seat.rewarded = seat.reward = 0.0
        else:
            seat.reward = (
                0.0 if was_done else reward(state, episode, number, seat, seat.done, entry)
            )


@kernel
def report(
    state: State,
    episode: Episode,
    seats: Array,
    entry: int,
    observation: Array,
    mask: Array,
    points: Array,
) -> StepResult:
    """Write what the caller now sees, settle the rewards, and give the rest of the results."""
    observer = state.seat if len(seats) else episode.seat
    observe(state, observer, observation)
    write_mask(state, mask, episode.useful_mask)
    ending = episode.forfeit if episode.streak >= FORFEIT_STREAK else state.ending
    ended = ending != PLAYING
    episode.over = ended or episode.steps >= episode.max_steps
    if len(seats):
        _reward_every_seat(state, episode, seats, ended, entry)
    score = state.scores[observer]
    if episode.steps == 0:
        points.fill(0)
        points[-1] = score
        return 0.0, False, score, observer, False, False, False, PLAYING
    seat = episode.seat
    gain = seats[seat].reward if len(seats) else reward(state, episode, seat, episode, ended, entry)
    illegal, won = episode.streak > 0, state.winner == seat
    return gain, ended, score, observer, illegal, won, succeeded(state, seat), ending
