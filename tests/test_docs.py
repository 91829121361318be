import importlib
import inspect
import pkgutil
import re
from typing import Protocol

import pytest

from faceup.envs import EnvOptions
from tests.manual import PAGES, ROOT, blocks, name

TUTORIAL = ROOT / "docs" / "tutorial.md"  # it trains, so it runs with the examples
PUBLIC = re.findall(r"^::: (.*)", (ROOT / "docs" / "api.md").read_text(), re.MULTILINE)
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


@pytest.mark.parametrize(
    ("question", "page"),
    [
        ("opponent for my game", "your-game.md"),
        ("add AI to my own game", "your-game.md"),
        ("how do I train with stable baselines", "tutorial.md"),
    ],
)
def test_a_newcomers_search_matches_the_opening_of_its_page(question, page):
    """The site's search finds only a section that has every word of the question."""
    opening = (ROOT / "docs" / page).read_text().lower().split("\n## ")[0]
    assert set(question.lower().split()) <= set(re.findall(r"\w+", opening))


def test_the_page_on_environments_lists_every_option():
    section = (ROOT / "docs" / "environments.md").read_text().split("## Options")[1].split("##")[0]
    options = set(inspect.signature(EnvOptions).parameters) - {"game", "rules"}
    assert set(re.findall(r"`(\w+)=", section)) == options


def test_the_reference_lists_every_export():
    packages = "", ".games", ".envs", ".envs.render", ".agents", ".arena", ".training", ".testing"
    modules = [importlib.import_module(f"faceup{package}") for package in packages]
    exported = {f"{module.__name__}.{name}" for module in modules for name in module.__all__}
    assert exported - set(PUBLIC) == set()


@pytest.mark.parametrize("public", PUBLIC)
def test_a_public_docstring_names_every_argument(public):
    """An argument is named if it starts an entry, as in `seed: ...`, or is in backticks."""
    thing = pkgutil.resolve_name(public)
    if not callable(thing):
        return
    owners = getattr(thing, "__mro__", [thing])
    text = "\n".join(each.__doc__ or "" for each in owners if each.__module__.startswith("faceup"))
    assert not text.startswith(f"{thing.__name__}("), "a dataclass's own docstring says nothing"
    bare = isinstance(thing, type) and (issubclass(thing, Exception) or Protocol in thing.__bases__)
    arguments = [] if bare else inspect.signature(thing).parameters
    named = set(re.findall(r"(?:^ +|`)\**(\w+)[:`=]", text, re.MULTILINE))
    assert (bool(text.strip()), [name for name in arguments if name not in named]) == (True, [])
