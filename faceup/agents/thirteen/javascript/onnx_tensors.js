// What an ONNX model is given, and what its answer means.

/** @import { Features } from "./features.js" */
/** @import { Model } from "./onnx_opponent.js" */
/** @import { State } from "./rules.js" */
import { decodeFloat16, encodeFloat16 } from "./bytes.js";
import { OpponentError } from "./errors.js";
import { featureLevels } from "./feature_versions.js";
import { hopefulMoves } from "./lost.js";
import { MOVES } from "./moves.js";
import { argmax, modulo, product, repeat } from "./numbers.js";
import { observationSize, observe } from "./observation.js";
import { afterstate, isLegal, movesOf } from "./rules.js";

/**
 * @typedef {{type: string, dims: readonly number[], data: any}} OnnxTensor
 * @typedef {Record<string, {numbers: number[], dims: readonly number[]}>} Inputs
 */

const GOES_ON = -1; // as the `outcome` of a move

/** @type {(number: number) => bigint} */
const toBigInt = (number) => BigInt(Math.trunc(number));

/** A tensor's data, by its type. @type {Record<string, (numbers: number[]) => ArrayBufferView>} */
export const TENSOR_DATA = {
  bool: (numbers) => Uint8Array.from(numbers, (number) => +(number !== 0)),
  float16: (numbers) => Uint16Array.from(numbers, encodeFloat16),
  float32: (numbers) => Float32Array.from(numbers),
  float64: (numbers) => Float64Array.from(numbers),
  int8: (numbers) => Int8Array.from(numbers),
  int16: (numbers) => Int16Array.from(numbers),
  int32: (numbers) => Int32Array.from(numbers),
  int64: (numbers) => BigInt64Array.from(numbers, toBigInt),
  uint8: (numbers) => Uint8Array.from(numbers),
  uint16: (numbers) => Uint16Array.from(numbers),
  uint32: (numbers) => Uint32Array.from(numbers),
  uint64: (numbers) => BigUint64Array.from(numbers, toBigInt),
};

/** @type {(tensor: OnnxTensor) => number[]} */
export function numbersIn({ type, data }) {
  // Where there is no Float16Array, onnxruntime gives the bits. Its arrays may be of another realm.
  const holdsBits = type === "float16" && data[Symbol.toStringTag] === "Uint16Array";
  return Array.from(data, holdsBits ? decodeFloat16 : Number);
}

/** @type {(features: Features, state: State) => Inputs} */
export function valueInputs(features, state) {
  const { seat, rules } = state;
  const moves = hopefulMoves(state);
  const afterstates = moves.map((move) => afterstate(state, move));
  const dims = [moves.length];
  return {
    actions: { numbers: moves, dims },
    features: {
      numbers: afterstates.flatMap((next) => featureLevels(features, next)),
      dims: [...dims, features.highest.length],
    },
    mover: { numbers: afterstates.map((next) => modulo(seat - next.seat, rules.players)), dims },
    outcome: { numbers: afterstates.map((next) => (next.over ? +(next.winner === seat) : GOES_ON)), dims },
  };
}

/** `previous` is the game at this seat's last move. @type {(model: Model, state: State, previous?: State) => Inputs} */
export function policyInputs({ memory, stateShape }, state, previous) {
  const seen = observe(state).slice(0, observationSize(memory === true));
  if (memory === "recent") {
    const copies = 4 * state.rules.decks;
    const changes = state.discards.map((count, rank) => (count - (previous?.discards[rank] ?? 0)) / copies);
    seen.push(...changes.map((change) => Math.max(change, 0)));
    seen.push(...changes.map((change) => Math.max(-change, 0)));
  }
  /** @type {Inputs} */
  const inputs = {
    observation: { numbers: seen.map(Math.fround), dims: [1, seen.length] }, // 32 bits, as in an env
    action_mask: { numbers: MOVES.map((_, move) => +isLegal(state, move)), dims: [1, MOVES.length] },
  };
  if (stateShape && !previous) inputs.state = { numbers: repeat(0, product(stateShape)), dims: [1, ...stateShape] };
  return inputs;
}

/** The move that a model's action or logits stand for. @type {(answer: OnnxTensor, state: State) => number} */
export function answeredMove(answer, state) {
  const numbers = numbersIn(answer);
  const moves = movesOf(state);
  if (answer.type.startsWith("float") && answer.dims.join() === `1,${MOVES.length}`) {
    const logits = moves.map((move) => numbers[move]);
    if (logits.some(Number.isNaN)) throw new OpponentError("the network gave NaN for a legal move");
    return moves[argmax(logits)];
  }
  if (!answer.type.includes("int") || numbers.length !== 1) {
    const expected = `one whole number, or logits [1,${MOVES.length}]`;
    throw new OpponentError(`the model gave ${answer.type} [${answer.dims}]; expected ${expected}`);
  }
  const [action] = numbers;
  if (!moves.includes(action)) {
    throw new OpponentError(`the model chose the illegal action ${action}; apply \`action_mask\``);
  }
  return action;
}
