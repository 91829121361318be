"""The benchmark's tasks. Nothing about one ever changes: an improvement gets a new id."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Task:
    """An env with fixed options, and the scale on which agents are scored in it.

    Attributes:
        env: The name of the env's class, less `Env`.
        game: The game's name.
        rules: Those that are not the usual ones. A list is drawn from for each episode.
        held_out_rules: What takes the place of some of those in an evaluation.
        options: The env's others. It always skips forced moves.
        reference: The agent whose normalised score is 1.
        anchors: The win rates of random useful moves and of that agent, which the scale takes to
            0 and 1. `python -m benchmarks.baselines --anchors` measures them.
    """

    env: str = "ThirteenDuel"
    game: str = "thirteen"
    rules: dict[str, Any] = field(default_factory=dict)
    held_out_rules: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    reference: str
    anchors: tuple[float, float]

    @property
    def env_options(self) -> dict[str, Any]:
        return self.rules | self.options | {"skip_forced": True}

    def normalized(self, win_rate: float) -> float:
        by_chance, by_reference = self.anchors
        return (win_rate - by_chance) / (by_reference - by_chance)


TASKS = {
    "faceup/PatienceOnePass-v1": Task(
        env="Patience",
        game="patience",
        rules={"hard": True, "one_pass": True},
        reference="patience-hard",
        anchors=(0.078, 0.868),
    ),
    "faceup/ThirteenSolo-v1": Task(
        env="Thirteen",
        rules={"players": 1},
        options={"reward": "win"},
        reference="thirteen-solo",
        anchors=(0.001, 0.337),
    ),
    "faceup/ThirteenVsHeuristic-v1": Task(
        options={"opponent": "heuristic"},
        reference="thirteen-duel-2",
        anchors=(0.395, 0.849),
    ),
    "faceup/ThirteenVsExpert-v1": Task(
        options={"opponent": "thirteen-duel-2"},  # by this name, since `expert` may improve
        reference="thirteen-duel-2",
        anchors=(0.143, 0.5),
    ),
    "faceup/ThirteenPoints-v1": Task(
        rules={"winner": "points"},
        options={"opponent": "heuristic"},
        reference="thirteen-points",
        anchors=(0.32, 0.785),
    ),
    "faceup/ThirteenMemory-v1": Task(
        # The shaped reward would tell what is among the discards.
        options={"opponent": "heuristic", "memory": "recent", "reward": "win"},
        reference="thirteen-duel-2",
        anchors=(0.395, 0.849),
    ),
    "faceup/ThirteenAnyRules-v1": Task(
        rules={
            "table_size": [12, 16, 20, 24],
            "winner": ["last", "points"],
            "decks": [1, 2],
            "fill_spaces": ["all", "one"],
            "recall_limit": [0, 2],
            "face_penalty": [0, 20, 60],
        },
        held_out_rules={"table_size": [14, 18, 22], "recall_limit": 1, "face_penalty": 40},
        options={"opponent": "heuristic"},
        reference="mcts:500",
        anchors=(0.326, 0.7),
    ),
}
