// The 110 moves. A move is its index in MOVES: the 97 sets, fewest cards first, and then the rest.

/** @import * as Api from "./index.js" */
import { ACE, JACK, RANK_NAMES, TEN, countByRank } from "./cards.js";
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

/** The face that a `four`, `pair` or `rescue` names. @type {(move: number) => number} */
export const faceOf = (move) => JACK + ((move - FOUR) % 3);

/** @type {(counts: number[], set: number) => boolean} */
export function holdsSet(counts, set) {
  for (const rank of SET_CARDS[set]) {
    if (counts[rank] < SET_NEEDS[set][rank]) return false;
  }
  return true;
}

// The sets that some cards allow are found as bits, in four words of 25.
const WORDS = 4;
const WORD_SIZE = 25;
const COUNTS_OF_A_RANK = 17;
const NO_CARDS = countByRank([]);

/** For each rank and count, the words of the sets that need no more of that rank. */
const SETS_WITHIN = new Int32Array((TEN + 1) * COUNTS_OF_A_RANK * WORDS);
for (const set of SETS) {
  for (let rank = ACE; rank <= TEN; rank++) {
    for (let count = SET_NEEDS[set][rank]; count < COUNTS_OF_A_RANK; count++) {
      SETS_WITHIN[(rank * COUNTS_OF_A_RANK + count) * WORDS + Math.floor(set / WORD_SIZE)] |= 1 << set % WORD_SIZE;
    }
  }
}

/** @type {(counts: number[], taken: number[], word: number) => number} */
function wordOfSets(counts, taken, word) {
  let bits = -1;
  for (let rank = ACE; rank <= TEN && bits; rank++) {
    bits &= SETS_WITHIN[(rank * COUNTS_OF_A_RANK + counts[rank] - taken[rank]) * WORDS + word];
  }
  return bits;
}

/** Whether these cards, less any that are `taken`, hold a set. @type {(counts: number[], taken?: number[]) => boolean} */
export function hasSet(counts, taken = NO_CARDS) {
  for (let word = 0; word < WORDS; word++) {
    if (wordOfSets(counts, taken, word)) return true;
  }
  return false;
}

/** @type {(counts: number[]) => number[]} */
export function setsAmong(counts) {
  const sets = [];
  for (let word = 0; word < WORDS; word++) {
    for (let bits = wordOfSets(counts, NO_CARDS, word); bits; bits &= bits - 1) {
      sets.push(word * WORD_SIZE + 31 - Math.clz32(bits & -bits));
    }
  }
  return sets;
}
