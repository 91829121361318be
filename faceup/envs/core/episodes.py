"""One seat's episode of any game: its deal, its moves, what it sees and its rewards."""

import numpy as np

from faceup.games.kernels import deal, observe, play, refusal, result, write_mask
from faceup.games.rng import below, derive
from faceup.games.spec import specs_with
from faceup.games.state import ALLOWED, PLAYING, Array, State
from faceup.jit import by_game, kernel

REWARDS = ("shaped", "win", "score")
SHAPED, WIN, SCORE = range(3)

ILLEGAL_PENALTY = 0.01
FORFEIT_STREAK = 100  # illegal actions in a row
ANY_SEAT = -1

EPISODE = np.dtype(
    [
        # Settings, which outlast an episode.
        ("gamma", np.float64),
        ("max_steps", np.int64),
        ("pool_size", np.int32),
        ("reward", np.int8),
        ("wanted_seat", np.int8),
        # The episode in progress.
        ("deal_given", np.bool_),  # so the state's stream may be the same in other games
        ("stream", np.int64),  # for seats and opponents, so that they never draw on the deal's
        ("rewarded", np.float64),  # the score or potential that rewards have covered so far
        ("steps", np.int64),
        ("opponent", np.int32),  # a place in the pool
        ("streak", np.int16),
        ("seat", np.int8),
        ("over", np.bool_),
    ],
    align=True,
)
Episode = State

_SEAT, _OPPONENT, _NEXT_DEAL = -2, -3, -4  # counters of a stream that nothing else uses


@kernel
def _no_potential(state: State, seat: int) -> float:
    return 0.0


potential = by_game(lambda dtype: specs_with(dtype)[0].load("potential") or _no_potential)


@kernel
def open_episode(state: State, episode: Episode, seed: int) -> None:
    """Take a seat and an opponent for the game in `state`."""
    episode.stream = derive(seed, 1)
    episode.seat = episode.wanted_seat
    if episode.seat == ANY_SEAT:
        episode.seat = below(episode.stream, _SEAT, state.players)
    episode.opponent = below(episode.stream, _OPPONENT, episode.pool_size)
    episode.rewarded = episode.steps = episode.streak = 0
    episode.over = episode.deal_given = False


@kernel
def start(state: State, episode: Episode, seed: int) -> None:
    deal(state, seed)
    open_episode(state, episode, seed)


@kernel
def next_seed(state: State, episode: Episode) -> int:
    return derive(episode.stream if episode.deal_given else state.stream, _NEXT_DEAL)


@kernel
def attempt(state: State, episode: Episode, action: int) -> None:
    """Play an action if it is legal."""
    episode.steps += 1
    if refusal(state, action) == ALLOWED:
        play(state, action)
        episode.streak = 0
    else:
        episode.streak += 1


@kernel
def ended(state: State, episode: Episode) -> bool:
    return bool(state.ending != PLAYING or episode.streak >= FORFEIT_STREAK)


@kernel
def terminal_reward(state: State, seat: int) -> float:
    """The result as a reward: 0 to 1 alone, and -1 or 1 against others."""
    share: float = result(state, seat)
    return share if state.players == 1 else 2 * share - 1


@kernel
def reward(state: State, episode: Episode, last: bool, terminal: float) -> float:
    """The reward since the last one. The potential starts and ends at 0, so shaping cancels."""
    penalty = ILLEGAL_PENALTY if episode.streak else 0.0
    if penalty and not last:
        return -penalty
    before: float = episode.rewarded
    if episode.reward == SCORE:
        episode.rewarded = worth = state.scores[episode.seat]
    elif last:
        worth = terminal
    elif episode.reward == SHAPED:
        episode.rewarded = potential(state, episode.seat)
        worth = episode.gamma * episode.rewarded
    else:
        worth = 0.0
    return float(worth - before - penalty)


@kernel
def report(state: State, episode: Episode, observation: Array, mask: Array) -> tuple[float, bool]:
    """Write what the seat now sees, and return its reward and whether its episode has ended."""
    observe(state, episode.seat, observation)
    write_mask(state, mask)
    last = ended(state, episode)
    episode.over = last or episode.steps >= episode.max_steps
    if episode.steps == 0:
        return 0.0, False
    return reward(state, episode, last, terminal_reward(state, episode.seat) if last else 0.0), last
