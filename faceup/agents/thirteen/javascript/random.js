// Random numbers: streams that a seed repeats as it does in Python, and cards drawn at random.

/** @import { PickRank } from "./rules.js" */
import { brief } from "./errors.js";
import { sum } from "./numbers.js";

/** SplitMix64's scrambling of 64 bits. @type {(bits: bigint) => bigint} */
function mixBits(bits) {
  bits = BigInt.asUintN(64, (bits ^ (bits >> 30n)) * 0xbf58476d1ce4e5b9n);
  bits = BigInt.asUintN(64, (bits ^ (bits >> 27n)) * 0x94d049bb133111ebn);
  return bits ^ (bits >> 31n);
}

/** A stream's 62 bits at a counter, which are a stream too. @type {(stream: bigint, counter: number) => bigint} */
export function derive(stream, counter) {
  return mixBits(BigInt.asUintN(64, mixBits(stream) + BigInt(counter + 1) * 0x9e3779b97f4a7c15n)) >> 2n;
}

/** A stream's number at a counter, from 0 up to 1. @type {(stream: bigint, counter: number) => number} */
export const uniform = (stream, counter) => Number(derive(stream, counter) >> 9n) * 2 ** -53;

/** Each card is as likely as the next. `random` is like `Math.random`. @type {(random: () => number) => PickRank} */
export const pickAtRandom = (random) => (pile, lowest) => {
  const chance = random();
  if (!(chance >= 0 && chance < 1)) throw new RangeError(`random() gave ${brief(chance)}; expected from 0 up to 1`);
  return rankAt(pile, lowest, Math.floor(chance * sum(pile.slice(lowest))));
};

/**
 * The rank of the card at a place in a pile, counting from the first of rank `lowest`.
 * @type {(pile: number[], lowest: number, place: number) => number}
 */
export function rankAt(pile, lowest, place) {
  let rank = lowest;
  while (place >= pile[rank]) {
    place -= pile[rank];
    rank += 1;
  }
  return rank;
}
