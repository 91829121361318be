"""What each game gives its environments: an observation, a mask and a potential.

A game's module has `VERSION`, `SLICES`, `REMEMBERED` (where the slices that `memory=False` leaves
out begin), and the three kernels below.
"""

from types import ModuleType

from faceup.envs.views import patience, thirteen
from faceup.games.state import State
from faceup.jit import by_game

VIEWS: dict[object, ModuleType] = {view.STATE: view for view in (thirteen, patience)}

observe = by_game({kind: view.observe for kind, view in VIEWS.items()}.get)
"""`observe(state, seat, out)` writes what a seat knows, with memory if `out` has room for it."""

write_mask = by_game({kind: view.write_mask for kind, view in VIEWS.items()}.get)
"""`write_mask(state, mask)` writes 1 for each action that the rules allow, and 0 for the rest."""

potential = by_game({kind: view.potential for kind, view in VIEWS.items()}.get)
"""`potential(state, seat)` is the documented score, scaled to be small beside a result."""


def observation_slices(state: State, memory: bool) -> dict[str, slice]:
    view = VIEWS[state.dtype]
    return {name: at for name, at in view.SLICES.items() if memory or at.start < view.REMEMBERED}


def observation_size(state: State, memory: bool) -> int:
    return int(max(at.stop for at in observation_slices(state, memory).values()))
