"""The rules of 13.

Suits and places never matter, so the table, the deck and the discards are counts by rank. The
deck has no order to hide: each card is drawn at random when it is turned.
"""

import numpy as np

from faceup.games.cards import ACE, JACK, JOKER, KING, TEN
from faceup.games.rng import below, derive
from faceup.games.state import (
    ALLOWED,
    MAX_SEATS,
    NOBODY,
    NOTHING,
    PLAYING,
    Array,
    State,
    rule_fields,
    state_type,
)
from faceup.games.thirteen import FACES_COST_FROM_TURN, OVERDUE, ThirteenConfig
from faceup.games.thirteen.moves import (
    END,
    FILL,
    FOUR,
    MATCH,
    PAIR,
    RANKS,
    RECALL,
    RESCUE,
    SET_NEEDS,
    SET_SIZE,
    SETS,
    SETS_WITHIN,
    TARGET,
    WORD,
)
from faceup.jit import add_at, common_bits, dot, kernel, lowest_bit, owner_of, take_from_last

_PIPS = np.array([*range(TEN + 1), 0, 0, 0], np.int32)
BY_THE_CARD = ONE_SPACE = REMAINDER = 1  # as a state's `face_points`, `fill_spaces` and `solo_win`

STATE = state_type(
    ("turn", np.int16),
    ("deck_size", np.int16),
    ("drawn", np.int16),  # from the deck, since the deal
    ("table", np.int8, RANKS),
    ("deck", np.int8, RANKS),
    ("discards", np.int8, RANKS),
    ("spaces", np.int8, OVERDUE + 1),  # empty ones, by age in turns; the last are overdue
    ("out", np.int8, MAX_SEATS),
    ("set_made", np.bool_),
    ("pairs", np.int8),  # uses so far, by all players together
    ("rescues", np.int8),
    ("recalls", np.int8),
    *rule_fields(ThirteenConfig),
)

ENDINGS = ("playing", "cleared", "stuck", "bust")
CLEARED, STUCK, WENT_BUST = 1, 2, 3

POINTS = ("set", "four", "pair", "rescue", "recall", "match", "overdue_spaces", "faces", "jokers")
_ITEM = np.repeat(np.array([0, 0, 1, 2, 3, 4, 5], np.int8), [SETS, 1, 3, 3, 3, 1, 1])  # by move
_PENALTIES = POINTS.index("overdue_spaces")

(
    SET_ALREADY_MADE,
    SET_NOT_MADE,
    CARDS_MISSING,
    NO_SPACE,
    DECK_EMPTY,
    NEEDS_A_JOKER,
    NEEDS_BOTH_JOKERS,
    NEEDS_JOKERS_APART,
    NO_ACE_LEFT,
    NO_FACE_LEFT,
    NOTHING_TO_RECALL,
    USED_UP,
) = range(1, 13)

_DEALS, _RECALLS = -1_000_000, -100  # counters of the stream; draws count up from 0


# ---- Reading the table


@kernel
def total(counts: Array, low: int, high: int) -> int:
    """How many cards have a rank from `low` to `high`."""
    cards = 0
    for rank in range(low, high + 1):
        cards += counts[rank]
    return cards


@kernel
def empty_spaces(state: State) -> int:
    return total(state.spaces, 0, OVERDUE)


@kernel
def in_play(state: State, rank: int) -> int:
    """How many cards of a rank are outside the discards."""
    cards: int = state.table[rank] + state.deck[rank]
    return cards


@kernel
def pips(state: State) -> int:
    """The total of the number cards outside the discards."""
    found: int = dot((state.table, state.deck), _PIPS)
    return max(found, 0)  # LLVM divides quicker what it knows is not negative


@kernel
def shortfall(state: State) -> int:
    """What recalled number cards must add for `pips` to be a multiple of 13."""
    return -pips(state) % TARGET


@kernel
def face_of(move: int) -> int:
    """The face that a `four`, `pair` or `rescue` names."""
    return JACK + (move - FOUR) % 3


@kernel
def rescue_limit(state: State) -> int:
    """A second needs the jokers that the first shuffles back."""
    return 2 if state.decks > 1 and state.rescue_reshuffles else 1


@kernel
def cards_to_fill(state: State) -> int:
    """How many cards a `fill` would deal."""
    spaces = empty_spaces(state)
    cards: int = min(state.deck_size, 1 if spaces and state.fill_spaces == ONE_SPACE else spaces)
    return cards


@kernel
def points_decide(state: State) -> bool:
    return bool(state.by_points and state.players > 1)


@kernel
def remainder_wins(state: State) -> bool:
    return bool(state.solo_win == REMAINDER and state.players == 1)


@kernel
def sets_among(counts: Array) -> tuple[int, int]:
    """The sets that these cards can make, as two words of bits."""
    sets: tuple[int, int] = common_bits(SETS_WITHIN, counts, ACE, TEN)
    return sets


@kernel
def rank_at(counts: Array, place: int) -> int:
    """The rank of the card at a place, from 0, in a pile that is sorted by rank."""
    return int(owner_of(counts, place))


# ---- What is legal


@kernel
def refusal(state: State, move: int) -> int:
    """Why a move is illegal in an unfinished game, or `ALLOWED`."""
    if move >= SETS:
        return _other_refusal(state, move)
    if state.set_made:
        return SET_ALREADY_MADE
    needs, missing = SET_NEEDS[np.uint8(move)], False
    for rank in range(ACE, TEN + 1):
        missing |= needs[rank] > state.table[rank]
    return CARDS_MISSING if missing else ALLOWED


@kernel
def _other_refusal(state: State, move: int) -> int:
    jokers = state.table[JOKER]
    if move == END:
        return ALLOWED if state.set_made else SET_NOT_MADE
    if move == FILL:
        if state.deck_size == 0:
            return DECK_EMPTY
        return ALLOWED if empty_spaces(state) else NO_SPACE
    if move < PAIR:
        return ALLOWED if state.table[face_of(move)] >= 4 else CARDS_MISSING
    if move == MATCH:
        return ALLOWED if jokers == 2 else NEEDS_BOTH_JOKERS
    if move == RECALL:
        if jokers == 0:
            return NEEDS_A_JOKER
        if state.recalls >= state.recall_limit:
            return USED_UP
        return ALLOWED if total(state.discards, ACE, KING) else NOTHING_TO_RECALL
    if move < RESCUE:
        if jokers != 2:
            return NEEDS_BOTH_JOKERS
        if state.pairs >= state.pair_limit:
            return USED_UP
    else:
        if jokers != 1 or state.discards[JOKER] != 1:
            return NEEDS_JOKERS_APART
        if state.rescues >= rescue_limit(state):
            return USED_UP
    if not in_play(state, ACE):
        return NO_ACE_LEFT
    return ALLOWED if in_play(state, face_of(move)) else NO_FACE_LEFT


@kernel
def legal_bits(state: State) -> tuple[int, int]:
    """The moves that `refusal` allows, as two words of bits."""
    if state.ending != PLAYING:
        return 0, 0
    low, high = sets_among(state.table)
    low, high = low * (not state.set_made), high * (not state.set_made)
    # Spelt out, each test is compiled for its one move. A loop makes a step a fifth longer.
    high |= _bit(state, FILL) | _bits_by_face(state, FOUR) | _bit(state, END)
    if state.table[JOKER]:
        high |= _bits_by_face(state, PAIR) | _bits_by_face(state, RESCUE)
        high |= _bit(state, RECALL) | _bit(state, MATCH)
    return low, high


@kernel
def _bit(state: State, move: int) -> int:
    return (_other_refusal(state, move) == ALLOWED) << move - WORD


@kernel
def _bits_by_face(state: State, move: int) -> int:
    return _bit(state, move) | _bit(state, move + 1) | _bit(state, move + 2)


@kernel
def legal_moves(state: State, moves: Array) -> int:
    """List the legal moves in order, and return how many there are."""
    return list_moves(legal_bits(state), moves)


@kernel
def list_moves(words: tuple[int, int], moves: Array) -> int:
    count = 0
    for word, bits in enumerate(words):
        while bits:
            moves[count] = word * WORD + lowest_bit(bits)
            count += 1
            bits &= bits - 1
    return count


@kernel
def _can_move(state: State) -> bool:
    if state.set_made or sets_among(state.table) != (0, 0):
        return True
    return legal_bits(state) != (0, 0)


# ---- Points


@kernel
def card_points(state: State, rank: int) -> int:
    faces = state.jack_points, state.queen_points, state.king_points
    return int(state.pip_points * rank if rank < JACK else faces[rank - JACK])


@kernel
def points(state: State, move: int) -> int:
    """What a move pays. `recall` also pays its `card_points`, and `end` costs `penalties`."""
    if move < SETS:
        return int(state.set_points)
    if move in (FILL, END):
        return 0
    if move == RECALL:
        return int(state.recall_points)
    if move == MATCH:
        return int(state.match_points)
    face = face_of(move)
    cards = min(4, in_play(state, face)) if state.face_points == BY_THE_CARD else 1
    faces = card_points(state, face) * cards
    if move < PAIR:
        return faces
    return faces + int(state.pair_points if move < RESCUE else state.rescue_points)


@kernel
def penalties(state: State) -> tuple[int, int, int]:
    """What ending the turn now would cost: for overdue spaces, for faces and for jokers."""
    spaces = state.space_penalty * state.spaces[OVERDUE] if state.deck_size else 0
    faces = total(state.table, JACK, KING) if state.turn >= FACES_COST_FROM_TURN else 0
    jokers = (np.int16(0), state.joker_penalty, state.jokers_penalty)[state.table[JOKER]]
    return spaces, state.face_penalty * faces, np.int64(jokers)  # type: ignore[return-value]


@kernel
def itemise(before: State, after: State, move: int, items: Array) -> None:
    if move == END:
        spaces, faces, jokers = penalties(before)
        items[_PENALTIES], items[_PENALTIES + 1], items[_PENALTIES + 2] = -spaces, -faces, -jokers
    else:
        items[_ITEM[move]] = after.scores[before.seat] - before.scores[before.seat]


# ---- Making a move


@kernel
def play(state: State, move: int) -> None:
    begin(state, move)
    finish(state)


@kernel
def begin(state: State, move: int) -> None:
    """Go to a legal move's afterstate. A `fill` or `recall` is left pending, for `reveal`."""
    state.moves += 1
    state.scores[state.seat] += points(state, move)
    if move in (FILL, RECALL):
        state.pending = move
        return
    if move < SETS:
        needs = SET_NEEDS[np.uint8(move)]
        for rank in range(ACE, TEN + 1):
            state.table[rank] -= needs[rank]
            state.discards[rank] += needs[rank]
        state.spaces[0] += SET_SIZE[move]
        state.set_made = True
    elif move == END:
        _end_turn(state)
    elif move == MATCH:
        _discard(state, JOKER, 2)
    elif move < PAIR:
        _discard(state, face_of(move), 4)
    else:
        _spend_jokers(state, move)
    settle(state)


@kernel
def finish(state: State) -> None:
    """The chance step: turn the cards of a pending move."""
    if state.pending == FILL:
        for _ in range(cards_to_fill(state)):
            _draw(state, _next_from_deck(state))
    elif state.pending == RECALL:
        _recall(state, _next_from_discards(state))
    else:
        return
    state.pending = NOTHING
    settle(state)


@kernel
def chance(state: State) -> int:
    """The rank that the pending move turns up next."""
    return _next_from_deck(state) if state.pending == FILL else _next_from_discards(state)


@kernel
def _next_from_deck(state: State) -> int:
    return rank_at(state.deck, below(state.stream, state.drawn, state.deck_size))


@kernel
def _next_from_discards(state: State) -> int:
    cards = total(state.discards, ACE, KING)
    place = below(state.stream, _RECALLS + state.recalls, cards)
    return rank_at(state.discards, state.discards[JOKER] + place)


@kernel
def outcomes(state: State, ranks: Array, odds: Array) -> int:
    """List the ranks that the pending move may turn up next, with their odds, and count them."""
    pile, lowest = (state.deck, JOKER) if state.pending == FILL else (state.discards, ACE)
    cards, count = total(pile, lowest, KING), 0
    for rank in range(lowest, KING + 1):
        if pile[rank]:
            ranks[count], odds[count] = rank, pile[rank] / cards
            count += 1
    return count


@kernel
def reveal(state: State, rank: int) -> None:
    """Put a card on the table for the pending move. A `fill` stays pending until it is done."""
    if state.pending == FILL:
        _draw(state, rank)
        if state.fill_spaces != ONE_SPACE and cards_to_fill(state):
            return
    else:
        _recall(state, rank)
    state.pending = NOTHING
    settle(state)


@kernel
def _draw(state: State, rank: int) -> None:
    lay(state, rank)
    state.drawn += 1


@kernel
def _recall(state: State, rank: int) -> None:
    state.table[JOKER] -= 1
    state.discards[JOKER] += 1
    state.discards[rank] -= 1
    state.table[rank] += 1
    state.recalls += 1
    state.scores[state.seat] += card_points(state, rank)


@kernel
def lay(state: State, rank: int) -> None:
    """Move a card from the deck to the oldest space."""
    add_at(state.deck, rank, -1)
    state.deck_size -= 1
    state.table[np.uint8(rank)] += 1
    take_from_last(state.spaces)


@kernel
def _discard(state: State, rank: int, cards: int) -> None:
    state.table[rank] -= cards
    state.discards[rank] += cards
    state.spaces[0] += cards


@kernel
def _spend_jokers(state: State, move: int) -> None:
    """`pair` and `rescue`: up to four of a face leave, from the table first."""
    face = face_of(move)
    from_table = min(4, state.table[face])
    from_deck = min(4 - from_table, state.deck[face])
    _discard(state, face, from_table)
    state.deck[face] -= from_deck
    state.deck_size -= from_deck
    state.discards[face] += from_deck

    _discard(state, JOKER, state.table[JOKER])
    if move < RESCUE:
        state.pairs += 1
    else:
        state.rescues += 1
    if move < RESCUE or state.rescues < rescue_limit(state):
        state.discards[JOKER] = 0
        state.deck[JOKER] = 2
        state.deck_size += 2


@kernel
def _end_turn(state: State) -> None:
    spaces, faces, jokers = penalties(state)
    state.scores[state.seat] -= spaces + faces + jokers
    if state.scores[state.seat] <= state.bust:
        _put_out(state, WENT_BUST)
    else:
        _next_seat(state)
    state.turn += 1
    state.set_made = False
    state.spaces[OVERDUE] += state.spaces[OVERDUE - 1]
    for age in range(OVERDUE - 1, 0, -1):
        state.spaces[age] = state.spaces[age - 1]
    state.spaces[0] = 0


# ---- The end


@kernel
def settle(state: State) -> None:
    """End the game if the table is cleared, or if nobody can move."""
    if state.deck_size == 0 and _is_cleared(state):
        end_game(state, CLEARED)
    elif not _can_move(state):
        while state.ending == PLAYING:
            _put_out(state, STUCK)


@kernel
def _is_cleared(state: State) -> bool:
    if remainder_wins(state):
        others = state.table[JOKER] + total(state.table, JACK, KING)
        return bool(not others and pips(state) < TARGET)
    return bool(empty_spaces(state) == state.table_size)


@kernel
def is_out(state: State, seat: int) -> bool:
    return bool(state.out[seat])


@kernel
def _put_out(state: State, ending: int) -> None:
    state.out[state.seat] = True
    playing = state.players - total(state.out, 0, MAX_SEATS - 1)
    if playing:
        _next_seat(state)
    if playing <= 1:
        end_game(state, ending)


@kernel
def end_game(state: State, ending: int) -> None:
    """The seat to move wins, unless it is out, or points decide and a later seat has more."""
    state.ending, state.winner = ending, NOBODY if state.out[state.seat] else state.seat
    if not state.by_points:
        return
    for ahead in range(1, state.players):
        seat = (state.seat + ahead) % state.players
        if state.scores[seat] > state.scores[state.winner]:  # so never a seat that has gone bust
            state.winner = seat


@kernel
def _next_seat(state: State) -> None:
    while True:
        state.seat = state.seat + 1 if state.seat + 1 < state.players else 0
        if not state.out[state.seat]:
            return


# ---- The deal


@kernel
def gather(state: State, seed: int) -> None:
    """Put every card in the deck and start the scores again, keeping only the rules."""
    resample(state, seed)
    for rank in range(RANKS):
        state.deck[rank] = 2 if rank == JOKER else 4 * state.decks
        state.table[rank] = state.discards[rank] = 0
    for seat in range(MAX_SEATS):
        state.scores[seat] = seat * state.head_start if seat < state.players else 0
        state.out[seat] = False
    for age in range(OVERDUE + 1):
        state.spaces[age] = 0 if age else state.table_size
    state.deck_size = 52 * state.decks + 2
    state.moves = state.drawn = state.seat = state.pairs = state.rescues = state.recalls = 0
    state.turn, state.set_made = 1, False
    state.pending, state.ending, state.winner = NOTHING, PLAYING, NOBODY


@kernel
def deal(state: State, seed: int) -> None:
    """Lay out the table, again if need be until it offers a move."""
    counter = _DEALS
    while True:
        gather(state, seed)
        for _ in range(state.table_size):
            lay(state, rank_at(state.deck, below(state.stream, counter, state.deck_size)))
            counter += 1
        if _can_move(state):
            return


@kernel
def resample(state: State, seed: int) -> None:
    state.stream = derive(seed, 0)
