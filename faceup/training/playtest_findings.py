"""What a playtest found, in plain sentences."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple
from typing import NamedTuple

from faceup.arena.intervals import Estimate, difference
from faceup.training.playtest_figures import TRAINED, Column, Figure

CLEAR = 1.7  # times a 95% interval's reach, which luck gives once in a thousand
SLIGHT_SKILL = 0.1
HOW_SURE = (
    "“Clearly” means that luck could hardly explain a gap. Luck gives a gap that is marked "
    "“probably” about one time in twenty, so a few of those may be wrong."
)


class Question(NamedTuple):
    """One that a report opens with, and the words of its answer."""

    topic: str
    best: str
    worse: str
    fact: str
    lower_is_best: bool = False


_LENGTH = "Length", "Games are longest", "They are {} shorter"
QUESTIONS = {
    "win_rate": Question(
        "Winning",
        "The game is won most often",
        "It is {} won less often",
        "a strong player wins {} of games",
    ),
    "skill": Question(
        "Skill",
        "Good play counts most",
        "It {} counts less",
        "a strong player wins {} more games in 100 than a simple one",
    ),
    "seat_edge": Question(
        "Fairness",
        "The seats are fairest",
        "They are {} less fair",
        "the best seat wins {} of games on top of its fair share",
        lower_is_best=True,
    ),
    "open_at_halfway": Question(
        "When it is decided",
        "The second half matters most",
        "It {} matters less",
        "playing the second half again changes the result in {} of games",
    ),
    "turns": Question(*_LENGTH, "a game lasts {} turns"),
    "moves": Question(*_LENGTH, "a game lasts {} moves"),
}


class Findings:
    """The sentences about some variants, which are given by what a sentence calls each."""

    def __init__(self, variants: Mapping[str, Column], figures: Mapping[str, Figure]) -> None:
        self._variants, self._figures = variants, figures

    def answers(self) -> dict[str, str]:
        """By topic, which rules are best at each of the main things, and how far to trust that."""
        sentences = {
            at.topic: self._answer(name) for name, at in QUESTIONS.items() if name in self._figures
        }
        sentences["Skill"] = " ".join([sentences["Skill"], *self._more_on_skill()])
        sentences["Training"] = " ".join(self._on_training())
        sentences["How sure"] = HOW_SURE if len(self._variants) > 1 else ""
        return {topic: answer for topic, answer in sentences.items() if answer}

    def changes(self, varied: list[str]) -> Iterator[tuple[str, list[str], str]]:
        """For each pair of variants worth comparing: a heading, what differs, and what may not.

        Those are the pairs that have the first variant, and those that differ in one `varied` rule.
        """
        first, *_ = self._variants
        for before, after in itertools.combinations(self._variants, 2):
            old, new = self._variants[before], self._variants[after]
            rules = old.tested.variant.rules, new.tested.variant.rules
            if before != first and sum(rules[0][rule] != rules[1][rule] for rule in varied) > 1:
                continue
            changed, close = [], []
            for name, figure in self._figures.items():
                was, now = old.findings.get(name), new.findings.get(name)
                # A seat's share must fall when there are more seats.
                if not (was and now) or old.figures[name].mark != new.figures[name].mark:
                    continue
                sure = sureness(now, was)
                if sure == "clearly" or (sure and old.is_precise(name) and new.is_precise(name)):
                    way = "rises" if now > was else "falls"
                    figures = f"from {figure.text(was.value)} to {figure.text(now.value)}"
                    changed.append(f"{figure.label}: {sure} {way} {figures}{figure.unit.words}.")
                else:
                    close.append(figure.label.lower())
            unsure = f"Too close to call: {'; '.join(close)}." if close else ""
            yield f"From {before} to {after}", changed or ["Nothing clearly changes."], unsure

    def _answer(self, name: str) -> str:
        question, text = QUESTIONS[name], self._figures[name].text
        columns = {title: each for title, each in self._variants.items() if name in each.findings}
        found = {title: each.findings[name] for title, each in columns.items()}
        best, *others = sorted(found, key=found.__getitem__, reverse=not question.lower_is_best)
        gaps = {title: sureness(found[best], found[title]) for title in others}
        level = [title for title in others if not gaps[title]]
        vague = [column for column in columns.values() if not column.is_precise(name)]
        if vague and level == others:
            return f"There was too little play to tell: {vague[0].cure(name)}."

        value, low, high = map(text, astuple(found[best]))
        fact = question.fact.format(value)
        if not others:
            return f"With {best}, {fact}. The true figure is very likely from {low} to {high}."
        if level == others:
            return f"These rules are too close to call. With {best}, {fact}."
        sentences = [f"{question.best} with {best}, where {fact}."]
        if level:
            sentences.append(f"Between that and {_listed(level, 'or')} it is too close to call.")
        for sure in "clearly", "probably":
            worse = [f"{at} ({text(found[at].value)})" for at in others if gaps[at] == sure]
            if worse:
                titles = _listed(worse).replace(") (", ": ")  # after "(present rules)"
                sentences.append(f"{question.worse.format(sure)} with {titles}.")
        return " ".join(sentences)

    def _more_on_skill(self) -> Iterator[str]:
        skills = {title: each.findings["skill"] for title, each in self._variants.items()}
        if slight := [title for title in skills if skills[title].high < SLIGHT_SKILL]:
            yield f"With {_listed(slight)}, a simple player does about as well as any."
        game = next(iter(self._variants.values())).tested.variant.spec
        if "success" in game.glossary:
            yield game.glossary["success"]

    def _on_training(self) -> Iterator[str]:
        text, every = self._figures["skill"].text, [at.tested for at in self._variants.values()]
        for title, tested in zip(self._variants, every, strict=True):
            skill, trained = tested.figures["skill"], tested.figures["trained_skill"]
            if tested.player.searches and difference(skill, trained).low > 0:
                yield (
                    f"With {title}, training missed what search found: its opponents showed a "
                    f"skill of {text(trained.value)}, and a player that looks ahead "
                    f"{text(skill.value)}. The figures here are that player's."
                )
        if len(every[0].folders) == 1:
            measured = any(tested.player.name == TRAINED for tested in every)
            doubtful = "these figures" if measured else "the figures on training"
            yield (
                "One opponent was trained for each set of rules, and another might learn "
                f"otherwise. Before you trust {doubtful}, "
                "run again with --resume --seeds 3."
            )


def sureness(one: Estimate, other: Estimate) -> str:
    """How sure it is that two figures differ: "clearly", "probably", or "" for not at all."""
    gap = difference(one, other) if one > other else difference(other, one)
    if gap.low <= 0:
        return ""
    return "clearly" if gap.value > CLEAR * (gap.value - gap.low) else "probably"


def _listed(words: Iterable[str], last: str = "and") -> str:
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final
