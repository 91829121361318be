from faceup.agents import Advice, Policy, PolicyAgent
from faceup.agents.review import Reviewed, review
from tests.games.positions import patience, thirteen

BOARD = "* * K K Q 10 3 9 4 8 5 7 6 A 2 J"


class Opinions(Policy):
    """Values each move from a table, and keeps the positions that it is shown."""

    def __init__(self, values, solved=()):
        self.values, self.solved, self.shown = values, solved, []

    def act(self, states, seeds):
        raise NotImplementedError

    def advise(self, game, seed):
        self.shown.append(game)
        moves = game.legal_moves()
        return [Advice(move, self.values.get(move, 0.25), move in self.solved) for move in moves]


def reviewed(game, policy):
    return review(game, PolicyAgent("opinions", lambda game: policy))


def test_each_move_is_set_beside_the_best_one_of_its_position():
    game = thirteen(BOARD, "9+4, fill 8 8, end, 10+3", players=2)
    moves = reviewed(game, Opinions({"10+3": 0.75, "fill": 0.5}, solved=["9+4", "fill"]))
    assert moves == [
        Reviewed(1, 0, "9+4", 0.25, "10+3", 0.75, exact=False),
        Reviewed(2, 0, "fill", 0.5, "fill", 0.5, exact=True),
        Reviewed(3, 0, "end", 0.25, "end", 0.25, exact=False),
        Reviewed(4, 1, "10+3", 0.75, "10+3", 0.75, exact=False),
    ]
    assert [move.loss for move in moves] == [0.5, 0, 0, 0]


def test_the_reviewer_never_sees_the_pools_order_and_does_not_judge_the_clock():
    columns, shown = "6s | 4c 2s | 8c 8s 9s | 3s 10s 5h 4s | 7s As 5s 6h 7h", []
    for pool in ("5c Ah 2h", "5c 2h Ah"):
        policy = Opinions({})
        moves = reviewed(patience(columns, pool, "draw, 5c on 6s, time"), policy)
        assert [move.move for move in moves] == ["draw", "5c on 6s"]
        shown.append([position.record() for position in policy.shown])
    assert shown[0] == shown[1]
