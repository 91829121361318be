"""What `faceup play` tells a player about the game."""

from faceup.games import Game
from faceup.games.thirteen.moves import TARGET

_THIRTEEN = """\
A turn is one set, any other moves before or after it, and `end`.
  10 3, 10+2+A  a set: number cards that add to 13, an ace as 1           130
  fill (f)      deal into every empty space
  four K        four of one face                          J 120, Q 160, K 200
  pair K        both jokers clear four of a face, even from the deck,
                and go back into the deck                      300 + the face
  rescue K      the same with one joker here and one discarded 160 + the face
  recall        swap a joker for a random discard              125 + the card
  match         discard both jokers                                       250
  end (e)       pay 10 for each space marked -10, 20 for each face from
                turn 5 on, and 50 for a lone joker or 5 for two
Take the last card to win. With no legal move, or at -500, you are out."""

_PATIENCE = """\
  5c on 6s      a run or the waste's top, on a card one higher of the SAME colour
  Ah up         to its suit's foundation, from the ace
  5s alone      to an empty column; a ten opens a new one, up to seven
  10d out       an uncovered ten leaves the game
  5c            a card's only move, if it has just one
  draw (d)      turn the pool's next card"""

_ENDS = {
    "patience": """
  flip (f)      turn the waste over when the pool is empty, for one mark
  stop          give up, once the pool is empty
Empty the columns to win: 40 less your marks. Stuck, you score 1 for each card
up and 1 more from 5 on, less your marks.""",
    "quicky": """
  stop          end the game, once the pool is empty
The pool is dealt once. You score the cards up, less 1.""",
}
_HARD = "\nHard: a waste card may not take an empty column."
_COMMANDS = "\nAlso: moves, hint, table, save [FILE], help, quit."


def help_text(game: Game) -> str:
    if game.name == "thirteen":
        return _THIRTEEN + _why_recall_matters(game) + _COMMANDS
    return _PATIENCE + _ENDS[game.name] + (_HARD if game.rules["hard"] else "") + _COMMANDS


def welcome(game: Game) -> str:
    example = "`10 3`, `fill` or `end`" if game.name == "thirteen" else "`5c on 6s` or `draw`"
    return f"Type a move, such as {example}, or `help`.{_why_recall_matters(game)}"


def _why_recall_matters(game: Game) -> str:
    if game.name != "thirteen" or game.players > 1:
        return ""
    pips = 220 * game.rules["decks"]
    short = -pips % TARGET
    return (
        f"\nAlone you need `recall`: the number cards total {pips}, which sets of 13 can't clear."
        f"\nThose that your two recalls bring back must total {short} or {short + TARGET}."
    )
