"""The kernels of `episodes`, run over chosen rows of a batch."""

from typing import Any

import numpy as np

from faceup.agents.runner import answer, waits_for_an_agent
from faceup.envs.core.episodes import (
    NO_MOVE,
    Draws,
    StepResult,
    attempt,
    entry_at,
    lookup_index,
    next_seed,
    play_if_forced,
    report,
    start,
)
from faceup.games.kernels import refusal, write_mask
from faceup.games.state import ALLOWED, MAX_MOVES, MAX_SEATS, NOBODY, PLAYING, Array
from faceup.jit import assign, kernel, prefetch, scratch

NO_ROW = -1
FOLLOW_ON = -1  # in place of a seed: the deal that follows from the last

_SORTED, _KEYS = 1024, MAX_MOVES + 1  # rows at a time, and their actions or a new deal
_AHEAD = 4  # rows, by when what was prefetched has come
_CACHE_LINE = 64  # bytes
_LOOKED_UP = 32  # rows whose entries are prefetched together, since few are in the cache

SCORE, SEAT, ENDING, OPPONENT, ACTED = NUMBERS = range(5)
ILLEGAL, WON, IS_SUCCESS, TERMINATED, TRUNCATED = FLAGS = range(5)


@kernel
def start_rows(
    states: Array, episodes: Array, rows: Array, seeds: Array, draws: Draws, blank: Array
) -> None:
    for row in rows:
        state, seed = states[row], seeds[row]
        if seed == FOLLOW_ON:
            seed = next_seed(state, episodes[row])
        else:  # a deal may gather the last game's cards, but a seed always gives the same one
            assign(state, blank[0])
        start(states, episodes, row, seed, draws)


@kernel
def first_refused(
    states: Array, episodes: Array, given: Array, actions: Array, moves: int, strict: bool
) -> int:
    """The first row in play whose action is outside the space or, if `strict`, illegal.

    It copies what is `given` to `actions`, so that nobody changes them once they are checked.
    """
    for row in range(len(states)):
        action = actions[row] = given[row]
        refused = not 0 <= action < moves or (strict and refusal(states[row], action) != ALLOWED)
        if refused and not episodes[row].over:  # in this order, other threads' rows stay unread
            return row
    return NO_ROW


@kernel
def move_rows(
    states: Array, episodes: Array, rows: Array, actions: Array, draws: Draws, points: Array
) -> None:
    """Attempt each row's action, or deal again where an episode is over. `points` holds zeros."""
    order = scratch(_SORTED, np.uint32)
    for first in range(0, len(rows), _SORTED):
        some = rows[first : first + _SORTED]
        _sort_by_action(episodes, some, actions, order)
        for place, row in enumerate(order[: len(some)]):
            soon = order[min(place + _AHEAD, len(some) - 1)]
            for byte in range(0, states.itemsize, _CACHE_LINE):
                prefetch(states.view(np.uint8), soon * states.itemsize + byte)
            state, episode = states[row], episodes[row]
            if episode.over:
                start(states, episodes, row, next_seed(state, episode), draws)
            else:
                attempt(state, episode, actions[row], points[row])


@kernel
def _sort_by_action(episodes: Array, rows: Array, actions: Array, order: Array) -> None:
    """Like moves take like branches, so in this order a batch's step is about 6% shorter."""
    keys, starts = scratch(_SORTED, np.uint8), scratch(_KEYS, np.uint16)
    starts.fill(0)
    for place, row in enumerate(rows.view(np.uint64)):
        action = np.uint8(actions[row])  # read either way, which saves a branch
        key = keys[np.uint32(place)] = np.uint8(MAX_MOVES) if episodes[row].over else action
        starts[key] += 1
    passed = 0
    for each in range(_KEYS):
        starts[each], passed = passed, passed + starts[each]
    for place, row in enumerate(rows):
        order[starts[keys[place]]] = row
        starts[keys[place]] += 1


@kernel
def report_rows(
    states: Array,
    episodes: Array,
    seats: Array,
    lookup: Array,
    rows: Array,
    observations: Array,
    masks: Array,
    points: Array,
    numbers: Array,
    flags: Array,
    rewards: Array,
    seat_rewards: Array,
    seats_done: Array,
) -> int:
    """Fill the arrays of a `Report`, and count the illegal actions."""
    indices, illegal_actions = scratch(_LOOKED_UP, np.int64), 0
    for place, row in enumerate(rows.view(np.uint64)):
        if place % _LOOKED_UP == 0:
            for ahead in range(min(_LOOKED_UP, len(rows) - place)):
                indices[ahead] = lookup_index(states[np.uint64(rows[place + ahead])], lookup)
        entry = entry_at(lookup, indices[place % _LOOKED_UP])
        episode = episodes[row]
        rewards[row], ended, score, seat, illegal, won, success, ending = report(
            states[row], episode, seats[row], entry, observations[row], masks[row], points[row]
        )
        flags[TERMINATED, row], flags[TRUNCATED, row] = ended, episode.steps >= episode.max_steps
        flags[ILLEGAL, row], flags[WON, row], flags[IS_SUCCESS, row] = illegal, won, success
        numbers[SCORE, row], numbers[SEAT, row] = score, seat
        numbers[ENDING, row], numbers[OPPONENT, row] = ending, episode.pool_place
        illegal_actions += illegal
        if seats.shape[1]:
            numbers[ACTED, row] = episode.seat if episode.steps else NOBODY
            for number in range(min(seats.shape[1], MAX_SEATS)):  # a known limit is quicker
                each = seats[row, number]
                seat_rewards[row, number], seats_done[row, number] = each.reward, each.done
    return illegal_actions


@kernel
def step_one(
    states: Array,
    episodes: Array,
    seats: Array,
    lookup: Array,
    act: Any,
    arguments: Any,
    deterministic: bool,
    log: Array,
    action: int,
    observation: Array,
    mask: Array,
    points: Array,
) -> tuple[StepResult, int, bool]:
    """A whole step in one call, since the call costs more than the step.

    `action` may be `NO_MOVE`. `act` is the opponent's kernel or None. Returns the result; how
    many of the opponent's moves are in `log`; and whether an opponent is still to move, in which
    case the result is yet to come.
    """
    state, episode, replies = states[0], episodes[0], 0
    if action != NO_MOVE:
        points.fill(0)
        attempt(state, episode, action, points)
    if act is not None:
        replies = answer(act, arguments, deterministic, state, episode, len(mask), log)
    if episode.opponent != NOBODY and waits_for_an_agent(state, episode):
        return (0.0, False, 0, 0, False, False, False, PLAYING), replies, True
    entry = entry_at(lookup, lookup_index(state, lookup))
    return report(state, episode, seats[0], entry, observation, mask, points), replies, False


@kernel
def deal_again(states: Array, episodes: Array, rows: Array, draws: Draws, dealt: Array) -> int:
    """Replace the games that have ended before the learner's first move. Lists and counts them."""
    count = 0
    for row in rows:
        state, episode = states[row], episodes[row]
        if (episode.steps == 0) & (state.ending != PLAYING):
            start(states, episodes, row, next_seed(state, episode), draws)
            dealt[count] = row
            count += 1
    return count


@kernel
def force_rows(states: Array, episodes: Array, rows: Array, points: Array, made: Array) -> int:
    """Make one forced move in each game that has one. Lists their rows and moves, and counts."""
    count = 0
    for row in rows:
        move = play_if_forced(states[row], episodes[row], points[row])
        if move != NO_MOVE:
            made[0, count], made[1, count] = row, move
            count += 1
    return count


@kernel
def write_masks(states: Array, masks: Array, useful: bool) -> None:
    for row in range(len(states)):
        write_mask(states[row], masks[row], useful)
