"""`faceup evaluate`."""

import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from typer import Argument, Option

from faceup import arena
from faceup.cli import _options as shared
from faceup.cli._tables import Rows, markdown
from faceup.cli.surveying import solver_table
from faceup.tasks import TASKS


def evaluate(
    game: Annotated[
        str, Argument(metavar="GAME", help="thirteen (or 13), patience, quicky or a task's id")
    ],
    agent: shared.AgentName,
    vs: Annotated[
        list[str] | None,
        Option(metavar="AGENT", help="The other agent; repeatable.  [default: heuristic]"),
    ] = None,
    games: Annotated[int, Option(help="Rounded up, so that each seat gets as many.")] = 2000,
    seed: shared.DealBlock = 0,
    ceiling: Annotated[
        bool, Option("--ceiling", help="Patience, quicky: also solve the deals.")
    ] = False,
    nodes: shared.Nodes = None,
    any_rules: shared.AnyRules = False,
    move_seconds: shared.MoveSeconds = None,
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
    **rules: Any,
) -> None:
    """Measure an agent on held-out deals, with 95% intervals."""
    from faceup.agents.loader import plays
    from faceup.arena.deals import Variant
    from faceup.arena.entrants import task_id, usual_rival

    options = shared.given(games=games, seed=seed, ceiling=ceiling, nodes=nodes)
    options |= shared.given(move_seconds=move_seconds, any_rules=any_rules)
    # Every good agent wins about as often against `heuristic`, so people are told of `expert` too.
    with_expert = not (vs or as_json or agent == "expert" or task_id(game))
    with_expert = with_expert and plays("expert", Variant.of(game, **rules).deal())
    others = vs or ([usual_rival(game), "expert"] if with_expert else [usual_rival(game)])
    with arena.Executor(workers, cluster) as executor:
        evaluations = arena.evaluate_each(game, agent, others, workers=executor, **options, **rules)
        if as_json:
            for evaluation in evaluations:
                print(json.dumps(evaluation.as_dict()), flush=True)
            return
        in_the_table = list(evaluations) if vs else [next(evaluations)]
        print(_evaluate_text(in_the_table), flush=True)
        if with_expert:
            print(f"\n{_beside_expert(next(evaluations))}")


def _evaluate_text(evaluations: Sequence["arena.Evaluation"]) -> str:
    first, seats = evaluations[0], evaluations[0].variant.players
    if len(evaluations) == 1:
        rows = _side_by_side(first)
        played = "deals for both" if seats == 1 else "games"
    else:
        rows = _a_row_each(evaluations)
        played = "deals for all" if seats == 1 else f"games of {first.agent} against each"
    played = f"{first.games:,} {played}"
    played = f"the same {played}" if seats == 1 else f"{played}, each deal from every seat"
    text = f"{first.task or first.variant}: {played}; 95% intervals\n\n{markdown(rows)}"
    if first.task:
        scale = f"0 is random useful moves, and 1 is {TASKS[first.task].reference}"
        text += f"\n\nNormalised score: {first.normalized_score:.2f}, where {scale}."
    if first.ceiling:
        text += "\n\nCeiling, from the solver, which sees the pool:"
        text += f"\n\n{solver_table([first.ceiling])}"
    return text


def _side_by_side(evaluation: "arena.Evaluation") -> Rows:
    own, theirs = _cells(evaluation, evaluation), _cells(evaluation, evaluation.vs).values()
    columns = [["", *own], [evaluation.agent, *own.values()], [_other(evaluation), *theirs]]
    if evaluation.difference:
        columns.append(["Difference", *_gaps(evaluation)])
    return list(zip(*columns, strict=True))


def _a_row_each(evaluations: Sequence["arena.Evaluation"]) -> Rows:
    """With other players a row has the agent's figures. Alone, it has each agent's own."""
    own = _cells(first := evaluations[0], first)
    if first.variant.players > 1:
        rows = [["Against", *own, "The other's score"]]
        for each in evaluations:
            rows.append([_other(each), *_cells(each, each).values(), f"{each.vs.mean_score:.2f}"])
        return rows
    rows = [["", *own], [first.agent, *own.values()]]
    for each in evaluations:
        rows.append([each.vs.agent, *_cells(each, each.vs).values()])
        rows.append([f"Lead over {each.vs.agent}", *_gaps(each)])
    return rows


def _cells(evaluation: "arena.Evaluation", side: "arena.Performance") -> dict[str, str]:
    """One side's figures as text, by their labels."""
    endings = ", ".join(f"{count:,} {name}" for name, count in side.endings.items() if count)
    cells = _formatted(evaluation, side.estimates)
    return cells | {"Endings": endings, "Time a move": f"{side.ms_per_move:.3f} ms"}


def _gaps(evaluation: "arena.Evaluation") -> list[str]:
    return [*_formatted(evaluation, evaluation.difference, sign="+").values(), "", ""]


def _formatted(
    evaluation: "arena.Evaluation", estimates: Mapping[str, "arena.Estimate"], sign: str = ""
) -> dict[str, str]:
    """Those of the estimates that people are shown, by their labels."""
    labels = {metric.name: metric.label for metric in evaluation.variant.spec.metrics}
    labels |= {"win_rate": "Win rate", "mean_score": "Documented score"}
    return {
        label: format(estimate, sign + (".1%" if name.endswith("rate") else ".2f"))
        for name, estimate in estimates.items()
        if (label := labels.get(name))
    }


def _other(evaluation: "arena.Evaluation") -> str:
    seats = evaluation.variant.players
    return evaluation.vs.agent + (f" (each of {seats - 1})" if seats > 2 else "")


def _beside_expert(evaluation: "arena.Evaluation") -> str:
    if gaps := evaluation.difference:
        return (
            f"Its lead over expert on the same deals is {gaps['win_rate']:+.1%} in win rate, and "
            f"{gaps['mean_score']:+.2f} in score."
        )
    wins, even = evaluation.win_rate, 1 / evaluation.variant.players
    verdict = "these games can't tell the two apart"
    if not wins.low <= even <= wins.high:
        verdict = f"it is the {'stronger' if wins > even else 'weaker'}"
    return f"Against expert it wins {wins:.1%}, where {even:.1%} is even: {verdict}."
