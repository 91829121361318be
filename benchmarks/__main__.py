"""`python -m benchmarks [PART ...]`."""

import argparse
import importlib
import inspect
import os
import platform
import re
from pathlib import Path

from benchmarks.measure import Effort

# Imported on demand, so that torch's threads are not there when the envs are timed.
PARTS = {
    "peers": ("stepping", "against_peers"),
    "search": ("stepping", "searching"),
    "limit": ("stepping", "against_memory"),
    "sizes": ("stepping", "by_size"),
    "threads": ("stepping", "by_threads"),
    "start": ("starting", "start_up"),
    "growth": ("arena", "growth"),
    "network": ("arena", "own_network"),
    "ppo": ("learning", "ppo_speed"),
    "td": ("learning", "time_to_strength"),
    "js": ("javascript", "under_node"),
}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--rounds", type=int, default=Effort.rounds, help="behind each median")
    parser.add_argument("--scale", type=float, default=Effort.scale, help="of a round's work")
    args = parser.parse_args(arguments)
    if not set(args.parts) <= PARTS.keys():
        parser.error(f"the parts are {', '.join(PARTS)}")
    if args.rounds < 1 or not args.scale > 0:
        parser.error("--rounds and --scale must be above 0")
    print(f"{_processor()}, {os.cpu_count()} cores, Python {platform.python_version()}.", end=" ")
    print(f"Medians of {args.rounds} rounds.\n")
    for name in args.parts or PARTS:
        module, function = PARTS[name]
        part = getattr(importlib.import_module(f"benchmarks.{module}"), function)
        print(f"## {name}\n\n{inspect.getdoc(part)}\n", flush=True)
        part(Effort(args.rounds, args.scale))


def _processor() -> str:
    about = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", about.read_text()) if about.exists() else None
    return found[1] if found else platform.processor()


if __name__ == "__main__":
    main()
