"""13: make sets that add to 13, alone or in turns against others."""

from dataclasses import dataclass
from typing import Any

from faceup.games.config import Config, rule
from faceup.games.spec import MAX_SEATS

OVERDUE = 3  # turns until an empty space costs points
FACES_COST_FROM_TURN = 5
PAIR_LIMITS = {1: 2, 2: 4, 3: 6, 4: 10}  # uses in a game, by decks
RECALL_LIMIT = 2  # the usual one, and the highest
LARGEST_TABLE = 25
MOST_POINTS = 10_000
# By players, and then by decks. With these the seats win most nearly alike, when points decide.
FAIR_HEAD_STARTS = {2: (150, 80, 60, 50), 3: (140, 80, 70, 70), 4: (60, 40, 30, 20)}


def _pays(usual: int, help: str) -> Any:
    return rule(usual, help, high=MOST_POINTS, group="Points", words=(f"{{}} for {help}",))


def _costs(usual: int, help: str) -> Any:
    return rule(usual, help, high=MOST_POINTS, group="Penalties", words=(f"{{}} off for {help}",))


@dataclass(frozen=True)
class ThirteenConfig(Config):
    """The size of a game of 13, and its house rules. Each field below declares one."""

    players: int = rule(1, "seats", low=1, high=MAX_SEATS, size=True)
    decks: int = rule(1, "packs of 52", low=1, high=len(PAIR_LIMITS), size=True)
    pair_limit: int | None = rule(None, "uses of `pair` in a game", high=99, optional=True)
    face_points: str = rule(
        "set",
        "faces pay by the `set` or the `card`",
        choices=("set", "card"),
        words=("faces pay by the four", "faces pay by the card"),
    )
    winner: str = rule(
        "last",
        "who wins: the `last` to move, or the most `points`",
        choices=("last", "points"),
        words=("the last to move wins", "most points win"),
        major=True,
        field="by_points",
    )
    table_size: int = rule(
        16, "places on the table", low=9, high=LARGEST_TABLE, words=("a table of {} cards",)
    )
    fill_spaces: str = rule(
        "all",
        "a `fill` deals into `all` or `one`",
        choices=("all", "one"),
        words=("a fill deals into every space", "a fill deals one card"),
    )
    rescue_reshuffles: bool = rule(True, "the first of two rescues returns the jokers to the deck")
    recall_limit: int = rule(RECALL_LIMIT, "uses of `recall` in a game", high=RECALL_LIMIT)
    head_start: int = rule(
        0,
        "each seat's start over the seat before it, in points",
        high=1000,
        words=("a head start of {}",),
    )
    solo_win: str = rule(
        "clear",
        "solo must `clear` every card, or may leave a `remainder` under 13",
        choices=("clear", "remainder"),
        words=("solo must clear every card", "a remainder under 13 wins"),
    )

    set_points: int = _pays(130, "a set")
    jack_points: int = _pays(120, "jacks")
    queen_points: int = _pays(160, "queens")
    king_points: int = _pays(200, "kings")
    pair_points: int = _pays(300, "`pair`, on top of its faces")
    rescue_points: int = _pays(160, "`rescue`, on top of its faces")
    recall_points: int = _pays(125, "`recall`, on top of its card")
    pip_points: int = _pays(10, "each pip of a recalled number card")
    match_points: int = _pays(250, "`match`")

    space_penalty: int = _costs(10, "each overdue space")
    face_penalty: int = _costs(20, "each face on the table")
    joker_penalty: int = _costs(50, "one joker on the table")
    jokers_penalty: int = _costs(5, "both jokers on the table")
    bust: int = rule(
        -500,
        "the score at which a player is out",
        low=-1_000_000,
        high=-1,
        group="Penalties",
        words=("bust at {}",),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pair_limit is None:
            object.__setattr__(self, "pair_limit", PAIR_LIMITS[self.decks])

    def moot_rules(self) -> set[str]:
        """The rules on which good play doesn't depend, given the others.

        Unless points decide, they only put off going bust. A set's are paid every turn, so they
        count; the others are too rare to. A head start is only a score, which every player sees.
        """
        moot = {"head_start", "winner" if self.players == 1 else "solo_win"}
        if self.decks == 1:
            moot.add("rescue_reshuffles")
        if self.players == 1 or self.winner == "last":
            moot |= {name for name in vars(self) if name.endswith("_points")} - {"set_points"}
        return moot

    def foregone_figures(self) -> set[str]:
        """The uses of a move that is barred, and the top score's wins when points decide."""
        fixed = {
            "pair": self.pair_limit == 0,
            "recall": self.recall_limit == 0,
            "top_score_wins": self.winner == "points",
        }
        return {figure for figure in fixed if fixed[figure]}

    def recommended_rules(self) -> dict[str, Any]:
        """The house rules that make the best game for these players and decks."""
        if self.players == 1:
            smaller = {"table_size": 14} if self.decks == 1 else {}  # or nearly every game is won
            return {"solo_win": "remainder", **smaller}
        return {"winner": "points", "head_start": FAIR_HEAD_STARTS[self.players][self.decks - 1]}
