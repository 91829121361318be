"""What a learner is shown of a game. An env and the agent that it trained share one `View`."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from faceup.agents.features import (
    FEATURES,
    chosen_version,
    describe_moves,
    describe_states,
    feature_versions,
    move_levels,
    move_rows,
)
from faceup.errors import OptionError
from faceup.games import Game, GameArray, GameSpec
from faceup.games.encoding import (
    MEMORIES,
    RECENT,
    Mask,
    Memory,
    checked_mask,
    checked_memory,
    observation_slices,
    observe_states,
    rule_values,
)
from faceup.values import plain, true_or_false

KEYS = ("observation", "action_mask")


@dataclass(frozen=True)
class View:
    """Its fields are the options of an env that bear their names, once they have been checked."""

    spec: GameSpec
    memory: Memory = True
    mask: Mask = "useful"
    show_rules: bool = False
    features_version: int | None = None  # of the move features, if it has those
    keys: tuple[str, ...] = ()  # of the observation and the mask, if they come in a dictionary
    skip_forced: bool = False

    @classmethod
    def checked(
        cls,
        games: Sequence[Game | GameArray],
        *,
        memory: object = True,
        mask: object = "useful",
        show_rules: object = False,
        move_features: object = False,
        mask_in_observation: object = False,
        skip_forced: object = False,
    ) -> Self:
        """The view that a caller's options ask for, of games by the rules of these."""
        spec, keys, version = games[0].spec, _keys(mask_in_observation), None
        memory = checked_memory(memory, spec)
        if (move_features := plain(move_features)) is not False:
            version = chosen_version("move_features", move_features, games)
            keys = keys or KEYS
            if memory is not True:
                raise OptionError(
                    "move features show all that a perfect memory knows; leave out `memory` or "
                    "`move_features`"
                )
        show_rules = true_or_false("show_rules", show_rules)
        skip_forced = true_or_false("skip_forced", skip_forced)
        return cls(spec, memory, checked_mask(mask), show_rules, version, keys, skip_forced)

    @classmethod
    def every(cls, spec: GameSpec) -> Iterator[Self]:
        """Each view that an env of this game may have, with the usual keys and the usual first."""
        for show_rules, memory, keys in itertools.product((False, True), MEMORIES, ((), KEYS)):
            yield cls(spec, memory, "useful", show_rules, None, keys)
        versions = feature_versions(spec.name) if spec.name in FEATURES else {}
        for show_rules, version in itertools.product((False, True), versions):
            yield cls(spec, True, "useful", show_rules, version, KEYS)
            yield cls(spec, True, "legal", show_rules, version, KEYS)

    @cached_property
    def slices(self) -> dict[str, slice]:
        return observation_slices(self.spec, self.memory, self.show_rules)

    @property
    def size(self) -> int:
        """Of the observation."""
        return int(max(at.stop for at in self.slices.values()))

    @cached_property
    def adds(self) -> bool:
        """Whether it has more than the game's kernel `observe` writes, and the mask."""
        return self.memory == RECENT or self.show_rules or bool(self.features_version)

    @property
    def features(self) -> Any:
        """The module of its move features."""
        return feature_versions(self.spec.name)[self.features_version or 0]

    def space(self) -> spaces.Space[Any]:
        """That of one game."""
        seen = spaces.Box(0, 1, (self.size,), np.float32)
        if not self.keys:
            return seen
        moves = len(self.spec.load("game").MOVES)
        mask = spaces.Box(0, 1, (moves,), np.int8)
        parts: dict[str, spaces.Space[Any]] = {self.keys[0]: seen, self.keys[1]: mask}
        if self.features_version:
            rows = move_rows(self.spec.name, self.mask, moves)
            highest = np.tile(move_levels(self.features), (rows, 1))
            parts["features"] = spaces.Box(0, self.features.LEVELS.astype(np.uint8), None, np.uint8)
            parts["move_features"] = spaces.Box(0, highest, None, np.uint8)
        return spaces.Dict(list(parts.items()))  # a list keeps the order

    def of(self, states: np.ndarray, noted: np.ndarray | None = None) -> tuple[Any, np.ndarray]:
        """What each state's mover is shown, and its mask as booleans."""
        observations, masks = observe_states(states, self.memory is True, self.spec, self.mask)
        return self.completed(observations, masks.view(np.int8), states, noted), masks

    def completed(
        self, observations: np.ndarray, masks: np.ndarray, states: np.ndarray, noted: Any
    ) -> Any:
        """All that is shown, given what the kernels wrote and what each seat `noted` last."""
        if self.memory == RECENT:
            recent = self.spec.load("observation").recent(states, noted)
            observations = np.hstack([observations, recent])
        if self.show_rules:
            observations = np.hstack([observations, rule_values(states, self.spec)])
        shown = self.keyed(observations, masks)
        if self.features_version:
            rows = move_rows(self.spec.name, self.mask, masks.shape[1])
            shown["features"] = describe_states(states, self.features)
            shown["move_features"] = describe_moves(states, masks, self.features, rows)
        return shown

    def keyed(self, observation: np.ndarray, mask: np.ndarray) -> Any:
        return {self.keys[0]: observation, self.keys[1]: mask.copy()} if self.keys else observation


def row_of(shown: Any, row: int) -> Any:
    """One game's part of what a batch is shown."""
    if isinstance(shown, dict):
        return {key: array[row] for key, array in shown.items()}
    return shown[row]


def _keys(mask_in_observation: object) -> tuple[str, ...]:
    match plain(mask_in_observation):
        case [str(seen), str(mask)] if seen != mask:
            return seen, mask
        case flag:
            return KEYS if true_or_false("mask_in_observation, if not two keys,", flag) else ()
