"""A game as people see it: as text, as a picture, and in a window.

Nothing here shows an undrawn card or the discards of 13.
"""
