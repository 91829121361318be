"""`faceup solve`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faceup.cli._options import Json, given

if TYPE_CHECKING:
    from faceup.agents.patience.solver import Solution

Nodes = Annotated[
    int | None, typer.Option(help="Positions that the solver may visit.  [default: 1000000]")
]


def solve(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A record of patience or quicky.")],
    nodes: Nodes = None,
    max_marks: Annotated[
        int | None, typer.Option(help="Win with at most this many; 0 for a clean win.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the record instead of printing it.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Find the best ending of a patience, seeing the pool. What it prints is a record."""
    from faceup.agents.patience import solver
    from faceup.files import write_atomically
    from faceup.games import replay_file

    game = replay_file(file)
    solution = solver.solve(game, **given(nodes=nodes, max_marks=max_marks))
    verdict = _verdict(solution, max_marks)
    best = solution.best.record() if solution.best else None
    if best and out:
        write_atomically(out, f"# {verdict}\n{best}")
    if as_json:
        facts = {"file": file, "status": solution.status, "record": solution.record}
        facts |= {"best_record": best}
        figures = {name: getattr(solution, name) for name in ("best_score", "proved", "nodes")}
        print(json.dumps(facts | figures))
    elif best and not out:
        print(f"# {verdict}\n{best}", end="")
    else:
        print(verdict)


def _verdict(solution: "Solution", max_marks: int | None) -> str:
    best, quicky = solution.best, solution.best and solution.best.name == "quicky"
    wanted = "" if max_marks is None or quicky else f" with at most {_marks(max_marks)}"
    verdict = {
        "won": "Won",
        "impossible": f"Impossible: there is no win{wanted}",
        "unknown": f"Unknown: found no win{wanted}, and no proof; more --nodes may settle it",
    }[solution.status]
    if best and quicky:
        verdict += f". The best score {'is' if solution.proved else 'found is'} {best.scores[0]}"
        if solution.game and best.winner is None:
            verdict += ", by this line, which does not win"
    elif best:
        verdict += (
            f" with {_marks(best.marks)}, the fewest {'possible' if solution.proved else 'found'}"
        )
    return f"{verdict} ({solution.nodes:,} nodes)."


def _marks(count: int) -> str:
    return f"{count} mark{'s' * (count != 1)}"
