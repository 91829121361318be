"""`faceup compare`"""

import json
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from faceup.cli import _options as shared
from faceup.cli._tables import markdown
from faceup.errors import OptionError
from faceup.values import one_of

if TYPE_CHECKING:
    from faceup.training import Comparison, Group

_ONE_RUN = (
    "One run says nothing about other seeds: its interval covers only the deals, and "
    "its settings can't be told apart from any others. Train with --seeds 5."
)


def compare(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Runs, or folders that hold runs.")
    ],
    vs: Annotated[str, typer.Option(metavar="AGENT", help="The other agent.")] = "heuristic",
    games: Annotated[int, typer.Option(help="For each run.")] = 2000,
    seed: shared.DealBlock = 0,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the curves or the matrix: .png, .svg, .pdf."),
    ] = None,
    overwrite: shared.Overwrite = False,
    by: Annotated[str | None, typer.Option(help="steps or time.  [default: steps]")] = None,
    any_rules: shared.AnyRules = False,
    matrix: Annotated[
        bool, typer.Option("--matrix", help="Play each group by the rules of every group.")
    ] = False,
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
    **rules: Any,
) -> None:
    """Compare groups of runs on the same held-out deals, over their seeds."""
    from faceup.arena import Executor
    from faceup.arena.intervals import as_json as in_json_types
    from faceup.arena.plots import picture_path
    from faceup.training import comparison

    if by and not plot:
        raise OptionError("--by is the axis of the curves; add --plot FILE")
    if by and matrix:
        raise OptionError("--by is the axis of the curves, and --matrix draws none; give one")
    picture = plot and picture_path(plot, overwrite)
    by = one_of("--by", by or "steps", comparison.AXES)
    with Executor(workers, cluster) as executor:
        found = comparison.compare(
            folders,
            vs,
            games=games,
            seed=seed,
            workers=executor,
            any_rules=any_rules,
            matrix=matrix,
            **rules,
        )
    if as_json:
        lines = [group.as_dict() for group in found.groups] + in_json_types(found.refusals)
        print(*map(json.dumps, lines), sep="\n", flush=True)
    elif matrix:
        print(_matrix_text(found), flush=True)
    else:
        alike = groupby(found.groups, lambda group: group.variant)
        print(*(_text(list(groups)) for _, groups in alike), sep="\n\n", flush=True)
    if picture and matrix:
        found.plot_matrix(picture)
    elif picture:
        found.plot(picture, by)


def _matrix_text(found: "Comparison") -> str:
    matrix, groups = found.matrix(), found.groups
    runs = {group.name: len(group.folders) for group in groups}
    rows = [["Trained with", "Runs", *next(iter(matrix.values()))]]
    for name, row in matrix.items():
        cells = [f"{cell:.1%}" if cell else "can't play" for cell in row.values()]
        rows.append([name, str(runs[name]), *cells])
    only_wins = all(group.mean_result == group.win_rate for group in groups)
    against = next((f" against {group.vs}" for group in groups if group.vs), "")
    heading = (
        f"{'Win rate' if only_wins else 'Mean result'}{against} by each column's rules, in "
        f"{min(group.games for group in groups):,} or more games a run; 95% intervals, over "
        "seeds and deals"
    )
    reasons = {refusal.name: shared.in_flags(refusal.error) for refusal in found.refusals}
    return "\n\n".join(
        [heading, markdown(rows), *reasons.values(), *[_ONE_RUN] * (1 in runs.values())]
    )


def _text(groups: list["Group"]) -> str:
    best, places = groups[0], {group.name: str(n) for n, group in enumerate(groups, start=1)}
    result = ["Mean result"] * any(group.mean_result != group.win_rate for group in groups)
    rows = [["", "Group", "Runs", "Documented score", "Win rate", *result, "Less the first"]]
    rows[0].append("Can't be told apart from")
    for group in groups:
        gap = group.differences.get(best.name)
        figures = [str(len(group.folders)), f"{group.mean_score:.1f}", f"{group.win_rate:.1%}"]
        figures += [f"{group.mean_result:.1%}"] * len(result) + [f"{gap:+.1%}" if gap else ""]
        ties = ", ".join(places[name] for name in group.tied_with)
        rows.append([places[group.name], group.name, *figures, ties])
    against = f" against {best.vs}" if best.vs else ""
    text = (
        f"{best.variant}: the same {best.games:,} games for every run{against}; 95% intervals, "
        f"over seeds and deals\n\n{markdown(rows if groups[1:] else [row[1:-2] for row in rows])}"
    )
    if any(len(group.folders) == 1 for group in groups):
        text += f"\n\n{_ONE_RUN}"
    return text
