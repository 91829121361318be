// What a network makes of each move.

/** @import { Network } from "./opponent_file.js" */
/** @import { State } from "./rules.js" */
import { featureLevels } from "./feature_versions.js";
import { argmax, modulo, softmax } from "./numbers.js";
import { observe } from "./observation.js";
import { afterstate } from "./rules.js";

/**
 * The mover's chance of winning after each move, or another seat's; or how much a policy network likes each.
 * @type {(network: Network, state: State, moves: number[], seat?: number) => number[]}
 */
export function moveValues({ features, run }, state, moves, seat = state.seat) {
  if (!features) {
    const logits = run(observe(state));
    return softmax(moves.map((move) => logits[move]));
  }
  return moves.map((move) => {
    const next = afterstate(state, move);
    if (next.over) return +(next.winner === seat);
    const chances = softmax([...run(featureLevels(features, next))]); // of the seats from the next to move, and nobody
    return Math.fround(chances[modulo(seat - next.seat, state.rules.players)]); // Python keeps 32 bits
  });
}

/** @type {(network: Network, state: State, moves: number[]) => number} */
export function bestMove(network, state, moves) {
  return moves.length === 1 ? moves[0] : moves[argmax(moveValues(network, state, moves))];
}
