"""The games: their rules, cards and records, and how to declare another."""

from typing import TYPE_CHECKING

from faceup._lazy import exports_from
from faceup.games.config import Config, Rule, rule
from faceup.games.patience import PATIENCE, QUICKY, PatienceConfig
from faceup.games.spec import SPECS, Clock, GameSpec, Metric, game_name, game_spec, register_game
from faceup.games.thirteen import THIRTEEN, ThirteenConfig

if TYPE_CHECKING:
    from faceup.games.base import GAMES, Game, Outcome, Played, blank_state, game_at, new_game
    from faceup.games.position import from_position, position_schema
    from faceup.games.records import Record, positions, replay, replay_file
    from faceup.games.state import state_type
else:
    __getattr__, __dir__ = exports_from(__name__, "base", "records", "state", "position")

__all__ = [
    "GAMES",
    "Clock",
    "Config",
    "Game",
    "GameSpec",
    "Metric",
    "Outcome",
    "PatienceConfig",
    "Played",
    "Record",
    "Rule",
    "ThirteenConfig",
    "blank_state",
    "from_position",
    "game_at",
    "game_name",
    "game_spec",
    "new_game",
    "position_schema",
    "positions",
    "register_game",
    "replay",
    "replay_file",
    "rule",
    "state_type",
]

SPECS.update({spec.name: spec for spec in (THIRTEEN, PATIENCE, QUICKY)})
