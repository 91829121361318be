"""Work that is too slow for the event loop. Agents get a sample of a game, never the game."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

import anyio
import loky

from faceup.agents import Advice
from faceup.agents.asking import SeatedAgent, Seeds
from faceup.agents.review import Reviewed, review_steps
from faceup.errors import FaceupError, IllegalMoveError
from faceup.games import Game, from_position, new_game, replay
from faceup.games.rng import checked_seed
from faceup.server import logger
from faceup.server.limits import Limits, Quota, Refusal
from faceup.server.messages import ChosenMove, MoveRequest
from faceup.server.opponents import Opponents, searches

STAND_IN = "expert"
ADVISER = "champion"
LAST_RESORT = "heuristic"
DEALS_TO_TRY = 40
NODES_A_DEAL = 100_000
ANSWERS_KEPT = 64

Result = TypeVar("Result")


class Job(Generic[Result]):
    """A task that may think. Cancelled, it drops what waits and has the result None.

    asyncio's own `cancel` would give back the place of a thread that is still running.
    """

    def __init__(self, work: Awaitable[Result]) -> None:
        # A clock's callback may start a job, and anyio can make a scope only inside a task.
        self._scope: anyio.CancelScope | None = None
        self._cancelled = False
        self.task = asyncio.create_task(self._run(work))

    def cancel(self) -> None:
        self._cancelled = True
        if self._scope:
            self._scope.cancel()

    async def _run(self, work: Awaitable[Result]) -> Result | None:
        with anyio.CancelScope() as self._scope:
            if self._cancelled:
                self._scope.cancel()
            return await work
        return None


class _Threads:
    """Twice as many worker threads as one address may use."""

    def __init__(self, share: int) -> None:
        self._share, self._all = share, anyio.CapacityLimiter(2 * share)
        self._by_address: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    async def run(self, address: str, work: Callable[[], Result]) -> Result:
        async with self._by_address.setdefault(address, asyncio.Semaphore(self._share)):
            try:
                return await anyio.to_thread.run_sync(work, limiter=self._all)
            except FaceupError:
                raise
            except Exception:  # a fault of ours, but the client is still owed an answer
                logger.exception("the AI failed")
                raise Refusal("busy", "the AI failed at that; the server's log says why") from None

    async def collect(self, address: str, steps: Iterator[Result]) -> list[Result]:
        """Long work, a step at a time: others get their turns between, and it can be dropped."""
        results = []
        while (step := await self.run(address, lambda: next(steps, None))) is not None:
            results.append(step)
        return results


class _SharedAnswer:
    """The first to ask works it out, and the others wait for it."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._found: list[Any] | None = None

    async def get(self, work: Callable[[], Awaitable[list[Result]]]) -> list[Result]:
        async with self._lock:
            if self._found is None:
                self._found = await work()
            return self._found


class Thinker:
    """A network's move never waits behind a search, nor either behind a request such as a hint.

    Each method takes the address of the client that the work is for. A turn at a table is never
    refused, since a table has at most one waiting.
    """

    def __init__(self, opponents: Opponents, limits: Limits) -> None:
        self.opponents = opponents
        share = max(2, loky.cpu_count() - 1)  # a container's own
        self._quick, self._searches, self._requests = _Threads(2), _Threads(share), _Threads(share)
        self._waiting = Quota(limits.waiting_jobs, "places in the AI's queue")
        self._answer_to = lru_cache(ANSWERS_KEPT)(lambda _question, _record: _SharedAnswer())

    async def warm_up(self) -> None:
        """Compile the usual agents while the first visitor is still on the front page."""
        for players in (2, 3):  # the duel's network has code of its own
            game = new_game("thirteen", players=players)
            with suppress(Refusal):
                await self.take_turn("", STAND_IN, game)
                await self.hint("", game)

    async def run(self, address: str, work: Callable[[], Result]) -> Result:
        """Other work that would hold up the event loop, such as replaying a game."""
        with self._waiting.held_by(address):
            return await self._quick.run(address, work)

    async def check_agents(self, address: str, agents: Iterable[str], game: Game) -> None:
        """Refuse a new table's agents if they can't play its game."""
        for agent in agents:
            await self._quick.run(address, partial(self.opponents.find, agent, game))

    async def take_turn(self, address: str, agent: str, game: Game) -> tuple[str, str]:
        """Who chose a move, which is `LAST_RESORT` if the agent can't, and the move."""
        game = game.copy()

        def choose() -> tuple[str, str]:
            try:
                return agent, self._ask(agent, game)
            except Exception as error:  # its file has gone, say; the game must still go on
                logger.warning("%s plays for %s: %s", LAST_RESORT, agent, error)
                return LAST_RESORT, self._ask(LAST_RESORT, game)

        return await (self._searches if searches(agent) else self._quick).run(address, choose)

    async def answer(self, address: str, question: MoveRequest) -> ChosenMove:
        """An agent's move at the end of a record, or in a position."""

        def choose() -> ChosenMove:
            record, position, seed = question.record, question.position, checked_seed(question.seed)
            game = replay(record or "") if position is None else from_position(position)
            if game.over:
                raise IllegalMoveError("the game is over, so there is no move to choose")
            chosen = ChosenMove(move=self._ask(question.agent, game, seed), values=None)
            if question.values:
                sample = game.sample(seed)
                policy = self.opponents.find(question.agent, sample).policy(sample)
                chosen.values = sorted(policy.advise(sample, seed), key=lambda each: -each.value)
            return chosen

        with self._waiting.held_by(address):
            return await self._requests.run(address, choose)

    async def hint(self, address: str, game: Game) -> list[Advice]:
        sample, answer = game.sample(), self._answer_to("hint", game.record())

        def advise() -> list[Advice]:
            return self.opponents.find(ADVISER, sample).advise(sample)

        with self._waiting.held_by(address):
            return await answer.get(partial(self._requests.run, address, advise))

    async def review(self, address: str, game: Game) -> list[Reviewed]:
        answer = self._answer_to("review", game.record())

        def steps() -> Iterator[Reviewed]:
            yield from review_steps(game, self.opponents.find(ADVISER, game))

        with self._waiting.held_by(address):
            return await answer.get(partial(self._requests.collect, address, steps()))

    async def deal(self, address: str, game: Game, winnable: bool) -> Game:
        """Another deal of this game."""
        if not winnable:
            return new_game(game.name, **game.rules)
        with self._waiting.held_by(address):
            return (await self._requests.collect(address, _deals_until_winnable(game)))[-1]

    def _ask(self, name: str, game: Game, seed: int | None = None) -> str:
        agent = SeatedAgent(self.opponents.find(name, game.sample()), game, name)
        seeds = Seeds(*[checked_seed(seed)] * 3)  # it keeps no game, so each move is a first
        return game.MOVES[agent.ask(game, seeds)]


def _deals_until_winnable(like: Game) -> Iterator[Game]:
    for _ in range(DEALS_TO_TRY):
        yield (game := new_game(like.name, **like.rules))
        if game.spec.load("solver")(game, NODES_A_DEAL)["won"]:
            return
    raise Refusal("busy", "no winnable deal turned up in time; try again")
