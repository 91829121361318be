// The levels: a network's sensible moves, with lapses.

/** @import * as Api from "./index.js" */
/** @import { Network } from "./opponent_file.js" */
/** @import { State } from "./rules.js" */
import { brief, refuseOpponent } from "./errors.js";
import { END, FILL, FOUR, PAIR, setsAmong } from "./moves.js";
import { argmax, sum } from "./numbers.js";
import { uniform } from "./random.js";
import { afterstate, movePoints, penalties } from "./rules.js";
import { bestMove, moveValues } from "./valuation.js";

/** The share of its moves on which each level has a lapse. @type {typeof Api.LAPSES} */
export const LAPSES = Object.freeze({
  1: 1, 2: 0.86, 3: 0.73, 4: 0.61, 5: 0.49, 6: 0.37, 7: 0.25, 8: 0.15, 9: 0.065, 10: 0,
});
const NAMED_LEVELS = { easy: 3, medium: 6 };

// Win chances this close count as equal, and then a level takes the points. Solo, it is a share of the best.
const MARGIN = 0.01;
const SOLO_MARGIN = 0.02;

/** @type {(level: any) => void} */
export function checkLevel(level) {
  if (Number.isInteger(level) ? level in LAPSES : ["easy", "medium", "expert"].includes(level)) return;
  refuseOpponent(`level must be a whole number from 1 to 10, "easy", "medium" or "expert", not ${brief(level)}`);
}

/**
 * A level's choice among these moves. `stream` is this move's own.
 * @type {(level: Api.Level, network: Network, state: State, moves: number[], stream: bigint) => number}
 */
export function moveAtLevel(level, network, state, moves, stream) {
  if (level === "expert") return bestMove(network, state, moves);
  const lapse = uniform(stream, 0) < LAPSES[typeof level === "number" ? level : NAMED_LEVELS[level]];
  return moves.find((move) => winsAtOnce(state, move)) ?? sensibleMove(network, state, moves, lapse);
}

/** @type {(state: State, move: number) => boolean} */
function winsAtOnce(state, move) {
  let next = afterstate(state, move);
  if (move < FILL && !next.over) next = afterstate(next, END);
  return next.winner === state.seat;
}

/**
 * The best of the moves that look sensible, or in a lapse the worst.
 * @type {(network: Network, state: State, moves: number[], lapse: boolean) => number}
 */
function sensibleMove(network, state, moves, lapse) {
  const endLeavesChores = moves.some((move) => move >= (lapse ? FILL : FOUR) && move < PAIR);
  const sensible = moves.filter((move) => {
    if (move === END && endLeavesChores) return false;
    const next = afterstate(state, move);
    return !next.over && !next.out[state.seat];
  });
  if (!sensible.length) return bestMove(network, state, moves);
  const values = moveValues(network, state, sensible);
  if (!lapse) return bestPaidMove(state, sensible, values);
  const negatedValues = sensible.map((move, n) => -(meanValueOverReplies(network, state, move) ?? values[n]));
  return bestPaidMove(state, sensible, negatedValues);
}

/**
 * Of the moves that are worth nearly the most, the one that pays most or costs least.
 * @type {(state: State, moves: number[], values: number[]) => number}
 */
function bestPaidMove(state, moves, values) {
  const bestValue = Math.max(...values);
  const goodEnough = bestValue - (state.rules.players > 1 ? MARGIN : SOLO_MARGIN * Math.abs(bestValue));
  const points = moves.map((move, n) => {
    if (values[n] < goodEnough) return -Infinity;
    return move === END ? -penalties(state) : movePoints(state, move);
  });
  const mostPoints = Math.max(...points);
  return moves[argmax(values.map((value, n) => (points[n] === mostPoints ? value : -Infinity)))];
}

/**
 * A set's mean value over the sets that it leaves the next player, who may not see the best.
 * @type {(network: Network, state: State, move: number) => number | undefined}
 */
function meanValueOverReplies(network, state, move) {
  if (move >= FILL || !network.features) return undefined;
  const next = afterstate(afterstate(state, move), END);
  const replies = setsAmong(next.table);
  if (!replies.length || next.over || next.seat === state.seat) return undefined;
  return sum(moveValues(network, next, replies, state.seat)) / replies.length;
}
