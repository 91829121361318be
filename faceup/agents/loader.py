"""Finding an agent by its name, its file or its place in a Python module."""

import importlib
import os
import re
import sys
from functools import partial
from pathlib import Path

from faceup.agents.base import Agent, KernelPolicy, Opponent, Policy
from faceup.agents.uniform import act_randomly
from faceup.errors import OpponentError, brief, suggest, whole_number
from faceup.files import StrPath
from faceup.games import Game

BUILT_IN = ("random", "greedy", "heuristic", "easy", "medium", "expert", "champion")
MAX_PLAYOUTS = 1_000_000

# Each has `policy(name, game)`. They are imported on demand, to keep start-up short.
_ROSTERS = {
    "thirteen": "faceup.agents.thirteen.roster",
    "patience": "faceup.agents.patience.roster",
    "quicky": "faceup.agents.patience.roster",
}
_PYTHON_OBJECT = re.compile(r"(?!mcts:)([A-Za-z_][\w.]*):([A-Za-z_][\w.]*)")


def load_opponent(source: StrPath, seed: int | None = None) -> Opponent:
    """A built-in agent (`BUILT_IN`, or `mcts:N`) or an opponent file. It runs no foreign code."""
    if not isinstance(source, str | os.PathLike):
        raise OpponentError(f"expected an agent's name or a file's path, not {brief(source)}")
    if isinstance(source, str):
        name = source.strip().lower()
        if name.partition(":")[0] == "mcts":
            playouts = name.partition(":")[2]
            count = int(playouts) if re.fullmatch(r"[0-9]{1,18}", playouts) else playouts
            name = f"mcts:{whole_number('N in mcts:N', count, 1, MAX_PLAYOUTS)}"
        if name in BUILT_IN or name.startswith("mcts:"):
            return Opponent(name, partial(_built_in, name), seed)
        if re.fullmatch(r"[\w :-]{0,100}", source) and not Path(source).exists():
            cure = suggest(name, [*BUILT_IN, "mcts:N", "an opponent file"])
            raise OpponentError(f"no agent or file is named {brief(source)}; {cure}")
    from faceup.agents.opponent_file import read_opponent_file

    return Opponent(str(source), read_opponent_file(source).policy, seed)


def load_agent(source: StrPath, seed: int | None = None) -> Agent:
    """As `load_opponent`, and also `module:name`, which imports it: never pass a stranger's text.

    The name is an object with `choose`, or a class or function that returns one.
    """
    found = _PYTHON_OBJECT.fullmatch(source) if isinstance(source, str) else None
    if not found or Path(source).exists():
        return load_opponent(source, seed)
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        agent: object = importlib.import_module(found[1])
        for attribute in found[2].split("."):
            agent = getattr(agent, attribute)
        if callable(agent) and (isinstance(agent, type) or not isinstance(agent, Agent)):
            agent = agent()
    except Exception as error:
        raise OpponentError(f"can't load {source}: {type(error).__name__}: {error}") from error
    if not isinstance(agent, Agent):
        raise OpponentError(f"{source} has no `choose(game)` method, so it is not an agent")
    return agent


def _built_in(name: str, game: Game) -> Policy:
    if name == "random":
        return KernelPolicy(act_randomly)
    policy: Policy = importlib.import_module(_ROSTERS[game.name]).policy(name, game)
    return policy
