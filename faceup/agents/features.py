"""Which features each game's value networks read.

A game's module has `VERSION`, `LEVELS` (each feature's highest level), `tables()` (lookups worked
out once) and the kernel `describe(state, tables, levels)`, which never reads a hidden card.
"""

from types import ModuleType

from faceup.agents.patience import features as patience
from faceup.agents.patience.candidates import candidates as patience_candidates
from faceup.agents.thirteen import features as thirteen
from faceup.games.patience import rules as patience_rules
from faceup.games.thirteen import rules as thirteen_rules
from faceup.jit import by_game

FEATURES: dict[str, ModuleType] = {"thirteen": thirteen, "patience": patience, "quicky": patience}

describe = by_game(
    {thirteen_rules.STATE: thirteen.describe, patience_rules.STATE: patience.describe}.get
)

candidates = by_game(
    {
        thirteen_rules.STATE: thirteen_rules.legal_moves,
        patience_rules.STATE: patience_candidates,
    }.get
)
"""`candidates(state, moves)` lists and counts the legal moves that a network chooses among."""
