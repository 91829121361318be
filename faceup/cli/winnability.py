"""`faceup winnability`"""

import json
from typing import Annotated

import typer

from faceup.cli import _options as shared
from faceup.cli._tables import markdown
from faceup.cli.solve import Nodes

_ROWS = {  # each figure's label and format
    "won": ("Won with no mark", ".1%"),
    "impossible": ("Proved impossible with no mark", ".1%"),
    "unknown": ("Unknown", ".1%"),
    "won_with_marks": ("Won with any marks", ".1%"),
    "best_score": ("Best score found", ".2f"),
    "best_proved": ("Best score proved", ".1%"),
}


def winnability(
    game: Annotated[
        str | None,
        typer.Argument(metavar="[GAME]", help="patience or quicky.  [default: every variant]"),
    ] = None,
    hard: Annotated[bool, typer.Option("--hard", help="Only the hard variant.")] = False,
    games: Annotated[int, typer.Option(help="Deals of each variant.")] = 1000,
    seed: shared.DealBlock = 0,
    nodes: Nodes = None,
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
) -> None:
    """Solve held-out deals of patience, and say how many can be won."""
    from faceup.arena.executor import Executor
    from faceup.arena.winnability import winnability as sweep

    names = [game] if game else ["patience", "quicky"]
    hardness = [hard] if game or hard else [False, True]
    options = shared.given(games=games, seed=seed, nodes=nodes)
    with Executor(workers, cluster) as executor:
        results = [
            sweep(name, hard=is_hard, workers=executor, **options)
            for name in names
            for is_hard in hardness
        ]
    if as_json:
        print(*(json.dumps(result.as_dict()) for result in results), sep="\n")
        return
    rows = [["", *(str(result.variant) for result in results)]]
    for name, (label, spec) in _ROWS.items():
        figures = [getattr(result, name) for result in results]
        if any(figures):
            rows.append([label, *(format(figure, spec) if figure else "" for figure in figures)])
    print(f"{games:,} deals, at most {results[0].nodes:,} nodes a search; 95% intervals\n")
    print(markdown(rows))
