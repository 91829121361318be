"""`faceup stats`"""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from faceup.cli import _options as shared
from faceup.cli._tables import markdown

if TYPE_CHECKING:
    from faceup.arena import Estimate, SelfPlayStats

GAME = "thirteen"
_SIZES = [1, 2, 3, 4]


def stats(
    agent: Annotated[
        str, typer.Argument(metavar="[AGENT]", help="A name or an opponent file.")
    ] = "expert",
    games: Annotated[int, typer.Option(help="Games of each size.")] = 2000,
    seed: shared.DealBlock = 0,
    players: Annotated[
        list[int] | None, typer.Option(help="Seats; repeatable.  [default: 1 to 4]")
    ] = None,
    decks: Annotated[
        list[int] | None, typer.Option(help="Decks; repeatable.  [default: 1 to 4]")
    ] = None,
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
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
    print("\n".join(json.dumps(size.as_dict()) for size in sizes) if as_json else _text(sizes))


def _text(sizes: Sequence["SelfPlayStats"]) -> str:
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
        table("How games end", list(first.endings), ".1%", lambda at: at.endings.values()),
        table(
            "Joker moves a game", list(first.joker_moves), ".2f", lambda at: at.joker_moves.values()
        ),
    ]
    return "\n\n".join(filter(None, parts))
