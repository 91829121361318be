"""Work that is too slow for the event loop. Agents get a sample of a game, never the game."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from faceup.agents import Advice
from faceup.agents.asking import SeatedAgent, Seeds
from faceup.agents.review import Reviewed, review_steps
from faceup.errors import IllegalMoveError
from faceup.games import Game, from_position, new_game, replay
from faceup.games.rng import checked_seed
from faceup.server.lanes import Lane, Shared
from faceup.server.limits import Limits, Refusal
from faceup.server.messages import ChosenMove, MoveRequest
from faceup.server.opponents import Opponents, searches

STAND_IN = "expert"
ADVISER = "champion"
LAST_RESORT = "heuristic"
DEALS_TO_TRY = 40
NODES_A_DEAL = 100_000
ANSWERS_KEPT = 32

logger = logging.getLogger(__name__)


class Thinker:
    """Three lanes, so that a network's move never waits behind a search, nor either for a hint.

    A turn at a table is never refused: each table has at most one waiting.
    """

    def __init__(self, opponents: Opponents, limits: Limits) -> None:
        self.opponents = opponents
        threads = max(2, (os.cpu_count() or 1) - 1)
        self._quick_turns = Lane("turns", 2, limits.tables)
        self._search_turns = Lane("searches", threads, limits.waiting_jobs)
        self._requests = Lane("requests", threads, limits.waiting_jobs)
        self._hints: Shared[list[Advice]] = Shared(ANSWERS_KEPT)
        self._reviews: Shared[list[Reviewed]] = Shared(ANSWERS_KEPT)

    async def warm_up(self) -> None:
        """Compile the usual agents while the first visitor is still on the front page."""
        for players in (2, 3):  # the duel's network has code of its own
            game = new_game("thirteen", players=players)
            with suppress(Refusal):
                await self.take_turn(STAND_IN, game)
                await self.hint(game)

    async def admit(self, agents: Iterable[str], game: Game) -> None:
        """Refuse a new table's agents if they can't play its game, or have no time to."""
        for agent in agents:
            lane = self._turns_of(agent)
            await lane.run_if_room(partial(self.opponents.find, agent, game, rescan=True))

    async def take_turn(self, agent: str, game: Game) -> str:
        game = game.copy()

        def choose() -> str:
            try:
                return self._ask(agent, game)
            except Exception as error:  # its file has gone, say; the game must still go on
                logger.warning("%s plays a move for %s: %s", LAST_RESORT, agent, error)
                return self._ask(LAST_RESORT, game)

        return await self._turns_of(agent).run(choose)

    async def answer(self, asked: MoveRequest) -> ChosenMove:
        """An agent's move at the end of a record, or in a position."""

        def choose() -> ChosenMove:
            record, position, seed = asked.record, asked.position, checked_seed(asked.seed)
            game = replay(record or "") if position is None else from_position(position)
            if game.over:
                raise IllegalMoveError("the game is over, so there is no move to choose")
            chosen = ChosenMove(move=self._ask(asked.agent, game, seed, rescan=True), values=None)
            if asked.values:
                sample = game.sample(seed)
                policy = self.opponents.find(asked.agent, sample).policy(sample)
                chosen.values = sorted(policy.advise(sample, seed), key=lambda each: -each.value)
            return chosen

        return await self._requests.run_if_room(choose)

    async def hint(self, game: Game) -> list[Advice]:
        sample = game.sample()

        def advise() -> list[Advice]:
            return self.opponents.find(ADVISER, sample).advise(sample)

        return await self._hints.get(game.record(), partial(self._requests.run_if_room, advise))

    async def review(self, game: Game) -> list[Reviewed]:
        def steps() -> Iterator[Reviewed]:
            yield from review_steps(game, self.opponents.find(ADVISER, game))

        work = partial(self._requests.collect_if_room, steps())
        return await self._reviews.get(game.record(), work)

    async def deal(self, name: str, rules: dict[str, Any], winnable: bool) -> tuple[str, int]:
        """A new deal as a record, and the seed of the chance to come."""
        if winnable:
            *_, game = await self._requests.collect_if_room(_deals_until_winnable(name, rules))
        else:
            game = new_game(name, **rules)
        return game.record(), checked_seed(None)

    def close(self) -> None:
        for lane in (self._quick_turns, self._search_turns, self._requests):
            lane.close()

    def _ask(self, name: str, game: Game, seed: int | None = None, rescan: bool = False) -> str:
        agent = SeatedAgent(self.opponents.find(name, game.sample(), rescan=rescan), game, name)
        seeds = Seeds(*[checked_seed(seed)] * 3)  # it keeps no game, so each move is a first
        return game.MOVES[agent.ask(game, seeds)]

    def _turns_of(self, agent: str) -> Lane:
        return self._search_turns if searches(agent) else self._quick_turns


def _deals_until_winnable(name: str, rules: dict[str, Any]) -> Iterator[Game]:
    for _ in range(DEALS_TO_TRY):
        yield (game := new_game(name, **rules))
        if game.spec.load("solver")(game, NODES_A_DEAL)["won"]:
            return
    raise Refusal("busy", "no winnable deal turned up in time; try again")
