"""The kernels of `episodes`, run over chosen rows of a batch."""

from faceup.envs.episodes import Episode, attempt, next_seed, report, start
from faceup.envs.views import write_mask
from faceup.games.kernels import play, refusal
from faceup.games.rng import derive
from faceup.games.state import ALLOWED, PLAYING, Array, State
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
        refused = not 0 <= action < moves or (strict and refusal(states[row], action) != ALLOWED)
        if refused and not episodes[row].over:  # in this order, other threads' rows stay unread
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
def attempt_one(states: Array, episodes: Array, action: int) -> tuple[bool, int, int]:
    """The learner's part of a duel's step: whether it was legal, and then `_due`."""
    attempt(states[0], episodes[0], action)
    rival, seed = _due(states[0], episodes[0])
    return episodes[0].streak == 0, rival, seed


@kernel
def answer_one(states: Array, episodes: Array, action: int, moves: int) -> tuple[bool, int, int]:
    """A rival's part, likewise. An illegal action is not played."""
    legal = _allowed(states[0], action, moves)
    if legal:
        play(states[0], action)
    rival, seed = _due(states[0], episodes[0])
    return legal, rival, seed


@kernel
def _due(state: State, episode: Episode) -> tuple[int, int]:
    """The rival that is to move, or `NONE`, and the seed for its choice."""
    waits = state.ending == PLAYING and state.seat != episode.seat
    return episode.rival if waits else NONE, derive(episode.stream, state.moves)


@kernel
def _allowed(state: State, action: int, moves: int) -> bool:
    return 0 <= action < moves and refusal(state, action) == ALLOWED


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
        due, seed = _due(states[row], episodes[row])
        if due != NONE and (count == 0 or due == rival):
            rival, waiting[count], seeds[count] = due, row, seed
            assign(copies[count], states[row])
            count += 1
    return rival, count


@kernel
def answer_rows(states: Array, episodes: Array, rows: Array, actions: Array, moves: int) -> int:
    """Play a rival's actions, stopping at the place of the first that is illegal."""
    for place, row in enumerate(rows):
        state, action = states[row], actions[place]
        if not _allowed(state, action, moves):
            return place
        play(state, action)
        if state.ending != PLAYING and episodes[row].steps == 0:  # before the learner could move
            start(state, episodes[row], next_seed(state))
    return NONE
