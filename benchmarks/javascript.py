"""The JavaScript opponent, under Node."""

import json
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from benchmarks.measure import Effort, print_table
from faceup.agents.exporting import export_js, find_exported

SIZES = [(2, 1), (1, 1), (4, 2), (4, 4)]  # players and decks: one for each network
COLUMNS = {
    "ready_ms": ("Ready, ms", ".0f"),
    "ready_cpu_ms": ("CPU until ready, ms", ".0f"),
    "median_ms": ("Median move, ms", ".2f"),
    "mean_cpu_ms": ("Mean CPU a move, ms", ".2f"),
    "slowest_ms": ("Slowest move, ms", ".0f"),
    "peak_mb": ("Peak memory, MB", ".0f"),
}


def under_node(effort: Effort) -> None:
    """`expert`, exported to JavaScript, in a new process each round. Forced moves don't count."""
    if not shutil.which("node"):
        print("This part needs Node.js.\n")
        return
    rows = []
    for players, decks in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            export_js(find_exported("expert", None, {"players": players, "decks": decks}), folder)
            script, games = Path(__file__).with_suffix(".js"), effort.of(100)
            command = ["node", *map(str, (script, folder, players, decks, games))]
            rounds = [json.loads(subprocess.check_output(command)) for _ in range(effort.rounds)]
            size = sum(file.stat().st_size for file in Path(folder).iterdir())
        figures = [
            format(statistics.median(each[key] for each in rounds), digits)
            for key, (_, digits) in COLUMNS.items()
        ]
        rows.append([players, decks, *figures, f"{size / 1e6:.2f}"])
    print_table(["Players", "Decks", *(name for name, _ in COLUMNS.values()), "Folder, MB"], rows)
