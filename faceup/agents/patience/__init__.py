"""The agents of patience and quicky."""
