"""The compiled steps of a batch of arena games."""

from faceup.games.kernels import deal, play, refusal, resample
from faceup.games.rng import derive
from faceup.games.state import ALLOWED, Array
from faceup.jit import kernel

_AGENTS = 0xA6E175  # the root of every seed that an agent meets; no deal draws on it
BEFORE_THE_GAME = -2  # as a count of moves


@kernel
def seeds_at(deal_seed: int, moves: int) -> tuple[int, int]:
    """The seed of the sample that an agent is shown, and the seed of its choice."""
    stream = derive(derive(_AGENTS, deal_seed), moves)
    return derive(stream, 0), derive(stream, 1)


@kernel
def deal_all(states: Array, deals: Array) -> None:
    for index in range(len(states)):
        deal(states[index], deals[index])


@kernel
def sample_all(views: Array, deals: Array, seeds: Array) -> None:
    for index in range(len(views)):
        sample_seed, seeds[index] = seeds_at(deals[index], views[index].moves)
        resample(views[index], sample_seed)


@kernel
def play_all(states: Array, games: Array, actions: Array, action_count: int) -> bool:
    """Make a move in each of these games. False as soon as one is illegal."""
    for place in range(len(games)):
        state, action = states[games[place]], actions[place]
        if not 0 <= action < action_count or refusal(state, action) != ALLOWED:
            return False
        play(state, action)
    return True
