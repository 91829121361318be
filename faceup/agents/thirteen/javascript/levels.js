// The levels: the expert's sensible moves, with lapses in which it plays as a beginner does.

/** @import * as Api from "./index.js" */
/** @import { Network } from "./opponent_file.js" */
/** @import { Playout } from "./quick_play.js" */
/** @import { State } from "./rules.js" */
import { brief, refuseOpponent } from "./errors.js";
import { END, FILL, FOUR, PAIR, SET_CARDS, setsAmong } from "./moves.js";
import { argmax } from "./numbers.js";
import { chore, firstLegal, goesOn, judge, outlookFrom, pickForTurn, playStep } from "./quick_play.js";
import { uniform } from "./random.js";
import { NONE, afterstate, copyState, movePoints, penalties } from "./rules.js";
import { bestMove, moveValues } from "./valuation.js";

/** The share of its moves on which each level has a lapse. @type {typeof Api.LAPSES} */
export const LAPSES = Object.freeze({
  1: 1, 2: 0.89, 3: 0.8, 4: 0.69, 5: 0.57, 6: 0.45, 7: 0.32, 8: 0.2, 9: 0.09, 10: 0,
});
const NAMED_LEVELS = { easy: 3, medium: 6 };
const LAPSE_PLAYOUTS = 40;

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
  const win = moves.find((move) => winsAtOnce(state, move) && !(lapse && move < FILL));
  if (win !== undefined) return win;
  let choices = preferring(moves, (move) => looksSensible(state, move));
  if (lapse) choices = seenByABeginner(state, choices);
  if (choices.length === 1) return choices[0];
  if (lapse) return choices[argmax(choices.map((move) => -amongBeginners(state, move)))];
  return bestPaidMove(state, choices, moveValues(network, state, choices));
}

/** The moves that pass a test, or all if none does. @type {(moves: number[], test: (move: number) => boolean) => number[]} */
function preferring(moves, test) {
  const passed = moves.filter(test);
  return passed.length ? passed : moves;
}

/** @type {(state: State, move: number) => boolean} */
function winsAtOnce(state, move) {
  let next = afterstate(state, move);
  if (move < FILL && !next.over) next = afterstate(next, END);
  return next.winner === state.seat;
}

/** Not losing at once, nor ending a turn with a four to take. @type {(state: State, move: number) => boolean} */
function looksSensible(state, move) {
  if (move === END && firstLegal(state, FOUR, PAIR) !== NONE) return false;
  const next = afterstate(state, move);
  return !next.over && !next.out[state.seat];
}

/**
 * A chore, or else all but the sets that have two cards more than the smallest.
 * @type {(state: State, moves: number[]) => number[]}
 */
function seenByABeginner(state, moves) {
  if (moves.includes(chore(state))) return [chore(state)];
  const [smallest] = setsAmong(state.table);
  return preferring(moves, (move) => move >= FILL || SET_CARDS[move].length <= SET_CARDS[smallest].length + 1);
}

/** What a move is worth if every player goes on as a beginner. @type {(start: State, move: number) => number} */
function amongBeginners(start, move) {
  const outlook = outlookFrom(start);
  let total = 0;
  for (const playout = { number: 0, steps: 0 }; playout.number < LAPSE_PLAYOUTS; playout.number++) {
    const state = copyState(start);
    playStep(state, move, playout);
    while (goesOn(state, outlook)) playStep(state, beginnersMove(state, playout), playout);
    total += judge(state, start.seat, outlook);
  }
  return total;
}

/** A chore, or any of the smallest sets. The jokers come last. @type {(state: State, playout: Playout) => number} */
function beginnersMove(state, playout) {
  const move = chore(state);
  if (move !== NONE) return move;
  if (state.setMade) return END;
  const sets = setsAmong(state.table);
  if (!sets.length) return firstLegal(state, PAIR, END);
  const smallest = sets.filter((set) => SET_CARDS[set].length === SET_CARDS[sets[0]].length);
  return smallest[pickForTurn(state, playout, smallest.length)];
}

/**
 * Of the moves that are worth nearly the most, the one that pays most or costs least.
 * @type {(state: State, moves: number[], values: number[]) => number}
 */
function bestPaidMove(state, moves, values) {
  const bestValue = Math.max(...values);
  const goodEnough = bestValue - (state.rules.players > 1 ? MARGIN : SOLO_MARGIN * bestValue);
  const points = moves.map((move, n) => {
    if (values[n] < goodEnough) return -Infinity;
    return move === END ? -penalties(state) : movePoints(state, move);
  });
  const mostPoints = Math.max(...points);
  return moves[argmax(values.map((value, n) => (points[n] === mostPoints ? value : -Infinity)))];
}
