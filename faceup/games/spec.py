"""Declaring a game, and finding it again by its name or its state.

Nothing here imports Numba, so the command line can build its flags and still start quickly.
"""

import functools
import importlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from faceup.errors import OptionError, UnknownOptionError
from faceup.games.config import Config, Rule, rules_in
from faceup.values import one_of, suggest

MAX_SEATS = 4
MAX_MOVES = 160  # room for any game's list of legal moves


class Metric(NamedTuple):
    """A figure that an evaluation reports for a solo game, beside wins and scores.

    Attributes:
        name: Its key in the JSON. One that ends in `rate` is printed as a percentage.
        interval: The key of its interval there.
        label: Its row in the printed table, or None for no row.
        measure: From an array of final states to booleans, for a rate, or to small counts.
    """

    name: str
    interval: str
    label: str | None
    measure: Callable[[Any], Any]


class Clock(NamedTuple):
    """How a game that could go on for ever is timed. Playing `time` ends such a game.

    Attributes:
        seconds: What a person gets.
        rule: The rule that limits an agent's moves instead. For a person it is None.
    """

    seconds: float
    rule: str


@dataclass(frozen=True, kw_only=True, eq=False)
class GameSpec:
    """All that the rest of faceup knows of a game. `register_game` makes it playable.

    Each part from `game` to `solver` is the object itself, or `"module"` or `"module:name"` to
    be imported on first use.

    Args:
        name: What `new_game`, records and commands call it.
        config: Its options.
        game: Its subclass of `Game`.
        kernels: A module with `STATE` and the kernels `deal`, `legal_moves`, `refusal`, `play`
            and `resample`. It may add `begin` with `finish`, `outcomes` and `reveal`; `POINTS`
            with `itemise`; `is_out`; `result`; and `succeeded`. `faceup.games.kernels` describes
            each.
        observation: A module with `VERSION`, `SLICES` and the kernel `observe`. It may add
            `write_mask`, and `REMEMBERED`, where the slices that `memory=False` drops begin. For
            `memory="recent"` it may add `WATCHED`, a field of the state, `RECENT_SLICES`, and the
            function `recent(states, before)`, which fills those from that field's earlier values.
            A game with afterstates should add the kernel `observe_pending`.
        useful: A module with the kernels `useful_moves(state, moves)` and `write_mask(state,
            mask)`, which give the legal moves that are worth a learner's while. By default all are.
        potential: The kernel `potential(state, seat)` of the shaped reward, which envs call
            `"points"`. By default it is 0.
        shaping: A module whose `default(state)` gives the potential and the weight that envs
            use. It may add `OTHERS`, from more potentials' names to None or to functions that
            return their lookups of bytes, and the kernel `other(state, seat, number, entry)`.
            The entry is the lookup's at the kernel `lookup_index(state)`, or -1 if that is -1.
            The potentials that it names in `UNDISCOUNTED` take no notice of an env's `gamma`.
        agents: A mapping from each built-in agent's name to a function from a game to a
            `Policy`. Every game has `random` and `mcts:N`. Commands compare with `heuristic` by
            default.
        features: A module of a value network's inputs, as `faceup.agents.features` describes.
            TD training needs it.
        renderer: Its subclass of `faceup.envs.Renderer`.
        board: Its subclass of the server's `Board`. Without one it is not offered on the page.
        position: A module that reads and writes its positions, as `faceup.games.position`
            describes. Without one a game is given only by its record.
        javascript: A package that holds its JavaScript opponent, as `faceup.agents.exporting`
            describes.
        solver: A function from a deal and a budget of nodes to the figures of `Winnability`.
        recipe: The default settings of `faceup train`, or a shipped recipe's name. By default
            PPO trains for a minute, against `random` and its earlier selves.
        metrics: What an evaluation reports beside wins and scores.
        glossary: What a playtest's report says of an ending or a metric, by its name; of a kind
            of move, by its first word; and of `success`, if not every win has `succeeded`. A
            playtest counts the uses of each kind of move that is here.
        aliases: Other names that it answers to.
        fixed: Fields that are the same in all its states, such as `players` if that is no rule.
            Games that share their kernels are told apart by these.
        usual: The rules that commands, the arena and training play unless told otherwise, where
            they differ from the defaults of `config`.
        clock: How it is timed, if it is.
        win_or_lose: Whether the result is only ever 1 or 0, so that a value is a win chance.
    """

    name: str
    config: type[Config] = Config
    game: Any
    kernels: Any
    observation: Any
    useful: Any = None
    potential: Any = None
    shaping: Any = None
    agents: Any = None
    features: Any = None
    renderer: Any = None
    board: Any = None
    position: Any = None
    javascript: Any = None
    solver: Any = None
    recipe: str | Mapping[str, Any] = field(
        default_factory=lambda: {
            "algo": "ppo",
            "minutes": 1,
            "check_against": "random",
            "ppo": {"opponents": ["random"]},
        }
    )
    metrics: tuple[Metric, ...] = ()
    glossary: Mapping[str, str] = field(default_factory=dict)
    aliases: tuple[str, ...] = ()
    fixed: Mapping[str, int] = field(default_factory=dict)
    usual: Mapping[str, Any] = field(default_factory=dict)
    clock: Clock | None = None
    win_or_lose: bool = True

    @functools.cached_property
    def rules(self) -> dict[str, Rule]:
        """The rules of `config`, by name."""
        return rules_in(self.config)

    @property
    def untimed(self) -> dict[str, Any]:
        """The rules that take the move limit off a game, for a person or a record."""
        return {self.clock.rule: None} if self.clock else {}

    def load(self, part: str) -> Any:
        """The `part` of this name, such as `"kernels"`, imported if need be, or None."""
        given = getattr(self, part)
        return _imported(given) if isinstance(given, str) else given

    def configure(self, rules: Mapping[str, Any], others: Iterable[str] = ()) -> Config:
        """The config with these `rules`. An unknown one may be a misspelling of one of `others`."""
        for name in rules:
            if name not in self.rules:
                cure = suggest(str(name), [*self.rules, *others])
                raise UnknownOptionError(
                    f"{self.name} has no option {name!r} (unexpected keyword argument {name!r}); "
                    + cure
                )
        return self.config(**rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.load("game").__module__, self.name)


SPECS: dict[str, GameSpec] = {}
ON_REGISTERING: list[Callable[[GameSpec], None]] = []  # what higher layers do with a new game
_imported = functools.cache(pkgutil.resolve_name)


class Parts(Mapping[str, Any]):
    """One part of each registered game that has it, by the game's name."""

    def __init__(self, part: str) -> None:
        self._part = part

    def __getitem__(self, name: str) -> Any:
        if (found := SPECS[name].load(self._part)) is None:
            raise KeyError(name)
        return found

    def __iter__(self) -> Iterator[str]:
        return (name for name, spec in SPECS.items() if getattr(spec, self._part) is not None)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def register_game(spec: GameSpec) -> GameSpec:
    """Make a game known to `new_game`, records, envs, training, the arena and the commands.

    Call it in the module that defines the game's class: worker processes import that module.
    A game named `nim` gets the Gymnasium id `faceup/Nim-v1`, which is solo if the game can be. If
    it can have several players, it also gets `faceup/NimDuel-v1` and `faceup/NimSelfPlay-v1`.

    Args:
        spec: The game.

    Returns:
        The same spec.
    """
    taken = {name for other in SPECS.values() for name in (other.name, *other.aliases)}
    for name in (spec.name, *spec.aliases):
        if name in taken or name != name.strip().lower():
            raise OptionError(f"a game can't be named {name!r}; choose a free name in lower case")
    check_spec(spec)
    SPECS[spec.name] = spec
    specs_with.cache_clear()
    for announce in ON_REGISTERING:
        announce(spec)
    return spec


def check_spec(spec: GameSpec) -> None:
    """Refuse a game that would overrun the arrays of compiled code, or be taken for another."""
    kernels, moves = spec.load("kernels"), spec.load("game").MOVES
    players = spec.rules["players"].high if "players" in spec.rules else spec.fixed.get("players")
    if not 0 < len(set(moves)) == len(moves) <= MAX_MOVES:
        raise OptionError(f"{spec.name} has {len(moves)} moves; expected 1 to {MAX_MOVES} names")
    if len(getattr(kernels, "POINTS", ())) >= MAX_MOVES:
        raise OptionError(f"the POINTS of {spec.name} must name fewer than {MAX_MOVES} items")
    if not 1 <= (players or 0) <= MAX_SEATS:
        raise OptionError(f"{spec.name} needs `players`, as a rule or `fixed`, up to {MAX_SEATS}")
    for name in ("STATE", "deal", "legal_moves", "refusal", "play", "resample"):
        if not hasattr(kernels, name):
            raise OptionError(f"the kernels of {spec.name} lack `{name}`")
    for name in ("useful_moves", "write_mask"):
        if spec.useful and not hasattr(spec.load("useful"), name):
            raise OptionError(f"the `useful` module of {spec.name} lacks `{name}`")
    for name in (*(rule.field or name for name, rule in spec.rules.items()), *spec.fixed):
        if name not in kernels.STATE.names:
            raise OptionError(f"the STATE of {spec.name} needs a field named {name!r}")
    for other in specs_with(kernels.STATE):
        if other is not spec and (
            other.load("kernels") is not kernels or other.fixed == spec.fixed
        ):
            raise OptionError(f"{spec.name} has the STATE of {other.name}; add or rename a field")


def game_spec(name: object) -> GameSpec:
    """The game of this `name`, in any letter case, or of an alias such as `13`."""
    written = str(name).strip().lower()
    aliased = (spec.name for spec in SPECS.values() if written in spec.aliases)
    return SPECS[one_of("game", next(aliased, written), SPECS)]


def game_name(name: object) -> str:
    """A game's own name, from a `name` as people give it: `13` is `thirteen`."""
    return game_spec(name).name


@functools.cache
def specs_with(dtype: Any) -> list[GameSpec]:
    """The games whose states have this type. They share their kernels and observation."""
    return [spec for spec in SPECS.values() if dtype == spec.load("kernels").STATE]


def spec_of(state: Any) -> GameSpec:
    """The game that a state belongs to."""
    if getattr(state, "shape", None) == ():
        for spec in specs_with(state.dtype):
            if all(state[name] == value for name, value in spec.fixed.items()):
                return spec
    raise OptionError("expected one state of a registered game, such as `game.state`")


def variant_rules() -> dict[str, tuple[Rule, str]]:
    """Each rule that has a flag, in any game, with a help text that says which games have it."""
    found = {}
    for name in dict.fromkeys(name for spec in SPECS.values() for name in spec.rules):
        specs = [spec for spec in SPECS.values() if name in spec.rules and spec.rules[name].variant]
        if specs:
            rule, games = specs[0].rules[name], ", ".join(spec.name for spec in specs)
            found[name] = rule, f"{games.capitalize()}: {rule.description}; {rule.values}."
    return found


def _unpickled(module: str, name: str) -> GameSpec:
    importlib.import_module(module)
    return game_spec(name)
