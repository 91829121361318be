"""Every number in the score table of 13. The rules, the searches and all help read them here."""

SET = 130
PIP = 10  # a number card is worth this for each pip
JACK, QUEEN, KING = 120, 160, 200
PAIR = 300  # with the face's value on top
RESCUE_DISCOUNT = 140  # off a pair
RESCUE = PAIR - RESCUE_DISCOUNT
RECALL = 125  # with the card's value on top
MATCH = 250

SPACE_PENALTY = 10
OVERDUE = 3  # turns until an empty space costs points
FACE_PENALTY = 20
FACES_COST_FROM_TURN = 5
LONE_JOKER_PENALTY = 50
BOTH_JOKERS_PENALTY = 5
BUST = -500

PAIR_LIMITS = {1: 2, 2: 4, 3: 6, 4: 10}  # uses in a game, by decks
RECALL_LIMIT = 2
