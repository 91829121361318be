"""Gymnasium, PettingZoo and SB3 environments."""
