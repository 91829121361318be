"""What bounds an agent's time, and a tournament's traffic."""

import asyncio
import os
import threading

import pytest

from faceup.agents import BatchAgent, Policy, PolicyAgent, load_opponent
from faceup.arena import evaluate, matches, tournament
from faceup.errors import OpponentError, OptionError


class Spins:
    def choose(self, game):
        while True:
            pass


class Cancelled:
    def choose(self, game):
        raise asyncio.CancelledError


def test_an_agent_that_hangs_or_is_cancelled_forfeits_by_name():
    release = threading.Event()
    agents = {
        "spins": Spins(),
        "waits": BatchAgent(lambda *_: release.wait()),
        "cancelled": Cancelled(),
    }
    for name, agent in agents.items():
        limit = None if name == "cancelled" else 0.05
        standings = tournament("13", {name: agent, "greedy": "greedy"}, games=2, move_seconds=limit)
        assert [(entry.agent, entry.forfeits) for entry in standings.agents] == [
            ("greedy", 0),
            (name, 2),
        ]
        deed = "took more than 0.05 s" if limit else "raised CancelledError"
        assert standings.forfeits[0].reason.startswith(f"{name} {deed}, at move ")
    release.set()
    for thread in threading.enumerate():
        if thread.name == "faceup-agent":
            thread.join(60)
            assert not thread.is_alive()


def test_the_limit_stops_an_evaluation_and_must_be_a_time():
    with pytest.raises(OpponentError, match=r"Spins took more than 0\.05 s"):
        evaluate("13", Spins(), games=2, move_seconds=0.05)
    for wrong in 0, -1, float("nan"), "1":
        with pytest.raises(OptionError, match="move_seconds"):
            evaluate("13", "random", games=2, move_seconds=wrong)


def test_a_fault_of_the_arenas_own_is_not_swallowed(monkeypatch):
    monkeypatch.setattr(matches, "play_out", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        evaluate("13", "random", games=2)


class Traced(Policy):
    """Heavy, and leaves a line in a file each time that it is unpickled."""

    def __init__(self, log):
        self.log, self.ballast = log, os.urandom(1 << 20)

    def __setstate__(self, state):
        vars(self).update(state)
        with self.log.open("a") as file:
            print(os.getpid(), file=file)

    def __call__(self, game):
        self.act = load_opponent("greedy").policy(game).act
        return self

    def act(self, states, seeds):
        raise NotImplementedError


class Tiring:
    """Would play otherwise in a second shard, if it were kept."""

    moves = 0

    def choose(self, game):
        self.moves += 1
        return game.legal_moves()[self.moves % len(game.legal_moves())]


def test_an_agent_travels_to_a_worker_once_and_one_with_a_state_starts_anew(tmp_path, pool):
    heavy = PolicyAgent("heavy", Traced(log := tmp_path / "log"))
    tournament("13", [heavy, "random", "greedy"], games=96, workers=pool)
    assert len(log.read_text().split()) == len(set(log.read_text().split())) <= 2
    scores = {evaluate("13", Tiring(), games=96, workers=pool).mean_score for _ in range(3)}
    assert len(scores) == 1
