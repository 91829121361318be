"""The JavaScript opponent, under Node."""

import json
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.measure import Effort, print_table
from faceup.agents.exporting import export_js, find_exported

SCRIPT = Path(__file__).with_suffix(".js")
RULES: list[dict[str, Any]] = [  # each network alone, and then the longest searches
    {"players": 2},
    {"players": 1},
    {"players": 4, "decks": 4},
    {"winner": "points"},
    {"table_size": 25, "decks": 2},
    {"table_size": 25, "decks": 4, "players": 4, "winner": "points"},
    {"table_size": 25, "decks": 4, "players": 1},
]
COLUMNS = {
    "ready_ms": ("Ready, ms", ".0f"),
    "ready_cpu_ms": ("CPU until ready, ms", ".0f"),
    "median_ms": ("Median move, ms", ".2f"),
    "mean_cpu_ms": ("Mean CPU a move, ms", ".2f"),
    "p99_ms": ("99 in 100 within, ms", ".1f"),
    "slowest_ms": ("Slowest move, ms", ".0f"),
    "peak_mb": ("Peak memory, MB", ".0f"),
}


def under_node(effort: Effort) -> None:
    """`expert`, exported to JavaScript, in a new process each round. Forced moves don't count."""
    if not shutil.which("node"):
        print("This part needs Node.js.\n")
        return
    rows = []
    for rules in RULES:
        with tempfile.TemporaryDirectory() as folder:
            export_js(find_exported("expert", None, rules), folder)
            games = effort.of(5 if "table_size" in rules else 100)  # fewer where it searches
            command = ["node", str(SCRIPT), folder, str(games)]
            rounds = [json.loads(subprocess.check_output(command)) for _ in range(effort.rounds)]
            size = sum(file.stat().st_size for file in Path(folder).iterdir())
        figures = [
            format(statistics.median(each[key] for each in rounds), digits)
            for key, (_, digits) in COLUMNS.items()
        ]
        rows.append([json.dumps(rules), *figures, f"{size / 1e6:.2f}"])
    print_table(["Rules", *(name for name, _ in COLUMNS.values()), "Folder, MB"], rows)
