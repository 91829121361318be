"""The machinery that every game's envs share."""
