"""The kernels of `episodes`, run over chosen rows of a batch."""

from faceup.envs.episodes import attempt, next_seed, report, start, write_mask
from faceup.games.kernels import play, refusal
from faceup.games.rng import derive
from faceup.games.state import ALLOWED, PLAYING, Array
from faceup.jit import assign, kernel

NONE = -1
FOLLOW_ON = -1  # in place of a seed: the deal that follows from the last

Glance = tuple[float, bool, int, bool]
"""A reward, whether the episode has ended, the score, and whether the action was illegal."""


@kernel
def start_rows(states: Array, episodes: Array, rows: Array, seeds: Array) -> None:
    for row in rows:
        seed = next_seed(states[row]) if seeds[row] == FOLLOW_ON else seeds[row]
        start(states[row], episodes[row], seed)


@kernel
def first_refused(states: Array, episodes: Array, actions: Array, moves: int, strict: bool) -> int:
    """The first row in play whose action is outside the space or, if `strict`, illegal."""
    for row in range(len(states)):
        action = actions[row]
        if episodes[row].over:
            continue
        if not 0 <= action < moves or (strict and refusal(states[row], action) != ALLOWED):
            return row
    return NONE


@kernel
def move_rows(states: Array, episodes: Array, rows: Array, actions: Array) -> None:
    """Attempt each row's action, or deal again where an episode is over."""
    for row in rows:
        if episodes[row].over:
            start(states[row], episodes[row], next_seed(states[row]))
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
def report_one(states: Array, episodes: Array, observation: Array, mask: Array) -> Glance:
    state, episode = states[0], episodes[0]
    reward, last = report(state, episode, observation, mask)
    return reward, last, state.scores[episode.seat], episode.streak > 0


@kernel
def step_one(
    states: Array, episodes: Array, action: int, observation: Array, mask: Array
) -> Glance:
    """A whole step of a solo game in one call, since the call costs more than the step."""
    attempt(states[0], episodes[0], action)
    return report_one(states, episodes, observation, mask)


@kernel
def write_masks(states: Array, masks: Array) -> None:
    for row in range(len(states)):
        write_mask(states[row], masks[row])


@kernel
def gather_waiting(
    states: Array, episodes: Array, rows: Array, waiting: Array, copies: Array, seeds: Array
) -> tuple[int, int]:
    """Pick a rival that has moves to make, and list its rows. Returns the rival and how many."""
    rival, count = NONE, 0
    for row in rows:
        state, episode = states[row], episodes[row]
        if state.ending != PLAYING or state.seat == episode.seat:
            continue
        if count == 0 or episode.rival == rival:
            rival = episode.rival
            waiting[count], seeds[count] = row, derive(episode.stream, state.moves)
            assign(copies[count], state)
            count += 1
    return rival, count


@kernel
def answer_rows(states: Array, episodes: Array, rows: Array, actions: Array, moves: int) -> int:
    """Play a rival's actions, stopping at the place of the first that is illegal."""
    for place, row in enumerate(rows):
        state, action = states[row], actions[place]
        if not 0 <= action < moves or refusal(state, action) != ALLOWED:
            return place
        play(state, action)
        if state.ending != PLAYING and episodes[row].steps == 0:  # before the learner could move
            start(state, episodes[row], next_seed(state))
    return NONE
