"""What a playtest found: as sentences, a table, JSON and a web page."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from faceup.arena import report
from faceup.arena.deals import Variant
from faceup.arena.json_form import as_json
from faceup.arena.report import element, within
from faceup.games.base import stated_rules
from faceup.training.playtest_figures import TRAINED, Column, Figure, Playtested
from faceup.training.playtest_findings import Findings
from faceup.values import counted

FORMAT_VERSION = 1
_READING_A_CHART = (
    "A bar is what was measured. The dark line at its end, like the numbers in brackets, is where "
    "the true figure very likely lies: such a range is right 19 times in 20."
)


@dataclass(frozen=True)
class Playtest:
    """What `playtest` found.

    Attributes:
        variants: In the order of the values that were given.
        steps: The fewest moves that an opponent learnt from, which is a little over its budget.
        games: The deals on which each was measured. A player that searches plays fewer.
        shorter_steps: As `steps`, for the shorter runs.
    """

    variants: list[Playtested]
    steps: int
    games: int
    shorter_steps: int

    @property
    def names(self) -> list[str]:
        """Each variant, by the rules in which it differs from another, as they are typed."""
        every = (each.variant.rules for each in self.variants)
        names = (", ".join(f"{rule}={at[rule]}".lower() for rule in self._varied) for at in every)
        return [name or "these rules" for name in names]

    @property
    def titles(self) -> list[str]:
        """The same in words, with the game's present rules marked."""
        return [self._title(each.variant, "{}") for each in self.variants]

    def heading(self) -> str:
        """Who played, and how much."""
        seeds, players = len(self.variants[0].folders), []
        for name, each in zip(self.names, self.variants, strict=True):
            who = "those opponents" if each.player.name == TRAINED else f"“{each.player.name}”"
            who += ", which searches ahead," if each.player.searches else ""
            players.append(f"with {name} it was {who} on {each.player.games:,} deals")
        return (
            f"Each set of rules had {counted(seeds, 'opponents')} trained for "
            f"{self.steps:,} steps, or moves, and as many for {self.shorter_steps:,} steps. The "
            "strong player is the best that faceup has for those rules, and plays deals that no "
            f"training met: {'; '.join(players)}. Where there is a search, the uses of moves "
            "are counted in its games. Brackets hold 95% intervals. No figure says "
            "whether people enjoy a rule, so play it too."
        )

    def rows(self) -> list[list[str]]:
        """The figures as text, with a column for each variant, under a row of headings."""
        rows = [["", *self.titles]]
        for name, figure in self._figures.items():
            rows.append([figure.label, *(column.cell(name) for column in self._columns)])
        return rows

    def sentences(self) -> list[str]:
        """The main answers, and then for each pair of variants a list of all that differs."""
        changes = [
            "\n".join([f"{heading}:", *(f"- {line}" for line in changed), unsure]).strip()
            for heading, changed, unsure in self._findings.changes(self._varied)
        ]
        return [*(f"{topic}: {answer}" for topic, answer in self._answers().items()), *changes]

    def as_dicts(self) -> list[dict[str, Any]]:
        """The lines of `faceup playtest --json`."""
        return [
            {"format_version": FORMAT_VERSION, **vars(each.variant), "steps": self.steps}
            | {"shorter_steps": self.shorter_steps, "games": self.games}
            | {"folders": list(map(str, each.folders)), "player": each.player._asdict()}
            | as_json(each.figures | {"differences": each.differences})
            for each in self.variants
        ]

    def html(self) -> str:
        """A report with charts, as one page that needs no other file."""
        spec = self.variants[0].variant.spec
        title = f"Playtest of {next(iter(spec.aliases), spec.name)}"
        answers = [
            within("p", element("b", f"{topic}. "), element("span", answer), kind="answer")
            for topic, answer in self._answers().items()
        ]
        changes = [
            element("h3", heading) + report.bullets(changed) + element("p", unsure)
            for heading, changed, unsure in self._findings.changes(self._varied)
        ]
        return report.page(
            title,
            element("h1", title),
            *answers,
            element("h2", "Side by side"),
            element("p", _READING_A_CHART),
            within("div", *map(self._chart, self._figures), kind="charts"),
            *([element("h2", "What each change does"), *changes] if changes else []),
            element("h2", "How this was measured"),
            element("p", self.heading()),
        )

    def _answers(self) -> dict[str, str]:
        first, answers = self.variants[0].variant, self._findings.answers()
        shared = [rule for rule in _stated(first) if rule not in self._varied]
        if shared:
            answers["In every game here"] = f"{_in_words(first, shared).capitalize()}."
        return answers

    def _chart(self, name: str) -> str:
        figure, bars = self._figures[name], []
        for title, column in zip(self.titles, self._columns, strict=True):
            if name in column.figures:
                drawn = name in column.findings and column.is_precise(name)
                estimate, mark = column.findings[name] if drawn else None, column.figures[name].mark
                bars.append(report.Bar(title, column.cell(name), estimate, mark))
        words = element("h3", figure.label), element("p", figure.meaning)
        return within("section", *words, report.bars(bars, figure.unit.full))

    @cached_property
    def _varied(self) -> list[str]:
        every = [each.variant.rules for each in self.variants]
        # More decks bring more uses of `pair`, which nobody need be told.
        stated = {rule for each in self.variants for rule in _stated(each.variant)}
        return [rule for rule in every[0] if rule in stated and len({at[rule] for at in every}) > 1]

    def _title(self, variant: Variant, form: str) -> str:
        usual = _stated(Variant.of(variant.game))
        unusual = {rule for rule, _ in _stated(variant).items() ^ usual.items()}
        if not self._varied:
            return "these rules" if unusual else "the present rules"
        title = form.format(_in_words(variant, self._varied))
        if unusual.isdisjoint(self._varied):
            return f"{title} (present {'rules' if len(self._varied) > 1 else 'rule'})"
        return title

    @cached_property
    def _columns(self) -> list[Column]:
        return [Column(each, self.games) for each in self.variants]

    @cached_property
    def _figures(self) -> dict[str, Figure]:
        """Those that are a finding in any variant."""
        figures = {}
        for name, figure in (pair for each in self._columns for pair in each.figures.items()):
            values = {at.findings[name].value for at in self._columns if name in at.findings}
            if values and values not in ({value} for value in figure.dull):
                figures[name] = figure
        return figures

    @cached_property
    def _findings(self) -> Findings:
        quoted = {self._title(each.tested.variant, "“{}”"): each for each in self._columns}
        return Findings(quoted, self._figures)


def _stated(variant: Variant) -> dict[str, Any]:
    return stated_rules(variant.game, variant.rules, {})


def _in_words(variant: Variant, rules: list[str]) -> str:
    words = []
    for name in rules:
        rule, value = variant.spec.rules[name], variant.rules[name]
        words.append(counted(value, name) if rule.size else rule.in_words(value))
    return ", ".join(words)
