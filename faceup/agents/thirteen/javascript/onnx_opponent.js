// An ONNX model as the opponent, run by the caller's onnxruntime.

/** @import * as Api from "./index.js" */
/** @import { OnnxTensor } from "./onnx_tensors.js" */
/** @import { PlayedRules } from "./opponent_file.js" */
/** @import { State } from "./rules.js" */
import { crc32, readBytes } from "./bytes.js";
import { ACE, JOKER } from "./cards.js";
import { OpponentError, brief, refuseOpponent } from "./errors.js";
import { FEATURE_VERSIONS } from "./feature_versions.js";
import { END, MOVES, RECALL } from "./moves.js";
import { sum } from "./numbers.js";
import { TENSOR_DATA, answeredMove, numbersIn, policyInputs, valueInputs } from "./onnx_tensors.js";
import { readPlayable } from "./opponent_file.js";
import { NONE, afterstate } from "./rules.js";
import { EXPORTED_MODEL } from "./settings.js";

/**
 * What faceup found when it checked the model.
 * @typedef {object} Model
 * @property {string} checksum The CRC-32 of the file.
 * @property {PlayedRules["rules"]} rules
 * @property {PlayedRules["freeRules"]} freeRules
 * @property {Record<string, string>} inputs The type of each.
 * @property {string[]} outputs The one with its action or logits, and then any with its next state.
 * @property {number | null} features Their version, for a value network.
 * @property {boolean | "recent"} memory Which observation a policy reads.
 * @property {number[] | null} stateShape For one game.
 */

/**
 * What is kept of a seat's last move.
 * @typedef {{state: State, move: number, hiddenState: unknown}} Memory
 */

/** @type {(options: Api.OnnxOptions) => Api.OnnxOptions["runtime"]} */
function readRuntime(options) {
  const { runtime, level = "expert", ...others } = options ?? {};
  if (!runtime?.InferenceSession || !runtime.Tensor) {
    const cure = 'after `import * as runtime from "onnxruntime-web"`, give the options { runtime }';
    refuseOpponent(`an ONNX model needs a runtime; ${cure}`);
  }
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) refuseOpponent(`there is no option ${brief(unknown)}; expected runtime or level`);
  if (level !== "expert") {
    refuseOpponent(`an ONNX model has no level ${brief(level)}; leave \`level\` out, and it plays its own moves`);
  }
  return runtime;
}

/** @type {(cause: string) => (error: any) => never} */
const rethrowAs = (cause) => (error) => {
  throw new OpponentError(`${cause}: ${error?.message ?? error}`, { cause: error });
};

/** Whether a seat's next move can be in this state. @type {(last: Memory, state: State) => boolean} */
function comesNext(last, state) {
  const expected = afterstate(last.state, last.move);
  if (expected.over || state.setMade !== expected.setMade) return false;
  if (last.move === END && state.rules.players > 1) {
    const turnsSince = state.turn - last.state.turn;
    const recalled = expected.discards.map((count, rank) => Math.max(count - state.discards[rank], 0)).slice(ACE);
    const recalls = state.used.recall - expected.used.recall;
    return turnsSince > 0 && turnsSince <= state.rules.players && sum(recalled) <= recalls;
  }
  if (last.move === RECALL) expected.table[JOKER] -= 1;
  const arrived = state.table.map((count, rank) => count - expected.table[rank]);
  if (state.turn !== expected.turn || Math.min(...arrived) < 0) return false;
  return expected.pending === NONE ? sum(arrived) === 0 : sum(arrived) > 0;
}

/** @type {typeof Api.loadOnnxOpponent} */
export async function loadOnnxOpponent(bytes, options) {
  const model = EXPORTED_MODEL
    ?? refuseOpponent("this module was not exported from an ONNX model; use loadOpponent, or export the model");
  const runtime = readRuntime(options);
  const file = readBytes(bytes);
  if (crc32([file]) !== model.checksum) {
    const cure = "copy it again, or export your model again";
    refuseOpponent(`it is damaged, or is not the opponent.onnx that came with this module; ${cure}`);
  }
  const session = await runtime.InferenceSession.create(file)
    .catch(rethrowAs("can't load the opponent: onnxruntime failed"));
  const features = model.features === null ? undefined : FEATURE_VERSIONS[model.features];
  features?.prepare();
  const remembers = model.stateShape !== null || model.memory === "recent";

  /** By seat. @type {Map<number, Memory>} */
  const memories = new Map();
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();
  /** @type {Promise<void> | undefined} */
  let released;

  /** A move builds on the last, so jobs run in the order asked. @type {<T>(job: () => T | Promise<T>) => Promise<T>} */
  function enqueue(job) {
    const result = queue.then(job);
    queue = result.catch(() => {}); // its caller gets the error
    return result;
  }

  /** @type {(input: string, numbers: number[], dims: readonly number[]) => unknown} */
  function tensorFor(input, numbers, dims) {
    const type = model.inputs[input];
    return new runtime.Tensor(type, TENSOR_DATA[type](numbers), dims);
  }

  /** @type {(output: OnnxTensor) => unknown} */
  function asStateInput(output) {
    return output.type === model.inputs.state ? output : tensorFor("state", numbersIn(output), output.dims);
  }

  /** @type {(state: State) => Promise<number>} */
  async function chooseMove(state) {
    const last = memories.get(state.seat);
    if (last && JSON.stringify(last.state) === JSON.stringify(state)) return last.move;
    if (last && !comesNext(last, state)) {
      throw new OpponentError(
        `this opponent remembers playing ${MOVES[last.move]} in turn ${last.state.turn}, and this position does not `
        + "come next; ask it for each of its seat's moves, and for another game call newGame() first",
      );
    }
    if (remembers && !last && (state.turn > state.rules.players || state.setMade)) {
      throw new OpponentError("this opponent needs the game so far; ask it for each of its seat's moves from the deal");
    }
    const inputs = features ? valueInputs(features, state) : policyInputs(model, state, last?.state);
    const feeds = Object.fromEntries(
      Object.entries(inputs).map(([name, { numbers, dims }]) => [name, tensorFor(name, numbers, dims)]),
    );
    if (last?.hiddenState) feeds.state = last.hiddenState;
    const outputs = await session.run(feeds, model.outputs).catch(rethrowAs("the model failed to run"));
    const [answer, nextState] = model.outputs.map((name) => outputs[name]);
    const move = answeredMove(answer, state);
    if (remembers) memories.set(state.seat, { state, move, hiddenState: nextState && asStateInput(nextState) });
    return move;
  }

  return {
    kind: "onnx",
    level: "expert",
    async choose(position) {
      if (released) throw new OpponentError("this opponent has been released; load it again");
      const state = readPlayable(position, model, features); // now, since the caller may change it while it waits
      return MOVES[await enqueue(() => chooseMove(state))];
    },
    newGame() {
      enqueue(() => memories.clear());
    },
    release() {
      released ??= enqueue(() => session.release());
      return released;
    },
  };
}
