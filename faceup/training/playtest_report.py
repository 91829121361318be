"""What a playtest found: its figures, as a table, in sentences and as a web page."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from faceup.arena import report
from faceup.arena.deals import Variant
from faceup.arena.intervals import Estimate, as_json
from faceup.games.base import stated_rules
from faceup.games.spec import MAX_SEATS

FORMAT_VERSION = 1
BASELINES = "random", "greedy", "heuristic"
SHORTER = 10  # the shorter run learns from so many times fewer moves


class Figure(NamedTuple):
    label: str
    form: str = ".1%"
    least: float = 0


FIGURES = {
    "skill": Figure("Skill", "+z.1%", -1),
    **{f"lead_over_{name}": Figure(f"Lead over {name}", "+z.1%", -1) for name in BASELINES},
    "lead_over_shorter_run": Figure("Lead over a shorter run", "+z.1%", -1),
    **{f"seat_{seat}_wins": Figure(f"Won by seat {seat}") for seat in range(1, MAX_SEATS + 1)},
    "turns": Figure("Turns", ".1f"),
    "short_games": Figure("Over in five turns"),
    "cleared": Figure("Ended with no card left"),
    "stuck": Figure("Ended with no move left"),
    "bust": Figure("Ended by going bust"),
    "lead_changes": Figure("Changes of lead", ".2f"),
    "top_score_wins": Figure("Won by the top score"),
    **{
        verb: Figure(f"Uses of {verb}", ".2f")
        for verb in ("four", "pair", "rescue", "recall", "match")
    },
}

_HEADLINES = {  # what to call each figure that the sentences and the plots are about
    "skill": "skill",
    "seat_1_wins": "the first seat's share",
    "turns": "the length in turns",
    "lead_changes": "the number of lead changes",
    "top_score_wins": "the top scorer's share",
    "pair": "the use of pair",
}
_LEADS = """A lead is how much more often the trained opponent wins than a rival: +60% in a duel \
is 80 games to 20, and 0 is no advantage. Skill is its lead over the toughest of the three simple \
rivals. The other rows are from its games against itself, and uses and changes are for one game."""
_ONE_SEED = "With one seed the intervals leave out the luck of training, so they are too narrow."


@dataclass(frozen=True)
class Playtested:
    """One variant's figures. Their intervals cover other deals and other seeds.

    Attributes:
        variant: The `game` and its `rules`.
        folders: The runs whose opponents were measured.
        figures: By name: `skill`, `turns`, `top_score_wins` and the others in the table.
        differences: Each figure less that of the playtest's first variant.
    """

    variant: Variant
    folders: list[Path]
    figures: dict[str, Estimate]
    differences: dict[str, Estimate]


@dataclass(frozen=True)
class Playtest:
    """What `playtest` found.

    Attributes:
        variants: In the order of the values that were given.
        steps: The fewest moves that an opponent learnt from, which is a little over its budget.
        games: The deals on which each was measured.
        shorter_steps: As `steps`, for the shorter runs.
    """

    variants: list[Playtested]
    steps: int
    games: int
    shorter_steps: int

    @property
    def names(self) -> list[str]:
        """Each variant, by the rules in which it differs from another."""
        every = [each.variant.rules for each in self.variants]
        varied = [rule for rule in every[0] if len({rules[rule] for rules in every}) > 1]
        # More decks bring more uses of `pair`, which nobody need be told.
        stated = {rule for rules in every for rule in stated_rules("thirteen", rules, {})}
        varied = [rule for rule in varied if rule in stated]
        names = (", ".join(f"{rule}={rules[rule]}".lower() for rule in varied) for rules in every)
        return [name or "these rules" for name in names]

    def heading(self) -> str:
        """What was played, and how."""
        seeds = len(self.variants[0].folders)
        return (
            f"The first variant is {self.variants[0].variant}. Each has {seeds} "
            f"opponent{'s' * (seeds > 1)} of {self.steps:,} steps, measured on {self.games:,} "
            f"held-out deals; 95% intervals. The shorter runs had {self.shorter_steps:,} steps."
        )

    def rows(self) -> list[list[str]]:
        """The figures as text, with a column for each variant, under a row of headings."""
        rows = [["", *self.names]]
        for name, figure in FIGURES.items():
            if any(row := self._row(name)):
                rows.append([figure.label, *(format(at, figure.form) if at else "" for at in row)])
        return rows

    def sentences(self) -> list[str]:
        """What each variant changes and what is within the noise, and then how to read a lead."""
        first, *others = self.variants
        said = []
        for name, other in zip(self.names[1:], others, strict=True):
            changed = [rule for rule in name.split(", ") if rule not in self.names[0].split(", ")]
            said.append(f"With {' and '.join(changed)}, {_changes(first, other)}")
        return [*said, _LEADS, *[_ONE_SEED] * (len(self.variants[0].folders) == 1)]

    def as_dicts(self) -> list[dict[str, Any]]:
        """The lines of `faceup playtest --json`."""
        return [
            {"format_version": FORMAT_VERSION, **vars(each.variant), "steps": self.steps}
            | {"shorter_steps": self.shorter_steps, "games": self.games}
            | {"folders": list(map(str, each.folders))}
            | as_json(each.figures | {"differences": each.differences})
            for each in self.variants
        ]

    def html(self) -> str:
        """A report with plots, as one page that needs no other file."""
        from faceup.arena import plots

        panels = {
            FIGURES[name].label + ", %" * FIGURES[name].form.endswith("%"): self._row(name)
            for name in _HEADLINES
        }
        return report.page(
            "Playtest of 13",
            report.element("h1", "Playtest of 13"),
            report.element("p", self.heading()),
            report.picture(plots.side_by_side(self.names, panels), "The main figures of each"),
            *(report.element("p", sentence) for sentence in self.sentences()),
            report.element("h2", "Every figure"),
            report.text_table(self.rows()),
        )

    def _row(self, name: str) -> list[Estimate | None]:
        return [each.figures.get(name) for each in self.variants]


def _changes(first: Playtested, other: Playtested) -> str:
    clear, noise = [], []
    for name, words in _HEADLINES.items():
        gap, form = other.differences[name], FIGURES[name].form
        if gap.low <= 0 <= gap.high:
            noise.append(words)
        else:
            before, after = (format(each.figures[name].value, form) for each in (first, other))
            clear.append(f"{words} {'rises' if gap.low > 0 else 'falls'} from {before} to {after}")
    text = "; ".join(clear) or "nothing clearly changes"
    return f"{text}." + f" Within the noise: {', '.join(noise)}." * bool(noise)
