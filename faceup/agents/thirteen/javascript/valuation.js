// What an opponent makes of each move.

/** @import { Network } from "./opponent_file.js" */
/** @import { State } from "./rules.js" */
import { featureLevels } from "./feature_versions.js";
import { unlearntRules } from "./learnt_rules.js";
import { argmax, modulo, repeat, softmax } from "./numbers.js";
import { observe } from "./observation.js";
import { afterstate } from "./rules.js";
import { searchMoves } from "./search.js";

// How much a network's opinion counts in a search, beside 1 for the playouts'.
const WEIGHT = 0.5;
const SOLO_WEIGHT = 2;

/**
 * The mover's chance of winning after each move, or how much a policy network likes each.
 * @type {(network: Network, state: State, moves: number[]) => number[]}
 */
export function moveValues(network, state, moves) {
  if (!searches(network, state.rules)) return networkValues(network, state, moves);
  const weight = weightInSearch(state.rules.players, unlearntRules(network, state.rules).map(({ name }) => name));
  return searchMoves(state, moves, weight ? networkValues(network, state, moves) : repeat(0, moves.length), weight);
}

/** @type {(network: Network, rules: State["rules"]) => boolean} */
export function searches(network, rules) {
  return network.search === "where needed" ? unlearntRules(network, rules).length > 0 : network.search === "always";
}

/**
 * Alone, a network knows much that holds under most rules. With others, one that has not learnt them is worse than none.
 * @type {(players: number, unlearnt: string[]) => number}
 */
function weightInSearch(players, unlearnt) {
  if (players > 1) return unlearnt.length ? 0 : WEIGHT;
  return unlearnt.some((name) => ["players", "decks", "solo_win"].includes(name)) ? 0 : SOLO_WEIGHT;
}

/** @type {(network: Network, state: State, moves: number[]) => number[]} */
function networkValues({ features, run }, state, moves) {
  if (!features) {
    const logits = run(observe(state));
    return softmax(moves.map((move) => logits[move]));
  }
  return moves.map((move) => {
    const next = afterstate(state, move);
    if (next.over) return +(next.winner === state.seat);
    const chances = softmax([...run(featureLevels(features, next))]); // of the seats from the next to move, and nobody
    return Math.fround(chances[modulo(state.seat - next.seat, state.rules.players)]); // Python keeps 32 bits
  });
}

/** @type {(network: Network, state: State, moves: number[]) => number} */
export function bestMove(network, state, moves) {
  return moves.length === 1 ? moves[0] : moves[argmax(moveValues(network, state, moves))];
}
