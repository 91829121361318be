// Ranks, and cards as people write them.

import { range, repeat } from "./numbers.js";

export const JOKER = 0;
export const ACE = 1;
export const TEN = 10;
export const JACK = 11;
export const QUEEN = 12;
export const KING = 13;

export const RANKS = range(JOKER, KING + 1);
export const NUMBER_RANKS = range(ACE, TEN + 1);
export const RANK_NAMES = "* A 2 3 4 5 6 7 8 9 10 J Q K".split(" ");
export const RANK_WORDS = "joker ace two three four five six seven eight nine ten jack queen king".split(" ");

/**
 * @typedef {object} Card
 * @property {number} rank
 * @property {string} suit One of c, s, d and h, or empty if it goes unsaid.
 * @property {string} name How a position has it.
 */

/** @type {(rank: number, suit?: string) => Card} */
export const cardOf = (rank, suit = "") => ({ rank, suit, name: RANK_NAMES[rank] + suit });

/** @type {(ranks: number[]) => number[]} */
export function countByRank(ranks) {
  const counts = repeat(0, RANKS.length);
  for (const rank of ranks) counts[rank] += 1;
  return counts;
}
