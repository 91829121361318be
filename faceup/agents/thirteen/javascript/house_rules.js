// The size of a game, and its house rules.

/** @import * as Api from "./index.js" */
import { DEFAULT_RULES } from "./settings.js";

/** @typedef {Required<Api.Rules>} AllRules */

export const MAX_SEATS = 4;
export const OVERDUE = 3; // the age in turns at which a space costs points
export const FACES_COST_FROM_TURN = 5;

/** The usual `pair_limit`, by decks. @type {Readonly<Record<number, number>>} */
export const PAIR_LIMITS = Object.freeze({ 1: 2, 2: 4, 3: 6, 4: 10 });

/** @type {(usual: number) => Api.Rule} */
const pointsRule = (usual) => ({ usual, low: 0, high: 10_000 });

/** @type {typeof Api.RULES} */
export const RULES = Object.freeze({
  players: { usual: 1, low: 1, high: MAX_SEATS },
  decks: { usual: 1, low: 1, high: 4 },
  pair_limit: { usual: null, low: 0, high: 99 },
  face_points: { usual: "set", choices: ["set", "card"] },
  winner: { usual: "last", choices: ["last", "points"] },
  table_size: { usual: 16, low: 9, high: 25 },
  fill_spaces: { usual: "all", choices: ["all", "one"] },
  rescue_reshuffles: { usual: true },
  recall_limit: { usual: 2, low: 0, high: 2 },
  head_start: { usual: 0, low: 0, high: 1000 },
  solo_win: { usual: "clear", choices: ["clear", "remainder"] },
  set_points: pointsRule(130),
  jack_points: pointsRule(120),
  queen_points: pointsRule(160),
  king_points: pointsRule(200),
  pair_points: pointsRule(300),
  rescue_points: pointsRule(160),
  recall_points: pointsRule(125),
  pip_points: pointsRule(10),
  match_points: pointsRule(250),
  space_penalty: pointsRule(10),
  face_penalty: pointsRule(20),
  joker_penalty: pointsRule(50),
  jokers_penalty: pointsRule(5),
  bust: { usual: -500, low: -1_000_000, high: -1 },
});

export const RULE_NAMES = /** @type {(keyof Api.Rules)[]} */ (Object.keys(RULES));
export const USUAL_RULES = /** @type {AllRules} */ (
  Object.fromEntries(RULE_NAMES.map((name) => [name, RULES[name].usual]))
);
export const EXPORTED_RULES = { ...USUAL_RULES, ...DEFAULT_RULES };

/** @type {typeof Api.SCORES} */
export const SCORES = Object.freeze({
  SET: EXPORTED_RULES.set_points,
  PIP: EXPORTED_RULES.pip_points,
  JACK: EXPORTED_RULES.jack_points,
  QUEEN: EXPORTED_RULES.queen_points,
  KING: EXPORTED_RULES.king_points,
  PAIR: EXPORTED_RULES.pair_points,
  RESCUE: EXPORTED_RULES.rescue_points,
  RESCUE_DISCOUNT: EXPORTED_RULES.pair_points - EXPORTED_RULES.rescue_points,
  RECALL: EXPORTED_RULES.recall_points,
  MATCH: EXPORTED_RULES.match_points,
  SPACE_PENALTY: EXPORTED_RULES.space_penalty,
  FACE_PENALTY: EXPORTED_RULES.face_penalty,
  LONE_JOKER_PENALTY: EXPORTED_RULES.joker_penalty,
  BOTH_JOKERS_PENALTY: EXPORTED_RULES.jokers_penalty,
  BUST: EXPORTED_RULES.bust,
  OVERDUE,
  FACES_COST_FROM_TURN,
  PAIR_LIMITS,
  RECALL_LIMIT: EXPORTED_RULES.recall_limit,
});

/** @type {(rules: AllRules) => boolean} */
export const pointsDecide = ({ winner, players }) => winner === "points" && players > 1;

/** @type {(rules: AllRules) => boolean} */
export const remainderWins = ({ solo_win, players }) => solo_win === "remainder" && players === 1;

/** Ten points by the usual score table, and more or fewer by another. @type {(rules: AllRules) => number} */
export function pointUnit(rules) {
  const paid = rules.set_points + rules.jack_points + rules.queen_points + rules.king_points;
  return Math.max(Math.floor(paid / 61), 1);
}

/** A second rescue needs the jokers that the first shuffles back. @type {(rules: AllRules) => number} */
export const rescueLimit = (rules) => (rules.decks > 1 && rules.rescue_reshuffles ? 2 : 1);
