"""What `faceup export` means by an agent: one network, the game that it is for, and a level."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from faceup.agents.base import PolicyAgent
from faceup.agents.loader import BUILT_IN, LEVELS, file_in, load_opponent
from faceup.agents.opponent_file import OpponentFile, read_opponent_file
from faceup.agents.shipped import FOLDER, shipped_file, shipped_names
from faceup.errors import OptionError
from faceup.files import as_path
from faceup.games import Game, game_spec, new_game

EXPERT = "expert"


@dataclass(frozen=True)
class Exported:
    """An agent that one network can stand for.

    Attributes:
        agent: It, as Python plays it.
        built_in: Whether it is `expert` or a level, and not a file.
        file: Its network.
        game: A game of the size and rules that it is exported for.
    """

    agent: PolicyAgent
    built_in: bool
    file: OpponentFile
    game: Game

    @property
    def lapses(self) -> bool:
        """Whether it sometimes passes over its network's best move."""
        return self.built_in and self.agent.name not in (EXPERT, LEVELS[-1])


def find_exported(source: str, game: str | None, rules: Mapping[str, Any]) -> Exported:
    """The agent that a user names.

    Args:
        source: An opponent file, a run's folder, a shipped network, `expert` or a level.
        game: Which game a built-in agent is to play. By default 13, or a file's own.
        rules: The size and house rules. Those left out are the usual ones, or a file's own.
    """
    if source in shipped_names():
        source = str(FOLDER / f"{source}.safetensors")
    elif source not in BUILT_IN:
        source = str(file_in(source))
    agent = load_opponent(source, 0)
    if agent.name not in (*BUILT_IN, *LEVELS) and as_path(source).is_file():
        file = read_opponent_file(source)
        like = game_for(file, game or file.game, rules)
        file.policy(like)
        return Exported(agent, False, file, like)
    spec = game_spec(game or "thirteen")
    like = new_game(spec.name, seed=0, **{**spec.usual, **rules})
    agent.policy(like)
    if agent.name not in (EXPERT, *getattr(spec.load("javascript"), "LEVELS", ())):
        raise OptionError(
            f"{agent.name} is not one network; export `expert`, a level, a run or an opponent file"
        )
    return Exported(agent, True, _expert_file(like), like)


def game_for(file: OpponentFile, name: str, rules: Mapping[str, Any]) -> Game:
    """The game with these rules, and with the rest as usual wherever the file plays that."""
    spec = game_spec(name)
    chosen = {**spec.usual, **rules}
    for rule in spec.rules:  # in order, since a size may decide what is usual for a house rule
        played = file.rules.get(rule)
        if played and rule not in rules and getattr(spec.configure(chosen), rule) not in played:
            chosen[rule] = played[0]
    return new_game(spec.name, seed=0, **chosen)


def _expert_file(game: Game) -> OpponentFile:
    """The expert's network for this game. Like `expert`, it plays any house rules."""
    expert = load_opponent(EXPERT)
    files = (shipped_file(name) for name in shipped_names() if name.startswith(game.name))
    file = next((file for file in files if file.built is expert.policy(game)), None)
    if file is None:
        raise OptionError(f"the `expert` of {game.name} is not one network; export a file")
    declared = game.spec.rules
    bound = {  # a switch, as patience's `hard`, picks the network just as a size does
        name: values
        for name, values in file.rules.items()
        if declared[name].size or declared[name].kind is bool
    }
    return replace(file, rules=bound)
