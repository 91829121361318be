"""Reinforcement-learning environments and opponents for two face-up card games."""

from faceup.errors import FaceupError

__all__ = ["FaceupError"]
__version__ = "0.1.0"
