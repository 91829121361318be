"""The games: their rules, cards and records, and how to declare another."""

import lazy_loader

from faceup.games.patience import PATIENCE, QUICKY
from faceup.games.spec import SPECS
from faceup.games.thirteen import THIRTEEN

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

SPECS.update({spec.name: spec for spec in (THIRTEEN, PATIENCE, QUICKY)})
