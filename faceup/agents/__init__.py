"""Agents: baselines, searches and networks. `load_opponent` finds any of them."""

from faceup.agents.base import Advice, Agent, Opponent, Policy
from faceup.agents.loader import BUILT_IN, load_agent, load_opponent

__all__ = ["BUILT_IN", "Advice", "Agent", "Opponent", "Policy", "load_agent", "load_opponent"]
