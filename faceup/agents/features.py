"""Which features each game's value networks read.

A game's module has `VERSION`, `LEVELS` (each feature's highest level), `tables()` (lookups worked
out once) and the kernel `describe(state, tables, levels)`, which never reads a hidden card.
"""

from types import ModuleType

from faceup.agents.thirteen import features as thirteen
from faceup.games.thirteen import rules as thirteen_rules
from faceup.jit import by_game

FEATURES: dict[str, ModuleType] = {"thirteen": thirteen}

describe = by_game({thirteen_rules.STATE: thirteen.describe})
