// The opponent file: its network, and the rules that it plays.

/** @import * as Api from "./index.js" */
/** @import { Features } from "./features.js" */
/** @import { Layer, Run } from "./network.js" */
/** @import { State } from "./rules.js" */
/** @import { Tensor } from "./safetensors.js" */
import { crc32, encodeUtf8 } from "./bytes.js";
import { OpponentError, brief, isObject, refuseOpponent, refusePosition } from "./errors.js";
import { FEATURE_VERSIONS } from "./feature_versions.js";
import { MAX_SEATS } from "./house_rules.js";
import { unlearntRules } from "./learnt_rules.js";
import { MOVES } from "./moves.js";
import { ACTIVATIONS, makeLayer, runOnLevels, runOnNumbers } from "./network.js";
import { repeat, sum } from "./numbers.js";
import { OBSERVATION_VERSION, observationSize } from "./observation.js";
import { readPosition } from "./positions.js";
import { readTensors, splitSafetensors } from "./safetensors.js";

/**
 * @typedef {object} PlayedRules
 * @property {Record<string, any[]>} rules The values that it plays of each rule.
 * @property {string[]} freeRules The rules of which it plays any value.
 *
 * @typedef {object} Architecture
 * @property {Api.Kind} kind
 * @property {Features} [features] What a value network reads.
 * @property {"always" | "where needed"} [search] When a search makes its moves.
 * @property {string} activation
 * @property {number} inputs
 * @property {number} outputs
 *
 * @typedef {PlayedRules & Pick<Architecture, "kind" | "features" | "search"> & {run: Run}} Network
 */

const FILE_FORMAT = 1;
const MAX_LAYERS = 16;
const MAX_FLOAT32 = 3.4028234e38;

/** @type {(bytes: Uint8Array) => Network} */
export function readNetwork(bytes) {
  const { metadata, entries, data } = splitSafetensors(bytes);
  if (metadata?.format !== "faceup-opponent") refuseOpponent("it is a safetensors file, but not a faceup opponent");
  readVersion(metadata, "format_version", FILE_FORMAT);
  if (metadata.game !== "thirteen") refuseOpponent(`it plays ${brief(metadata.game)}, and this module plays thirteen`);
  const { rules, freeRules } = readPlayedRules(metadata);
  const { kind, features, search, activation, inputs, outputs } = readArchitecture(metadata, rules);

  const tensors = readTensors(entries, data);
  if ("checksum" in metadata && metadata.checksum !== checksumOf(metadata, tensors)) {
    refuseOpponent("it is damaged, since its checksum is wrong; copy it again");
  }
  const layers = chainLayers(tensors, inputs, outputs);
  checkRange(layers, inputs, activation);
  const run = features ? runOnLevels(layers, features.highest) : runOnNumbers(layers, ACTIVATIONS[activation]);
  return { kind, rules, freeRules, features, search, run };
}

/** An entry that holds JSON. @type {(metadata: any, name: string, isValid: (value: any) => boolean) => any} */
function readEntry(metadata, name, isValid) {
  try {
    const value = JSON.parse(metadata[name]);
    if (isValid(value)) return value;
  } catch {
    // Refused below.
  }
  refuseOpponent(`its \`${name}\` is missing or damaged`);
}

/** @type {(metadata: any, name: string, latest: number) => number} */
function readVersion(metadata, name, latest) {
  const version = readEntry(metadata, name, (value) => Number.isInteger(value) && value >= 1);
  if (version > latest) refuseOpponent(`its \`${name}\` is ${version}, newer than this module reads; export it again`);
  return version;
}

/** @type {(metadata: any) => PlayedRules} */
function readPlayedRules(metadata) {
  const rules = readEntry(metadata, "rules", (value) => isObject(value) && Object.values(value).every(Array.isArray));
  if ("free_rules" in metadata) return { rules, freeRules: readEntry(metadata, "free_rules", Array.isArray) };
  // faceup 0.1 exported `expert` with only its sizes, to mean any of the house rules of the time.
  const sizesOnly = Object.keys(rules).sort().join() === "decks,players";
  return { rules, freeRules: sizesOnly ? ["pair_limit", "face_points"] : [] };
}

/** @type {(metadata: any, rules: PlayedRules["rules"]) => Architecture} */
function readArchitecture(metadata, rules) {
  const { kind, search, activation, memory } = readEntry(metadata, "architecture", isObject);
  if (search !== undefined && !(kind === "afterstate-value" && ["always", "where needed"].includes(search))) {
    refuseOpponent(`its search, ${brief(search)}, is unknown; export it again`);
  }
  if (kind === "afterstate-value" || kind === "afterstate-policy") {
    const version = readVersion(metadata, "observation_version", Object.keys(FEATURE_VERSIONS).length);
    const features = FEATURE_VERSIONS[version];
    for (const [name, value] of Object.entries(features.rules)) {
      const playsOnlyThat = rules[name]?.length === 1 && rules[name][0] === value;
      if (!playsOnlyThat) refuseOpponent("its `rules` are not those that its features are for, so it is damaged");
    }
    return { kind, features, search, activation: "relu", inputs: sum(features.highest), outputs: MAX_SEATS + 1 };
  }
  if (kind !== "policy-mlp") refuseOpponent(`its architecture, ${brief(kind)}, is unknown; export it again`);
  readVersion(metadata, "observation_version", OBSERVATION_VERSION);
  if (!Object.keys(ACTIVATIONS).includes(activation) || typeof memory !== "boolean") {
    refuseOpponent("its `architecture` is damaged, or newer than this module reads");
  }
  return { kind, activation, inputs: observationSize(memory), outputs: MOVES.length };
}

/**
 * The CRC-32 of each name and its content, in order of name.
 * @type {(metadata: Record<string, unknown>, tensors: Map<string, Tensor>) => string}
 */
function checksumOf(metadata, tensors) {
  const names = [...Object.keys(metadata), ...tensors.keys()].filter((name) => name !== "checksum").sort();
  /** @type {(name: string) => Uint8Array} */
  const contentOf = (name) => tensors.get(name)?.bytes ?? encodeUtf8(String(metadata[name]));
  return crc32(names.flatMap((name) => [encodeUtf8(name), contentOf(name)]));
}

/** @type {(tensors: Map<string, Tensor>, inputs: number, outputs: number) => Layer[]} */
function chainLayers(tensors, inputs, outputs) {
  const layers = [];
  let width = inputs;
  for (let n = 0; n < MAX_LAYERS; n++) {
    const weight = tensors.get(`layers.${n}.weight`);
    const bias = tensors.get(`layers.${n}.bias`);
    const units = bias?.shape.length === 1 && bias.values.length;
    if (!units || weight?.shape.join() !== `${units},${width}`) break;
    layers.push(makeLayer(weight.values, bias.values));
    width = units;
  }
  if (layers.length && 2 * layers.length === tensors.size && width === outputs) return layers;
  refuseOpponent("its tensors don't fit its game and architecture, so it is damaged");
}

/**
 * Refuse weights that could overflow, as faceup does.
 * @type {(layers: Layer[], inputs: number, activation: string) => void}
 */
function checkRange(layers, inputs, activation) {
  let inputBounds = repeat(1, inputs);
  for (const { rows, bias } of layers) {
    const bounds = Array.from(bias, Math.abs);
    for (let n = 0; n < rows.length; n++) {
      bounds[n % bounds.length] += Math.abs(rows[n]) * inputBounds[Math.floor(n / bounds.length)];
    }
    if (bounds.some((bound) => bound >= MAX_FLOAT32 / 2)) {
      refuseOpponent("its weights are so large that they overflow, so it is damaged");
    }
    inputBounds = activation === "tanh" || activation === "sigmoid" ? bounds.fill(1) : bounds;
  }
}

/**
 * A position in which a file for these rules can move.
 * @type {(position: Api.Position, file: PlayedRules & Pick<Architecture, "search">, features?: Features) => State}
 */
export function readPlayable(position, file, features) {
  const state = readPosition(position);
  if (state.over) refusePosition("the game is over, so there is no move to choose");
  const unlearnt = file.search === "where needed" ? [] : unlearntRules({ ...file, features }, state.rules);
  if (unlearnt.length) {
    const mismatches = unlearnt.map(({ name, played }) => `${name} ${played.join(" or ")}, not ${state.rules[name]}`);
    throw new OpponentError(`this opponent is for other rules: ${mismatches.join("; ")}; export one for this game`);
  }
  return state;
}
