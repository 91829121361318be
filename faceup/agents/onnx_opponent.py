"""An ONNX model as an opponent: anyone's policy network, or a value network that we exported."""

import json
import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, cast

import numpy as np

from faceup.agents.base import Policy, check_states
from faceup.agents.batch_agent import best_legal, function_policy
from faceup.agents.features import FEATURES, feature_versions
from faceup.agents.onnx_export import value_inputs
from faceup.agents.opponent_file import (
    MAX_OPPONENT_BYTES,
    features_of,
    free_rules_in,
    mismatch,
    require_fit,
    require_rules,
)
from faceup.agents.view import View
from faceup.errors import FaceupError, OpponentError
from faceup.files import StrPath, read_bytes
from faceup.games import GAMES, Game, blank_state, game_at, game_spec, new_game
from faceup.games.encoding import MEMORIES, RECENT, Memory, observation_size, observe_states
from faceup.values import brief

POLICY_INPUTS = {"observation", "action_mask"}
RECURRENT_INPUTS = POLICY_INPUTS | {"state"}
VALUE_INPUTS = {"actions", "features", "mover", "outcome"}
MAX_STATE = 1 << 16


class OnnxFile(Policy):
    """A model that has been checked, and has made a legal move. It runs on one core.

    Attributes:
        game: What its metadata says that it plays, or else the first game whose shapes it has.
        rules: The values that it plays of each rule. With none in its metadata, it plays any.
        free_rules: Those of which it plays any value.
        data: The file's bytes.
        input_types: Each input's dtype, by name.
        outputs: The one with its action or logits, and then any with its next state.
        features_version: For a value network, the features that it reads. Else None.
        memory: For a policy, the observation that it reads.
        initial_state: Zeros, if it has a state.
    """

    batched = True

    def __init__(self, path: StrPath) -> None:
        self.source, self.memory = str(path), cast(Memory, True)
        self.file = self
        self.initial_state: np.ndarray | None = None
        self.features_version: int | None = None
        self.data = read_bytes(path, MAX_OPPONENT_BYTES, "an opponent file")
        try:
            self._read_model()
            played = {name: values[0] for name, values in self.rules.items() if values}
            spec = game_spec(self.game)
            rules = spec.configure({**spec.usual, **played})
            game = new_game(self.game, seed=0, **vars(rules))
            self.policy(game, any_rules=True).act(game.states, np.zeros(1, np.int64))
        except FaceupError as error:
            raise OpponentError(f"can't load {path}: {error}") from None

    def policy(self, game: Game, any_rules: bool = False) -> Policy:
        """Its policy, if the model fits this `game` and, unless `any_rules`, its rules."""
        played = game.name if game.name in self._games else self.game
        require_fit(self.source, played, self.features_version, game)
        if not any_rules:
            require_rules(self.source, played, self.rules, self.free_rules, game)
        if self.initial_state is None and self.memory != RECENT:
            return self
        view = View.checked([game], memory=self.memory)
        policy = function_policy(self._act_on_rows, view, self.initial_state)
        policy.file = self
        return policy

    def mismatch(self, game: Game) -> str | None:
        """How the rules of this `game` differ from those that it names, if they do."""
        return mismatch(game.name, self.rules, self.free_rules, game)

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        states = check_states(states)
        if self.features_version:
            return np.concatenate([self._act_by_value(game_at(state)) for state in states])
        return np.asarray(self._act_on_rows(*observe_states(states, self.memory is True)))

    def _act_by_value(self, game: Game) -> np.ndarray:
        inputs = value_inputs(features_of(self), game)
        legal = np.isin(np.arange(len(game.MOVES)), inputs["actions"])
        return self._actions(self._run(inputs)[0], legal[None])

    def _act_on_rows(self, *arrays: np.ndarray) -> Any:
        """As the function of a `BatchAgent`."""
        pieces, answers = len(arrays[0]) if self._one_at_a_time else 1, []
        for some in zip(*(np.split(array, pieces) for array in arrays), strict=True):
            inputs = dict(zip(("observation", "action_mask", "state"), some, strict=False))
            answer, *states = self._run(inputs)
            answers.append([self._actions(answer, inputs["action_mask"]), *states])
        actions, *states = map(np.concatenate, zip(*answers, strict=True))
        return (actions, *states) if states else actions

    def _actions(self, answer: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """The legal actions that the model's actions or logits stand for."""
        if answer.dtype.kind == "f" and answer.shape == masks.shape:
            return best_legal(answer, masks)
        if answer.dtype.kind not in "iu" or answer.size != len(masks):
            raise OpponentError(
                f"its output `{self.outputs[0]}` is {answer.dtype} {list(answer.shape)}; expected "
                f"whole numbers {[len(masks)]}, or logits {list(masks.shape)}"
            )
        for action, mask in zip(answer.ravel().tolist(), masks, strict=True):
            if not (0 <= action < len(mask) and mask[action]):
                raise OpponentError(f"it chose the illegal action {action}; apply `action_mask`")
        return answer.ravel()

    def _run(self, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        feed = {
            name: array.astype(self.input_types[name], copy=False) for name, array in inputs.items()
        }
        try:
            return list(map(np.asarray, self._session.run(self.outputs, feed)))
        except Exception as error:  # onnxruntime's have no common base
            raise OpponentError(f"the model failed to run: {_in_one_line(error)}") from None

    def _read_model(self) -> None:
        try:
            import onnx
            import onnxruntime  # noqa: F401
        except ImportError:
            raise OpponentError(
                "it needs the onnx extra; run `pip install onnx onnxruntime`"
            ) from None
        try:
            model = onnx.load_model_from_string(self.data)
        except Exception:
            raise OpponentError("it is damaged, or not an ONNX model; copy it again") from None
        if any(getattr(part, "data_location", 0) for part in _parts(model)):
            raise OpponentError(
                "its weights are in another file; export it with external_data=False"
            )
        shapes = {each.name: each.shape for each in self._session.get_inputs()}
        if shapes.keys() not in (POLICY_INPUTS, RECURRENT_INPUTS, VALUE_INPUTS):
            cure = "expected `observation` and `action_mask`, and perhaps `state`"
            if shapes.keys() < RECURRENT_INPUTS:
                cure += ". An exporter drops one that is not used"
            raise OpponentError(f"its inputs are {brief(list(shapes))}; {cure}")
        kinds = {each.name: each.type.tensor_type.elem_type for each in model.graph.input}
        if not all(kinds[name] for name in shapes):
            raise OpponentError("its inputs must be tensors")
        self.input_types = {
            name: onnx.helper.tensor_dtype_to_np_dtype(kinds[name]) for name in shapes
        }
        outputs = [each.name for each in self._session.get_outputs()]
        self.outputs = [_first_of(outputs, "action", "logits") or outputs[0]]
        if "state" in shapes:
            self._match_state(shapes["state"], outputs)
        metadata = {each.key: each.value for each in model.metadata_props}
        self._read_metadata(metadata)
        if shapes.keys() == VALUE_INPUTS:
            self._match_features(metadata)
        else:
            self._match_shapes(shapes["observation"], shapes["action_mask"])
        self.free_rules = free_rules_in(metadata) if self.rules else [*game_spec(self.game).rules]

    def _read_metadata(self, metadata: dict[str, str]) -> None:
        self._games = [game_spec(metadata["game"]).name] if "game" in metadata else list(GAMES)
        try:
            rules = json.loads(metadata.get("rules", "{}")).items()
            self.rules = {name: each if isinstance(each, list) else [each] for name, each in rules}
        except (ValueError, AttributeError, RecursionError):
            raise OpponentError("its `rules` must be a JSON object") from None

    def _match_state(self, shape: list[Any], outputs: list[str]) -> None:
        others = [name for name in outputs if name not in self.outputs]
        if not others or not shape or not all(isinstance(size, int) for size in shape[1:]):
            raise OpponentError(
                "expected its `state` to have a row of a fixed shape for each game, and an output "
                "`next_state` like it"
            )
        if math.prod(shape[1:]) > MAX_STATE:
            raise OpponentError(f"its `state` has more than {MAX_STATE:,} numbers for a game")
        self.outputs.append(_first_of(others, "next_state") or others[-1])
        self.initial_state = np.zeros(shape[1:], self.input_types["state"])

    def _match_features(self, metadata: dict[str, str]) -> None:
        self.game = self._games[0]
        versions = feature_versions(self.game) if self.game in FEATURES else {}
        named = [each for each in versions if str(each) == metadata.get("observation_version")]
        if not named or "game" not in metadata:
            raise OpponentError("its metadata names no features that we have; export it again")
        self.features_version = named[0]

    def _match_shapes(self, observation: list[Any], mask: list[Any]) -> None:
        shapes = {
            (name, memory): (observation_size(blank_state(name), memory), len(GAMES[name].MOVES))
            for name in self._games
            for memory in MEMORIES
        }
        rows = observation[1:], mask[1:]
        fitting = [key for key, (inputs, moves) in shapes.items() if rows == ([inputs], [moves])]
        if not fitting or (isinstance(observation[0], int) and observation[0] != 1):
            expected = dict.fromkeys("[N, {}] and [N, {}]".format(*row) for row in shapes.values())
            raise OpponentError(
                f"its inputs have the shapes {observation} and {mask}; expected "
                f"{', or '.join(expected)}, where N is free or 1"
            )
        self._games, (self.game, self.memory) = [name for name, _ in fitting], fitting[0]
        self._one_at_a_time = 1 in (observation[0], mask[0])

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # its faults come as errors
        try:
            return onnxruntime.InferenceSession(self.data, options, ["CPUExecutionProvider"])
        except Exception as error:
            raise OpponentError(f"onnxruntime refuses it: {_in_one_line(error)}") from None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_session"}


def _first_of(outputs: list[str], *names: str) -> str | None:
    return next((name for name in names if name in outputs), None)


def _parts(message: Any) -> Iterator[Any]:
    """A protobuf message and all those inside it, such as the tensors of a branch."""
    yield message
    for field, value in message.ListFields():
        if field.message_type:
            for inner in [value] if hasattr(value, "ListFields") else value:
                yield from _parts(inner)


def _in_one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:200]
