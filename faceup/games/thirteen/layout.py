"""Where the cards of 13 lie and which suits they show. The rules need neither; people do."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from faceup.errors import IllegalMoveError
from faceup.games.base import Played
from faceup.games.cards import JOKER, SUITS, Card
from faceup.games.thirteen import OVERDUE, moves, rules
from faceup.games.thirteen.game import Thirteen


@dataclass(frozen=True)
class Space:
    """An empty place."""

    emptied: int  # in this turn


class Layout:
    """The table of a game, row by row, in which every card keeps its place."""

    def __init__(self, game: Thirteen) -> None:
        # Seeded by the board, so that suits repeat and say nothing of the deck.
        self._random = random.Random(bytes(game.board))
        self._suits = {
            rank: self._random.sample(SUITS * game.rules["decks"], 4 * game.rules["decks"])
            for rank in range(1, moves.RANKS)
        }
        self._discards: list[Card] = []
        self.columns = math.ceil(math.sqrt(game.rules["table_size"]))
        self.turn = game.first_turn
        self.places: list[Card | Space] = [self._from_deck(rank) for rank in game.board]
        for age, spaces in enumerate(game.first_spaces):
            self.places += [Space(self.turn - age)] * spaces
        for played in game.history:
            self.show_move(played)

    def turns_left(self, space: Space) -> int:
        """How many more turns may end before the space is overdue: 0 if it is at this one's."""
        return max(0, space.emptied + OVERDUE - self.turn)

    def places_for(self, name: str, picked: Sequence[int] = ()) -> list[int]:
        """The places whose cards a legal move takes: those `picked`, or else the first that do."""
        needed = self._taken_by(moves.NAMES.index(name))
        places = []
        for place in dict.fromkeys(picked) or range(len(self.places)):
            card = self.places[place] if place in range(len(self.places)) else None
            if isinstance(card, Card) and needed[card.rank] > 0:
                needed[card.rank] -= 1
                places.append(place)
        if picked and (len(places) != len(picked) or needed.total()):
            raise IllegalMoveError(f"the cards picked are not those of {name}")
        return places

    def show_move(self, played: Played, picked: Sequence[int] = ()) -> None:
        """Show a move that the game has accepted."""
        taken = self.places_for(played.name, picked)
        for place in taken:
            card, self.places[place] = self.places[place], Space(self.turn)
            if isinstance(card, Card):
                self._discards.append(card)
        if played.name == "end":
            self.turn += 1
        elif played.name == "recall":
            self.places[taken[0]] = self._from_discards(played.ranks[0])
        elif played.name == "fill":
            spaces = [(at.emptied, n) for n, at in enumerate(self.places) if isinstance(at, Space)]
            for (_, place), rank in zip(sorted(spaces), played.ranks, strict=False):
                self.places[place] = self._from_deck(rank)

    def _taken_by(self, action: int) -> Counter[int]:
        if action < moves.SETS:
            return Counter(moves.SET_CARDS[action])
        lying = Counter(card.rank for card in self.places if isinstance(card, Card))
        if moves.FOUR <= action < moves.RECALL:
            face = rules.face_of(action)
            jokers = lying[JOKER] if action >= moves.PAIR else 0
            return Counter({face: min(4, lying[face]), JOKER: jokers})
        return Counter({JOKER: {moves.RECALL: 1, moves.MATCH: 2}.get(action, 0)})

    def _from_deck(self, rank: int) -> Card:
        return Card(JOKER) if rank == JOKER else Card(rank, self._suits[rank].pop())

    def _from_discards(self, rank: int) -> Card:
        seen = [card for card in self._discards if card.rank == rank]
        if not seen:  # a face that `pair` or `rescue` took straight from the deck
            return self._from_deck(rank)
        self._discards.remove(card := self._random.choice(seen))
        return card
