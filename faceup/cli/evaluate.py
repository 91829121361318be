"""`faceup evaluate`"""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from faceup.cli import _options as shared
from faceup.cli._tables import markdown
from faceup.cli.solve import Nodes

if TYPE_CHECKING:
    from faceup.arena import Evaluation
    from faceup.arena.winnability import Winnability


def evaluate(
    game: shared.GameName,
    agent: Annotated[
        str, typer.Argument(metavar="AGENT", help="A name, a file, a run or module:name.")
    ],
    vs: Annotated[
        list[str] | None,
        typer.Option(metavar="AGENT", help="The other agent; repeatable.  [default: heuristic]"),
    ] = None,
    games: Annotated[int, typer.Option(help="Rounded up, so that each seat gets as many.")] = 2000,
    seed: shared.DealBlock = 0,
    ceiling: Annotated[
        bool, typer.Option("--ceiling", help="Patience, quicky: also solve the deals.")
    ] = False,
    nodes: Nodes = None,
    move_seconds: shared.MoveSeconds = None,
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
    **rules: Any,
) -> None:
    """Measure an agent on held-out deals, with 95% intervals."""
    from faceup.arena import Executor, evaluate_each

    options = shared.given(
        games=games, seed=seed, ceiling=ceiling, nodes=nodes, move_seconds=move_seconds
    )
    with Executor(workers, cluster) as executor:
        evaluations = evaluate_each(
            game, agent, vs or ["heuristic"], workers=executor, **options, **rules
        )
        for number, evaluation in enumerate(evaluations):
            if as_json:
                print(json.dumps(evaluation.as_dict()), flush=True)
            else:
                print(("\n" if number else "") + _text(evaluation), flush=True)


def _text(evaluation: "Evaluation") -> str:
    seats, sides = evaluation.variant.players, (evaluation, evaluation.vs)
    other = evaluation.vs.agent + (f" (each of {seats - 1})" if seats > 2 else "")
    rows = [["", evaluation.agent, other, "Difference"]]
    labels = {metric.name: metric.label for metric in evaluation.variant.spec.metrics}
    labels |= {"win_rate": "Win rate", "mean_score": "Documented score"}
    for name in filter(labels.get, evaluation.estimates):
        gap, spec = evaluation.difference.get(name), ".1%" if name.endswith("rate") else ".2f"
        figures = [format(side.estimates[name], spec) for side in sides]
        rows.append([str(labels[name]), *figures, format(gap, "+" + spec) if gap else ""])
    rows.append(["Time a move", *(f"{side.ms_per_move:.3f} ms" for side in sides), ""])
    if seats == 1:
        played = f"the same {evaluation.games:,} deals for both"
    else:
        played = f"{evaluation.games:,} games, each deal from every seat"
        rows = [row[:3] for row in rows]
    text = f"{evaluation.variant}: {played}; 95% intervals\n\n{markdown(rows)}"
    return f"{text}\n\n{_ceiling(evaluation.ceiling)}" if evaluation.ceiling else text


def _ceiling(solved: "Winnability") -> str:
    lines = [
        "Ceiling, from the solver, which sees the pool:",
        f"- won with no mark: {solved.won:.1%}, and {solved.unknown.value:.1%} more are unknown",
    ]
    if solved.won_with_marks:
        lines.append(f"- won with any marks: {solved.won_with_marks:.1%}")
    if solved.best_score and solved.best_proved:
        proved = solved.best_proved.value
        lines.append(f"- best score found: {solved.best_score:.2f}, proved best in {proved:.1%}")
    return "\n".join(lines)
