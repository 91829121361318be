// Running a multilayer perceptron.

import { sum } from "./numbers.js";

/**
 * @typedef {object} Layer
 * @property {Float32Array} rows A row of weights for each input.
 * @property {Float32Array} bias
 * @property {Float64Array} units Room for its outputs, since a new array each time would pile up.
 *
 * @typedef {(x: number) => number} Activation
 * @typedef {(inputs: number[]) => Float64Array} Run The next call overwrites its result.
 */

/** @type {Record<string, Activation>} */
export const ACTIVATIONS = {
  relu: (x) => Math.max(x, 0),
  tanh: Math.tanh,
  leaky_relu: (x) => Math.max(x, x / 100),
  elu: (x) => (x > 0 ? x : Math.expm1(x)),
  sigmoid: (x) => 1 / (1 + Math.exp(-x)),
  silu: (x) => x / (1 + Math.exp(-x)),
  gelu: (x) => (x * (1 + erf(x / Math.SQRT2))) / 2,
};

/** By its series. Past 6 it is 1 to a double's precision. @type {(x: number) => number} */
function erf(x) {
  if (Math.abs(x) > 6) return Math.sign(x);
  let term = x;
  let total = x;
  for (let n = 1; Math.abs(term) > 1e-12 * Math.abs(total); n++) {
    term *= (2 * x * x) / (2 * n + 1);
    total += term;
  }
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * total;
}

/** From `weights` that have a row for each unit. @type {(weights: Float32Array, bias: Float32Array) => Layer} */
export function makeLayer(weights, bias) {
  const units = bias.length;
  const inputs = weights.length / units;
  const rows = new Float32Array(weights.length);
  for (let unit = 0; unit < units; unit++) {
    for (let input = 0; input < inputs; input++) rows[input * units + unit] = weights[unit * inputs + input];
  }
  return { rows, bias, units: new Float64Array(units) };
}

/** @type {(layer: Layer, input: number, scale: number) => void} */
function addRow({ rows, units }, input, scale) {
  const start = input * units.length;
  for (let unit = 0; unit < units.length; unit++) units[unit] += scale * rows[start + unit];
}

/** The outputs, once the first layer has its sums. @type {(layers: Layer[], activate: Activation) => Float64Array} */
function forward(layers, activate) {
  for (let n = 1; n < layers.length; n++) {
    const inputs = layers[n - 1].units;
    layers[n].units.set(layers[n].bias);
    for (let input = 0; input < inputs.length; input++) {
      const scale = activate(inputs[input]);
      if (scale) addRow(layers[n], input, scale);
    }
  }
  return layers[layers.length - 1].units;
}

/** A network that reads as many numbers as it has inputs. @type {(layers: Layer[], activate: Activation) => Run} */
export function runOnNumbers(layers, activate) {
  const [first] = layers;
  const size = first.rows.length / first.bias.length;
  return (inputs) => {
    first.units.set(first.bias);
    for (let input = 0; input < size; input++) {
      if (inputs[input]) addRow(first, input, inputs[input]);
    }
    return forward(layers, activate);
  };
}

/**
 * A network that reads features, each coded as a thermometer. The first layer's rows become running sums,
 * so that a level's row stands for all those below it too.
 * @type {(layers: Layer[], highestLevels: number[]) => Run}
 */
export function runOnLevels(layers, highestLevels) {
  const [first] = layers;
  const width = first.bias.length;
  const firstRows = highestLevels.map((_, feature) => sum(highestLevels.slice(0, feature)));
  firstRows.forEach((firstRow, feature) => {
    const end = (firstRow + highestLevels[feature]) * width;
    for (let n = (firstRow + 1) * width; n < end; n++) first.rows[n] += first.rows[n - width];
  });
  return (levels) => {
    first.units.set(first.bias);
    levels.forEach((level, feature) => {
      if (level) addRow(first, firstRows[feature] + level - 1, 1);
    });
    return forward(layers, ACTIVATIONS.relu);
  };
}
