"""The commands that play many games and report on them."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from faceup.cli._options import (
    AnyRules,
    Cluster,
    DealBlock,
    GameName,
    Json,
    MoveSeconds,
    Nodes,
    Overwrite,
    Workers,
    given,
    quoted,
)
from faceup.cli._tables import markdown
from faceup.errors import OptionError
from faceup.files import as_path, replacing
from faceup.outputs import output_file
from faceup.tasks import TASKS

if TYPE_CHECKING:
    from faceup.arena import (
        Calibration,
        Estimate,
        Evaluation,
        Mistake,
        Performance,
        Regret,
        RegretPart,
        SelfPlayStats,
        Standings,
    )
    from faceup.arena.evaluation import Winnability

AgentName = Annotated[
    str, typer.Argument(metavar="AGENT", help="A name, a file, a run or module:name.")
]

_SIZES = [1, 2, 3, 4]
_SOLVER_ROWS = {  # each figure's label and format
    "won": ("Won with no mark", ".1%"),
    "impossible": ("Proved impossible with no mark", ".1%"),
    "unknown": ("Unknown", ".1%"),
    "won_with_marks": ("Won with any marks", ".1%"),
    "best_score": ("Best score found", ".2f"),
    "best_proved": ("Best score proved", ".1%"),
}


def evaluate(
    game: Annotated[
        str,
        typer.Argument(metavar="GAME", help="thirteen (or 13), patience, quicky or a task's id"),
    ],
    agent: AgentName,
    vs: Annotated[
        list[str] | None,
        typer.Option(metavar="AGENT", help="The other agent; repeatable.  [default: heuristic]"),
    ] = None,
    games: Annotated[int, typer.Option(help="Rounded up, so that each seat gets as many.")] = 2000,
    seed: DealBlock = 0,
    ceiling: Annotated[
        bool, typer.Option("--ceiling", help="Patience, quicky: also solve the deals.")
    ] = False,
    nodes: Nodes = None,
    any_rules: AnyRules = False,
    move_seconds: MoveSeconds = None,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: Json = False,
    **rules: Any,
) -> None:
    """Measure an agent on held-out deals, with 95% intervals."""
    from faceup.agents.loader import plays
    from faceup.arena import Executor, evaluate_each
    from faceup.arena.deals import Variant
    from faceup.arena.tasks import task_id, usual_rival

    options = given(games=games, seed=seed, ceiling=ceiling, nodes=nodes, move_seconds=move_seconds)
    options |= given(any_rules=any_rules)
    # Every good agent wins about as often against `heuristic`, so people are told of `expert` too.
    with_expert = not (vs or as_json or agent == "expert" or task_id(game))
    with_expert = with_expert and plays("expert", Variant.of(game, **rules).deal())
    others = vs or [usual_rival(game)] + ["expert"] * with_expert
    with Executor(workers, cluster) as executor:
        evaluations = evaluate_each(game, agent, others, workers=executor, **options, **rules)
        if as_json:
            for evaluation in evaluations:
                print(json.dumps(evaluation.as_dict()), flush=True)
            return
        shown = list(evaluations) if vs else [next(evaluations)]
        print(_evaluate_text(shown), flush=True)
        if with_expert:
            print(f"\n{_beside_expert(next(evaluations))}")


def _evaluate_text(evaluations: Sequence["Evaluation"]) -> str:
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
    return f"{text}\n\n{_ceiling(first.ceiling)}" if first.ceiling else text


def _side_by_side(evaluation: "Evaluation") -> list[list[str]]:
    sides = evaluation, evaluation.vs
    rows = [["", evaluation.agent, _other(evaluation), "Difference"]]
    for name, label, spec in _figures(evaluation):
        gap = evaluation.difference.get(name)
        figures = [format(side.estimates[name], spec) for side in sides]
        rows.append([label, *figures, format(gap, "+" + spec) if gap else ""])
    rows.append(["Endings", *map(_endings, sides), ""])
    rows.append(["Time a move", *(f"{side.ms_per_move:.3f} ms" for side in sides), ""])
    return rows if evaluation.difference else [row[:3] for row in rows]


def _a_row_each(evaluations: Sequence["Evaluation"]) -> list[list[str]]:
    """With other players a row has the agent's figures. Alone, it has each agent's own."""
    first, figures = evaluations[0], _figures(evaluations[0])
    labels = [label for _, label, _ in figures]

    def cells(side: "Performance") -> list[str]:
        estimates = [format(side.estimates[name], spec) for name, _, spec in figures]
        return [*estimates, _endings(side), f"{side.ms_per_move:.3f} ms"]

    if first.variant.players > 1:
        rows = [[_other(each), *cells(each), f"{each.vs.mean_score:.2f}"] for each in evaluations]
        return [["Against", *labels, "Endings", "Time a move", "The other's score"], *rows]
    rows = [["", *labels, "Endings", "Time a move"], [first.agent, *cells(first)]]
    for each in evaluations:
        gaps = [format(each.difference[name], "+" + spec) for name, _, spec in figures]
        rows += [[each.vs.agent, *cells(each.vs)], [f"Lead over {each.vs.agent}", *gaps, "", ""]]
    return rows


def _figures(evaluation: "Evaluation") -> list[tuple[str, str, str]]:
    """The name, label and format of each figure that people are shown."""
    labels = {metric.name: metric.label for metric in evaluation.variant.spec.metrics}
    labels |= {"win_rate": "Win rate", "mean_score": "Documented score"}
    return [
        (name, label, ".1%" if name.endswith("rate") else ".2f")
        for name in evaluation.estimates
        if (label := labels.get(name))
    ]


def _endings(side: "Performance") -> str:
    return ", ".join(f"{count:,} {name}" for name, count in side.endings.items() if count)


def _other(evaluation: "Evaluation") -> str:
    seats = evaluation.variant.players
    return evaluation.vs.agent + (f" (each of {seats - 1})" if seats > 2 else "")


def _beside_expert(evaluation: "Evaluation") -> str:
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


def tournament(
    game: Annotated[str, typer.Argument(metavar="GAME", help="thirteen (or 13)")],
    agents: Annotated[
        list[str], typer.Argument(metavar="AGENT...", help="Names, files, runs or module:name.")
    ],
    games: Annotated[int, typer.Option(help="Games in each pairing.")] = 1000,
    seed: DealBlock = 0,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For the report.  [default: runs/tournament-N]"),
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Start or carry on --out, or else the latest.")
    ] = False,
    any_rules: AnyRules = False,
    move_seconds: MoveSeconds = None,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: Json = False,
    **rules: Any,
) -> None:
    """Play a round robin of duels, and rate the agents."""
    from faceup import arena
    from faceup.arena.standings import GAMES_FILE, REPORT_FILE

    out = as_path(out or _numbered_folder(resume))
    try:
        with arena.Executor(workers, cluster) as pool:
            standings = arena.tournament(
                game,
                agents,
                games=games,
                seed=seed,
                out=out,
                resume=resume,
                workers=pool,
                move_seconds=move_seconds,
                any_rules=any_rules,
                **rules,
            )
    except KeyboardInterrupt:
        if (out / GAMES_FILE).exists():
            print(f"Stopped. To carry on, add: --out {quoted(out)} --resume", file=sys.stderr)
        raise
    print(json.dumps(standings.as_dict()) if as_json else _tournament_text(standings) + "\n")
    print(f"Report: {out / REPORT_FILE}", file=sys.stderr if as_json else sys.stdout)


def _numbered_folder(latest: bool) -> Path:
    runs = Path("runs")
    numbers = [folder.name.removeprefix("tournament-") for folder in runs.glob("tournament-*")]
    last = max((int(number) for number in numbers if number.isdecimal()), default=0)
    return runs / f"tournament-{max(1, last) if latest else last + 1}"


def _tournament_text(standings: "Standings") -> str:
    names = [entry.agent for entry in standings.agents]
    cross_table = [["Row beats column", *names]]
    for entry in standings.agents:
        rates = (entry.against.get(name) for name in names)
        cross_table.append([entry.agent, *(f"{rate.value:.1%}" if rate else "" for rate in rates)])
    heading = f"{standings.variant}: {standings.games:,} games a pairing; 95% intervals"
    tables = markdown(standings.rating_rows()), markdown(cross_table)
    return "\n\n".join([heading, *tables, *standings.forfeit_notes()])


def regret(
    game: Annotated[str, typer.Argument(metavar="GAME", help="thirteen (or 13)")],
    agent: AgentName,
    positions: Annotated[
        int | None, typer.Option(help="Ask about so many.  [default: all; 1,000 for a search]")
    ] = None,
    worst: Annotated[int, typer.Option(help="Show so many of the largest mistakes.")] = 5,
    move_seconds: MoveSeconds = None,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: Json = False,
) -> None:
    """Measure the win chance that an agent gives away in solved positions."""
    from faceup import arena

    options = given(positions=positions, worst=worst, move_seconds=move_seconds)
    with arena.Executor(workers, cluster) as executor:
        found = arena.regret(game, agent, workers=executor, **options)
    print(json.dumps(found.as_dict()) if as_json else _regret_text(found))


def _regret_text(found: "Regret") -> str:
    sample = f" of the {found.set_size:,}" * (found.positions < found.set_size)
    parts = [
        f"{found.variant}: {found.agent} in {found.positions:,}{sample} solved positions of set "
        f"{found.version}; 95% intervals",
        f"It gives away {found.regret:.3%} of win chance a decision, and {found.regret_a_game:.2%} "
        f"a game.\n{found.mistake_rate:.1%} of its moves lose more than a point.",
        _regret_table("Cards in the deck", found.by_deck_size),
        _regret_table("Its move", found.by_move),
    ]
    if found.worst:
        parts += ["The largest mistakes, each with a position that `faceup hint` reads:"]
    return "\n\n".join([*parts, *map(_mistake, found.worst)])


def _regret_table(heading: str, parts: Mapping[Any, "RegretPart"]) -> str:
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


def stats(
    agent: Annotated[
        str, typer.Argument(metavar="[AGENT]", help="A name or an opponent file.")
    ] = "expert",
    games: Annotated[int, typer.Option(help="Games of each size.")] = 2000,
    seed: DealBlock = 0,
    players: Annotated[
        list[int] | None, typer.Option(help="Seats; repeatable.  [default: 1 to 4]")
    ] = None,
    decks: Annotated[
        list[int] | None, typer.Option(help="Decks; repeatable.  [default: 1 to 4]")
    ] = None,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: Json = False,
    **rules: Any,
) -> None:
    """Describe 13 from an agent's self-play: seats, length, endings and jokers."""
    from faceup.arena import Executor, self_play_stats

    with Executor(workers, cluster) as executor:
        sizes = self_play_stats(
            agent,
            decks=sorted(set(decks or _SIZES)),
            players=sorted(set(players or _SIZES)),
            games=games,
            seed=seed,
            workers=executor,
            **rules,
        )
    print(
        "\n".join(json.dumps(size.as_dict()) for size in sizes) if as_json else _stats_text(sizes)
    )


def _stats_text(sizes: Sequence["SelfPlayStats"]) -> str:
    def table(
        title: str,
        headings: Sequence[str],
        spec: str,
        figures: Callable[["SelfPlayStats"], Iterable["Estimate"]],
        shown: Sequence["SelfPlayStats"] = sizes,
    ) -> str:
        rows = [["Decks", "Players", *headings]]
        for size in shown:
            row = [str(size.variant.rules["decks"]), str(size.variant.players)]
            row += [format(figure, spec) for figure in figures(size)]
            rows.append(row + [""] * (len(rows[0]) - len(row)))
        return f"## {title}\n\n{markdown(rows)}" if shown else ""

    first = sizes[0]
    solo = [size for size in sizes if size.variant.players == 1]
    rivalled = [size for size in sizes if size.variant.players > 1]
    seats = ["First", "Second", "Third", "Fourth"][: max(size.variant.players for size in sizes)]
    parts = [
        f"{first.agent} in every seat, {first.games:,} games of each size; 95% intervals",
        table("Games won by each seat", seats, ".1%", lambda at: at.win_rate_by_seat, rivalled),
        table("Solo games won", ["Won"], ".1%", lambda at: at.win_rate_by_seat, solo),
        table("Length", ["Turns", "Moves"], ".1f", lambda at: (at.turns, at.moves)),
        table("Over in five turns", ["Games"], ".1%", lambda at: [at.short_games]),
        table("Won by the top score", ["Games"], ".1%", lambda at: [at.top_score_wins], rivalled),
        table("Changes of lead", ["A game"], ".2f", lambda at: [at.lead_changes], rivalled),
        table("How games end", list(first.endings), ".1%", lambda at: at.endings.values()),
        table(
            "Joker moves a game", list(first.joker_moves), ".2f", lambda at: at.joker_moves.values()
        ),
    ]
    return "\n\n".join(filter(None, parts))


def calibrate(
    agent: Annotated[
        str, typer.Argument(metavar="AGENT", help="expert, champion or a value network's file.")
    ],
    games: Annotated[int, typer.Option(help="Games of self-play.")] = 10_000,
    seed: DealBlock = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw a plot: .png, .svg or .pdf.")
    ] = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: Json = False,
    **rules: Any,
) -> None:
    """Check an agent's win chances in 13 against what then happens."""
    from faceup import arena
    from faceup.arena.plots import picture_path

    picture = out and picture_path(out, overwrite)
    with arena.Executor(workers, cluster) as executor:
        calibration = arena.calibrate(agent, games=games, seed=seed, workers=executor, **rules)
    print(
        json.dumps(calibration.as_dict()) if as_json else _calibrate_text(calibration), flush=True
    )
    if picture:
        calibration.plot(picture)


def _calibrate_text(calibration: "Calibration") -> str:
    rows = [["Win chance", "Moves", "In games", "Mean chance", "Then won", "Gap, points"]] + [
        [
            f"{decile.low:.0%} to {decile.high:.0%}",
            f"{decile.positions:,}",
            f"{decile.games:,}",
            f"{decile.predicted:.1%}",
            f"{decile.observed:.1%}",
            f"{100 * decile.gap:+.1f}",
        ]
        for decile in calibration.deciles
    ]
    worst = calibration.worst
    return (
        f"{calibration.variant}: {calibration.agent} in {calibration.games:,} games against "
        f"itself; 95% intervals, clustered by game\n\n{markdown(rows)}\n\n"
        f"The largest gap is {100 * abs(worst.gap):.1f} points, "
        f"for chances of {worst.low:.0%} to {worst.high:.0%}."
    )


def winnability(
    game: Annotated[
        str | None,
        typer.Argument(metavar="[GAME]", help="patience or quicky.  [default: every variant]"),
    ] = None,
    games: Annotated[int, typer.Option(help="Deals of each variant.")] = 1000,
    seed: DealBlock = 0,
    nodes: Nodes = None,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: Json = False,
    **rules: Any,
) -> None:
    """Solve held-out deals of patience, and say how many can be won."""
    from faceup.arena.evaluation import winnability as sweep
    from faceup.arena.executor import Executor

    names = [game] if game else ["patience", "quicky"]
    variants = [rules] if game or "hard" in rules else [rules, rules | {"hard": True}]
    options = given(games=games, seed=seed, nodes=nodes)
    with Executor(workers, cluster) as executor:
        results = [
            sweep(name, workers=executor, **options, **each) for name in names for each in variants
        ]
    if as_json:
        print(*(json.dumps(result.as_dict()) for result in results), sep="\n")
        return
    rows = [["", *(str(result.variant) for result in results)]]
    for name, (label, spec) in _SOLVER_ROWS.items():
        figures = [getattr(result, name) for result in results]
        if any(figures):
            rows.append([label, *(format(figure, spec) if figure else "" for figure in figures)])
    print(f"{games:,} deals, at most {results[0].nodes:,} nodes a search; 95% intervals\n")
    print(markdown(rows))


def dataset(
    game: GameName,
    agent: AgentName,
    out: Annotated[Path, typer.Option(metavar="FILE.npz", help="The file to write.")],
    games: Annotated[int, typer.Option(help="Games to play.")] = 1000,
    vs: Annotated[
        str | None, typer.Option(metavar="AGENT", help="Plays the other seats.  [default: AGENT]")
    ] = None,
    seed: Annotated[int, typer.Option(help="Decides the deals.")] = 0,
    reward: Annotated[str, typer.Option(help="shaped, win or score.")] = "shaped",
    memory: Annotated[bool, typer.Option(help="Observe what a player must remember.")] = True,
    mask: Annotated[str, typer.Option(help="useful or legal.")] = "useful",
    values: Annotated[bool, typer.Option(help="Keep each move's value, if it has one.")] = True,
    overwrite: Overwrite = False,
    workers: Workers = None,
    cluster: Cluster = None,
    **rules: Any,
) -> None:
    """Write an agent's games as arrays, for imitation and offline learning."""
    import numpy as np

    from faceup import arena

    if out.suffix != ".npz":
        raise OptionError(f"--out expects a name that ends in .npz, not {out}")
    options = given(games=games, seed=seed, reward=reward)
    options.update(memory=memory, mask=mask, values=values)
    # The file is opened first, in case it can't be written.
    with replacing(output_file(out, overwrite)) as scratch, scratch.open("wb") as file:
        with arena.Executor(workers, cluster) as executor:
            arrays: Any = arena.dataset(game, agent, vs, workers=executor, **options, **rules)
        np.savez_compressed(file, **arrays)
    print(f"Wrote {len(arrays['actions']):,} moves from {games:,} games to {out}")
