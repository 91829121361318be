// The 110 moves. A move is its index in MOVES: the 97 sets, fewest cards first, and then the rest.

/** @import * as Api from "./index.js" */
import { JACK, RANK_NAMES, TEN, countByRank } from "./cards.js";
import { range } from "./numbers.js";

export const TARGET = 13;

/** Every way to make a total, each highest card first. @type {(total: number, highest: number) => number[][]} */
function sumsTo(total, highest) {
  if (total === 0) return [[]];
  const firsts = range(1, Math.min(total, highest) + 1).reverse();
  return firsts.flatMap((first) => sumsTo(total - first, first).map((rest) => [first, ...rest]));
}

export const SET_CARDS = sumsTo(TARGET, TEN).sort((a, b) => a.length - b.length);
/** `SET_NEEDS[set][rank]` cards of a rank are in a set. */
export const SET_NEEDS = SET_CARDS.map(countByRank);
export const SETS = range(0, SET_CARDS.length);

export const FILL = SETS.length;
export const FOUR = FILL + 1; // each of these three is followed by its queen and king
export const PAIR = FOUR + 3;
export const RESCUE = PAIR + 3;
export const RECALL = RESCUE + 3;
export const MATCH = RECALL + 1;
export const END = MATCH + 1;

/** @type {typeof Api.MOVES} */
export const MOVES = Object.freeze([
  ...SET_CARDS.map((ranks) => ranks.map((rank) => RANK_NAMES[rank]).join("+")),
  "fill",
  ...["four", "pair", "rescue"].flatMap((verb) => ["J", "Q", "K"].map((face) => `${verb} ${face}`)),
  "recall",
  "match",
  "end",
]);
export const EVERY_MOVE = range(0, MOVES.length);

/** The face that a `four`, `pair` or `rescue` names. @type {(move: number) => number} */
export const faceOf = (move) => JACK + ((move - FOUR) % 3);

/** @type {(counts: number[], set: number) => boolean} */
export function holdsSet(counts, set) {
  for (const rank of SET_CARDS[set]) {
    if (counts[rank] < SET_NEEDS[set][rank]) return false;
  }
  return true;
}

/** @type {(counts: number[]) => number[]} */
export const setsAmong = (counts) => SETS.filter((set) => holdsSet(counts, set));
