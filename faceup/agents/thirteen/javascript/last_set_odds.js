// The odds of making the last set, if only some of a heap's cards are at hand in each turn.

import { NUMBER_RANKS, TEN } from "./cards.js";
import { HEAPS, HEAP_SETS, SET_HEAPS, digitsInHex } from "./leftovers.js";
import { SET_NEEDS } from "./moves.js";
import { arrangements, range, sum } from "./numbers.js";

const CARDS_AT_HAND = 12;
const LARGEST_HEAP = 40;
const CERTAIN = 65535; // as a chance

/** Of two chances in 65,536ths. @type {(one: number, other: number) => number} */
const multiplyChances = (one, other) => Math.imul(one, other) >>> 16;

/**
 * The chance that at least `needed` of a rank's `copies` are at hand.
 * @type {(heapSize: number, copies: number, needed: number) => number}
 */
function chanceOfEnough(heapSize, copies, needed) {
  const cards = Math.max(heapSize, CARDS_AT_HAND);
  const ways = range(needed, copies + 1).map((shown) => {
    const choices = arrangements(copies, shown) / arrangements(shown, shown);
    return choices * CARDS_AT_HAND ** shown * (cards - CARDS_AT_HAND) ** (copies - shown);
  });
  return Math.floor((CERTAIN * sum(ways)) / cards ** copies);
}

/** `chanceOfEnough`, at 25 × heapSize + 5 × copies + needed. */
const CHANCES_OF_ENOUGH = Uint16Array.from(range(0, 25 * (LARGEST_HEAP + 1)), (index) => {
  return chanceOfEnough(Math.floor(index / 25), Math.floor(index / 5) % 5, index % 5);
});

// A heap is read in halves: the low ranks, A to 5, and the high. In each the counts are hex digits with a guard bit,
// so that one subtraction compares them all with a set's.
const HALF_HEAPS = 5 ** 5;
const HALF_GUARDS = 0x88888;
const HALF_COUNTS = Int32Array.from(range(0, HALF_HEAPS), digitsInHex);
const HALF_SIZES = Uint8Array.from(range(0, HALF_HEAPS), (half) => sum([...half.toString(5)].map(Number)));

/** Four ranks: a set's own, and then others, of which it needs none. @type {(needs: number[]) => number[]} */
function fourRanks(needs) {
  const own = NUMBER_RANKS.filter((rank) => needs[rank]);
  const others = NUMBER_RANKS.filter((rank) => !needs[rank]);
  return [...own, ...others].slice(0, 4);
}

const ODDS_STEPS = HEAP_SETS.map((set) => ({
  setHeap: SET_HEAPS[set] | 0,
  lowNeeds: HALF_COUNTS[Math.floor(SET_HEAPS[set] / HALF_HEAPS)],
  highNeeds: HALF_COUNTS[SET_HEAPS[set] % HALF_HEAPS],
  ranks: fourRanks(SET_NEEDS[set]),
  needs: SET_NEEDS[set],
}));

/** @type {(lowCounts: number, highCounts: number, heapSize: number, rank: number, needs: number[]) => number} */
function chanceOfRank(lowCounts, highCounts, heapSize, rank, needs) {
  const copies = (rank <= 5 ? lowCounts >> (4 * (5 - rank)) : highCounts >> (4 * (TEN - rank))) & 7;
  return CHANCES_OF_ENOUGH[25 * heapSize + 5 * copies + needs[rank]];
}

/**
 * By heap, with the lowest bit flipped, so that 0 is rare enough to mean unknown.
 * @type {Uint8Array | undefined}
 */
let oddsCache;

/**
 * The chance in 255ths that whoever leaves a heap makes the last set. The lowest bit says whether
 * that is sure with every card at hand.
 * @type {(heap: number) => number}
 */
export function lastSetOdds(heap) {
  const cache = (oddsCache ??= new Uint8Array(HEAPS));
  if (cache[heap]) return cache[heap] ^ 1;
  const lowHalf = (heap / HALF_HEAPS) | 0;
  const highHalf = heap % HALF_HEAPS;
  const heapSize = HALF_SIZES[lowHalf] + HALF_SIZES[highHalf];
  const lowCounts = HALF_COUNTS[lowHalf] | HALF_GUARDS;
  const highCounts = HALF_COUNTS[highHalf] | HALF_GUARDS;

  let takersChance = 0;
  let takerIsSure = 0;
  for (let n = 0; n < ODDS_STEPS.length; n++) {
    const { setHeap, lowNeeds, highNeeds, ranks, needs } = ODDS_STEPS[n];
    if (((lowCounts - lowNeeds) & (highCounts - highNeeds) & HALF_GUARDS) !== HALF_GUARDS) continue;
    const rest = heap - setHeap;
    const oddsAfter = cache[rest] ? cache[rest] ^ 1 : lastSetOdds(rest);
    takerIsSure |= oddsAfter & 1;
    const gain = 257 * oddsAfter - takersChance;
    if (gain <= 0) continue;
    const firstTwo = multiplyChances(
      chanceOfRank(lowCounts, highCounts, heapSize, ranks[0], needs),
      chanceOfRank(lowCounts, highCounts, heapSize, ranks[1], needs),
    );
    const lastTwo = multiplyChances(
      chanceOfRank(lowCounts, highCounts, heapSize, ranks[2], needs),
      chanceOfRank(lowCounts, highCounts, heapSize, ranks[3], needs),
    );
    takersChance += multiplyChances(multiplyChances(firstTwo, lastTwo), gain);
  }
  cache[heap] = ((255 - (takersChance >> 8)) & 254) | takerIsSure;
  return cache[heap] ^ 1;
}
