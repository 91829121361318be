"""The commands that read one game from a file."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from faceup.cli._options import Json, Nodes, Overwrite, given
from faceup.errors import FaceupError, OptionError
from faceup.files import write_atomically
from faceup.outputs import output_file
from faceup.values import counted, printable, whole_number

if TYPE_CHECKING:
    from faceup.agents.patience.solver import Solution

Adviser = Annotated[str, Option(help="A name or an opponent file.")]
SearchSeed = Annotated[int, Option(help="Seeds the agent's search.")]


def replay(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Records of any game.")],
    as_json: Json = False,
    show: Annotated[bool, Option("--show", help="Draw the last position.")] = False,
    step: Annotated[bool, Option("--step", help="Go through it, move by move.")] = False,
    gif: Annotated[
        Path | None, Option(metavar="OUT", help="Animate the game, a frame a move.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Check records, and say how each game stands."""
    from faceup.cli import _reports as reports
    from faceup.games import replay_file

    if show + step + as_json > 1:
        raise OptionError("--show, --step and --json don't go together; give one")
    if gif and len(files) > 1:
        raise OptionError(f"--gif animates one record, not {len(files)}")
    if gif and gif.suffix.lower() != ".gif":
        raise OptionError(f"--gif expects a name that ends in .gif, not {gif}")
    gif, failed = gif and output_file(gif, overwrite), False
    for file in files:
        try:
            game = replay_file(file)
            if gif:
                from faceup.envs.render.image import save_gif

                save_gif(game, gif)
        except FaceupError as error:
            failed = True
            if as_json:
                print(json.dumps({"file": file, "error": str(error)}))
            else:
                print(f"faceup: {printable(str(error))}", file=sys.stderr)
            continue
        if step:
            _step_through(list(reports.steps(game)))
        if as_json:
            print(json.dumps({"file": file, **reports.facts(game)}))
        else:
            print(f"{file}: {reports.standing(game)}")
        if show:
            print(reports.table(game))
    if failed:
        raise Exit(2)


def _step_through(steps: list[str]) -> None:
    """In a terminal, wait after each step. To a pipe or a file, print them all."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        print(*steps, sep="\n\n")
        return
    at = 0
    while True:
        print(f"\n{steps[at]}")
        if at == len(steps) - 1:
            return
        try:
            typed = input("Enter goes on, b goes back, q quits> ").strip().lower()
        except (EOFError, UnicodeDecodeError):
            typed = "q"
        if typed.startswith("q"):
            return
        at = max(0, at - 1) if typed.startswith("b") else at + 1


def hint(
    file: Annotated[
        str, Argument(metavar="FILE", help="An unfinished game: a record or a JSON position.")
    ],
    agent: Adviser = "champion",
    seed: SearchSeed = 0,
    as_json: Json = False,
) -> None:
    """Rank the legal moves of a position."""
    from faceup.agents import load_opponent
    from faceup.cli import _reports as reports
    from faceup.games.position import read_game

    game = read_game(file)
    if game.over:
        cure = "`faceup review` judges its moves" if game.history else "it has no move to rank"
        raise OptionError(f"the game in {file} is over; {cure}")
    ranked = load_opponent(agent, seed).advise(game.sample(seed))
    if as_json:
        moves = [asdict(advice) for advice in ranked]
        print(json.dumps({"file": file, "agent": agent, "seat": game.seat, "moves": moves}))
    else:
        print(reports.table(game))
        print(reports.ranking(game, ranked))


def review(
    file: Annotated[str, Argument(metavar="FILE", help="The record of a game.")],
    agent: Adviser = "champion",
    top: Annotated[int, Option(help="How many moves to list.")] = 5,
    player: Annotated[int | None, Option(help="Only this player's moves, from 1.")] = None,
    seed: SearchSeed = 0,
    as_json: Json = False,
) -> None:
    """List the moves of a game that lost the most. JSON has every move."""
    from faceup.agents import load_opponent
    from faceup.agents.review import review
    from faceup.cli import _reports as reports
    from faceup.games import replay_file

    whole_number("--top", top, 1)
    game = replay_file(file)
    if player is not None:
        whole_number("--player", player, 1, game.players)
    every_move = review(game, load_opponent(agent, seed), seed)
    reviewed = [move for move in every_move if player in (None, move.seat + 1)]
    if as_json:
        moves = [asdict(move) | {"loss": move.loss} for move in reviewed]
        print(json.dumps({"file": file, "agent": agent, "moves": moves}))
    else:
        print(f"{file}: {reports.standing(game)}\n")
        print(reports.worst_moves(game, reviewed, top))


def solve(
    file: Annotated[str, Argument(metavar="FILE", help="A record of patience or quicky.")],
    nodes: Nodes = None,
    max_marks: Annotated[
        int | None, Option(help="Win with at most this many; 0 for a clean win.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Save the record instead of printing it.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Find the best ending of a patience, seeing the pool. What it prints is a record."""
    from faceup.agents.patience import solver
    from faceup.games import positions, replay_file

    out = out and output_file(out, overwrite)
    game = replay_file(file)
    start = f"After move {len(game.history)}: " if game.history else ""
    if game.over and game.history:
        game, start = next(positions(game)), "The game is over. From its deal: "
    solution = solver.solve(game, **given(nodes=nodes, max_marks=max_marks))
    verdict = start + _verdict(solution, max_marks)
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
    limit = "" if max_marks is None or quicky else f" with at most {counted(max_marks, 'marks')}"
    verdict = {
        "won": "Won",
        "impossible": f"Impossible: there is no win{limit}",
        "unknown": f"Unknown: found no win{limit}, and no proof; more --nodes may settle it",
    }[solution.status]
    if best and quicky:
        verdict += f". The best score {'is' if solution.proved else 'found is'} {best.scores[0]}"
        if solution.game and best.winner is None:
            verdict += ", by this line, which does not win"
    elif best:
        fewest = "the fewest possible" if solution.proved else "the fewest found"
        verdict += f" with {counted(best.marks, 'marks')}, {fewest}"
    return f"{verdict} ({solution.nodes:,} nodes)."
