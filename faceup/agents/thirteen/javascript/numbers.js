// Arithmetic on numbers and lists of them.

/** @type {(from: number, below: number) => number[]} */
export const range = (from, below) => Array.from({ length: below - from }, (_, n) => from + n);

/** @type {(value: number, times: number) => number[]} */
export const repeat = (value, times) => Array(times).fill(value);

/** @type {(numbers: number[]) => number} */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @type {(numbers: number[]) => number} */
export const product = (numbers) => numbers.reduce((total, number) => total * number, 1);

/** The remainder, never negative. @type {(number: number, divisor: number) => number} */
export const modulo = (number, divisor) => ((number % divisor) + divisor) % divisor;

/** The ways to pick so many in order. @type {(from: number, picks: number) => number} */
export const arrangements = (from, picks) => (picks ? from * arrangements(Math.max(from - 1, 0), picks - 1) : 1);

/** @type {(index: number, size: number) => number[]} */
export const oneHot = (index, size) => repeat(0, size).fill(1, index, index + 1);

/** The index of the first of the highest values. @type {(values: number[]) => number} */
export const argmax = (values) => values.indexOf(Math.max(...values));

/** @type {(logits: number[]) => number[]} */
export function softmax(logits) {
  const highest = Math.max(...logits);
  const weights = logits.map((logit) => Math.exp(logit - highest));
  const total = sum(weights);
  return weights.map((weight) => weight / total);
}
