"""Patience and quicky as text and as a picture, and their help for the terminal."""

from itertools import zip_longest
from typing import ClassVar

from faceup.envs.render import artwork
from faceup.envs.render.artwork import HEIGHT, PAPER
from faceup.envs.render.base import Renderer
from faceup.envs.render.felt import FAINT, GAP, MARGIN, Felt, across
from faceup.envs.render.text import BACK, CELL, FELT, card_cell, paint, space_cell
from faceup.errors import IllegalMoveError
from faceup.games.cards import SUIT_SYMBOLS, Card
from faceup.games.patience import scores
from faceup.games.patience.game import Patience
from faceup.games.tokens import tokenize

_SIZE, _FAN = (608, 592), 22
_MOVES = """\
The pool is the face-down pile, and drawn cards go face up on the waste. A run is a
column's card with all that cover it, each one lower than the last and of its colour.
  5c on 6s      a run or the waste's top, on a card one higher of the SAME colour
  Ah up         to its suit's foundation, from the ace
  5s alone      to an empty column; a ten opens a new one, up to seven
  10d out       an uncovered ten leaves the game
  5c            a card's only move, if it has just one
  draw (d)      turn the pool's next card"""
_PATIENCE = f"""
  flip (f)      turn the waste over when the pool is empty, for one mark
  stop          give up, once the pool is empty
Empty the columns to win: {scores.WIN} less your marks. Stuck, you score {scores.CARD} for each card
up and {scores.HIGH_CARD - scores.CARD} more from 5 on, less your marks."""
_QUICKY = f"""
  stop          end the game, once the pool is empty
The pool is dealt once. You score the cards up, less {scores.QUICKY_DEDUCTION}."""
_HARD = "\nHard: a waste card may not take an empty column."


class PatienceRenderer(Renderer):
    game: Patience

    ENDINGS: ClassVar = {
        "cleared": "Won: the table is clear",
        "stuck": "Stuck: no move is left",
        "time": "Out of time",
    }
    SHORT_FORMS: ClassVar = {"d": "draw", "f": "flip"}

    def lines(self, colour: bool) -> list[str]:
        game = self.game
        waste, columns = game.waste, game.columns
        blank = (" " * CELL, FELT)
        pool = (f"({game.pool_size})".center(CELL), BACK) if game.pool_size else space_cell()
        foundations = [
            card_cell(Card(up, suit), colour)
            if up
            else space_cell(SUIT_SYMBOLS[suit] if colour else suit)
            for suit, up in game.foundations.items()
        ]
        rows = [
            [(label.center(CELL), FELT) for label in ("pool", "waste", "", "up")],
            [pool, card_cell(waste[-1], colour) if waste else space_cell(), blank, *foundations],
            [],
            [card_cell(column[0], colour) if column else space_cell() for column in columns],
        ]
        for covering in zip_longest(*(column[1:] for column in columns)):
            rows.append([card_cell(card, colour) if card else blank for card in covering])
        if colour:
            rows.append([])
        width = len(rows[1])
        lines = [paint(row + [blank] * (width - len(row)), colour) for row in rows]
        for label, cards in (("Under the waste's top", waste[-2::-1]), ("Out", game.tens_out)):
            if cards:
                lines.append(f"{label}: {' '.join(map(str, cards))}")
        return [self._status(), *lines]

    def picture(self) -> Felt:
        game = self.game
        felt, top = Felt(_SIZE), 40
        felt.write(MARGIN, top // 2, self._status(), PAPER)
        if game.tens_out:
            out = " ".join(map(str, game.tens_out))
            felt.write(_SIZE[0] - MARGIN, top // 2, f"out: {out}", anchor="rm")
        felt.pile(game.pool_size, across(0), top)
        felt.lay(artwork.space(FAINT), across(1), top)
        for place, card in enumerate(game.waste[-3:]):
            felt.lay(artwork.front(card), across(1) + place * (_FAN + 6), top)
        for place, (suit, up) in enumerate(game.foundations.items(), start=3):
            picture = artwork.front(Card(up, suit)) if up else artwork.space(FAINT, suit)
            felt.lay(picture, across(place), top)

        heads = top + HEIGHT + 2 * GAP
        for place, column in enumerate(game.columns):
            felt.lay(artwork.space(FAINT), across(place), heads)
            for depth, card in enumerate(column):
                felt.lay(artwork.front(card), across(place), heads + depth * _FAN)
        return felt

    def welcome(self) -> str:
        quicky = self.game.state["quicky"]
        goal = "Score in one pass of the pool" if quicky else "Empty the columns to win"
        return (
            f"{goal}: build suits up from the ace, and columns down by colour.\n"
            "Type a move, such as `5c on 6s` or `draw`, or `help`."
        )

    def help(self) -> str:
        state = self.game.state
        text = _MOVES + (_QUICKY if state["quicky"] else _PATIENCE)
        return text + _HARD if state["hard"] else text

    def meant_by(self, line: str) -> str:
        match tokenize(line):
            case [Card() as card] if f"{card} up" in self.game.MOVES:
                legal = [name for name in self.game.legal_moves() if name.startswith(f"{card} ")]
                if not legal:
                    raise IllegalMoveError(f"{card} has no move")
                if len(legal) > 1:
                    raise IllegalMoveError(f"say which: {', '.join(legal)}")
                return legal[0]
        return super().meant_by(line)

    def _status(self) -> str:
        game = self.game
        rules = game.rules
        title = f"Hard {game.name}" if rules["hard"] else game.name.capitalize()
        limit = f" of {rules['limit']}" if rules["limit"] else ""
        marks = f"   marks {game.marks}" if not game.state["quicky"] else ""
        return f"{title}   score {game.scores[0]}{marks}   moves {game.state['moves']}{limit}"
