"""`faceup regret`"""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

import typer

from faceup.cli import _options as shared
from faceup.cli._tables import markdown

if TYPE_CHECKING:
    from faceup.arena import Mistake, Regret, RegretPart


def regret(
    game: Annotated[str, typer.Argument(metavar="GAME", help="thirteen (or 13)")],
    agent: Annotated[
        str, typer.Argument(metavar="AGENT", help="A name, a file, a run or module:name.")
    ],
    positions: Annotated[
        int | None, typer.Option(help="Ask about so many.  [default: all; 1,000 for a search]")
    ] = None,
    worst: Annotated[int, typer.Option(help="Show so many of the largest mistakes.")] = 5,
    move_seconds: shared.MoveSeconds = None,
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
) -> None:
    """Measure the win chance that an agent gives away in solved positions."""
    from faceup import arena

    options = shared.given(positions=positions, worst=worst, move_seconds=move_seconds)
    with arena.Executor(workers, cluster) as executor:
        found = arena.regret(game, agent, workers=executor, **options)
    print(json.dumps(found.as_dict()) if as_json else _text(found))


def _text(found: "Regret") -> str:
    sample = f" of the {found.set_size:,}" * (found.positions < found.set_size)
    parts = [
        f"{found.variant}: {found.agent} in {found.positions:,}{sample} solved positions of set "
        f"{found.version}; 95% intervals",
        f"It gives away {found.regret:.3%} of win chance a decision, and {found.regret_a_game:.2%} "
        f"a game.\n{found.mistake_rate:.1%} of its moves lose more than a point.",
        _table("Cards in the deck", found.by_deck_size),
        _table("Its move", found.by_move),
    ]
    if found.worst:
        parts += ["The largest mistakes, each with a position that `faceup hint` reads:"]
    return "\n\n".join([*parts, *map(_mistake, found.worst)])


def _table(heading: str, parts: Mapping[Any, "RegretPart"]) -> str:
    rows = [
        [str(label), f"{part.positions:,}", f"{part.regret:.2%}", f"{part.mistake_rate:.1%}"]
        for label, part in parts.items()
    ]
    return markdown([[heading, "Positions", "Lost a decision", "Lose over a point"], *rows])


def _mistake(mistake: "Mistake") -> str:
    played, best = (
        f"{move} wins {mistake.values[move]:.1%}" for move in (mistake.move, mistake.best)
    )
    return f"Its {played}, and {best}.\n{json.dumps(mistake.position)}"
