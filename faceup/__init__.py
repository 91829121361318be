"""Reinforcement-learning environments and opponents for two face-up card games."""

from faceup.errors import FaceupError
from faceup.registration import register

__all__ = ["FaceupError"]
__version__ = "0.3.0"

register()
