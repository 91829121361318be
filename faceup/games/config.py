"""A game's options, declared once. Flags, record headers and the server's schema follow."""

import inspect
from dataclasses import Field, dataclass, field
from typing import Any

from faceup.values import one_of, true_or_false, whole_number


@dataclass(frozen=True, kw_only=True)
class Rule:
    """One option of a game: a switch, one of several words, or a whole number.

    Args:
        default: Its usual value, whose type says which kind it is. None is a number left open.
        help: What it means, for `--help` and the server's schema.
        low: The least that a number may be.
        high: The most that a number may be.
        choices: The words that it may be.
        optional: Whether a number may be None.
        size: Whether it counts something, as `decks` does. A size is always spelt out.
        variant: Whether it makes another game for an agent to learn. Only such a rule has a
            flag and a field at the server, and binds an opponent file.
        header: Whether a record states it.
        major: Whether it changes the game so much that it is named before the others.
        group: A heading, for a rule that is one of many. `--help` lists no flag for it, and the
            table's form has it under this heading.
        field: The state's field that holds it, if that has another name than the rule.
        words: How a playtest's report names it: a phrase for each of `choices`, or for no and for
            yes, or one with `{}` for the number. By default it is `help` and the value.
    """

    default: bool | int | str | None
    help: str
    low: int = 0
    high: int = 127
    choices: tuple[str, ...] = ()
    optional: bool = False
    size: bool = False
    variant: bool = True
    header: bool = True
    major: bool = False
    group: str = ""
    field: str = ""
    words: tuple[str, ...] = ()

    @property
    def kind(self) -> type:
        """`bool`, `str` or `int`."""
        return int if self.default is None else type(self.default)

    @property
    def description(self) -> str:
        """Its `help`, for where its `group` is not shown."""
        return f"{self.group.lower()}, {self.help}" if self.group else self.help

    @property
    def values(self) -> str:
        """What it may be, in words."""
        if self.kind is int:
            return f"{self.low:,} to {self.high:,}"
        return " or ".join(self.choices or ("yes", "no"))

    def written(self, value: Any) -> str:
        """A `value` as a record has it."""
        if self.kind is bool:
            return "yes" if value else "no"
        return str(value)

    def in_words(self, value: Any) -> str:
        """The rule with this `value`, for a reader who doesn't know its name."""
        if self.kind is int or not self.words:
            phrase = self.words[0] if self.words else f"{self.description}: {{}}"
            return phrase.replace("{}", self.written(value)).replace("`", "")
        return self.words[self._encoded(value)]

    def _checked(self, name: str, value: object) -> Any:
        if self.kind is bool:
            return true_or_false(name, value)
        if self.choices:
            return one_of(name, value, self.choices)
        if value is None and self.optional:
            return None
        return whole_number(name, value, self.low, self.high)

    def _encoded(self, value: Any) -> int:
        if self.choices:
            return self.choices.index(value)
        return self.low - 1 if value is None else int(value)

    def _decoded(self, number: int) -> Any:
        if self.choices:
            return self.choices[number]
        return None if number < self.low else self.kind(number)


def rule(default: bool | int | str | None, help: str, **details: Any) -> Any:
    """Declare a field of a `Config`.

    Args:
        default: Its usual value.
        help: What it means.
        **details: The other arguments of `Rule`.
    """
    return field(default=default, metadata={"rule": Rule(default=default, help=help, **details)})


@dataclass(frozen=True)
class Config:
    """A game's options. Subclass it as a frozen dataclass whose fields are made by `rule`.

    Making one checks every value. Kernels read each from the state's field of the same name,
    where a word is its index in `choices` and None is one below `low`.
    """

    def __init_subclass__(cls) -> None:
        """A docstring with no `Args` gets them from the rules, so that each is described once."""
        if cls.__doc__ and "Args:" not in cls.__doc__:
            fields = {name: each for name, each in vars(cls).items() if isinstance(each, Field)}
            rules = {name: each.metadata["rule"] for name, each in fields.items()}
            lines = (f"    {k}: {rule.description}; {rule.values}." for k, rule in rules.items())
            cls.__doc__ = "\n".join([inspect.cleandoc(cls.__doc__), "", "Args:", *lines])

    def __post_init__(self) -> None:
        for name, rule in rules_in(type(self)).items():
            object.__setattr__(self, name, rule._checked(name, getattr(self, name)))

    def moot_rules(self) -> set[str]:
        """The rules on which good play doesn't depend, given the others. They bind no opponent."""
        return set()

    def foregone_figures(self) -> set[str]:
        """The figures of a playtest that these rules fix, and that are therefore no finding."""
        return set()

    def recommended_rules(self) -> dict[str, Any]:
        """The house rules that make the best game at these sizes. The table offers them."""
        return {}


def rules_in(config: type[Config]) -> dict[str, Rule]:
    """The rules that a config declares, by name and in order."""
    return {name: each.metadata["rule"] for name, each in config.__dataclass_fields__.items()}


def write_config(config: Config, state: Any) -> None:
    for name, rule in rules_in(type(config)).items():
        state[rule.field or name] = rule._encoded(getattr(config, name))


def read_rules(rules: dict[str, Rule], state: Any) -> dict[str, Any]:
    return {name: rule._decoded(int(state[rule.field or name])) for name, rule in rules.items()}
