"""How long a new process takes to be useful, with a warm cache and with none."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from benchmarks.measure import Effort, print_table

_FIRST_MOVE = """
from faceup.agents import load_opponent
from faceup.games import new_game
game = new_game({game})
game.play(load_opponent({agent!r}).choose(game))
"""
_FIRST_STEP = """
import faceup, gymnasium
env = gymnasium.make({})
env.step(env.reset()[1]["action_mask"].argmax())
"""
_DUEL_ID = "'faceup/ThirteenDuel-v1'"
_DUEL = "'thirteen', players=2"

USES = {
    "`faceup --help`": ["-m", "faceup", "--help"],
    "First move of `heuristic`, 13": ["-c", _FIRST_MOVE.format(game=_DUEL, agent="heuristic")],
    "First move of `expert`, 13": ["-c", _FIRST_MOVE.format(game=_DUEL, agent="expert")],
    "First step of the duel env": ["-c", _FIRST_STEP.format(_DUEL_ID)],
    "First step against `expert`": ["-c", _FIRST_STEP.format(f"{_DUEL_ID}, opponent='expert'")],
    "First step of the patience env": ["-c", _FIRST_STEP.format("'faceup/Patience-v1'")],
}


def start_up(effort: Effort) -> None:
    """Seconds from starting Python, and in brackets seconds of CPU. Compiling is timed once."""
    rows = []
    for use, arguments in USES.items():
        with tempfile.TemporaryDirectory() as cache:
            cold, *warm = (_time_python(arguments, cache) for _ in range(effort.rounds + 1))
        median = [statistics.median(seconds) for seconds in zip(*warm, strict=True)]
        rows.append([use, *(f"{wall:.2f} ({cpu:.2f})" for wall, cpu in (median, cold))])
    print_table(["Use", "Warm cache", "No cache"], rows)


def _time_python(arguments: list[str], cache: str) -> tuple[float, float]:
    began, cpu_before = time.perf_counter(), _cpu_of_children()
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=environment)
    return time.perf_counter() - began, _cpu_of_children() - cpu_before


def _cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system
