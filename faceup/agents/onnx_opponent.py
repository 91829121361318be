"""An ONNX model as an opponent. It takes `observation` and `action_mask`, and runs on one core."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from faceup.agents.base import Policy, check_states
from faceup.agents.batch_agent import FunctionPolicy, best_legal
from faceup.agents.features import candidates
from faceup.agents.opponent_file import MAX_OPPONENT_BYTES, require_rules
from faceup.errors import FaceupError, OpponentError
from faceup.files import StrPath, read_bytes
from faceup.games import GAMES, Game, blank_state, game_spec, new_game
from faceup.games.encoding import observation_size, observe_states
from faceup.games.kernels import listed
from faceup.values import brief

INPUTS = ("observation", "action_mask")


class OnnxFile:
    """A model that has been checked, and has made a legal move.

    Attributes:
        game: What its metadata says that it plays, or else the first game whose shapes it has.
        rules: The values that it plays of each rule, if its metadata has them.
    """

    def __init__(self, path: StrPath) -> None:
        self.source = str(path)
        self._data = read_bytes(path, MAX_OPPONENT_BYTES, "an opponent file")
        try:
            self._read()
            game = new_game(self.game, seed=0, **self._some_rules())
            OnnxPolicy(self).act(game.states, np.zeros(1, np.int64))
        except FaceupError as error:
            raise OpponentError(f"can't load {path}: {error}") from None

    def policy(self, game: Game) -> Policy:
        """The policy, if the model fits this game and these rules."""
        played = game.name if game.name in self._games else self.game
        require_rules(self.source, played, self.rules, [], game)
        return OnnxPolicy(self)

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        if self._one_at_a_time and len(masks) > 1:
            rows = zip(observations[:, None], masks[:, None], strict=True)
            return np.concatenate([self.act(*row) for row in rows])
        arrays = zip(INPUTS, (observations, masks), strict=True)
        feed = {name: array.astype(self._types[name], copy=False) for name, array in arrays}
        try:
            answer = np.asarray(self._session.run([self._output], feed)[0])
        except Exception as error:  # onnxruntime's have no common base
            raise OpponentError(f"the model failed to run: {_line(error)}") from None
        if answer.dtype.kind == "f" and answer.shape == masks.shape:
            return best_legal(answer, masks)
        if answer.dtype.kind not in "iu" or answer.size != len(masks):
            raise OpponentError(
                f"its output `{self._output}` is {answer.dtype} {list(answer.shape)}; expected "
                f"whole numbers {[len(masks)]}, or logits {list(masks.shape)}"
            )
        for action, mask in zip(answer.ravel().tolist(), masks, strict=True):
            if not (0 <= action < len(mask) and mask[action]):
                raise OpponentError(f"it chose the illegal action {action}; apply `action_mask`")
        return answer.ravel()

    def _read(self) -> None:
        try:
            import onnx
            import onnxruntime  # noqa: F401
        except ImportError:
            raise OpponentError(
                "it needs the onnx extra; run `pip install onnx onnxruntime`"
            ) from None
        try:
            model = onnx.load_model_from_string(self._data)
        except Exception:
            raise OpponentError("it is damaged, or not an ONNX model; copy it again") from None
        if any(getattr(part, "data_location", 0) for part in _parts(model)):
            raise OpponentError(
                "its weights are in another file; export it with external_data=False"
            )
        inputs = {each.name: each for each in self._session.get_inputs()}
        if inputs.keys() != set(INPUTS):
            raise OpponentError(
                f"its inputs are {brief(list(inputs))}; expected `observation` and `action_mask`"
                + ", and an exporter drops one that is not used" * (inputs.keys() < set(INPUTS))
            )
        kinds = {each.name: each.type.tensor_type.elem_type for each in model.graph.input}
        if not all(kinds[name] for name in INPUTS):
            raise OpponentError("its inputs must be tensors")
        self._types = {name: onnx.helper.tensor_dtype_to_np_dtype(kinds[name]) for name in INPUTS}
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = next((name for name in ("action", "logits") if name in outputs), outputs[0])
        self._read_metadata({each.key: each.value for each in model.metadata_props})
        self._match_shapes(*(inputs[name].shape for name in INPUTS))

    def _read_metadata(self, metadata: dict[str, str]) -> None:
        self._games = [game_spec(metadata["game"]).name] if "game" in metadata else list(GAMES)
        try:
            rules = json.loads(metadata.get("rules", "{}")).items()
            self.rules = {name: each if isinstance(each, list) else [each] for name, each in rules}
            architecture = json.loads(metadata.get("architecture", "{}"))
            self.candidates_only = architecture.get("candidates_only") is True
        except (ValueError, AttributeError, RecursionError):
            raise OpponentError("its `rules` and `architecture` must be JSON objects") from None

    def _match_shapes(self, observation: list[Any], mask: list[Any]) -> None:
        shapes = {
            (name, memory): [
                [observation_size(blank_state(name), memory)],
                [len(GAMES[name].MOVES)],
            ]
            for name in self._games
            for memory in (True, False)
        }
        fitting = [key for key, shape in shapes.items() if shape == [observation[1:], mask[1:]]]
        if not fitting or (isinstance(observation[0], int) and observation[0] != 1):
            wanted = dict.fromkeys(
                f"[N, {one[0]}] and [N, {other[0]}]" for one, other in shapes.values()
            )
            raise OpponentError(
                f"its inputs have the shapes {observation} and {mask}; expected "
                f"{', or '.join(wanted)}, where N is free or 1"
            )
        self._games, (self.game, self.memory) = [name for name, _ in fitting], fitting[0]
        self._one_at_a_time = 1 in (observation[0], mask[0])

    def _some_rules(self) -> dict[str, Any]:
        chosen = {name: values[0] for name, values in self.rules.items() if values}
        return vars(game_spec(self.game).configure({**game_spec(self.game).usual, **chosen}))

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # its faults come as errors
        try:
            return onnxruntime.InferenceSession(self._data, options, ["CPUExecutionProvider"])
        except Exception as error:
            raise OpponentError(f"onnxruntime refuses it: {_line(error)}") from None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_session"}


class OnnxPolicy(FunctionPolicy):
    def __init__(self, file: OnnxFile) -> None:
        super().__init__(file.act, file.memory)
        self._file = file

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        observations, masks = observe_states(check_states(states), self._file.memory)
        for row, state in enumerate(states if self._file.candidates_only else ()):
            masks[row] = False
            masks[row, listed(candidates, state)] = True
        return self._file.act(observations, masks)


def _parts(message: Any) -> Iterator[Any]:
    """A protobuf message and all those inside it, such as the tensors of a branch."""
    yield message
    for field, value in message.ListFields():
        if field.message_type:
            for inner in [value] if hasattr(value, "ListFields") else value:
                yield from _parts(inner)


def _line(error: Exception) -> str:
    return " ".join(str(error).split())[:200]
