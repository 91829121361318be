"""The games: their rules, cards and records."""

from faceup.games.base import Game, Played
from faceup.games.catalog import (
    GAMES,
    blank_state,
    game_at,
    game_name,
    new_game,
    positions,
    replay,
    replay_file,
)

__all__ = [
    "GAMES",
    "Game",
    "Played",
    "blank_state",
    "game_at",
    "game_name",
    "new_game",
    "positions",
    "replay",
    "replay_file",
]
