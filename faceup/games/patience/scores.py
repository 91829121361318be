"""Every number in the score table of patience and quicky. The rules and all help read them here."""

CARD = 1  # for a card up and, in a win, for an unused card too
WIN = 40 * CARD
HIGH_CARD = 2  # for a card up from the five on, in a game that is stuck
MARK = 1
QUICKY_DEDUCTION = 1
