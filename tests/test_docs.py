import re
import subprocess
import sys

import pytest

from scripts import reference
from tests.manual import PAGES, ROOT, blocks, name

TUTORIAL = ROOT / "docs" / "tutorial.md"  # it trains, so it runs with the examples
QUICK = [page for page in PAGES if page != TUTORIAL and blocks(page, "python")]


@pytest.mark.parametrize("page", QUICK, ids=name)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for example in blocks(page, "python"):
        exec(compile(example, name(page), "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"({name(page)}" not in readme] == []


def test_the_reference_is_current(tmp_path):
    """It is written by another process, which knows nothing of the games that tests register."""
    fresh = tmp_path / "reference.md"
    subprocess.run([sys.executable, "-m", "scripts.reference", fresh], cwd=ROOT, check=True)
    assert reference.PAGE.read_bytes() == fresh.read_bytes(), "run `make docs`"


def test_each_public_function_and_class_documents_its_arguments():
    lacking = {name: reference.undocumented(thing) for name, thing in reference.exports().items()}
    lines = [f"{name} lacks {', '.join(parts)}" for name, parts in lacking.items() if parts]
    assert not lines, "\n".join(lines)


SAMPLE = '''
"""A package."""
from dataclasses import dataclass

__all__ = ["Bare", "Deck", "deal", "hand_out"]

class _Pile:
    @property
    def size(self) -> int | None:
        """How many are left."""

class Deck(_Pile):
    """Cards, with `jokers` or without."""
    def __init__(self, jokers: bool = True) -> None: ...
    def cut(self, at: int) -> list[str]:
        """Split it."""
    def _stack(self): ...

@dataclass
class Bare:
    cards: int

def deal(deck: Deck, *, seed: int = 0, **rules: str) -> None:
    """Deal from the deck.

    Args:
        seed: Decides the order,
            and nothing else.
        **rules: The game's.
    """

def __getattr__(name):
    if name != "hand_out":
        raise AttributeError(name)
    return deal
'''


@pytest.fixture
def sample(tmp_path, monkeypatch):
    (tmp_path / "sample_package.py").write_text(SAMPLE)
    monkeypatch.syspath_prepend(tmp_path)
    yield ["sample_package"]
    del sys.modules["sample_package"]


def test_the_reference_has_signatures_docstrings_and_members(sample):
    page = reference.page(sample)
    for part in [
        "class Deck(jokers: bool = True)\n```\n\nCards, with",
        "def cut(at: int) -> list[str]\n```\n\nSplit it.",
        "size: int | None\n```\n\nHow many are left.",
        "def deal(deck: Deck, *, seed: int = 0, **rules: str) -> None",
        "- `seed`: Decides the order,\n  and nothing else.\n- `**rules`: The game's.",
        "hand_out\n\nThe same as [`deal`](#sample_packagedeal).",
    ]:
        assert part in page
    assert "_stack" not in page


def test_a_missing_docstring_or_argument_is_found(sample):
    lacking = [reference.undocumented(thing) for thing in reference.exports(sample).values()]
    assert lacking == [["a docstring"], ["deck"], [], ["deck"]]
