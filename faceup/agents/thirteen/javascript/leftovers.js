// What a heap of number cards allows, if all are at hand and only sets are played.
// A heap has at most four cards of a rank. Its index has the counts as digits in base 5, tens last.

import { ACE, NUMBER_RANKS, RANKS, TEN } from "./cards.js";
import { SETS, SET_CARDS, SET_NEEDS, TARGET, holdsSet } from "./moves.js";
import { range, sum } from "./numbers.js";
import { NONE } from "./rules.js";

export const HEAPS = 5 ** TEN;
/** What a card of each rank adds to a heap's index. */
export const PLACE_VALUES = RANKS.map((rank) => (NUMBER_RANKS.includes(rank) ? 5 ** (TEN - rank) : 0));

/** The index of these number cards, or NONE if they are too many for a heap. @type {(counts: number[]) => number} */
export function heapOf(counts) {
  if (NUMBER_RANKS.some((rank) => counts[rank] > 4)) return NONE;
  return sum(NUMBER_RANKS.map((rank) => counts[rank] * PLACE_VALUES[rank]));
}

export const SET_HEAPS = SET_NEEDS.map(heapOf);
/** The sets that a heap can hold. */
export const HEAP_SETS = SETS.filter((set) => SET_HEAPS[set] !== NONE);
const SETS_BY_TOP_CARD = RANKS.map((rank) => HEAP_SETS.filter((set) => SET_CARDS[set][0] === rank));

/** By heap, plus 1, or 0 if it has yet to be worked out. @type {Uint8Array | undefined} */
let mostSetsCache;

/** How many sets a heap can give at best. @type {(heap: number) => number} */
export function mostSets(heap) {
  mostSetsCache ??= new Uint8Array(HEAPS);
  mostSetsCache[heap] ||= 1 + searchMostSets(heap);
  return mostSetsCache[heap] - 1;
}

/** The top card is in one of its sets, or is left over. @type {(heap: number) => number} */
function searchMostSets(heap) {
  const counts = PLACE_VALUES.map((value) => (value ? Math.floor(heap / value) % 5 : 0));
  const limit = Math.floor(sum(counts.map((count, rank) => count * rank)) / TARGET);
  let top = TEN;
  while (top > ACE && !counts[top]) top--;
  let most = 0;
  for (const set of SETS_BY_TOP_CARD[top]) {
    if (most < limit && holdsSet(counts, set)) most = Math.max(most, 1 + mostSets(heap - SET_HEAPS[set]));
  }
  return most < limit ? Math.max(most, mostSets(heap - PLACE_VALUES[top])) : most;
}

// Who makes the last set is a bit for each heap. A word holds the 25 heaps that differ only in nines and tens.
const HEAPS_IN_WORD = 25;

/** Whether, of two who take turns, the first can be sure to make the last set. @type {(heap: number) => boolean} */
export function firstMakesLast(heap) {
  const word = solveHeaps()[Math.floor(heap / HEAPS_IN_WORD)];
  return ((word >> (heap % HEAPS_IN_WORD)) & 1) === 1;
}

/** A number's digits in base 5, as hex digits. @type {(number: number) => number} */
export const digitsInHex = (number) => number && (number % 5) | (digitsInHex((number / 5) | 0) << 4);

/** The bits of a word whose heaps have a set's nines and tens. @type {(needs: number[]) => number} */
function heapsHolding(needs) {
  const bits = range(0, HEAPS_IN_WORD).filter((bit) => bit >= 5 * needs[9] && bit % 5 >= needs[TEN]);
  return sum(bits.map((bit) => 1 << bit));
}

/** How each set leads from a word's heaps to those of an earlier word. */
const WORD_STEPS = HEAP_SETS.map((set) => ({
  needs: digitsInHex(Math.floor(SET_HEAPS[set] / HEAPS_IN_WORD)),
  wordsBack: Math.floor(SET_HEAPS[set] / HEAPS_IN_WORD),
  bitsBack: SET_HEAPS[set] % HEAPS_IN_WORD,
  holders: heapsHolding(SET_NEEDS[set]),
}));

/** @type {Int32Array | undefined} */
let solvedWords;

/** The words that `firstMakesLast` reads, worked out once. @type {() => Int32Array} */
export function solveHeaps() {
  if (solvedWords) return solvedWords;
  // The counts of A to 8 are hex digits, each with a guard bit. A subtraction borrows the bit of a rank that is short.
  const guards = 0x88888888 | 0;
  const wins = new Int32Array(HEAPS / HEAPS_IN_WORD);
  for (let word = 0; word < wins.length; word++) {
    const counts = digitsInHex(word) | guards;
    let bits = 0;
    for (let n = 0; n < WORD_STEPS.length; n++) {
      const { needs, wordsBack, bitsBack, holders } = WORD_STEPS[n];
      if (((counts - needs) & guards) === guards) bits |= (~wins[word - wordsBack] << bitsBack) & holders;
    }
    wins[word] = bits;
  }
  solvedWords = wins;
  return wins;
}
