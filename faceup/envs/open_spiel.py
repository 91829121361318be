"""13 for OpenSpiel. Importing this registers the game `faceup_thirteen`."""

from faceup.envs.adapters.open_spiel import state_of

__all__ = ["state_of"]
