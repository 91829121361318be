"""The games: their rules, cards and records, and how to declare another."""

import lazy_loader

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = sorted(set(_names) - {"GAMES", "blank_state", "game_name"})  # only faceup uses those
