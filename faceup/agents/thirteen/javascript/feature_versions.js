// Every version of the features.

/** @import * as Api from "./index.js" */
/** @import { Features } from "./features.js" */
/** @import { State } from "./rules.js" */
import { DUEL_FEATURES } from "./duel_features.js";
import { brief } from "./errors.js";
import { GENERAL_FEATURES } from "./features.js";
import { MAX_SEATS, RULE_NAMES } from "./house_rules.js";
import { forEitherWinner, withLeads } from "./lead_features.js";
import { readLegalMove } from "./notation.js";
import { readPosition } from "./positions.js";
import { afterstate } from "./rules.js";
import { DEFAULT_FEATURES } from "./settings.js";

/** @type {Record<number, Features>} */
export const FEATURE_VERSIONS = {
  1: GENERAL_FEATURES,
  2: DUEL_FEATURES,
  3: withLeads(GENERAL_FEATURES, MAX_SEATS),
  4: withLeads(DUEL_FEATURES, 2),
  5: forEitherWinner(withLeads(GENERAL_FEATURES, MAX_SEATS)),
};

/** What a value network reads of an afterstate. @type {(features: Features, state: State) => number[]} */
export function featureLevels({ describe, highest }, state) {
  return describe(state).map((level, feature) => Math.min(level, highest[feature]));
}

/** @type {typeof Api.features} */
export function features(position, move, version = DEFAULT_FEATURES) {
  const before = readPosition(position);
  const state = afterstate(before, readLegalMove(before, move).move);
  const chosen = Number.isInteger(version) && FEATURE_VERSIONS[version];
  if (!chosen || RULE_NAMES.some((name) => name in chosen.rules && chosen.rules[name] !== state.rules[name])) {
    throw new RangeError(`version ${brief(version)} of the features is not for this game; version 1 is for every game`);
  }
  return state.over ? null : featureLevels(chosen, state);
}
