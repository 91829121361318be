// A position: a game as JSON. The rules check nothing, so all that they assume is checked here.

/** @import * as Api from "./index.js" */
/** @import { Card } from "./cards.js" */
/** @import { AllRules } from "./house_rules.js" */
/** @import { State } from "./rules.js" */
import { JOKER, NUMBER_RANKS, RANKS, RANK_NAMES, cardOf, countByRank } from "./cards.js";
import { PositionError, brief, isObject, refusePosition } from "./errors.js";
import {
  EXPORTED_RULES, MAX_SEATS, OVERDUE, PAIR_LIMITS, RULES, RULE_NAMES, USUAL_RULES, rescueLimit,
} from "./house_rules.js";
import { range, repeat, sum } from "./numbers.js";
import { NONE, endGame, settle } from "./rules.js";
import { COMMENT, isCard, tokenize, wordsOf } from "./tokens.js";

/** @typedef {Record<string, any>} Fields A position that has yet to be checked. */

const POSITION_FORMAT = 1;
const MAX_TURN = 9999;
const MAX_SCORE = 10_000_000;
const FIELD_NAMES = [
  "table", "$schema", "format", "game", ...RULE_NAMES,
  "seat", "turn", "set_made", "scores", "out", "discards", "spaces", "used",
];
const CARD_NAMES = "A, 2 to 10, J, Q, K or *";

/** Check a position, and fill in what it leaves out. @type {(position: unknown) => State} */
export function readPosition(position) {
  if (!isObject(position)) refusePosition(`position must be a JSON object, not ${brief(position)}`);
  checkFormat(position);
  const rules = readRules(position);
  const { table, deck, discards } = readPiles(position, rules);
  const spaces = readSpaces(position, rules.table_size, sum(table));
  const { out, seat, scores } = readSeats(position, rules);
  const turn = readField(position, "turn", 1, (value) => wholeNumber(value, 1, MAX_TURN));
  const setMade = readField(position, "set_made", false, trueOrFalse);
  const used = readField(position, "used", {}, (uses) => readUses(uses, rules));

  /** @type {State} */
  const state = {
    rules, table, deck, discards, spaces, scores, out, used, seat, turn, setMade,
    pending: NONE, over: false, winner: NONE,
  };
  if (out.filter(Boolean).length < Math.max(1, rules.players - 1)) settle(state);
  else endGame(state);
  if (turn === 1 && !sum(discards) && !sum(spaces)) state.winner = NONE; // nobody wins a deal with no move
  return state;
}

/**
 * Read one field, and give any error its name.
 * @type {<T>(position: Fields, name: string, usual: unknown, read: (value: any) => T) => T}
 */
function readField(position, name, usual, read) {
  try {
    return read(position[name] ?? usual);
  } catch (error) {
    throw error instanceof PositionError ? new PositionError(error.message, name) : error;
  }
}

/** @type {(position: Fields) => void} */
function checkFormat(position) {
  readField(position, "game", 13, (game) => {
    const isThirteen = typeof game !== "object" && /^\s*(13|thirteen)\s*$/i.test(game);
    if (!isThirteen) refusePosition(`this module plays thirteen, not ${brief(game)}`);
  });
  readField(position, "format", POSITION_FORMAT, (format) => {
    if (wholeNumber(format, 1, Number.MAX_SAFE_INTEGER) > POSITION_FORMAT) {
      refusePosition(`${format} is newer than this module reads; export it again with a newer faceup`);
    }
  });
  const unknown = Object.keys(position).find((name) => !FIELD_NAMES.includes(name));
  if (unknown !== undefined) {
    throw new PositionError(`there is no such field; expected one of ${FIELD_NAMES.join(", ")}`, unknown);
  }
}

/** @type {(position: Fields) => AllRules} */
function readRules(position) {
  const rules = { ...EXPORTED_RULES };
  const scoredSeats = Array.isArray(position.scores) ? position.scores.length : 0;
  if (scoredSeats >= 1 && scoredSeats <= MAX_SEATS) rules.players = scoredSeats;
  for (const name of RULE_NAMES) {
    if (position[name] == null) continue;
    Reflect.set(rules, name, readField(position, name, null, (value) => readRule(RULES[name], value)));
  }
  rules.pair_limit ??= PAIR_LIMITS[rules.decks];
  return rules;
}

/** @type {(rule: Api.Rule, value: unknown) => unknown} */
function readRule({ low, high, choices }, value) {
  if (low !== undefined && high !== undefined) return wholeNumber(value, low, high);
  if (!choices) return trueOrFalse(value);
  const word = typeof value === "string" ? value.trim().toLowerCase() : "";
  if (!choices.includes(word)) refusePosition(`it must be ${choices.map(brief).join(" or ")}, not ${brief(value)}`);
  return word;
}

/** @type {(position: Fields, rules: AllRules) => Pick<State, "table" | "deck" | "discards">} */
function readPiles(position, { decks, table_size: places }) {
  const pack = RANKS.map((rank) => (rank === JOKER ? 2 : 4 * decks));
  const deck = [...pack];

  /** @type {(cards: Card[], subject: string) => number[]} */
  function takeFromDeck(cards, subject) {
    const counts = countByRank(cards.map((card) => card.rank));
    for (const rank of RANKS) {
      deck[rank] -= counts[rank];
      if (deck[rank] >= 0) continue;
      const seen = `${pack[rank] - deck[rank]} × ${RANK_NAMES[rank]}`;
      refusePosition(`${subject} ${seen}; expected at most ${pack[rank]} when \`decks\` is ${decks}`);
    }
    return counts;
  }

  const table = readField(position, "table", null, (value) => {
    const cards = readCards(value);
    if (cards.length > places) refusePosition(`it has ${cards.length} cards; expected at most ${places}`);
    return takeFromDeck(cards, "it has");
  });
  const discards = readField(position, "discards", [], (value) => {
    return takeFromDeck(readCards(value), "with the table that makes");
  });
  return { table, deck, discards };
}

/** A list of cards, or one text for them all. @type {(cards: unknown) => Card[]} */
export function readCards(cards) {
  if (typeof cards === "string") return cardsInText(cards);
  if (!Array.isArray(cards)) refusePosition(`expected a list of cards such as ["K", "8"], not ${brief(cards)}`);
  return Array.from(cards, readCard);
}

/** A card with a suit keeps its spelling, by which its owner may know it. @type {(value: any) => Card} */
function readCard(value) {
  if (NUMBER_RANKS.includes(value)) return cardOf(value);
  if (RANK_NAMES.includes(value)) return cardOf(RANK_NAMES.indexOf(value));
  const cards = typeof value === "string" ? cardsInText(value) : [];
  if (cards.length !== 1) refusePosition(`${brief(value)} is not one card; expected ${CARD_NAMES}`);
  return cards[0].suit ? { ...cards[0], name: value } : cards[0];
}

/** @type {(text: string) => Card[]} */
function cardsInText(text) {
  if (COMMENT.test(text.normalize("NFKC"))) {
    refusePosition(`${brief(text)} has a comment, which could hide cards; expected only cards`);
  }
  return tokenize(wordsOf(text)).map((token) => {
    return isCard(token) ? token : refusePosition(`${brief(token)} is not a card; expected ${CARD_NAMES}`);
  });
}

/** @type {(position: Fields, places: number, cards: number) => number[]} */
function readSpaces(position, places, cards) {
  return readField(position, "spaces", [places - cards, ...repeat(0, OVERDUE)], (value) => {
    const spaces = wholeNumbers(value, 0, places, OVERDUE + 1);
    const empty = sum(spaces);
    if (empty + cards !== places) {
      const found = `${empty} of them and ${cards} cards on the table make ${empty + cards} places`;
      refusePosition(`${found}; expected ${places}`);
    }
    return spaces;
  });
}

/** @type {(position: Fields, rules: AllRules) => Pick<State, "out" | "seat" | "scores">} */
function readSeats(position, { players, bust, head_start }) {
  const out = readField(position, "out", [], (value) => {
    const seats = wholeNumbers(value, 0, players - 1);
    if (new Set(seats).size < seats.length) refusePosition("it lists a seat twice; expected each once");
    return range(0, players).map((seat) => seats.includes(seat));
  });
  const seat = readField(position, "seat", 0, (value) => {
    const mover = wholeNumber(value, 0, players - 1);
    if (out[mover] && players > 1) refusePosition(`seat ${mover} is in \`out\`; expected a seat that is still playing`);
    return mover;
  });
  const startingScores = range(0, players).map((each) => each * head_start);
  const scores = readField(position, "scores", startingScores, (value) => {
    const points = wholeNumbers(value, -MAX_SCORE, MAX_SCORE, players);
    const bustSeat = points.findIndex((score, other) => score <= bust && !out[other]);
    if (bustSeat >= 0) refusePosition(`seat ${bustSeat} has ${bust} or less; expected it in \`out\``);
    return points;
  });
  return { out, seat, scores };
}

/** @type {(uses: unknown, rules: AllRules) => State["used"]} */
function readUses(uses, rules) {
  if (!isObject(uses)) refusePosition(`it must be a JSON object, not ${brief(uses)}`);
  const unknown = Object.keys(uses).find((name) => !["pair", "rescue", "recall"].includes(name));
  if (unknown !== undefined) refusePosition(`it has no ${brief(unknown)}; expected one of pair, rescue, recall`);
  return {
    pair: wholeNumber(uses.pair ?? 0, 0, rules.pair_limit, "`pair`"),
    rescue: wholeNumber(uses.rescue ?? 0, 0, rescueLimit(rules), "`rescue`"),
    recall: wholeNumber(uses.recall ?? 0, 0, rules.recall_limit, "`recall`"),
  };
}

/** @type {(value: any, low: number, high: number, subject?: string) => number} */
function wholeNumber(value, low, high, subject = "it") {
  if (Number.isInteger(value) && value >= low && value <= high) return value;
  refusePosition(`${subject} must be a whole number from ${low} to ${high}, not ${brief(value)}`);
}

/** @type {(list: unknown, low: number, high: number, count?: number) => number[]} */
function wholeNumbers(list, low, high, count) {
  if (Array.isArray(list) && list.length === (count ?? list.length)) {
    return Array.from(list, (value) => wholeNumber(value, low, high, "each"));
  }
  const noun = count === 1 ? "number" : "numbers";
  refusePosition(`expected a list of ${count === undefined ? noun : `${count} ${noun}`}, not ${brief(list)}`);
}

/** @type {(value: unknown) => boolean} */
function trueOrFalse(value) {
  if (typeof value !== "boolean") refusePosition(`it must be true or false, not ${brief(value)}`);
  return value;
}

/** @type {(state: State, table: Card[], discards: Card[]) => Api.FullPosition} */
export function writePosition(state, table, discards) {
  const { players, decks, pair_limit, face_points } = state.rules;
  const position = {
    players, decks, pair_limit, face_points, // named, since a spread here costs Node 40 MB of garbage
    seat: state.seat,
    turn: state.turn,
    set_made: state.setMade,
    scores: state.scores,
    out: range(0, players).filter((seat) => state.out[seat]),
    table: table.map((card) => card.name),
    discards: discards.map((card) => card.name),
    spaces: state.spaces,
    used: state.used,
  };
  // A rule that is left out is the usual one to Python, and the export's to this module.
  for (const name of RULE_NAMES) {
    const value = state.rules[name];
    if (value !== USUAL_RULES[name] || value !== EXPORTED_RULES[name]) Reflect.set(position, name, value);
  }
  return position;
}
