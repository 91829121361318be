"""The plannable patience, and its one-pass form, quicky."""

from dataclasses import dataclass, replace

from faceup.games.config import Config, rule
from faceup.games.spec import Clock, GameSpec, Metric


@dataclass(frozen=True)
class PatienceConfig(Config):
    """The options of patience and quicky.

    Args:
        hard: Whether a waste card is barred from an empty column.
        limit: The moves allowed, up to 1,000,000, or None for no limit.
        shuffle: `"random"`, or `"elevens"` to gather the last game's cards in pairs.
    """

    hard: bool = rule(False, "no waste card takes an empty column")
    limit: int | None = rule(240, "moves", low=1, high=1_000_000, optional=True, variant=False)
    shuffle: str = rule(
        "random", "how to shuffle", choices=("random", "elevens"), variant=False, header=False
    )


PATIENCE = GameSpec(
    name="patience",
    config=PatienceConfig,
    fixed={"players": 1, "quicky": False},
    clock=Clock(seconds=240, rule="limit"),
    win_or_lose=False,
    game="faceup.games.patience.game:Patience",
    kernels="faceup.games.patience.rules",
    observation="faceup.games.patience.observation",
    potential="faceup.envs.shaping.patience:points",
    agents="faceup.agents.patience.roster:AGENTS",
    features="faceup.agents.patience.features",
    renderer="faceup.envs.render.patience:PatienceRenderer",
    board="faceup.server.boards.patience:PatienceBoard",
    solver="faceup.agents.patience.solver:winnability",
    recipe="patience",
    metrics=(
        Metric(
            "clean_win_rate",
            "clean_interval",
            "Won with no mark",
            lambda states: (states["winner"] == 0) & (states["marks"] == 0),
        ),
        Metric("mean_marks", "marks_interval", "Marks", lambda states: states["marks"]),
    ),
)

QUICKY = replace(
    PATIENCE,
    name="quicky",
    fixed={"players": 1, "quicky": True},
    recipe="quicky",
    metrics=tuple(metric._replace(label=None) for metric in PATIENCE.metrics),  # it has no marks
)
