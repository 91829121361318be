// The opponent in an opponent file.

/** @import * as Api from "./index.js" */
import { readBytes } from "./bytes.js";
import { brief, isObject, refuseOpponent } from "./errors.js";
import { solveHeaps } from "./leftovers.js";
import { checkLevel, moveAtLevel } from "./levels.js";
import { hopefulMoves, isProvedLost } from "./lost.js";
import { MOVES } from "./moves.js";
import { readNetwork, readPlayable } from "./opponent_file.js";
import { readPosition } from "./positions.js";
import { derive } from "./random.js";
import { movesOf } from "./rules.js";
import { DEFAULT_LEVEL } from "./settings.js";
import { moveValues, searches } from "./valuation.js";

/** @type {(options: Api.OpponentOptions) => Required<Api.OpponentOptions>} */
function readOptions(options) {
  if (!isObject(options)) refuseOpponent(`expected options such as { level: 5 }, not ${brief(options)}`);
  const { level = DEFAULT_LEVEL, seed = Math.floor(Math.random() * 2 ** 53), ...others } = options;
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) refuseOpponent(`there is no option ${brief(unknown)}; expected level or seed`);
  checkLevel(level);
  if (!Number.isSafeInteger(seed) || seed < 0) {
    refuseOpponent(`seed must be a whole number from 0 up to 2 ** 53, not ${brief(seed)}`);
  }
  return { level, seed };
}

/** @type {typeof Api.loadOpponent} */
export function loadOpponent(bytes, options = {}) {
  const { level, seed } = readOptions(options);
  const network = readNetwork(readBytes(bytes));
  // Tables are worked out now, so that the first move to need one is quick too.
  network.features?.prepare();
  if (searches(network, readPosition({ table: [] }).rules)) solveHeaps();
  let timesAsked = 0;

  return {
    kind: network.kind,
    level,
    choose(position) {
      const state = readPlayable(position, network, network.features);
      timesAsked += 1;
      const moves = network.features ? hopefulMoves(state) : movesOf(state);
      return MOVES[moveAtLevel(level, network, state, moves, derive(BigInt(seed), timesAsked))];
    },
    advise(position) {
      const state = readPlayable(position, network, network.features);
      timesAsked += 1;
      const moves = movesOf(state);
      const hopeful = moves.filter((move) => !(network.features && isProvedLost(state, move)));
      const values = hopeful.length ? moveValues(network, state, hopeful) : [];
      const advice = moves.map((move) => ({ move: MOVES[move], value: values[hopeful.indexOf(move)] ?? 0 }));
      return advice.sort((a, b) => b.value - a.value);
    },
  };
}
