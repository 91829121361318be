"""Going back over a game: what each move was worth, beside the best one."""

from collections.abc import Iterator
from dataclasses import dataclass

from faceup.agents.base import PolicyAgent
from faceup.games import Game, positions
from faceup.games.rng import checked_seed, derive


@dataclass(frozen=True)
class Reviewed:
    """A move that was made. Values are those of `Advice`: in 13, the mover's chance of winning."""

    number: int  # its place in the game's history, from 1
    seat: int
    move: str
    value: float
    best: str  # `move` itself, if none was better
    best_value: float
    exact: bool  # both values are solved, not estimated

    @property
    def loss(self) -> float:
        return self.best_value - self.value


def review(game: Game, opponent: PolicyAgent, seed: int | None = 0) -> list[Reviewed]:
    """Every move so far, judged from what its mover could see and not by how chance fell.

    Args:
        game: A game that has a record.
        opponent: An agent that values moves, such as `expert` or `champion`.
        seed: Decides the samples that it is shown.

    Returns:
        For each move, its `number`, `seat`, `move` and `value`, and the `best` move's.
    """
    return list(review_steps(game, opponent, seed))


def review_steps(game: Game, opponent: PolicyAgent, seed: int | None = 0) -> Iterator[Reviewed]:
    """The same as `review`, a move at a time."""
    seed = checked_seed(seed)
    steps = zip(positions(game), game.history, strict=False)
    for number, (position, played) in enumerate(steps, start=1):
        if played.name not in game.MOVES:  # the clock running out was nobody's choice
            continue
        ranked = opponent.advise(position.sample(derive(seed, number)))
        made = next(advice for advice in ranked if advice.move == played.name)
        best = ranked[0] if ranked[0].value > made.value else made
        exact = made.exact and best.exact
        yield Reviewed(number, played.seat, made.move, made.value, best.move, best.value, exact)
