"""The rules of patience and quicky.

    stock:  [ waste ... top | pool ... seen before | pool ... never seen ]
             0              waste                   stock_size - unseen    stock_size

Drawing moves the first bar right, and `flip` moves it back to 0.

A *shift* is a move that can be undone: a run leaves a card that it fits, or the head of a column.
No rule reads `shifted` or `idle_passes`, which are kept for the mask of useful moves.

A set of cards times a condition is that set or none. Unlike a branch, it is never mispredicted.
"""

import numpy as np

from faceup.games.patience import scores
from faceup.games.patience.moves import (
    ACES,
    ACTION,
    ALL_CARDS,
    ALONE,
    CARD,
    CARDS,
    DRAW,
    FIRST_SUITS,
    FLIP,
    KIND,
    MOVES,
    NO_CARD,
    ONTO,
    OUT,
    STOP,
    TENS,
    UP,
)
from faceup.games.patience.shuffles import play_elevens
from faceup.games.rng import derive, shuffle
from faceup.games.state import ALLOWED, NOBODY, NOTHING, PLAYING, Array, State, state_type
from faceup.jit import count_bits, kernel, lowest_bit, scratch

DEALT_COLUMNS, MAX_COLUMNS = 5, 7
MAX_HEIGHT = 14  # five dealt cards, the last a ten that a whole run then covers
POOL = 25
NO_LIMIT = 0
ELEVENS = 1  # as a state's `shuffle`
FIVES_AND_HIGHER = ALL_CARDS & ~(ACES * 0b1111)

STATE = state_type(
    ("up", np.int64),  # sets of cards, as bits
    ("out", np.int64),
    ("in_stock", np.int64),
    ("uncovered", np.int64),  # these three follow from the columns, and each move keeps them so
    ("runs", np.int64),  # the cards that could move with all that covers them
    ("heads", np.int64),
    ("shifted", np.int64),  # the cards of the latest moves, as long as all those were shifts
    ("idle_passes", np.int32),  # through the pool, in which no card left the waste
    ("marks", np.int32),
    ("limit", np.int32),  # in moves
    ("columns", np.int8, (MAX_COLUMNS, MAX_HEIGHT)),  # each from its head
    ("heights", np.int8, MAX_COLUMNS),
    ("open_columns", np.int8),
    ("column_of", np.int8, CARDS),  # of a card that is in one
    ("place_of", np.int8, CARDS),  # in its column, from the head
    ("stock", np.int8, POOL),
    ("stock_size", np.int8),
    ("pass_size", np.int8),  # the stock's, when this pass began
    ("waste", np.int8),
    ("unseen", np.int8),
    ("quicky", np.bool_),
    ("hard", np.bool_),
    ("one_pass", np.bool_),
    ("shuffle", np.int8),
)

POINTS = ("card_up", "high_card", "mark", "win")

ENDINGS = ("playing", "cleared", "stuck", "stopped", "time")
CLEARED, STUCK, STOPPED, TIME = 1, 2, 3, 4

CardMoves = tuple[int, int, int, int, int]
"""For each kind of move from `UP` to `OUT`, the set of cards that make it."""

CARD_CANT, POOL_EMPTY, POOL_NOT_EMPTY, WASTE_EMPTY, NO_FLIP = range(1, 6)


# ---- Reading the table


@kernel
def waste_top(state: State) -> int:
    """The waste's top card, as a set of one card or none. An empty waste shifts 0, not 1."""
    top: int = (state.waste > 0) << (state.stock[max(state.waste - 1, 0)] & 63)
    return top


@kernel
def pool_cards(state: State) -> int:
    return _stock_from(state, state.waste)


@kernel
def _stock_from(state: State, first: int) -> int:
    """The stock's cards from this place on, as a set."""
    cards = 0
    for place in range(first, state.stock_size):
        cards |= 1 << state.stock[place]
    return cards


@kernel
def _list_cards(cards: int, out: Array) -> int:
    """List a set of cards, lowest first, and return how many there are."""
    count = 0
    while cards:
        out[count] = lowest_bit(cards)
        count += 1
        cards &= cards - 1
    return count


@kernel
def column_cards(state: State) -> int:
    cards: int = ALL_CARDS & ~(state.up | state.out | state.in_stock)
    return cards


@kernel
def twins(cards: int) -> int:
    """The cards of the same ranks and colours, in the other suits."""
    return (cards & FIRST_SUITS) << 10 | cards >> 10 & FIRST_SUITS


@kernel
def fits_on(cards: int) -> int:
    """The cards that are one lower than any of these, and of its suit."""
    return (cards & ~ACES) >> 1


@kernel
def guests(cards: int) -> int:
    """The cards that fit on any of these."""
    return fits_on(cards | twins(cards))


@kernel
def next_up(state: State) -> int:
    """The cards that the foundations are waiting for."""
    cards: int = ((state.up & ~TENS) << 1 | ACES) & ~state.up
    return cards


@kernel
def empty_columns(state: State) -> int:
    return int(state.open_columns - count_bits(state.heads))


# ---- What is legal


@kernel
def movable(state: State, waste: int) -> CardMoves:
    """The cards that can make each kind of move, were the cards `waste` on top of the waste."""
    uncovered, runs = state.uncovered, state.runs
    alone = (runs if state.hard else runs | waste) * (empty_columns(state) > 0)
    alone |= ((runs | waste) & TENS) * (state.open_columns < MAX_COLUMNS)
    return (
        (uncovered | waste) & next_up(state),
        (runs | waste) & fits_on(uncovered),
        (runs | waste) & fits_on(twins(uncovered)),
        alone & ~state.heads,
        uncovered & TENS,
    )


@kernel
def has_one_pass(state: State) -> bool:
    return bool(state.quicky | state.one_pass)


@kernel
def any_of(card_moves: CardMoves) -> int:
    """The cards that make any of these moves."""
    up, on_suit, on_twin, alone, out = card_moves
    return up | on_suit | on_twin | alone | out


@kernel
def refusal(state: State, move: int) -> int:
    """Why a move is illegal in an unfinished game, or `ALLOWED`."""
    if move >= DRAW:
        return _pool_refusal(state, move)
    return ALLOWED if movable(state, waste_top(state))[KIND[move]] >> CARD[move] & 1 else CARD_CANT


@kernel
def _pool_refusal(state: State, move: int) -> int:
    pool_empty = state.waste == state.stock_size
    if move == DRAW:
        return POOL_EMPTY if pool_empty else ALLOWED
    if move == FLIP and has_one_pass(state):
        return NO_FLIP
    if not pool_empty:
        return POOL_NOT_EMPTY
    return WASTE_EMPTY if move == FLIP and state.waste == 0 else ALLOWED


@kernel
def legal_moves(state: State, moves: Array) -> int:
    """List the moves that `refusal` allows, and return how many there are."""
    if state.ending != PLAYING:
        return 0
    count = list_card_moves(movable(state, waste_top(state)), moves)
    for move in range(DRAW, MOVES):
        moves[count] = move
        count += _pool_refusal(state, move) == ALLOWED
    return count


@kernel
def list_card_moves(card_moves: CardMoves, moves: Array) -> int:
    count = 0
    for kind, cards in enumerate(card_moves):
        while cards:
            moves[count] = ACTION[kind, lowest_bit(cards)]
            count += 1
            cards &= cards - 1
    return count


# ---- Making a move


@kernel
def play(state: State, move: int) -> None:
    begin(state, move)
    finish(state)


@kernel
def begin(state: State, move: int) -> None:
    """Go to a legal move's afterstate. The `draw` of a card never seen is left pending."""
    state.moves += 1
    shifted, runs = state.shifted, state.runs
    state.shifted = 0
    if move == DRAW:
        if state.waste == state.stock_size - state.unseen:
            state.pending = DRAW
            return
        state.waste += 1
    elif move == FLIP:
        state.waste = 0
        state.marks += 1
        state.idle_passes += state.stock_size == state.pass_size
        state.pass_size = state.stock_size
    elif move == STOP:
        end(state, STOPPED)
        return
    else:
        _move_card(state, move)
        card = 1 << CARD[move]
        is_shift = (state.runs == runs) & (card & runs != 0)  # any other move changes the runs
        state.shifted = (shifted | card) * is_shift
    settle(state)


@kernel
def finish(state: State) -> None:
    """The chance step: turn the card of a pending `draw`."""
    if state.pending != NOTHING:
        state.pending = NOTHING
        state.waste += 1
        state.unseen -= 1
        settle(state)


@kernel
def outcomes(state: State, cards: Array, odds: Array) -> int:
    """List the cards that the pending `draw` may turn, in an order that hides the pool's."""
    odds[: state.unseen].fill(1 / state.unseen)
    return _list_cards(pool_cards(state), cards)


@kernel
def reveal(state: State, card: int) -> None:
    """`finish`, with this unseen card next in the pool."""
    for place in range(state.waste, state.stock_size):
        if state.stock[place] == card:
            state.stock[place], state.stock[state.waste] = state.stock[state.waste], card
    finish(state)


@kernel
def _move_card(state: State, move: int) -> None:
    kind, card = KIND[move], CARD[move]
    target = -1
    if kind == UP:
        state.up |= 1 << card
    elif kind == OUT:
        state.out |= 1 << card
    elif kind != ALONE:
        target = state.column_of[ONTO[move]]
    elif 1 << card & TENS and state.open_columns < MAX_COLUMNS:
        target = state.open_columns
        state.open_columns += 1
    else:
        target = 0
        while state.heights[target]:
            target += 1

    if state.in_stock >> card & 1:
        _take_from_waste(state)
        last = 1 << card
        if target >= 0:
            _push(state, target, card)
    else:
        last = _move_run(state, card, target)
    if target < 0:
        state.runs &= ~last
        return
    state.runs |= 1 << card
    state.uncovered |= last
    if kind == ALONE:
        state.heads |= 1 << card
    else:
        state.uncovered ^= 1 << ONTO[move]


@kernel
def _move_run(state: State, card: int, target: int) -> int:
    """Returns the run's last card, as a set. It is left out of `uncovered`."""
    source = state.column_of[card]
    place, height = state.place_of[card], state.heights[source]
    last: int = 1 << state.columns[source, height - 1]
    state.heights[source] = place
    for moved in range(place, height):
        if target >= 0:
            _push(state, target, state.columns[source, moved])
        state.columns[source, moved] = NO_CARD
    state.uncovered ^= last
    state.heads &= ~(1 << card)
    _add_last_run(state, source)
    return last


@kernel
def _survey_columns(state: State) -> None:
    for column in range(state.open_columns):
        _add_last_run(state, column)
        for place in range(state.heights[column]):
            state.place_of[state.columns[column, place]] = place
            state.heads |= (place == 0) << state.columns[column, place]


@kernel
def _add_last_run(state: State, column: int) -> None:
    """Add a column's last card to `uncovered`, and the run that it ends to `runs`."""
    place = state.heights[column] - 1
    if place < 0:
        return
    card = 1 << state.columns[column, place]
    state.uncovered |= card
    while not state.runs & card:  # if it is there already, so is the rest of its run
        state.runs |= card
        place = max(place - 1, 0)
        covered = 1 << state.columns[column, place]
        card = covered if card & guests(covered) else card


@kernel
def _take_from_waste(state: State) -> None:
    state.in_stock &= ~waste_top(state)
    for place in range(state.waste, state.stock_size):
        state.stock[place - 1] = state.stock[place]
    state.waste -= 1
    state.stock_size -= 1
    state.stock[state.stock_size] = NO_CARD


@kernel
def _push(state: State, column: int, card: int) -> None:
    state.columns[column, state.heights[column]] = card
    state.column_of[card], state.place_of[card] = column, state.heights[column]
    state.heights[column] += 1


# ---- The score and the end


@kernel
def settle(state: State) -> None:
    """Score the position, and end the game if it is won, stuck or out of moves."""
    if not state.heads:  # the columns are newly laid out
        _survey_columns(state)
    reachable = waste_top(state) | pool_cards(state) if has_one_pass(state) else state.in_stock
    if not state.quicky and not column_cards(state):
        end(state, CLEARED)
    elif not any_of(movable(state, reachable)):
        end(state, STUCK)
    elif state.limit != NO_LIMIT and state.moves >= state.limit:
        end(state, TIME)
    else:
        state.scores[0] = score(state)


@kernel
def end(state: State, ending: int) -> None:
    if column_cards(state):
        state.ending = ending
    else:
        state.ending, state.winner = CLEARED, 0
    state.scores[0] = score(state)


@kernel
def score(state: State) -> int:
    """The documented score. That of an unfinished game is its photograph's."""
    if state.quicky:
        return int(scores.CARD * count_bits(state.up) - scores.QUICKY_DEDUCTION)
    if state.winner != NOBODY:
        return int(scores.WIN - scores.MARK * state.marks)
    low, high = count_bits(state.up & ~FIVES_AND_HIGHER), count_bits(state.up & FIVES_AND_HIGHER)
    return int(scores.CARD * low + scores.HIGH_CARD * high - scores.MARK * state.marks)


@kernel
def itemise(before: State, after: State, move: int, items: Array) -> None:
    """Any card up, what a high one adds, a mark, and what a win adds to all those."""
    raised, change = after.up & ~before.up, after.scores[0] - before.scores[0]
    items[0] = scores.CARD * count_bits(raised)
    if not after.quicky:
        items[1] = (scores.HIGH_CARD - scores.CARD) * count_bits(raised & FIVES_AND_HIGHER)
    items[2] = -scores.MARK * (after.marks - before.marks)
    items[3] = change - items[0] - items[1] - items[2]


@kernel
def result(state: State, seat: int) -> float:
    """Quicky is played for its score. In patience any win beats any loss, and marks cost."""
    if state.quicky or state.winner == NOBODY:
        return result_unless_won(state, state.marks)
    return 0.25 + 0.75 * _mark_discount(state.marks)


@kernel
def result_unless_won(state: State, marks: int) -> float:
    cards_up: float = count_bits(state.up) / CARDS
    return cards_up if state.quicky else 0.1 * cards_up + 0.01 * _mark_discount(marks)


@kernel
def _mark_discount(marks: int) -> float:
    return 1 / (1 + 2 * marks)


@kernel
def succeeded(state: State, seat: int) -> bool:
    """Nearly every patience can be won somehow, so only a win with no mark counts."""
    return bool(state.winner == seat and not state.marks)


# ---- The deal


@kernel
def lay_out(state: State, deck: Array) -> None:
    """Start a game: the first 15 cards are the columns, shortest first, and the rest the pool."""
    dealt = state.uncovered = state.runs = state.heads = 0
    for column in range(MAX_COLUMNS):
        state.heights[column] = 0
        for place in range(MAX_HEIGHT):
            state.columns[column, place] = NO_CARD
        for _ in range(column + 1 if column < DEALT_COLUMNS else 0):
            _push(state, column, deck[dealt])
            dealt += 1
    state.up = state.out = state.in_stock = state.marks = state.moves = state.waste = 0
    state.shifted, state.idle_passes, state.pass_size = 0, 0, POOL
    for place in range(POOL):
        card = state.stock[place] = deck[dealt + place]
        state.in_stock |= 1 << card
        state.column_of[card] = state.place_of[card] = -1
    state.open_columns, state.stock_size, state.unseen = DEALT_COLUMNS, POOL, POOL
    state.pending, state.ending, state.winner = NOTHING, PLAYING, NOBODY
    settle(state)


@kernel
def gather(state: State, deck: Array) -> None:
    """Pick up a game's cards: foundations, tens taken out, columns, waste and pool."""
    count = _list_cards(state.up, deck)
    count += _list_cards(state.out, deck[count:])
    for column in range(state.open_columns):
        for place in range(state.heights[column]):
            deck[count] = state.columns[column, place]
            count += 1
    for place in range(state.stock_size):
        deck[count + place] = state.stock[place]


@kernel
def deal(state: State, seed: int) -> None:
    """Shuffle and lay out, again if need be until there is a move.

    Elevens starts from the cards of the game that the state holds, if it holds one.
    """
    state.stream = derive(seed, 0)
    deck = scratch(CARDS, np.int8)
    attempt = 0
    while True:
        if state.shuffle == ELEVENS and state.open_columns:
            gather(state, deck)
        else:
            for card in range(CARDS):
                deck[card] = card
            shuffle(deck, derive(state.stream, attempt))
        if state.shuffle == ELEVENS:
            play_elevens(deck, derive(state.stream, attempt + 1))
        lay_out(state, deck)
        if state.ending == PLAYING:
            return
        attempt += 2


@kernel
def resample(state: State, seed: int) -> None:
    state.stream = derive(seed, 0)
    first = state.stock_size - state.unseen
    unseen = state.stock[first : state.stock_size]
    _list_cards(_stock_from(state, first), unseen)  # sorted, to leave no trace of the true order
    shuffle(unseen, state.stream)
