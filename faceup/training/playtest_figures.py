"""The figures of a playtest: what each is called, what it means, and when it is worth showing."""

from dataclasses import astuple, dataclass
from pathlib import Path
from typing import NamedTuple

from faceup.arena.deals import Variant
from faceup.arena.intervals import Estimate
from faceup.arena.self_play import counted_moves, has_turns

GAMES = 4000
SHORTER = 10  # the shorter run learns from so many times fewer moves
TRAINED = "trained"  # the name of the player that a playtest's own opponents are
SIMPLE_PLAYERS = {
    "random": "makes any move at all",
    "greedy": "takes what pays most at once",
    "heuristic": "follows rules of thumb",
}
REPLAYS = {"open_at_the_deal": 0, "open_at_halfway": 0.5, "open_near_the_end": 0.75}
"""How much of a solo game is kept, for each figure that plays the rest of it again."""

_OF_TRAINING = "trained_skill", "lead_over_shorter_run"


class Unit(NamedTuple):
    form: str
    full: float = 0  # its chart goes at least so far
    vague: float = 0  # an interval that is wider tells nothing; by default, half the figure
    factor: int = 1
    words: str = ""


SHARE, LEAD = Unit(".1%", 1, 0.4), Unit("z.0f", 1, 0.8, factor=100, words=" games in 100")
LENGTH, COUNT = Unit("z.1f"), Unit(".3f", 1)


class Figure(NamedTuple):
    label: str
    meaning: str
    unit: Unit = SHARE
    mark: tuple[float, str] | None = None  # a line on its chart, and what to call it
    dull: tuple[float, ...] = ()  # it is left out if every variant has the same one of these

    def text(self, value: float) -> str:
        return format(value * self.unit.factor, self.unit.form)


class Player(NamedTuple):
    name: str
    searches: bool
    games: int


@dataclass(frozen=True)
class Playtested:
    """One variant's figures, with 95% intervals.

    Attributes:
        variant: The `game` and its `rules`.
        folders: The runs that were trained for it.
        figures: By name: `skill`, `turns`, `top_score_wins` and the rest.
        differences: Each figure less that of the playtest's first variant.
        player: The strongest, whose games were measured: its `name`, which is `trained` for those
            runs, whether it `searches`, and its number of `games`.
    """

    variant: Variant
    folders: list[Path]
    figures: dict[str, Estimate]
    differences: dict[str, Estimate]
    player: Player


class Column:
    """A variant as a report has it.

    Attributes:
        figures: Those that mean something for its number of players, the main ones first.
        findings: Their estimates, but for any that is true by definition.
    """

    def __init__(self, tested: Playtested, games: int) -> None:
        variant, self.tested, self._games = tested.variant, tested, games
        main, lesser = _solo(variant) if variant.players == 1 else _seats(variant)
        every = main | _length(variant) | lesser | _uses(variant) | _leads(variant)
        foregone = variant.spec.configure(variant.rules).foregone_figures()
        self.figures = {name: every[name] for name in every if name in tested.figures}
        self.findings = {name: tested.figures[name] for name in self.figures.keys() - foregone}

    def is_precise(self, name: str) -> bool:
        """Whether a finding's interval is narrow enough to be worth reading."""
        estimate, vague = self.findings[name], self.figures[name].unit.vague
        return estimate.high - estimate.low <= (vague or max(1, abs(estimate.value)) / 2)

    def cell(self, name: str) -> str:
        """A figure with its interval, or why there is none."""
        if name not in self.findings:
            return "fixed by the rules" if name in self.figures else ""
        if not self.is_precise(name):
            return f"too little play: {self.cure(name)}"
        value, low, high = map(self.figures[name].text, astuple(self.findings[name]))
        return f"{value} ({low} to {high})"

    def cure(self, name: str) -> str:
        """What to run for a finding that tells nothing."""
        seeds = len(self.tested.folders)
        of_runs = self.tested.player.name == TRAINED or name in _OF_TRAINING
        flags = [f"--seeds {seeds + 2}"] if of_runs and seeds > 1 else []
        if self._games < GAMES or not flags:
            flags.append(f"--games {max(GAMES, 4 * self._games)}")
        return f"run again with --resume {' '.join(flags)}"


def _lead(variant: Variant, label: str, meaning: str) -> Figure:
    success = variant.spec.glossary.get("success", "") if variant.players == 1 else ""
    return Figure(label, f"{meaning} {success}".strip(), LEAD, (0, "no better"))


def _skill(variant: Variant) -> Figure:
    return _lead(
        variant,
        "Skill",
        "In 100 games, how many more a strong player wins than the toughest simple one, which "
        "never looks ahead. Near 0, luck decides or a rule of thumb is enough.",
    )


def _leads(variant: Variant) -> dict[str, Figure]:
    more = "In 100 games, how many more"
    figures = {}
    for name, habit in SIMPLE_PLAYERS.items():
        meaning = f"{more} a strong player wins than a simple one that {habit}."
        figures[f"lead_over_{name}"] = _lead(variant, f"Lead over the {name} player", meaning)
    meaning = "an opponent that learnt these rules here wins than the toughest simple player."
    figures["trained_skill"] = _lead(variant, "Skill that training found", f"{more} {meaning}")
    meaning = f"{more} a trained opponent wins than one that had a tenth of its practice."
    return figures | {"lead_over_shorter_run": _lead(variant, "What more study is worth", meaning)}


def _seats(variant: Variant) -> tuple[dict[str, Figure], dict[str, Figure]]:
    """The main figures of a game with others, and the lesser ones."""
    players, even = variant.players, 1 / variant.players
    main = {"skill": _skill(variant)}
    for seat in range(1, 2 if players == 2 else players + 1):  # in a duel one seat says it all
        meaning = "Between equal players. Seat 1 moves first."
        main[f"seat_{seat}_wins"] = Figure(f"Won by seat {seat}", meaning, mark=(even, "fair"))
    lesser = {
        "seat_edge": Figure(
            "The best seat's edge",
            "The share of all games that the best seat wins on top of its fair share.",
            mark=(0, "fair"),
        ),
        "top_score_wins": Figure(
            "Won by the top score",
            "How often the winner also has the most points, which shows whether points matter.",
            mark=(even, "by luck alone"),
            dull=(1,),
        ),
        "lead_changes": Figure(
            "Changes of lead",
            "How often in a game another player has the most points after a round of turns.",
            COUNT,
            dull=(0,),
        ),
    }
    for ending in variant.endings.values():
        meaning = f"The share of games that end this way. {variant.spec.glossary.get(ending, '')}"
        lesser[ending] = Figure(f"Ending: {ending}", meaning.strip(), dull=(0, 1))
    return main, lesser


def _solo(variant: Variant) -> tuple[dict[str, Figure], dict[str, Figure]]:
    """The main figures of a game for one, and the lesser ones."""
    spec = variant.spec
    main = {"win_rate": Figure("Won", "The share of its games that a strong player wins.")}
    for name, _, label, _ in spec.metrics:
        if label:
            unit = SHARE if name.endswith("rate") else COUNT
            main[name] = Figure(label, spec.glossary.get(name, "In one game."), unit)
    main["skill"] = _skill(variant)
    for name, when in zip(REPLAYS, ("at the deal", "at halfway", "at three quarters"), strict=True):
        main[name] = Figure(
            f"Undecided {when}",
            f"How often a win turns into a loss, or a loss into a win, if play starts again {when} "
            f"with the unseen cards shuffled. At 0 the game is decided by then. "
            f"{spec.glossary.get('success', '')}".strip(),
            mark=(0.5, "a coin toss"),
        )
    lesser = {
        "mean_score": Figure("Score", "A strong player's average, won or lost.", LENGTH),
        "outscored_wins": Figure(
            "Won with fewer points than it once had",
            "The games that are won, but in which stopping earlier would have scored more.",
            dull=(0,),
        ),
    }
    return main, lesser


def _length(variant: Variant) -> dict[str, Figure]:
    unit = "turn" if has_turns(variant.spec) else "move"
    meaning = f"The average length of a game. Every player's {unit} counts as one."
    return {
        f"{unit}s": Figure(f"Length in {unit}s", meaning, LENGTH),
        "short_games": Figure(
            f"Over in five {unit}s", "The share of games that hardly begin.", dull=(0,)
        ),
    }


def _uses(variant: Variant) -> dict[str, Figure]:
    spec, meaning = variant.spec, "How often this move is made in a game: 0.100 is once in ten."
    return {
        verb: Figure(f"Uses of {verb}", f"{meaning} {spec.glossary[verb]}", COUNT)
        for verb in counted_moves(spec)
    }
