"""`faceup compare`."""

from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from faceup import arena, training
from faceup.cli import _options as shared
from faceup.cli._tables import markdown
from faceup.errors import OptionError
from faceup.values import one_of

_ONE_RUN = (
    "One run says nothing about other seeds: its interval covers only the deals, and "
    "its settings can't be told apart from any others. Train with --seeds 5."
)


def compare(
    folders: Annotated[
        list[Path], Argument(metavar="DIR...", help="Runs, or folders that hold runs.")
    ],
    vs: Annotated[str, Option(metavar="AGENT", help="The other agent.")] = "heuristic",
    games: Annotated[int, Option(help="For each run.")] = 2000,
    seed: shared.DealBlock = 0,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the curves or the matrix: .png, .svg, .pdf.")
    ] = None,
    overwrite: shared.Overwrite = False,
    by: Annotated[str | None, Option(help="steps or time.  [default: steps]")] = None,
    any_rules: shared.AnyRules = False,
    matrix: Annotated[
        bool, Option("--matrix", help="Play each group by the rules of every group.")
    ] = False,
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
    **rules: Any,
) -> None:
    """Compare groups of runs on the same held-out deals, over their seeds."""
    from faceup.arena.plots import picture_path
    from faceup.training.comparison import AXES

    if by and not plot:
        raise OptionError("--by is the axis of the curves; add --plot FILE")
    if by and matrix:
        raise OptionError("--by is the axis of the curves, and --matrix draws none; give one")
    picture = plot and picture_path(plot, overwrite)
    by = one_of("--by", by or "steps", AXES)
    options = shared.given(games=games, seed=seed, any_rules=any_rules, matrix=matrix)
    with arena.Executor(workers, cluster) as executor:
        found = training.compare(folders, vs, workers=executor, **options, **rules)
    if as_json:
        print(shared.json_lines([*found.groups, *found.refusals]), flush=True)
    elif matrix:
        print(_matrix_text(found), flush=True)
    else:
        alike = groupby(found.groups, lambda group: group.variant)
        print(*(_text(list(groups)) for _, groups in alike), sep="\n\n", flush=True)
    if picture and matrix:
        found.plot_matrix(picture)
    elif picture:
        found.plot(picture, by)


def _matrix_text(found: "training.Comparison") -> str:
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
    return "\n\n".join([heading, markdown(rows), *reasons.values()]) + _caveat(groups)


def _text(groups: list["training.Group"]) -> str:
    best, places = groups[0], {group.name: str(n) for n, group in enumerate(groups, start=1)}
    only_wins, rows = all(group.mean_result == group.win_rate for group in groups), []
    for group in groups:
        row = {"Group": group.name, "Runs": str(len(group.folders))}
        row |= {"Documented score": f"{group.mean_score:.1f}", "Win rate": f"{group.win_rate:.1%}"}
        if not only_wins:
            row["Mean result"] = f"{group.mean_result:.1%}"
        if len(groups) > 1:
            gap = group.differences.get(best.name)
            row = {"": places[group.name], **row, "Less the first": f"{gap:+.1%}" if gap else ""}
            row["Can't be told apart from"] = ", ".join(places[name] for name in group.tied_with)
        rows.append(list(row.values()))
    against = f" against {best.vs}" if best.vs else ""
    return (
        f"{best.variant}: the same {best.games:,} games for every run{against}; 95% intervals, "
        f"over seeds and deals\n\n{markdown([list(row), *rows])}{_caveat(groups)}"
    )


def _caveat(groups: list["training.Group"]) -> str:
    return f"\n\n{_ONE_RUN}" if any(len(group.folders) == 1 for group in groups) else ""
