// Which rules a network has learnt.

/** @import { Features } from "./features.js" */
/** @import { AllRules } from "./house_rules.js" */
/** @import { PlayedRules } from "./opponent_file.js" */
import { PAIR_LIMITS, RULE_NAMES, USUAL_RULES, pointsDecide } from "./house_rules.js";

/**
 * Whether good play doesn't depend on a rule, given the others. It then binds no opponent.
 * @type {(name: string, rules: AllRules) => boolean}
 */
function isMoot(name, rules) {
  if (name === "rescue_reshuffles") return rules.decks === 1;
  if (name === "head_start") return true;
  if (name === "winner") return rules.players === 1;
  if (name === "solo_win") return rules.players > 1;
  return name.endsWith("_points") && name !== "set_points" && !pointsDecide(rules);
}

/**
 * The rules that a file was not trained for, each with the values that it was.
 * @type {(file: PlayedRules & {features?: Features}, actual: AllRules) => {name: keyof AllRules, played: any[]}[]}
 */
export function unlearntRules({ rules, freeRules, features }, actual) {
  return RULE_NAMES.flatMap((name) => {
    const required = features?.rules[name];
    if (required === undefined && (freeRules.includes(name) || isMoot(name, actual))) return [];
    // A rule that the file doesn't name is newer than it, so it was trained at the usual value.
    const usual = USUAL_RULES[name] ?? PAIR_LIMITS[actual.decks];
    const played = required === undefined ? (rules[name] ?? [usual]) : [required];
    return played.includes(actual[name]) ? [] : [{ name, played }];
  });
}
