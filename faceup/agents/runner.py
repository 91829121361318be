"""The one loop that plays agents' moves in a batch of games, for envs, the arena and training."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from faceup.agents.asking import AGENTS, SeatedAgent, Seeds, seeds_at
from faceup.agents.base import Policy, RecurrentPolicy
from faceup.games import Game, game_at
from faceup.games.base import SAMPLES
from faceup.games.kernels import deal, play, refusal, resample
from faceup.games.rng import derive
from faceup.games.state import ALLOWED, MAX_SEATS, NOBODY, PLAYING, Array, State, copied
from faceup.jit import Specialised, assign, batch_of, clone, kernel, scratch

SEATING = np.dtype([("stream", np.int64), ("opponent", np.int32), ("seat", np.int8)], align=True)
"""Who plays a game. `stream` seeds the agents. The caller plays `seat`, and the agent numbered
`opponent` all the others; or `seat` is `NOBODY`, and agent n plays seat n."""

Watcher = Callable[[np.ndarray, np.ndarray, np.ndarray], None]
"""Is shown each batch of moves before it is played: their rows, samples and actions."""

_ROWS, _SAMPLE_SEEDS, _CHOICE_SEEDS = range(3)  # the lines of a queue
_DONE, _REFUSED = -1, -2  # in place of an agent
LONGEST_ANSWER = 256  # in moves; a longer one goes on by way of Python
_LISTED = 256  # rows at a time
_NO_ACTIONS = np.empty(0, np.int64)


class MoveLog:
    """A `Watcher` that keeps all that it is shown."""

    def __init__(self) -> None:
        self._batches: list[tuple[np.ndarray, ...]] = []

    def __call__(self, rows: np.ndarray, samples: np.ndarray, actions: np.ndarray) -> None:
        self._batches.append((rows.copy(), copied(samples), actions.copy()))

    def columns(self) -> list[np.ndarray]:
        """Every move's row, sample and action."""
        return [np.concatenate(column) for column in zip(*self._batches, strict=True)]


class Transcript:
    """A game's history, kept cheaply and turned into a `Game` only when somebody asks."""

    def __init__(self, start: Game | np.ndarray) -> None:
        """Follow a game, or the deal that a batch of one state holds."""
        self._start = start if isinstance(start, Game) else (start.tobytes(), start.dtype)
        self.actions: list[int] = []  # the legal ones played since `game` was last called
        self.asked: set[int] = set()  # the seats whose agents have been asked to move

    def game(self) -> Game:
        """The game as it now stands. It is live: copy it before handing it out."""
        if not isinstance(self._start, Game):
            self._start = game_at(np.frombuffer(*self._start)[0])
        for action in self.actions:
            self._start.play(action)
        self.actions.clear()
        return self._start


class Runner:
    """Games, and the agents that sit at them. Threads may run different rows at once.

    A policy is called once for all the games that wait for it. Any other agent is asked a game
    at a time, and needs those games' `transcripts`, which the caller starts at each deal.
    """

    def __init__(
        self, states: np.ndarray, seating: np.ndarray, agents: Sequence[SeatedAgent], moves: int
    ) -> None:
        self.states, self.seating, self.agents, self._moves = states, seating, agents, moves
        self.transcripts: dict[int, Transcript] = {}
        self.memories: dict[SeatedAgent, np.ndarray] = {}  # of recurrent agents, by game and seat
        self._advance = Specialised(_advance)

    @property
    def needs_transcripts(self) -> bool:
        return any(agent.policy is None for agent in self.agents)

    def seat(self, agents: Sequence[SeatedAgent]) -> None:
        """Change the agents. Those that stay keep their memories."""
        self.agents = agents
        self.memories = {each: kept for each, kept in self.memories.items() if each in agents}

    def forget(self, rows: np.ndarray) -> None:
        """These rows have new games."""
        for agent, memories in self.memories.items():
            memories[rows] = self._new_memory(agent)

    def remind(self, row: int, game: Game) -> None:
        """This row takes up a game in the middle. Its opponent, if it remembers, is shown it."""
        agent = self.agents[self.seating["opponent"][row]]
        if isinstance(agent.policy, RecurrentPolicy):
            for seat in set(range(game.players)) - {self.seating["seat"][row]}:
                self._memories_of(agent)[row, seat] = agent.memory_of(game, seat)[0]

    def run(self, rows: np.ndarray, watch: Watcher | None = None) -> None:
        """Play until each of these games is over, or waits for the caller."""
        states, seating, transcripts = self.states, self.seating, self.transcripts
        advance, rows = self._advance, np.ascontiguousarray(rows, np.int64)
        queue, samples = np.empty((3, len(rows)), np.int64), np.empty(len(rows), states.dtype)
        due, count = advance(states, seating, rows, queue, samples, _NO_ACTIONS, self._moves)
        while due != _DONE:
            agent = self.agents[due]
            if agent.policy is None:
                actions = np.array([self._ask(agent, *turn) for turn in queue.T[:count].tolist()])
            elif isinstance(agent.policy, RecurrentPolicy):
                actions = self._act_and_remember(agent, samples[:count], queue[:, :count])
            else:
                actions = agent.act(samples[:count], queue[_CHOICE_SEEDS, :count])
            if watch:
                watch(queue[_ROWS, :count], samples[:count], actions)
            for place in range(count) if transcripts else ():
                if transcript := transcripts.get(queue.item(place)):
                    transcript.actions.append(actions.item(place))
            due, count = advance(states, seating, rows, queue, samples, actions, self._moves)
            if due == _REFUSED:
                agent.checked(game_at(states[queue[_ROWS, count]]), actions[count].item())

    def answer(self, rows: np.ndarray) -> None:
        """`run`, for games with a caller's seat. Kernels then move with no call back to Python."""
        waiting = True
        for number, agent in enumerate([] if self.transcripts else self.agents):
            if agent.kernel:
                act, arguments = agent.kernel.as_kernel()
                if not (code := self._answering.get(agent)):
                    code = self._answering[agent] = Specialised(_answer_rows)
                games = self.states, self.seating, rows, self._moves
                waiting = code(act, arguments, agent.kernel.deterministic, number, *games)
        if waiting:
            self.run(rows)

    @cached_property
    def _answering(self) -> WeakKeyDictionary[SeatedAgent, Specialised]:
        return WeakKeyDictionary()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_answering"}

    def _new_memory(self, agent: SeatedAgent) -> np.ndarray:
        assert isinstance(agent.policy, RecurrentPolicy)
        return agent.policy.new_memories(self.states[:1])

    def _memories_of(self, agent: SeatedAgent) -> np.ndarray:
        if agent not in self.memories:
            shape = len(self.states), MAX_SEATS
            self.memories[agent] = np.tile(self._new_memory(agent), shape)
        return self.memories[agent]

    def _act_and_remember(self, agent: SeatedAgent, samples: Array, queue: Array) -> np.ndarray:
        games_and_seats = queue[_ROWS], samples["seat"]
        memories = self._memories_of(agent)[games_and_seats]
        actions = agent.act(samples, queue[_CHOICE_SEEDS], memories)
        self.memories[agent][games_and_seats] = memories
        return actions

    def _ask(self, agent: SeatedAgent, row: int, sample_seed: int, choice_seed: int) -> int:
        transcript, seeds = self.transcripts[row], Seeds(sample_seed, choice_seed)
        game = transcript.game()
        if game.seat not in transcript.asked:
            transcript.asked.add(game.seat)
            seeds = seeds.first_of(self.seating["stream"][row], game.seat)
        return agent.ask(game, seeds)


def dealt(blank: State, agents: Sequence[SeatedAgent], deals: Array, seed: int = AGENTS) -> Runner:
    """The games that these seeds deal by the rules in `blank`, with an agent in each seat."""
    states, seating = np.full(len(deals), blank), np.empty(len(deals), SEATING)
    _deal_all(states, seating, np.array(deals, np.int64), seed)
    runner = Runner(states, seating, agents, len(game_at(blank).MOVES))
    for row in range(len(deals)) if runner.needs_transcripts else ():
        runner.transcripts[row] = Transcript(states[row : row + 1])
    return runner


def play_out(
    blank: State,
    seats: Sequence[SeatedAgent | Policy],
    deals: Array,
    seed: int = AGENTS,
    watch: Watcher | None = None,
) -> np.ndarray:
    """The final states of the games that `dealt` gives."""
    like = game_at(blank)
    deal(like.state, 0)
    agents = [seat if isinstance(seat, SeatedAgent) else SeatedAgent(seat, like) for seat in seats]
    runner = dealt(blank, agents, deals, seed)
    runner.run(np.arange(len(deals)), watch)
    return runner.states


@kernel
def _deal_all(states: Array, seating: Array, deals: Array, seed: int) -> None:
    for row in range(len(states)):
        deal(states[row], deals[row])
        seating[row].stream, seating[row].seat = derive(seed, deals[row]), NOBODY


@kernel
def waits_for_an_agent(state: State, seating: State) -> bool:
    return bool((state.ending == PLAYING) & (state.seat != seating.seat))


@kernel
def _seed_in_an_env(state: State, seating: State) -> int:
    """The envs' play is frozen with one seed for both the sample and the choice."""
    return derive(seating.stream, state.moves)


@kernel
def answer(
    act: Any,
    arguments: Any,
    deterministic: bool,
    state: State,
    seating: State,
    moves: int,
    log: Array,
) -> int:
    """Play a `KernelPolicy`'s moves until it is the caller's turn, and log and count them.

    It stops short of an illegal one, for `Runner.run` to ask again and say what is wrong.
    """
    seeds, actions, count = scratch(1, np.int64), scratch(1, np.int64), 0
    while waits_for_an_agent(state, seating) and count < len(log):
        sample, seeds[0] = state, 0
        if not deterministic:
            sample, seeds[0] = clone(state), _seed_in_an_env(state, seating)
            resample(sample, derive(seeds[0], SAMPLES))
        act(batch_of(sample), seeds, actions, *arguments)
        if not 0 <= actions[0] < moves or refusal(state, actions[0]) != ALLOWED:
            break
        play(state, actions[0])
        log[count] = actions[0]
        count += 1
    return count


@kernel
def _answer_rows(
    act: Any,
    arguments: Any,
    deterministic: bool,
    agent: int,
    states: Array,
    seating: Array,
    rows: Array,
    moves: int,
) -> bool:
    """Let one agent answer in its games. Returns whether any game still waits for an agent."""
    log, waiting = scratch(LONGEST_ANSWER, np.uint8), False
    due = scratch(_LISTED, np.uint32)
    for first in range(0, len(rows), _LISTED):
        count = 0
        for row in rows[first : first + _LISTED].view(np.uint64):  # no branch to mispredict
            waits = waits_for_an_agent(states[row], seating[row])
            its = seating[row].opponent == agent
            due[np.uint32(count)] = row
            count += waits & its
            waiting |= waits & (not its)
        for row in due[:count]:
            answer(act, arguments, deterministic, states[row], seating[row], moves, log)
            waiting |= waits_for_an_agent(states[row], seating[row])
    return waiting


@kernel
def _advance(
    states: Array,
    seating: Array,
    rows: Array,
    queue: Array,
    samples: Array,
    actions: Array,
    moves: int,
) -> tuple[int, int]:
    """Play the queued games' actions, and then queue the games that wait for the next agent.

    Returns that agent and how many they are; or `_REFUSED` and the place of an illegal action.
    """
    for place, action in enumerate(actions):
        state = states[queue[_ROWS, place]]
        if not 0 <= action < moves or refusal(state, action) != ALLOWED:
            return _REFUSED, place
        play(state, action)
    due, count = _DONE, 0
    for row in rows:
        state, seats = states[row], seating[row]
        agent = state.seat if seats.seat == NOBODY else seats.opponent
        if waits_for_an_agent(state, seats) and (due == _DONE or due == agent):
            if seats.seat == NOBODY:
                sample, choice = seeds_at(seats.stream, state.moves)
            else:
                sample = choice = _seed_in_an_env(state, seats)
            queue[_ROWS, count] = row
            queue[_SAMPLE_SEEDS, count], queue[_CHOICE_SEEDS, count] = sample, choice
            assign(samples[count], state)
            resample(samples[count], derive(sample, SAMPLES))
            due, count = agent, count + 1
    return due, count
