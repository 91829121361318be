"""Each game's potentials, and which of them its `-v1` env uses. docs/shaping.md has the study."""
