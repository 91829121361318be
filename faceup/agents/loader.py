"""Finding an agent by its name, its file or its place in a Python module."""

import importlib
import os
import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from faceup.agents.base import Agent, KernelPolicy, Policy, PolicyAgent, act_randomly
from faceup.agents.mcts import MctsPolicy
from faceup.agents.sb3_agent import is_sb3, sb3_agent
from faceup.errors import FileError, OpponentError
from faceup.files import StrPath, as_path
from faceup.games import Game
from faceup.games.spec import Parts
from faceup.values import brief, suggest, whole_number

if TYPE_CHECKING:
    from faceup.agents.onnx_opponent import OnnxFile
    from faceup.agents.opponent_file import OpponentFile

BUILT_IN = ("random", "greedy", "heuristic", "easy", "medium", "expert", "champion")
"""The names of the agents that come with the package, beside `LEVELS` and `mcts:N`."""

LEVELS = tuple(f"level:{number}" for number in range(1, 11))
"""The names of the opponents for 13 that rise in even steps from a beginner to near `expert`."""


class Model(Protocol):
    def predict(self, *args: Any, **kwargs: Any) -> Any: ...


AgentLike = StrPath | Agent | Model
"""A name, an opponent file, a run, `module:name`, an SB3 model or an object with `choose`."""

MAX_PLAYOUTS = 1_000_000
OPPONENT = "opponent.safetensors"  # in a run's folder

_ROSTERS = Parts("agents")
_RANDOM = KernelPolicy(act_randomly)
_PYTHON_OBJECT = re.compile(r"(?!mcts:)([A-Za-z_][\w.]*):([A-Za-z_][\w.]*)")


class FileAgent(PolicyAgent):
    """The agent in a file. It refuses rules that it wasn't trained for."""

    def __init__(self, file: "OpponentFile | OnnxFile", name: str, seed: int | None = None) -> None:
        super().__init__(name, file.policy, seed)
        self.file = file


def under_any_rules(agent: Agent, any_rules: bool = True) -> Agent:
    """The same agent, which if it is a file's now plays all the rules that its inputs fit."""
    if not (any_rules and isinstance(agent, FileAgent)):
        return agent
    return PolicyAgent(agent.name, partial(agent.file.policy, any_rules=True))


def load_opponent(source: StrPath, seed: int | None = None) -> PolicyAgent:
    """A built-in agent or an opponent file, which may be ONNX. It runs no foreign Python.

    Args:
        source: One of `BUILT_IN` or `LEVELS`, `mcts:N`, a name in a registered game's `agents`, a
            shipped network's name, a file, or a run's folder.
        seed: Decides the agent's luck. By default it is fresh.
    """
    if not isinstance(source, str | os.PathLike):
        raise OpponentError(f"expected an agent's name or a file's path, not {brief(source)}")
    if isinstance(source, str):
        name = source.strip().lower()
        stem, _, digits = name.partition(":")
        if stem == "mcts" or name.startswith("level:"):
            count = int(digits) if re.fullmatch(r"[0-9]{1,18}", digits) else digits
            most = MAX_PLAYOUTS if stem == "mcts" else len(LEVELS)
            name = f"{stem}:{whole_number(f'N in {stem}:N', count, 1, most)}"
        if name in BUILT_IN or name in LEVELS or stem == "mcts":
            return PolicyAgent(name, partial(_built_in, name), seed)
        if re.fullmatch(r"[\w :-]{0,100}", source) and not Path(source).exists():
            from faceup.agents.shipped import RETIRED, shipped_file, shipped_names

            if name in shipped_names():
                return FileAgent(shipped_file(name), name, seed)
            if name in RETIRED:
                raise OpponentError(f"{name} no longer comes with faceup; use `expert`")
            names = dict.fromkeys([*BUILT_IN, *(n for agents in _ROSTERS.values() for n in agents)])
            if name in names:
                return PolicyAgent(name, partial(_built_in, name), seed)
            cure = suggest(name, [*names, "an opponent file"])
            raise OpponentError(f"no agent or file is named {brief(source)}; {cure}")
    return FileAgent(read_file(source), str(source), seed)


def read_file(path: StrPath) -> "OpponentFile | OnnxFile":
    from faceup.agents.onnx_opponent import OnnxFile
    from faceup.agents.opponent_file import read_opponent_file

    path = file_in(path)
    return OnnxFile(path) if Path(path).suffix.lower() == ".onnx" else read_opponent_file(path)


def file_in(path: StrPath) -> StrPath:
    """The opponent in a run's folder. Any other path is returned as it is."""
    folder = as_path(path)
    if not os.path.isdir(folder):  # noqa: PTH112 - Path's raises for a name that is too long
        return path
    if os.path.lexists(folder / OPPONENT):
        return folder / OPPONENT
    if run := min((*folder.glob(f"*/{OPPONENT}"), *folder.glob(f"*/*/{OPPONENT}")), default=None):
        raise OpponentError(
            f"{path} is a folder of runs; name one, such as {run.parent}, or use `faceup compare`"
        )
    raise FileError(f"{path} is a folder with no {OPPONENT}; expected a run or an opponent file")


def load_agent(source: StrPath, seed: int | None = None) -> Agent:
    """As `load_opponent`, and also `module:name`, which imports it: never pass a stranger's text.

    Args:
        source: What `load_opponent` takes, or `module:name`. That names an object with `choose`,
            or a class or function that returns one. The current folder is searched too.
        seed: Decides the luck of a built-in agent or a file.
    """
    if not is_python_object(source):
        return load_opponent(source, seed)
    module, _, attributes = str(source).partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        agent: object = importlib.import_module(module)
        for attribute in attributes.split("."):
            agent = getattr(agent, attribute)
        if callable(agent) and (isinstance(agent, type) or not _is_agent(agent)):
            agent = agent()
    except Exception as error:
        raise OpponentError(f"can't load {source}: {type(error).__name__}: {error}") from error
    if not _is_agent(agent):
        raise OpponentError(f"{source} has no `choose(game)` method, so it is not an agent")
    return as_agent(agent)


def is_python_object(source: object) -> bool:
    """Whether this is a `module:name`."""
    has_the_form = isinstance(source, str) and _PYTHON_OBJECT.fullmatch(source)
    return bool(has_the_form) and not Path(str(source)).exists()


def _is_agent(source: object) -> bool:
    return isinstance(source, Agent) or is_sb3(source)


def as_agent(source: object) -> Agent:
    """The agent that a caller means, wherever one is taken."""
    if isinstance(source, str | os.PathLike):
        return load_agent(source)
    if not isinstance(source, Agent) and is_sb3(source):
        return sb3_agent(source)
    if isinstance(source, type) or not isinstance(source, Agent):
        fault = f"expected an agent's name, a file or an object with `choose`, not {brief(source)}"
        is_function = callable(source) and not isinstance(source, type)
        raise OpponentError(f"{fault}; wrap a network in BatchAgent" if is_function else fault)
    return source


def built_in_agents(game: str) -> dict[str, Callable[..., Policy]]:
    """What makes each one's policy for a game, by its name."""
    agents = {"random": lambda _: _RANDOM, **_ROSTERS.get(game, {})}
    agents.setdefault("mcts:N", lambda like, playouts: MctsPolicy(playouts, like.states.dtype))
    return agents


def plays(name: str, game: Game) -> bool:
    """Whether the built-in agent of this name plays this game, by its rules."""
    try:
        _built_in(name, game)
    except OpponentError:
        return False
    return True


def plays_quickly(name: str, game: Game) -> bool:
    """Whether it `plays` this game with no search, so that thousands of games cost little."""
    return plays(name, game) and not _built_in(name, game).searches


def _built_in(name: str, game: Game) -> Policy:
    stem, _, count = name.partition(":")
    key, agents = f"{stem}:N" if count else name, built_in_agents(game.name)
    if key not in agents:
        raise OpponentError(f"{name} does not play {game.name}; use {', '.join(agents)}")
    return agents[key](game, int(count)) if count else agents[key](game)
