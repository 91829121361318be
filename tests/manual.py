"""The manual's examples, and its commands with budgets small enough for a test."""

import re
import shlex
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "seeds" / "README.md", *sorted(ROOT.glob("docs/*.md"))]

_BLOCK = re.compile(r"^(?:<!-- ([\w ]+) -->\n)?```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
_SMALL = {"--games": "4", "--steps": "500", "--minutes": "0.01", "--seeds": "2"}


def name(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page, language, marks=("",)):
    """A page's examples in a language. A comment above one, as `<!-- slow -->`, is its mark."""
    found = _BLOCK.findall(page.read_text(encoding="utf-8"))
    return [code for mark, written_in, code in found if written_in == language and mark in marks]


def commands(page):
    """The words of each command in a page's shell blocks."""
    text, pending = "".join(blocks(page, "sh")).replace("\\\n", " "), ""
    for variable, value in re.findall(r'^(\w+)="(.*)"$', text, re.MULTILINE):
        text = text.replace(f'{variable}="{value}"', "").replace(f"${variable}", value)
    for line in text.splitlines(keepends=True):
        pending += line
        with suppress(ValueError):  # a quotation that goes on to the next line
            words, pending = shlex.split(pending, comments=True), ""
            if words:
                yield words


def on_a_small_budget(arguments):
    """The arguments of a `faceup` command, with less to do."""
    command = arguments[0]
    if command == "play":  # its minutes are a person's
        return arguments
    before = ["", *arguments[:-1]]
    small = [_SMALL.get(flag, word) for flag, word in zip(before, arguments, strict=True)]
    if command == "train" and "--resume" not in small:
        small += [] if {"--steps", "--minutes"} & set(small) else ["--minutes", "0.01"]
        small += ["--set", "check_games=4", "--set", "checks=1"]
    if command == "playtest":
        small += ["--steps", "500", "--seeds", "1", "--games", "4"]
    if "--from" in small:
        small += ["--set", f"{'ppo' if 'ppo' in small else 'td'}.imitation_steps=500"]
    if command in ("evaluate", "tournament", "compare") and "--games" not in small:
        small += ["--games", "4"]
    return small
