"""A run's progress, in a terminal, a notebook or a log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from faceup.training.checks import Check
    from faceup.training.run_folder import Progress


@contextmanager
def progress_bar(against: str | None = None) -> Iterator[Callable[[float, "Progress"], None]]:
    """A `watch` for `train` and `resume`: `with progress_bar() as watch: train(..., watch=watch)`.

    It redraws one line in a terminal or a notebook, where it needs no widgets. Anywhere else it
    prints a line for each check.

    Args:
        against: The agent that the checks are played against, if the bar is to name it.
    """
    from rich import progress as rich
    from rich.console import Console

    # A notebook redraws a line after a carriage return, but knows no other cursor movement.
    notebook, console = Console().is_jupyter, Console(force_jupyter=False)
    columns = rich.BarColumn(20), rich.TaskProgressColumn(), rich.TimeElapsedColumn()
    bar = rich.Progress(
        *columns,
        rich.TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        disable=notebook,
    )
    task, shown, line = bar.add_task("starting", total=1), None, ""

    def watch(spent: float, progress: "Progress") -> None:
        nonlocal shown, line
        check = progress.checks[-1]
        bar.update(task, completed=spent, description=standing(check, against))
        if notebook:
            filled = "█" * int(20 * spent)
            if line != (new := f"{filled:░<20} {spent:4.0%}  {standing(check, against)}"):
                print(f"\r{new:{len(line)}}", end="", flush=True)
                line = new
        elif check != shown and not console.is_terminal:
            shown, when = check, f"{check.seconds:6.0f} s {check.steps:>12,} steps"
            print(f"{when}  {standing(check, against)}", flush=True)

    try:
        with bar:
            yield watch
    finally:
        if line:
            print()


def standing(check: "Check", against: str | None) -> str:
    versus = f" against {against}" if against else ""
    return f"wins {check.win_rate:.1%}{versus}, mean score {check.mean_score:.1f}"
