"""The kernels of `episodes`, run over chosen rows of a batch."""

import math

from faceup.agents.runner import waits_for_an_agent
from faceup.envs.core.episodes import attempt, next_seed, report, start
from faceup.games.kernels import refusal, write_mask
from faceup.games.state import ALLOWED, PLAYING, Array
from faceup.jit import assign, kernel

NONE = -1
FOLLOW_ON = -1  # in place of a seed: the deal that follows from the last

StepResult = tuple[float, bool, int, bool]
"""A reward, whether the episode has ended, the score, and whether the action was illegal."""


@kernel
def start_rows(states: Array, episodes: Array, rows: Array, seeds: Array, blank: Array) -> None:
    for row in rows:
        state, seed = states[row], seeds[row]
        if seed == FOLLOW_ON:
            seed = next_seed(state, episodes[row])
        else:  # a deal may gather the last game's cards, but a seed always gives the same one
            assign(state, blank[0])
        start(state, episodes[row], seed)


@kernel
def first_refused(states: Array, episodes: Array, actions: Array, moves: int, strict: bool) -> int:
    """The first row in play whose action is outside the space or, if `strict`, illegal."""
    for row in range(len(states)):
        action = actions[row]
        refused = not 0 <= action < moves or (strict and refusal(states[row], action) != ALLOWED)
        if refused and not episodes[row].over:  # in this order, other threads' rows stay unread
            return row
    return NONE


@kernel
def move_rows(states: Array, episodes: Array, rows: Array, actions: Array) -> None:
    """Attempt each row's action, or deal again where an episode is over."""
    for row in rows:
        if episodes[row].over:
            start(states[row], episodes[row], next_seed(states[row], episodes[row]))
        else:
            attempt(states[row], episodes[row], actions[row])


@kernel
def report_rows(
    states: Array,
    episodes: Array,
    rows: Array,
    observations: Array,
    masks: Array,
    scores: Array,
    seats: Array,
    illegal: Array,
    rewards: Array,
    terminated: Array,
    truncated: Array,
) -> None:
    for row in rows:
        state, episode = states[row], episodes[row]
        rewards[row], terminated[row] = report(state, episode, observations[row], masks[row])
        truncated[row] = episode.steps >= episode.max_steps
        scores[row], seats[row] = state.scores[episode.seat], episode.seat
        illegal[row] = episode.streak > 0


@kernel
def report_one(states: Array, episodes: Array, observation: Array, mask: Array) -> StepResult:
    state, episode = states[0], episodes[0]
    reward, last = report(state, episode, observation, mask)
    return reward, last, state.scores[episode.seat], episode.streak > 0


@kernel
def step_one(
    states: Array, episodes: Array, action: int, observation: Array, mask: Array
) -> StepResult:
    """A whole step in one call, since the call costs more than the step.

    If an opponent is to move, the reward is NaN, and `report_one` is due after its moves.
    """
    attempt(states[0], episodes[0], action)
    if waits_for_an_agent(states[0], episodes[0]):
        return math.nan, False, 0, False
    return report_one(states, episodes, observation, mask)


@kernel
def deal_again(states: Array, episodes: Array, rows: Array, dealt: Array) -> int:
    """Replace the games that have ended before the learner's first move. Lists and counts them."""
    count = 0
    for row in rows:
        state, episode = states[row], episodes[row]
        if episode.steps == 0 and state.ending != PLAYING:
            start(state, episode, next_seed(state, episode))
            dealt[count] = row
            count += 1
    return count


@kernel
def write_masks(states: Array, masks: Array) -> None:
    for row in range(len(states)):
        write_mask(states[row], masks[row])
