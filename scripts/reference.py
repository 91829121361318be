"""Write docs/reference.md from the signatures and docstrings of what the packages export."""

import argparse
import importlib
import inspect
import re
import textwrap
import types
import typing
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import Any

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
PACKAGES = (
    "faceup",
    "faceup.games",
    "faceup.envs",
    "faceup.envs.render",
    "faceup.agents",
    "faceup.arena",
    "faceup.training",
    "faceup.testing",
)
INTRODUCTION = """\
# API reference

What each package exports in `__all__`. `make docs` writes this page from the docstrings, so make
changes there."""
WIDTH = 100

# A section of a docstring in Google's style: its title, and the indented lines below it.
_SECTION = re.compile(
    r"^(Args|Attributes|Raises|Returns|Yields):\n((?: +.*(?:\n+(?= )|$))+)", re.MULTILINE
)


def exports(packages: Iterable[str] = PACKAGES) -> dict[str, Any]:
    """Everything in the packages' `__all__`, by its full name."""
    found = {}
    for package in packages:
        try:
            module = importlib.import_module(package)
        except ModuleNotFoundError as error:
            if error.name != package:
                raise
            continue
        for name in sorted(getattr(module, "__all__", ()), key=str.lower):
            found[f"{package}.{name}"] = getattr(module, name)
    return found


def undocumented(thing: Any) -> list[str]:
    """What a function's or a class's docstring lacks: itself, or some of the arguments.

    An argument counts as named if it starts an entry, as in `seed: ...`, or is in backticks. A
    class may leave an argument to the docstring of the base that it comes from.
    """
    if not _is_definition(thing):
        return []
    if not (text := _docstring(thing)):
        return ["a docstring"]
    if inspect.isclass(thing):
        text = "\n".join(map(_docstring, _own_classes(thing)))
    return [
        name
        for name in _signature(thing).parameters
        if not re.search(rf"^ +\**{name}:|`\**{name}[`=]", text, re.MULTILINE)
    ]


def page(packages: Iterable[str] = PACKAGES) -> str:
    """The reference of these packages, in Markdown."""
    exported = exports(packages)
    # What is exported twice is described once, under its own name if that is one of the two.
    homes: dict[int, str] = {}
    for name in sorted(exported, key=lambda name: not _is_own_name(name, exported[name])):
        if _is_definition(exported[name]):
            homes.setdefault(id(exported[name]), name)

    blocks = [INTRODUCTION]
    for package in dict.fromkeys(name.rpartition(".")[0] for name in exported):
        names = [name for name in exported if name.rpartition(".")[0] == package]
        blocks += [f"## {package}", _markdown(_docstring(importlib.import_module(package)))]
        blocks.append(",\n".join(_link(name, exported[name]) for name in names))
        for name in names:
            blocks += [f"### {_title(name, exported[name])}", *_entry(name, exported[name], homes)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _entry(name: str, thing: Any, homes: dict[int, str]) -> Iterator[str]:
    short = name.rpartition(".")[2]
    if homes.get(id(thing), name) != name:
        yield f"The same as {_link(homes[id(thing)], thing)}."
    elif inspect.ismodule(thing):
        yield _markdown(_docstring(thing))
    elif not _is_definition(thing):
        value = _value(thing)
        if isinstance(thing, tuple) and len(f"{short} = {value}") > WIDTH:
            value = "(\n" + "".join(f"    {_value(item)},\n" for item in thing) + ")"
        yield _code(f"{short}: {type(thing).__name__}" if value == "..." else f"{short} = {value}")
    elif not inspect.isclass(thing):
        yield _code(_call(f"def {short}", _signature(thing)))
        yield _markdown(_docstring(thing))
    else:
        signature = _signature(thing)
        yield _code(_call(f"class {short}", signature.replace(return_annotation=signature.empty)))
        if bases := [base for base in thing.__mro__[1:] if id(base) in homes]:
            yield f"A subclass of {_link(homes[id(bases[0])], bases[0])}."
        yield _markdown(_docstring(thing))
        yield from _members(short, thing, homes)


def _members(name: str, kind: type, homes: dict[int, str]) -> Iterator[str]:
    """A class's methods and properties, less those that an exported base already describes."""
    classes = _own_classes(kind)
    for key in dict.fromkeys(key for each in classes for key in vars(each) if key[0] != "_"):
        owners = [each for each in classes if key in vars(each)]
        member = vars(owners[0])[key]
        function = _unwrapped(member)
        if not inspect.isfunction(function):
            continue
        texts = [_docstring(_unwrapped(vars(each)[key])) for each in owners]
        in_a_base = any(each is not kind and id(each) in homes for each in owners)
        if in_a_base and (not texts[0] or (owners[0] is not kind and id(owners[0]) in homes)):
            continue
        signature = inspect.signature(function)
        if not isinstance(member, staticmethod):
            signature = signature.replace(parameters=list(signature.parameters.values())[1:])
        yield f"#### {name}.{key}"
        if isinstance(member, property | cached_property):
            yield _code(key + _annotated(": ", signature.return_annotation))
        else:
            marked = isinstance(member, classmethod | staticmethod)
            decorator = f"@{type(member).__name__}\n" if marked else ""
            yield _code(decorator + _call(f"def {key}", signature))
        yield _markdown(next(filter(None, texts), ""))


def _is_definition(thing: Any) -> bool:
    return inspect.isclass(thing) or inspect.isfunction(_unwrapped(thing))


def _is_own_name(name: str, thing: Any) -> bool:
    return name.rpartition(".")[2] == getattr(thing, "__name__", None)


def _own_classes(kind: type) -> list[type]:
    """The class and its bases, less those of other libraries."""
    package = kind.__module__.partition(".")[0]
    return [each for each in kind.__mro__ if each.__module__.partition(".")[0] == package]


def _unwrapped(thing: Any) -> Any:
    """The plain function inside a property, a kernel or a decorator."""
    if isinstance(thing, property):
        return thing.fget
    if isinstance(thing, cached_property):
        return thing.func
    return thing if inspect.isclass(thing) else inspect.unwrap(getattr(thing, "py_func", thing))


def _docstring(thing: Any) -> str:
    """Only what was written for it: nothing inherited, and nothing that `dataclass` made up."""
    if inspect.isclass(thing):
        text = vars(thing).get("__doc__") or ""
        parts = ["" if text.startswith(f"{thing.__name__}(") else inspect.cleandoc(text)]
        if inspect.isfunction(constructor := vars(thing).get("__init__")):
            parts.append(_docstring(constructor))
        return "\n\n".join(filter(None, parts))
    described = inspect.ismodule(thing) or _is_definition(thing)
    return inspect.cleandoc(_unwrapped(thing).__doc__ or "") if described else ""


def _signature(thing: Any) -> inspect.Signature:
    if getattr(thing, "_is_protocol", False) or isinstance(thing, type(Enum)):
        return inspect.Signature()
    try:
        return inspect.signature(_unwrapped(thing))
    except ValueError:  # an exception with no constructor of its own
        return inspect.Signature()


def _call(head: str, signature: inspect.Signature) -> str:
    parts, starred = [], False
    for each in signature.parameters.values():
        if each.kind is each.KEYWORD_ONLY and not starred:
            parts.append("*")
        starred = each.kind >= each.VAR_POSITIONAL
        stars = "*" * (each.kind is each.VAR_POSITIONAL) + "**" * (each.kind is each.VAR_KEYWORD)
        default = "" if each.default is each.empty else f" = {_value(each.default)}"
        parts.append(stars + each.name + _annotated(": ", each.annotation) + default)
    tail = _annotated(" -> ", signature.return_annotation)
    if head.startswith("class ") and not parts:
        return head
    if len(line := f"{head}({', '.join(parts)}){tail}") <= WIDTH:
        return line
    return "\n".join([f"{head}(", *(f"    {part}," for part in parts), f"){tail}"])


def _annotated(mark: str, annotation: Any) -> str:
    return "" if annotation is inspect.Signature.empty else mark + _type(annotation)


def _type(annotation: Any) -> str:
    """An annotation without its modules' names, spelt alike by every version of Python."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if isinstance(annotation, list):
        return f"[{', '.join(map(_type, annotation))}]"
    if origin in (typing.Union, types.UnionType):
        return " | ".join(map(_type, arguments))
    if origin is typing.Annotated:
        return _type(arguments[0])
    if origin is typing.Literal:
        return f"Literal[{', '.join(map(_value, arguments))}]"
    if origin and arguments and not origin.__module__.startswith("numpy"):
        return f"{_type(origin)}[{', '.join(map(_type, arguments))}]"
    if isinstance(annotation, typing.ForwardRef):
        return annotation.__forward_arg__
    if annotation is types.NoneType:
        return "None"
    return "..." if annotation is ... else str(getattr(annotation, "__name__", annotation))


def _value(value: Any) -> str:
    """A value as it would be typed, or `...` if it is not a plain one."""
    if isinstance(value, Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, str):
        return f'"{value}"'
    if value is None or isinstance(value, int | float) or (type(value) is dict and not value):
        return repr(value)
    if type(value) in (tuple, list) and "..." not in (items := list(map(_value, value))):
        text = ", ".join(items)
        return f"[{text}]" if isinstance(value, list) else f"({text}{',' * (len(items) == 1)})"
    return "..."


def _markdown(docstring: str) -> str:
    """Sections become lists, and headings bold lines, which stay out of the page's outline."""

    def section(found: re.Match[str]) -> str:
        title, body = found[1], textwrap.dedent(found[2])
        if title in ("Returns", "Yields"):
            return f"{title}: {body}"
        body = re.sub(r"^ +", "  ", body, flags=re.MULTILINE)
        return f"{title}:\n\n" + re.sub(r"^(\S[^:\n]*):", r"- `\1`:", body, flags=re.MULTILINE)

    parts = re.split(r"(^```.*?^```)", docstring, flags=re.MULTILINE | re.DOTALL)
    parts[::2] = [
        _SECTION.sub(section, re.sub(r"^#+ (.*)", r"**\1**\n", prose, flags=re.MULTILINE))
        for prose in parts[::2]
    ]
    return re.sub(r"\n{3,}", "\n\n", "".join(parts))


def _code(text: str) -> str:
    return f"```py\n{text}\n```"  # the tests would run a block that said `python`


def _title(name: str, thing: Any) -> str:
    """Anchors ignore case, so without the word a class `Rule` and a function `rule` would clash."""
    return f"class {name}" if inspect.isclass(thing) else name


def _link(name: str, thing: Any) -> str:
    anchor = _title(name, thing).lower().replace(".", "").replace(" ", "-")
    return f"[`{name.rpartition('.')[2]}`](#{anchor})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", nargs="?", type=Path, default=PAGE, help="another file to write")
    parser.parse_args().out.write_text(page(), encoding="utf-8")
