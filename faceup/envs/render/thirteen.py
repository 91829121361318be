"""13 as text and as a picture, and its help for the terminal."""

from itertools import zip_longest
from typing import ClassVar

from faceup.envs.render import artwork
from faceup.envs.render.artwork import GOLD, HEIGHT, PAPER, WIDTH
from faceup.envs.render.base import Renderer, seat_name
from faceup.envs.render.felt import FAINT, GAP, MARGIN, RAIL, Felt, across
from faceup.envs.render.text import CELL, EDGE, WARNING, Span, card_cell, paint, space_cell
from faceup.games.cards import JOKER, TEN, Card
from faceup.games.thirteen import FACES_COST_FROM_TURN, rules
from faceup.games.thirteen.game import Thirteen
from faceup.games.thirteen.layout import Layout, Space
from faceup.games.thirteen.moves import SETS, TARGET

_SIZES = {3: (512, 496), 4: (592, 496), 5: (688, 576)}  # of a picture, by the table's columns
_HELP_WIDTH = 77
_MOVES = {  # each with what it does, and what it pays
    "10 3, 10+2+A": ("a set: number cards that add to 13, an ace as 1", "{set_points}"),
    "fill (f)": ("{fill}", ""),
    "four K": ("four of one face", "J {jack_points}, Q {queen_points}, K {king_points}"),
    "pair K": ("both jokers clear four of a face, even from the deck,", ""),
    "": ("and go back into the deck", "{pair_points} + the face"),
    "rescue K": ("the same with one joker here and one discarded", "{rescue_points} + the face"),
    "recall": ("swap a joker for a random discard", "{recall_points} + the card"),
    "match": ("discard both jokers", "{match_points}"),
}
_HELP = """\
A turn is one set, any other moves before or after it, and `end`.
{moves}
  end (e)       pay {space_penalty} for each space marked -{space_penalty}, \
{face_penalty} for each face from
                turn {faces_from} on, and {joker_penalty} for a lone joker or \
{jokers_penalty} for two
A recalled number card pays {pip_points} a pip. `pair` and `rescue` need an ace that is
not yet discarded. Discards go face down, so remember them."""
_FILLS = {"all": "deal into every empty space", "one": "deal one card, into the oldest space"}
_GOALS = {
    "last": """\
Take turns to make sets that add to 13. The last player able to move wins, as does
one who takes the last card. Points don't decide, but at {bust} you are out.""",
    "points": """\
Take turns to make sets that add to 13. When no move or no card is left, the
highest score wins. Ties count round from the last to move. At {bust} you are out.""",
}
_SOLO_GOALS = {
    "clear": "Clear every card, by sets that add to 13. You lose with no move, or at {bust}.",
    "remainder": """\
Make sets that add to 13, until the deck is empty and only number cards that
total less than 13 are left. You lose with no move, or at {bust}.""",
}


class ThirteenRenderer(Renderer):
    game: Thirteen

    ENDINGS: ClassVar = {
        "cleared": "Won: the table is clear",
        "stuck": "Stuck: no move is left",
        "bust": "Lost: gone bust",
    }
    WINS: ClassVar = {
        "cleared": "took the last card",
        "stuck": "no move is left",
        "bust": "the last one in",
    }
    SHORT_FORMS: ClassVar = {"e": "end", "f": "fill"}
    FACE_DOWN = True

    def lines(self, colour: bool) -> list[str]:
        layout = Layout(self.game)
        table = []
        for first in range(0, len(layout.places), layout.columns):
            row = layout.places[first : first + layout.columns]
            faces = [self._cell(layout, place, colour) for place in row]
            gaps = [(" " * CELL, "")] * (layout.columns - len(row))  # a last row may be short
            if not colour:
                table.append(paint(faces + gaps, colour))
                continue
            top, bottom = (
                [((edge if isinstance(place, Card) else " ") * CELL, EDGE) for place in row]
                for edge in "▄▀"
            )
            table += [paint(spans + gaps, colour) for spans in (top, faces, bottom)]

        gap = [""] if colour else []
        panel = [
            self._turn(),
            f"Deck {self.game.state['deck_size']}, discards {self._discard_count()}",
            f"Uses left: {self._uses_left()}",
            *gap,
            *(
                f"{'>' if to_move else ' '} {name:<15}{score:>5}"
                for name, score, to_move in self._seats()
            ),
        ]
        if target := self._recall_target():
            panel += [*gap, target]
        no_table = " " * (layout.columns * (CELL + 1) + 1)
        return [f"{row or no_table}  {note or ''}" for row, note in zip_longest(table, gap + panel)]

    def picture(self) -> Felt:
        layout = Layout(self.game)
        felt = Felt(_SIZES[layout.columns])
        for number, place in enumerate(layout.places):
            row, column = divmod(number, layout.columns)
            x, y = across(column), MARGIN + row * (HEIGHT + GAP)
            if isinstance(place, Card):
                felt.lay(artwork.front(place), x, y)
            elif self._is_overdue(layout, place):
                felt.lay(artwork.space(GOLD), x, y)
                felt.write(x + WIDTH // 2, y + HEIGHT // 2, self._space_cost(), GOLD, "mm")
            else:
                felt.lay(artwork.space(FAINT), x, y)

        left, right = across(layout.columns) + 2 * GAP, felt.image.width - MARGIN
        piles = {"deck": int(self.game.state["deck_size"]), "discards": self._discard_count()}
        for x, (name, cards) in zip((left, left + WIDTH + 3 * GAP), piles.items(), strict=True):
            felt.pile(cards, x, MARGIN)
            felt.write(x + WIDTH // 2, MARGIN + HEIGHT + 14, name, anchor="mm")
        felt.write(left, 184, self._turn(), PAPER)
        for seat, (name, score, to_move) in enumerate(self._seats()):
            y = 224 + 32 * seat
            if to_move:
                felt.draw.rounded_rectangle((left - 8, y - 14, right + 8, y + 14), 6, RAIL, GOLD)
            felt.write(left, y, name, PAPER)
            felt.write(right, y, str(score), PAPER, "rm")
        felt.write(left, 372, self._recall_target())
        felt.write(left, 414, "Uses left")
        felt.write(left, 436, self._uses_left())
        return felt

    def welcome(self) -> str:
        return f"{self._goal()}\nType a move, such as `10 3`, `fill` or `end`, or `help`."

    def help(self) -> str:
        shared = ", shared by all the players" if self.game.players > 1 else ""
        by_card = self.game.rules["face_points"] == "card"
        house = "\nHouse rule: a face's value is paid for each one removed." if by_card else ""
        uses = f"Uses left in this game{shared}: {self._uses_left()}."
        moves = "\n".join(self._help_line(move, *texts) for move, texts in _MOVES.items())
        return f"{self._goal()}\n{self._filled_in(_HELP, moves=moves)}\n{uses}{house}"

    def outcome(self) -> str:
        game = self.game
        if game.ending == "cleared" and game.state["table"].any():
            return f"Won: the cards left total {rules.pips(game.state)}"
        if game.winner is None or not rules.points_decide(game.state) or game.ending == "bust":
            return super().outcome()
        tied = game.scores.count(max(game.scores)) > 1
        return f"{seat_name(game.winner)} wins: {'on a tie' if tied else 'the highest score'}"

    def moves_face_down(self) -> int:
        """All but this turn and the last round of turns, until the game is over."""
        game = self.game
        ends = [number for number, played in enumerate(game.history, 1) if played.name == "end"]
        return 0 if game.over or len(ends) <= game.players else ends[-game.players - 1]

    def moment(self) -> str:
        return f"Turn {self.game.state['turn']}"

    def points(self, move: str) -> str:
        return super().points(move) + (" and the card" if move == "recall" else "")

    def reason(self, move: str) -> str:
        game, after = self.game, self.game.afterstate(move)
        costs = [label for label, points in game.points(move) if points < 0]
        reasons = [f"pays for {' and '.join(costs)}"] if costs else []
        if after.winner == game.seat:
            reasons.append("wins")
        elif after.scores[game.seat] <= game.rules["bust"]:
            reasons.append(f"goes out at {game.rules['bust']}")
        elif after.over:
            on_points = rules.points_decide(game.state)
            reasons.append("ends the game behind" if on_points else "leaves you no move")
        elif game.players == 1:
            reasons += filter(None, [_why_lost(after)])
        elif move == "end" or game.MOVES.index(move) < SETS:
            if rules.sets_among(after.state["table"]) == (0, 0):
                reasons.append("leaves no set")
            if move == "end":
                reasons += [f"leaves {left}" for left in after.legal_moves() if "four" in left]
        return "; ".join(reasons)

    def _cell(self, layout: Layout, place: Card | Space, colour: bool) -> Span:
        if isinstance(place, Card):
            return card_cell(place, colour)
        overdue = self._is_overdue(layout, place)
        return space_cell(self._space_cost(), WARNING) if overdue else space_cell()

    def _goal(self) -> str:
        if self.game.players > 1:
            return self._filled_in(_GOALS[self.game.rules["winner"]])
        goal = self._filled_in(_SOLO_GOALS[self.game.rules["solo_win"]])
        return goal if rules.remainder_wins(self.game.state) else goal + self._why_recall()

    def _help_line(self, move: str, does: str, pays: str) -> str:
        left, right = f"  {move:<14}{self._filled_in(does)} ", self._filled_in(pays)
        return (left.ljust(_HELP_WIDTH - len(right)) + right).rstrip()

    def _filled_in(self, text: str, **more: str) -> str:
        fill = _FILLS[self.game.rules["fill_spaces"]]
        return text.format(**self.game.rules, faces_from=FACES_COST_FROM_TURN, fill=fill, **more)

    def _space_cost(self) -> str:
        return f"-{self.game.rules['space_penalty']}"

    def _why_recall(self) -> str:
        pips = 4 * sum(range(TEN + 1)) * self.game.rules["decks"]
        totals = _totals(-pips % TARGET, self.game.rules["recall_limit"])
        cure = (
            f"Those that you recall must total {totals}." if totals else "These rules allow none."
        )
        return (
            f"\nAlone you need `recall`: the number cards total {pips}, which sets of 13 "
            f"can't clear.\n{cure}"
        )

    def _seats(self) -> list[tuple[str, int, bool]]:
        """Each seat's name and score, and whether it is to move."""
        game = self.game
        if game.players == 1:
            return [("Score", game.scores[0], False)]
        seats = []
        for seat, score in enumerate(game.scores):
            note = " (out)" if game.state["out"][seat] and seat != game.winner else ""
            seats.append((seat_name(seat) + note, score, seat == game.seat and not game.over))
        return seats

    def _turn(self) -> str:
        game = self.game
        if game.over:
            return "Game over"
        return f"Turn {game.state['turn']}: set {'made' if game.state['set_made'] else 'to make'}"

    def _discard_count(self) -> int:
        return int(self.game.state["discards"].sum())

    def _uses_left(self) -> str:
        return ", ".join(f"{move} {left}" for move, left in self.game.uses_left.items())

    def _recall_target(self) -> str:
        """What a solo player's recalls must still bring. It follows from those made so far."""
        game = self.game
        if game.players > 1 or game.over or rules.remainder_wins(game.state):
            return ""
        if not (short := rules.shortfall(game.state)):
            return "No recall is needed"
        recalls = game.uses_left["recall"] if rules.in_play(game.state, JOKER) else 0
        totals = _totals(short, recalls)
        return f"Recall must bring {totals}" if totals else "The cards can't come out"

    def _is_overdue(self, layout: Layout, space: Space) -> bool:
        """Whether a space would cost points if the turn ended now."""
        game = self.game
        costs = game.state["deck_size"] and game.rules["space_penalty"] and not game.over
        return bool(costs) and layout.turns_left(space) == 0


def _totals(shortfall: int, recalls: int) -> str:
    """What so many recalled cards could total that would make up a shortfall, in words."""
    totals = (shortfall, shortfall + TARGET)
    return " or ".join(str(total) for total in totals if total <= TEN * recalls)


def _why_lost(after: Thirteen) -> str | None:
    from faceup.agents.thirteen.lost import proved_lost, why_lost  # a replay needs no agents

    if why := why_lost(after):
        return f"can't win: {why}"
    return "can't win, whatever it brings" if after.pending and proved_lost(after.state) else None
