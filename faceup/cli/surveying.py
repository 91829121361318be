"""The commands that describe a game from many deals: `stats` and `winnability`."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any

from typer import Argument, Option

from faceup import arena
from faceup.cli import _options as shared
from faceup.cli._tables import markdown

_SOLVER_ROWS = {  # each figure's label and format
    "won": ("Won with no mark", ".1%"),
    "impossible": ("Proved impossible with no mark", ".1%"),
    "unknown": ("Unknown", ".1%"),
    "won_with_marks": ("Won with any marks", ".1%"),
    "best_score": ("Best score found", ".2f"),
    "best_proved": ("Best score proved", ".1%"),
}


def stats(
    agent: Annotated[
        str, Argument(metavar="[AGENT]", help="A name or an opponent file.")
    ] = "expert",
    games: Annotated[int, Option(help="Games of each size.")] = 2000,
    seed: shared.DealBlock = 0,
    players: Annotated[
        list[int] | None, Option(help="Seats; repeatable.  [default: 1 to 4]")
    ] = None,
    decks: Annotated[list[int] | None, Option(help="Decks; repeatable.  [default: 1 to 4]")] = None,
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
    **rules: Any,
) -> None:
    """Describe 13 from an agent's self-play: seats, length, endings and jokers."""
    rules |= shared.given(decks=decks and sorted({*decks}), players=players and sorted({*players}))
    with arena.Executor(workers, cluster) as executor:
        sizes = arena.self_play_stats(agent, games=games, seed=seed, workers=executor, **rules)
    print(shared.json_lines(sizes) if as_json else _stats_text(sizes))


def _stats_text(sizes: Sequence["arena.SelfPlayStats"]) -> str:
    def table(
        title: str,
        headings: Sequence[str],
        spec: str,
        figures: Callable[["arena.SelfPlayStats"], Iterable["arena.Estimate"]],
        of_sizes: Sequence["arena.SelfPlayStats"] = sizes,
    ) -> str:
        rows = [["Decks", "Players", *headings]]
        for size in of_sizes:
            counts = str(size.variant.rules["decks"]), str(size.variant.players)
            rows.append([*counts, *(format(figure, spec) for figure in figures(size))])
        return f"## {title}\n\n{markdown(rows)}" if of_sizes else ""

    first, jokers = sizes[0], list(sizes[0].joker_moves)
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
        table("Joker moves a game", jokers, ".2f", lambda at: at.joker_moves.values()),
    ]
    return "\n\n".join(filter(None, parts))


def winnability(
    game: Annotated[
        str | None, Argument(metavar="[GAME]", help="patience or quicky.  [default: every variant]")
    ] = None,
    games: Annotated[int, Option(help="Deals of each variant.")] = 1000,
    seed: shared.DealBlock = 0,
    nodes: shared.Nodes = None,
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
    **rules: Any,
) -> None:
    """Solve held-out deals of patience, and say how many can be won."""
    from faceup.arena.evaluation import winnability as solve

    names = [game] if game else ["patience", "quicky"]
    variants = [rules] if game or "hard" in rules else [rules, rules | {"hard": True}]
    options = shared.given(games=games, seed=seed, nodes=nodes)
    with arena.Executor(workers, cluster) as executor:
        results = [
            solve(name, workers=executor, **options, **each) for name in names for each in variants
        ]
    heading = f"{games:,} deals, at most {results[0].nodes:,} nodes a search; 95% intervals"
    print(shared.json_lines(results) if as_json else f"{heading}\n\n{solver_table(results)}")


def solver_table(results: Sequence[Any]) -> str:
    """A column for each `Winnability`."""
    rows = [["", *(str(result.variant) for result in results)]]
    for name, (label, spec) in _SOLVER_ROWS.items():
        if any(figures := [getattr(result, name) for result in results]):
            rows.append([label, *(format(figure, spec) if figure else "" for figure in figures)])
    return markdown(rows)
