"""Agents: baselines, searches and networks. `load_opponent` finds any of them."""

from faceup.agents.base import Advice, Agent, KernelPolicy, Policy, PolicyAgent
from faceup.agents.batch_agent import BatchAgent
from faceup.agents.loader import BUILT_IN, LEVELS, load_agent, load_opponent

__all__ = [
    "BUILT_IN",
    "LEVELS",
    "Advice",
    "Agent",
    "BatchAgent",
    "KernelPolicy",
    "Policy",
    "PolicyAgent",
    "load_agent",
    "load_opponent",
]
