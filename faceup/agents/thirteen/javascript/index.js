// faceup's opponent for the card game 13, with no dependencies. index.d.ts documents each export.
// In order: the house rules, the rules of play, positions, what a network sees, its file,
// the opponent, and an opponent that is an ONNX model.
// MIT licence.

/** @import * as Api from "./index.js" */

/** How `loadOpponent` plays unless it is told. `faceup export` sets this. */
const DEFAULT_LEVEL = "expert";

/** The rules of a position that leaves them out. `faceup export` sets these. @type {Api.Rules} */
const DEFAULT_RULES = { players: 2, decks: 1 };

/** The ONNX model that is the opponent, if it is one. `faceup export` sets this. @type {Model | null} */
const EXPORTED_MODEL = null;

// ---- The size of a game, and its house rules

/** @type {(usual: number) => Api.Rule} */
const amount = (usual) => ({ usual, low: 0, high: 10_000 });

/** @type {typeof Api.RULES} */
export const RULES = Object.freeze({
  players: { usual: 1, low: 1, high: 4 },
  decks: { usual: 1, low: 1, high: 4 },
  pair_limit: { usual: null, low: 0, high: 99 },
  face_points: { usual: "set", choices: ["set", "card"] },
  winner: { usual: "last", choices: ["last", "points"] },
  table_size: { usual: 16, low: 9, high: 25 },
  fill_spaces: { usual: "all", choices: ["all", "one"] },
  rescue_reshuffles: { usual: true },
  set_points: amount(130), jack_points: amount(120), queen_points: amount(160), king_points: amount(200),
  pair_points: amount(300), rescue_points: amount(160), recall_points: amount(125), pip_points: amount(10),
  match_points: amount(250),
  space_penalty: amount(10), face_penalty: amount(20), joker_penalty: amount(50), jokers_penalty: amount(5),
  bust: { usual: -500, low: -1_000_000, high: -1 },
});

/** @typedef {Required<Api.Rules>} AllRules */
const RULE_NAMES = /** @type {(keyof Api.Rules)[]} */ (Object.keys(RULES));
const USUAL_RULES = /** @type {AllRules} */ (Object.fromEntries(RULE_NAMES.map((name) => [name, RULES[name].usual])));
const EXPORTED_RULES = { ...USUAL_RULES, ...DEFAULT_RULES };

const OVERDUE = 3, FACES_COST_FROM_TURN = 5, RECALL_LIMIT = 2;
/** By decks. @type {Readonly<Record<number, number>>} */
const PAIR_LIMITS = Object.freeze({ 1: 2, 2: 4, 3: 6, 4: 10 });

/** @type {(rules: AllRules) => typeof Api.SCORES} */
const scoreTable = (rules) => Object.freeze({
  SET: rules.set_points, PIP: rules.pip_points, JACK: rules.jack_points, QUEEN: rules.queen_points, KING: rules.king_points,
  PAIR: rules.pair_points, RESCUE: rules.rescue_points, RESCUE_DISCOUNT: rules.pair_points - rules.rescue_points,
  RECALL: rules.recall_points, MATCH: rules.match_points,
  SPACE_PENALTY: rules.space_penalty, FACE_PENALTY: rules.face_penalty,
  LONE_JOKER_PENALTY: rules.joker_penalty, BOTH_JOKERS_PENALTY: rules.jokers_penalty, BUST: rules.bust,
  OVERDUE, FACES_COST_FROM_TURN, PAIR_LIMITS, RECALL_LIMIT,
});

export const SCORES = scoreTable(EXPORTED_RULES);

/** @type {(rules: AllRules) => boolean} */
const pointsDecide = ({ winner, players }) => winner === "points" && players > 1;

/** Whether good play doesn't depend on a rule, given the others. It then binds no opponent. @type {(name: string, rules: AllRules) => boolean} */
function isMoot(name, rules) {
  if (name === "rescue_reshuffles") return rules.decks === 1;
  if (name === "winner") return rules.players === 1;
  return name.endsWith("_points") && name !== "set_points" && !pointsDecide(rules);
}

// ---- Cards and moves

const JOKER = 0, ACE = 1, TEN = 10, JACK = 11, QUEEN = 12, KING = 13;
const TARGET = 13, MAX_SEATS = 4, NONE = -1;
const RANK_NAMES = "* A 2 3 4 5 6 7 8 9 10 J Q K".split(" ");

/** @type {(from: number, below: number) => number[]} */
const range = (from, below) => Array.from({ length: below - from }, (_, n) => from + n);
/** @type {(numbers: number[]) => number} */
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
/** @type {(number: number, by: number) => number} */
const modulo = (number, by) => ((number % by) + by) % by;

const RANKS = range(JOKER, KING + 1), NUMBERS = range(ACE, TEN + 1);

/** @type {(ranks: number[]) => number[]} */
const countByRank = (ranks) => RANKS.map((rank) => ranks.filter((each) => each === rank).length);

/** Every way to make a total, each highest card first. @type {(total: number, highest: number) => number[][]} */
function sumsTo(total, highest) {
  if (total === 0) return [[]];
  const firsts = range(1, Math.min(total, highest) + 1).reverse();
  return firsts.flatMap((first) => sumsTo(total - first, first).map((rest) => [first, ...rest]));
}

// A move is its index in MOVES: the 97 sets, fewest cards first, and then the rest.
const SET_CARDS = sumsTo(TARGET, TEN).sort((a, b) => a.length - b.length);
const SET_NEEDS = SET_CARDS.map(countByRank), SETS = range(0, SET_CARDS.length);
const FILL = SETS.length, FOUR = FILL + 1, PAIR = FOUR + 3, RESCUE = PAIR + 3;
const RECALL = RESCUE + 3, MATCH = RECALL + 1, END = MATCH + 1;

/** @type {typeof Api.MOVES} */
export const MOVES = Object.freeze([
  ...SET_CARDS.map((cards) => cards.map((rank) => RANK_NAMES[rank]).join("+")),
  "fill",
  ...["four", "pair", "rescue"].flatMap((verb) => ["J", "Q", "K"].map((face) => `${verb} ${face}`)),
  "recall", "match", "end",
]);

// ---- The rules of play

/**
 * A game. Suits and places never matter, so each pile is a count for each rank.
 * @typedef {object} State
 * @property {AllRules} rules
 * @property {number[]} table
 * @property {number[]} deck
 * @property {number[]} discards
 * @property {number[]} spaces The empty places, by age in turns.
 * @property {number[]} scores
 * @property {boolean[]} out
 * @property {{pair: number, rescue: number, recall: number}} used
 * @property {number} seat
 * @property {number} turn
 * @property {boolean} setMade
 * @property {number} pending The `fill` or `recall` that waits for its cards, or NONE.
 * @property {boolean} over
 * @property {number} winner A seat, or NONE.
 */

/** @type {(s: State, rank: number) => number} */
const inPlay = (s, rank) => s.table[rank] + s.deck[rank];
/** @type {(s: State) => number} */
const pipsInPlay = (s) => sum(NUMBERS.map((rank) => rank * inPlay(s, rank)));
/** @type {(s: State) => number} */
const recallable = (s) => sum(s.discards) - s.discards[JOKER];
/** A second needs the jokers that the first shuffles back. @type {(rules: AllRules) => number} */
const rescueLimit = (rules) => (rules.decks > 1 && rules.rescue_reshuffles ? 2 : 1);
/** The face that a `four`, `pair` or `rescue` names. @type {(move: number) => number} */
const faceOf = (move) => JACK + ((move - FOUR) % 3);

/** @type {(counts: number[], set: number) => boolean} */
function holds(counts, set) {
  for (const rank of SET_CARDS[set]) if (counts[rank] < SET_NEEDS[set][rank]) return false;
  return true;
}

/** @type {(counts: number[]) => number[]} */
const setsAmong = (counts) => SETS.filter((set) => holds(counts, set));

/** @type {(s: State, move: number) => boolean} */
function isLegal(s, move) {
  const jokers = s.table[JOKER];
  if (move < FILL) return !s.setMade && holds(s.table, move);
  if (move === FILL) return sum(s.deck) > 0 && sum(s.spaces) > 0;
  if (move < PAIR) return s.table[faceOf(move)] >= 4;
  if (move === RECALL) return jokers > 0 && s.used.recall < RECALL_LIMIT && recallable(s) > 0;
  if (move === MATCH) return jokers === 2;
  if (move === END) return s.setMade;
  if (!inPlay(s, ACE) || !inPlay(s, faceOf(move))) return false;
  if (move < RESCUE) return jokers === 2 && s.used.pair < s.rules.pair_limit;
  return jokers === 1 && s.discards[JOKER] === 1 && s.used.rescue < rescueLimit(s.rules);
}

const EVERY_MOVE = range(0, MOVES.length);

/** @type {(s: State) => number[]} */
const movesOf = (s) => (s.over ? [] : EVERY_MOVE.filter((move) => isLegal(s, move)));

/** @type {(rules: AllRules, rank: number) => number} */
function cardPoints(rules, rank) {
  if (rank < JACK) return rules.pip_points * rank;
  return rank === JACK ? rules.jack_points : rank === QUEEN ? rules.queen_points : rules.king_points;
}

/** What a move pays. A recalled card's value comes on top. @type {(s: State, move: number) => number} */
function points(s, move) {
  const { rules } = s;
  if (move < FILL) return rules.set_points;
  if (move === FILL || move === END) return 0;
  if (move === RECALL) return rules.recall_points;
  if (move === MATCH) return rules.match_points;
  const face = faceOf(move), cards = rules.face_points === "card" ? Math.min(4, inPlay(s, face)) : 1;
  return cardPoints(rules, face) * cards + (move < PAIR ? 0 : move < RESCUE ? rules.pair_points : rules.rescue_points);
}

/** What ending the turn costs. @type {(s: State) => number} */
function penalties(s) {
  const { rules } = s, spaces = sum(s.deck) ? s.spaces[OVERDUE] : 0;
  const faces = s.turn >= FACES_COST_FROM_TURN ? sum(s.table.slice(JACK)) : 0;
  const jokers = [0, rules.joker_penalty, rules.jokers_penalty][s.table[JOKER]];
  return rules.space_penalty * spaces + rules.face_penalty * faces + jokers;
}

/**
 * The afterstate of a legal move: the game as far as the mover can foresee it.
 * @type {(before: State, move: number) => State}
 */
function after(before, move) {
  const { rules, seat, turn, setMade, pending, over, winner, used: { pair, rescue, recall } } = before;
  const s = {
    rules, table: [...before.table], deck: [...before.deck], discards: [...before.discards],
    spaces: [...before.spaces], scores: [...before.scores], out: [...before.out],
    used: { pair, rescue, recall }, seat, turn, setMade, pending, over, winner,
  };
  s.scores[s.seat] += points(s, move);
  if (move === FILL || move === RECALL) {
    s.pending = move;
    return s;
  }
  if (move < FILL) {
    for (const rank of SET_CARDS[move]) discard(s, rank, 1);
    s.setMade = true;
  } else if (move === END) endTurn(s);
  else if (move === MATCH) discard(s, JOKER, 2);
  else if (move < PAIR) discard(s, faceOf(move), 4);
  else spendJokers(s, move);
  settle(s);
  return s;
}

/** @type {(s: State, rank: number, cards: number) => void} */
function discard(s, rank, cards) {
  s.table[rank] -= cards;
  s.discards[rank] += cards;
  s.spaces[0] += cards;
}

/** `pair` and `rescue`: up to four of a face leave, from the table first. @type {(s: State, move: number) => void} */
function spendJokers(s, move) {
  const face = faceOf(move), fromTable = Math.min(4, s.table[face]);
  const fromDeck = Math.min(4 - fromTable, s.deck[face]);
  discard(s, face, fromTable);
  s.deck[face] -= fromDeck;
  s.discards[face] += fromDeck;
  discard(s, JOKER, s.table[JOKER]);
  s.used[move < RESCUE ? "pair" : "rescue"] += 1;
  if (move < RESCUE || s.used.rescue < rescueLimit(s.rules)) [s.discards[JOKER], s.deck[JOKER]] = [0, 2];
}

/** @type {(s: State) => void} */
function endTurn(s) {
  s.scores[s.seat] -= penalties(s);
  if (s.scores[s.seat] <= s.rules.bust) putOut(s);
  else nextSeat(s);
  s.turn += 1;
  s.setMade = false;
  s.spaces = [0, ...s.spaces.slice(0, OVERDUE - 1), s.spaces[OVERDUE - 1] + s.spaces[OVERDUE]];
}

/** End the game if the last card has gone, or if nobody can move. @type {(s: State) => void} */
function settle(s) {
  if (sum(s.deck) + sum(s.table) === 0) endGame(s);
  else if (!s.setMade && !EVERY_MOVE.some((move) => isLegal(s, move))) while (!s.over) putOut(s);
}

/** @type {(s: State) => void} */
function putOut(s) {
  s.out[s.seat] = true;
  const left = s.out.filter((out) => !out).length;
  if (left) nextSeat(s);
  if (left <= 1) endGame(s);
}

/** The seat to move wins, unless it is out, or points decide and a later seat has more. @type {(s: State) => void} */
function endGame(s) {
  [s.over, s.winner] = [true, s.out[s.seat] ? NONE : s.seat];
  if (!pointsDecide(s.rules)) return;
  for (let ahead = 1; ahead < s.rules.players; ahead++) {
    const seat = (s.seat + ahead) % s.rules.players;
    if (s.scores[seat] > s.scores[s.winner]) s.winner = seat;
  }
}

/** @type {(s: State) => void} */
function nextSeat(s) {
  do s.seat = (s.seat + 1) % s.rules.players;
  while (s.out[s.seat]);
}

/** Take a card at random from the ranks from `lowest` up. @type {(pile: number[], lowest: number, random: () => number) => number} */
function draw(pile, lowest, random) {
  const chance = random();
  if (!(chance >= 0 && chance < 1)) throw new RangeError(`random() gave ${brief(chance)}; expected from 0 up to 1`);
  let rank = lowest, place = Math.floor(chance * sum(pile.slice(lowest)));
  while (place >= pile[rank]) place -= pile[rank++];
  pile[rank] -= 1;
  return rank;
}

/** Turn the cards of a pending move, or with none a whole deal, and return their ranks. @type {(s: State, random: () => number) => number[]} */
function turnCards(s, random) {
  const ranks = [];
  if (s.pending === RECALL) {
    ranks.push(draw(s.discards, ACE, random));
    s.table[JOKER] -= 1;
    s.discards[JOKER] += 1;
    s.used.recall += 1;
    s.scores[s.seat] += cardPoints(s.rules, ranks[0]);
  } else {
    const most = Math.min(sum(s.deck), s.pending === FILL && s.rules.fill_spaces === "one" ? 1 : Infinity);
    for (let age = OVERDUE; age >= 0; age--) {
      for (; s.spaces[age] && ranks.length < most; s.spaces[age]--) ranks.push(draw(s.deck, JOKER, random));
    }
  }
  for (const rank of ranks) s.table[rank] += 1;
  s.pending = NONE;
  settle(s);
  return ranks;
}

/** @type {typeof Api.legalMoves} */
export const legalMoves = (position) => movesOf(readPosition(position)).map((move) => MOVES[move]);

/** @type {typeof Api.outcome} */
export function outcome(position) {
  const { over, winner } = readPosition(position);
  return { over, winner: winner === NONE ? null : winner };
}

/** @type {typeof Api.deal} */
export function deal(rules = {}, random = Math.random) {
  for (;;) { // a deal that offers no move is dealt again
    const s = readPosition({ ...rules, table: [] }), table = turnCards(s, random);
    if (!s.over) return writePosition(s, table);
  }
}

/** @type {typeof Api.play} */
export function play(position, move, random = Math.random) {
  const s = afterNamed(readPosition(position), move);
  const turned = s.pending === NONE ? [] : turnCards(s, random);
  return writePosition(s, [...readCards(position.table), ...turned]);
}

/** @type {(s: State, name: string) => State} */
function afterNamed(s, name) {
  const legal = movesOf(s), move = MOVES.indexOf(name);
  if (legal.includes(move)) return after(s, move);
  const cure = s.over ? "the game is over" : `expected one of ${legal.map((each) => MOVES[each]).join(", ")}`;
  throw new RangeError(`can't play ${brief(name)}; ${cure}`);
}

// ---- Positions

const POSITION_FORMAT = 1, MAX_TURN = 9999, MAX_SCORE = 10_000_000;
const FIELDS = [
  "table", "$schema", "format", "game", ...RULE_NAMES,
  "seat", "turn", "set_made", "scores", "out", "discards", "spaces", "used",
];

export class PositionError extends Error {
  /** @param {string} message @param {string | null} field */
  constructor(message, field = null) {
    super(field === null ? message : `position, \`${field}\`: ${message}`);
    this.name = "PositionError";
    this.field = field;
  }
}

/** A value, short enough to quote in a message. @type {(value: unknown) => string} */
function brief(value) {
  let text = String(value);
  try {
    if (typeof value === "string" || typeof value === "object") text = JSON.stringify(value);
  } catch { /* it holds itself, or a bigint */ }
  return text.length <= 60 ? text : `${text.slice(0, 57)}...`;
}

/** @type {(value: any) => value is Record<string, any>} */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {(value: any, low: number, high: number, name?: string) => number} */
function whole(value, low, high, name = "it") {
  if (Number.isInteger(value) && value >= low && value <= high) return value;
  throw new PositionError(`${name} must be a whole number from ${low} to ${high}, not ${brief(value)}`);
}

/** @type {(list: unknown, low: number, high: number, count?: number) => number[]} */
function wholes(list, low, high, count) {
  if (Array.isArray(list) && list.length === (count ?? list.length)) {
    return Array.from(list, (value) => whole(value, low, high, "each"));
  }
  const wanted = count === undefined ? "numbers" : count === 1 ? "1 number" : `${count} numbers`;
  throw new PositionError(`expected a list of ${wanted}, not ${brief(list)}`);
}

/** @type {(cause: string) => never} */
function impossible(cause) {
  throw new PositionError(cause);
}

/** @type {(value: unknown) => boolean} */
const trueOrFalse = (value) => (typeof value === "boolean" ? value : impossible(`it must be true or false, not ${brief(value)}`));

/** @type {(rule: Api.Rule, value: unknown) => unknown} */
function readRule({ low, high, choices }, value) {
  if (low !== undefined && high !== undefined) return whole(value, low, high);
  if (!choices) return trueOrFalse(value);
  const word = typeof value === "string" && value.trim().toLowerCase();
  return choices.find((each) => each === word) ?? impossible(`it must be ${choices.map(brief).join(" or ")}, not ${brief(value)}`);
}

/** Check a position, and fill in what it leaves out. @type {(position: unknown) => State} */
function readPosition(position) {
  if (!isObject(position)) impossible(`position must be a JSON object, not ${brief(position)}`);

  /** Read one field, and give any error its name. @type {<T>(name: string, usual: unknown, read: (value: any) => T) => T} */
  const field = (name, usual, read) => {
    try {
      return read(position[name] ?? usual);
    } catch (error) {
      throw error instanceof PositionError ? new PositionError(error.message, name) : error;
    }
  };

  field("game", 13, (game) => (typeof game !== "object" && /^\s*(13|thirteen)\s*$/i.test(game))
    || impossible(`this module plays thirteen, not ${brief(game)}`));
  field("format", POSITION_FORMAT, (format) => whole(format, 1, Number.MAX_SAFE_INTEGER) <= POSITION_FORMAT
    || impossible(`${format} is newer than this module reads; export it again with a newer faceup`));
  for (const name of Object.keys(position)) {
    if (!FIELDS.includes(name)) throw new PositionError(`there is no such field; expected one of ${FIELDS.join(", ")}`, name);
  }

  const rules = { ...EXPORTED_RULES }, scored = Array.isArray(position.scores) ? position.scores.length : 0;
  if (scored >= 1 && scored <= MAX_SEATS) rules.players = scored;
  for (const name of RULE_NAMES) {
    if (position[name] != null) Reflect.set(rules, name, field(name, null, (value) => readRule(RULES[name], value)));
  }
  rules.pair_limit ??= PAIR_LIMITS[rules.decks];
  const { players, decks, table_size: places, bust } = rules;

  const pack = RANKS.map((rank) => (rank === JOKER ? 2 : 4 * decks)), deck = [...pack];
  /** @type {(ranks: number[], holder: string) => number[]} */
  const takeFromDeck = (ranks, holder) => countByRank(ranks).map((cards, rank) => {
    deck[rank] -= cards;
    if (deck[rank] >= 0) return cards;
    const seen = `${pack[rank] - deck[rank]} × ${RANK_NAMES[rank]}`;
    return impossible(`${holder} ${seen}; expected at most ${pack[rank]} when \`decks\` is ${decks}`);
  });
  const table = field("table", null, (cards) => {
    const ranks = readCards(cards);
    if (ranks.length > places) impossible(`it has ${ranks.length} cards; expected at most ${places}`);
    return takeFromDeck(ranks, "it has");
  });
  const discards = field("discards", [], (cards) => takeFromDeck(readCards(cards), "with the table that makes"));
  const spaces = field("spaces", [places - sum(table), ...Array(OVERDUE).fill(0)], (list) => {
    const byAge = wholes(list, 0, places, OVERDUE + 1), empty = sum(byAge), cards = sum(table);
    if (empty + cards === places) return byAge;
    return impossible(`${empty} of them and ${cards} cards on the table make ${empty + cards} places; expected ${places}`);
  });

  const out = field("out", [], (list) => {
    const seats = wholes(list, 0, players - 1);
    if (new Set(seats).size < seats.length) impossible("it lists a seat twice; expected each once");
    return range(0, players).map((each) => seats.includes(each));
  });
  const seat = field("seat", 0, (n) => (out[whole(n, 0, players - 1)] && players > 1
    ? impossible(`seat ${n} is in \`out\`; expected a seat that is still playing`) : n));
  const scores = field("scores", Array(players).fill(0), (list) => wholes(list, -MAX_SCORE, MAX_SCORE, players).map(
    (score, n) => (score > bust || out[n] ? score : impossible(`seat ${n} has ${bust} or less; expected it in \`out\``))));

  const turn = field("turn", 1, (n) => whole(n, 1, MAX_TURN));
  const setMade = field("set_made", false, trueOrFalse);
  const used = field("used", {}, (uses) => {
    if (!isObject(uses)) impossible(`it must be a JSON object, not ${brief(uses)}`);
    const unknown = Object.keys(uses).find((name) => !["pair", "rescue", "recall"].includes(name));
    if (unknown !== undefined) impossible(`it has no ${brief(unknown)}; expected one of pair, rescue, recall`);
    return {
      pair: whole(uses.pair ?? 0, 0, rules.pair_limit, "`pair`"),
      rescue: whole(uses.rescue ?? 0, 0, rescueLimit(rules), "`rescue`"),
      recall: whole(uses.recall ?? 0, 0, RECALL_LIMIT, "`recall`"),
    };
  });

  /** @type {State} */
  const s = { rules, table, deck, discards, spaces, scores, out, used, seat, turn, setMade, pending: NONE, over: false, winner: NONE };
  if (out.filter(Boolean).length < Math.max(1, players - 1)) settle(s);
  else endGame(s);
  if (turn === 1 && !sum(discards) && !sum(spaces)) s.winner = NONE; // nobody wins a deal with no move
  return s;
}

/** The table keeps to `order` as far as it can. @type {(s: State, order: number[]) => Api.FullPosition} */
function writePosition(s, order) {
  const left = [...s.table], { players, decks, pair_limit, face_points } = s.rules;
  const position = {
    players, decks, pair_limit, face_points, // named, since a spread here costs Node 40 MB of garbage
    seat: s.seat,
    turn: s.turn,
    set_made: s.setMade,
    scores: s.scores,
    out: range(0, s.rules.players).filter((seat) => s.out[seat]),
    table: order.filter((rank) => left[rank]-- > 0).map((rank) => RANK_NAMES[rank]),
    discards: RANKS.flatMap((rank) => Array(s.discards[rank]).fill(RANK_NAMES[rank])).reverse(),
    spaces: s.spaces,
    used: s.used,
  };
  for (const name of RULE_NAMES) { // one that is left out is the usual to Python, and the export's to this module
    const value = s.rules[name];
    if (value !== USUAL_RULES[name] || value !== EXPORTED_RULES[name]) Reflect.set(position, name, value);
  }
  return position;
}

// Cards are read as faceup's records have them: "K", "10♣", "Th", "queen of spades", "two eights".
const RANK_WORDS = "joker ace two three four five six seven eight nine ten jack queen king".split(" ");
/** @type {(words: string[], more: Record<string, number>) => Map<string, number>} */
const byRank = (words, more) => new Map(Object.entries({ ...Object.fromEntries(words.map((word, rank) => [word, rank])), ...more }));
const PLURALS = byRank(RANK_WORDS.map((word) => `${word}s`), { sixes: 6 });
const RANK_OF = new Map([
  ...byRank(RANK_NAMES.map((name) => name.toLowerCase()), { 1: ACE, t: TEN, jk: JOKER, jkr: JOKER }),
  ...byRank(RANK_WORDS, { one: ACE, deuce: 2 }),
  ...PLURALS,
]);
const COUNTS = ["one", ...RANK_WORDS.slice(2, JACK)];
const SUIT = /^([csdh]|(club|spade|diamond|heart)s?)$/;
const SUITED_RUN = /^((10|[1-9atjqk])[csdh])+$|^([csdh](10|[1-9atjqk]))+$/;
const BARE_RUN = /^(10|[2-9atjqk])+$/; // no 1, so that 11 is never two aces
const SEPARATORS = /[\s,;:+&|/()[\]{}"'‘’`“”„«»\u2010-\u2014−-]+|[.!]+(?!\d)/;

/** @type {(text: string) => string[]} */
function wordsOf(text) {
  const plain = text.normalize("NFKC").toLowerCase()
    .replace(/\ufeff|\ufe0e|\ufe0f|[\u200b-\u200f\u2060\xad]/g, "") // marks that phones add unseen
    .replace(/[♣♧♠♤♦♢♥♡❤]/g, (symbol) => "ccssddhhh"["♣♧♠♤♦♢♥♡❤".indexOf(symbol)])
    .replace(/[*🃏🂿🃟★☆∗]/gu, " * ")
    .replace(/[\u{1f0a1}-\u{1f0de}]/gu, (picture) => ` ${"?a23456789tj?qk?"[Number(picture.codePointAt(0)) % 16]}s `)
    .replace(/^\s*[-•>]+\s+/, "")
    .replace(/(\w)['‘’`]s\b/g, "$1s");
  if (/#|\/\//.test(plain)) impossible(`${brief(text)} has a comment, which could hide cards; expected only cards`);
  return plain.split(SEPARATORS).filter((word) => !/^(|of|and|the|an|plus|with)$/.test(word));
}

/** @type {(text: string) => number[]} */
function ranksIn(text) {
  /** @type {number[]} */
  const ranks = [];
  let before = "", suited = true;
  for (const word of wordsOf(text)) {
    const counted = COUNTS.includes(before);
    const plural = PLURALS.get(word) ?? (counted && /^(10|[1-9atjqk])s$/.test(word) ? RANK_OF.get(word.slice(0, -1)) : undefined);
    if (SUIT.test(word) && !suited) {
      suited = true;
    } else if (plural !== undefined && (counted || /^[2-9]$/.test(before))) {
      ranks.splice(-1, 1, ...Array(RANK_OF.get(before)).fill(plural));
      suited = false;
    } else {
      suited = SUITED_RUN.test(word);
      const names = RANK_OF.has(word) ? [word] : (suited || BARE_RUN.test(word)) && word.match(/10|[1-9atjqk]/g);
      if (!names) impossible(`${brief(word)} is not a card; expected A, 2 to 10, J, Q, K or *`);
      for (const name of names) ranks.push(Number(RANK_OF.get(name)));
    }
    before = word;
  }
  return ranks;
}

/** @type {(cards: unknown) => number[]} */
function readCards(cards) {
  if (typeof cards === "string") return ranksIn(cards);
  if (!Array.isArray(cards)) impossible(`expected a list of cards such as ["K", "8"], not ${brief(cards)}`);
  return Array.from(cards, (card) => {
    if (NUMBERS.includes(card)) return card;
    if (RANK_NAMES.includes(card)) return RANK_NAMES.indexOf(card);
    const ranks = typeof card === "string" ? ranksIn(card) : [];
    return ranks.length === 1 ? ranks[0] : impossible(`${brief(card)} is not one card; expected A, 2 to 10, J, Q, K or *`);
  });
}

// ---- What a heap of number cards allows, if all are at hand and only sets are played

// A heap has at most four cards of a rank. Its index has the counts as digits in base 5, tens last.
const DIGIT = RANKS.map((rank) => (rank >= ACE && rank <= TEN ? 5 ** (TEN - rank) : 0)), HEAPS = 5 ** TEN;
/** @type {(counts: number[]) => number} */
const heapOf = (counts) => (NUMBERS.some((rank) => counts[rank] > 4) ? NONE : sum(NUMBERS.map((rank) => counts[rank] * DIGIT[rank])));
const SET_HEAPS = SET_NEEDS.map(heapOf), SMALL_SETS = SETS.filter((set) => SET_HEAPS[set] !== NONE);
const SETS_BY_TOP_CARD = RANKS.map((rank) => SMALL_SETS.filter((set) => SET_CARDS[set][0] === rank));

/** @type {Uint8Array | undefined} */
let mostSetsFound; // by heap, plus 1, or 0 if it has yet to be worked out
/** @type {Int32Array | undefined} */
let lastSetBits;

/** How many sets a heap can give at best. @type {(heap: number) => number} */
function mostSets(heap) {
  const found = (mostSetsFound ??= new Uint8Array(HEAPS));
  if (!found[heap]) {
    const counts = DIGIT.map((digit) => (digit ? Math.floor(heap / digit) % 5 : 0));
    const limit = Math.floor(sum(counts.map((cards, rank) => cards * rank)) / TARGET);
    let top = TEN, most = 0;
    while (top > ACE && !counts[top]) top--;
    for (const set of SETS_BY_TOP_CARD[top]) { // the top card is in one of these, or is left over
      if (most < limit && holds(counts, set)) most = Math.max(most, 1 + mostSets(heap - SET_HEAPS[set]));
    }
    found[heap] = 1 + (most < limit ? Math.max(most, mostSets(heap - DIGIT[top])) : most);
  }
  return found[heap] - 1;
}

/** Whether, of two who take turns, the first can be sure to make the last set. @type {(heap: number) => boolean} */
function firstMakesLast(heap) {
  return ((solvedHeaps()[Math.floor(heap / 25)] >> (heap % 25)) & 1) === 1;
}

/** `firstMakesLast` as bits. A word holds the 25 heaps that differ only in nines and tens. */
function solvedHeaps() {
  if (lastSetBits) return lastSetBits;
  // With the counts of A to 8 as hex digits, one subtraction shows whether a word holds a set's.
  /** @type {(word: number) => number} */
  const hex = (word) => word && (word % 5) | (hex((word / 5) | 0) << 4);
  const SPARE = 0x88888888 | 0, wins = new Int32Array(HEAPS / 25);
  for (let word = 0; word < wins.length; word++) {
    const counts = hex(word) | SPARE;
    let bits = 0;
    for (let n = 0; n < WORD_STEPS.length; n++) {
      const { needs, back, shift, heaps } = WORD_STEPS[n];
      if (((counts - needs) & SPARE) === SPARE) bits |= (~wins[word - back] << shift) & heaps;
    }
    wins[word] = bits;
  }
  return (lastSetBits = wins);
}

/** For each set: its cards to 8 in hex, how far back it leads, and the heaps with its 9 or 10. */
const WORD_STEPS = SMALL_SETS.map((set) => ({
  needs: parseInt(SET_NEEDS[set].slice(ACE, 9).join(""), 16) | 0,
  back: Math.floor(SET_HEAPS[set] / 25),
  shift: SET_HEAPS[set] % 25,
  heaps: sum(range(0, 25).map((bit) => (bit >= 5 * SET_NEEDS[set][9] && bit % 5 >= SET_NEEDS[set][TEN] ? 1 << bit : 0))),
}));

// ---- The odds of the last set, if only some of the heap's cards are at hand in each turn

const SHOWN = 12, SURE = 65535, SPARE_BITS = 0x88888;

/** The ways to pick so many in order. @type {(from: number, picks: number) => number} */
const arrangements = (from, picks) => (picks ? from * arrangements(Math.max(from - 1, 0), picks - 1) : 1);
/** The chance that a heap shows enough of a rank, at 25 × its cards + 5 × the rank's + those needed. */
const AT_HAND = Uint16Array.from(range(0, 41 * 25), (at) => {
  const cards = Math.max(Math.floor(at / 25), SHOWN), copies = Math.floor(at / 5) % 5;
  const ways = range(0, copies + 1).slice(at % 5).map((shown) => (
    (arrangements(copies, shown) / arrangements(shown, shown)) * SHOWN ** shown * (cards - SHOWN) ** (copies - shown)));
  return Math.floor((SURE * sum(ways)) / cards ** copies);
});
/** Five digits of a heap's index as hex digits, so that a subtraction compares them all. */
const IN_HEX = Int32Array.from(range(0, 5 ** 5), (digits) => parseInt(digits.toString(5), 16));
const DIGIT_SUMS = Uint8Array.from(range(0, 5 ** 5), (digits) => sum([...digits.toString(5)].map(Number)));
/** For each set, its cards as an index and in hex, and four ranks: its own, and then others. */
const ODDS_STEPS = SMALL_SETS.map((set) => ({
  back: SET_HEAPS[set] | 0,
  low: IN_HEX[Math.floor(SET_HEAPS[set] / 5 ** 5)],
  high: IN_HEX[SET_HEAPS[set] % 5 ** 5],
  ranks: [...NUMBERS.filter((rank) => SET_NEEDS[set][rank]), ...NUMBERS.filter((rank) => !SET_NEEDS[set][rank])].slice(0, 4),
  needs: SET_NEEDS[set],
}));

/** @type {Uint8Array | undefined} */
let oddsFound; // by heap, with the lowest bit flipped, so that 0 is rare enough to mean unknown

/**
 * The chance in 255ths that whoever leaves a heap makes the last set. The lowest bit says whether
 * that is sure with every card at hand.
 * @type {(heap: number) => number}
 */
function lastSetOdds(heap) {
  const found = (oddsFound ??= new Uint8Array(HEAPS));
  if (found[heap]) return found[heap] ^ 1;
  const lows = (heap / 5 ** 5) | 0, highs = heap % 5 ** 5, cards = DIGIT_SUMS[lows] + DIGIT_SUMS[highs];
  const lowCards = IN_HEX[lows] | SPARE_BITS, highCards = IN_HEX[highs] | SPARE_BITS;
  let best = 0, loses = 0;
  for (let n = 0; n < ODDS_STEPS.length; n++) {
    const { back, low, high, ranks, needs } = ODDS_STEPS[n];
    if (((lowCards - low) & (highCards - high) & SPARE_BITS) !== SPARE_BITS) continue;
    const rest = heap - back, left = found[rest] ? found[rest] ^ 1 : lastSetOdds(rest), gain = 257 * left - best;
    loses |= left & 1;
    if (gain <= 0) continue;
    const first = times(atHand(lowCards, highCards, cards, ranks[0], needs), atHand(lowCards, highCards, cards, ranks[1], needs));
    const second = times(atHand(lowCards, highCards, cards, ranks[2], needs), atHand(lowCards, highCards, cards, ranks[3], needs));
    best += times(times(first, second), gain);
  }
  return (found[heap] = ((255 - (best >> 8)) & 254) | loses) ^ 1;
}

/** @type {(lowCards: number, highCards: number, cards: number, rank: number, needs: number[]) => number} */
function atHand(lowCards, highCards, cards, rank, needs) {
  const copies = (rank <= 5 ? lowCards >> (4 * (5 - rank)) : highCards >> (4 * (TEN - rank))) & 7;
  return AT_HAND[25 * cards + 5 * copies + needs[rank]];
}

/** Of two chances in 65,536ths. @type {(one: number, other: number) => number} */
const times = (one, other) => Math.imul(one, other) >>> 16;

// ---- Version 1 of what a value network sees: 109 small whole numbers, of the game after a move

/** @type {(value: number, times: number) => number[]} */
const repeat = (value, times) => Array(times).fill(value);
const HIGHEST_LEVELS = Object.values({
  table: [2, ...repeat(6, 13)], deck: [2, ...repeat(4, 13)], inPlay: [2, ...repeat(8, 13)],
  phase: [1, 1, 1], sizes: [8, 3, 16, 4, 10], uses: [2, 2, 2], seats: [3, 3, 1, 1, 1], danger: repeat(6, 4),
  shortfall: repeat(1, 13), setsLeft: [17, ...repeat(1, 7)], sums: repeat(1, 12), supply: [6, 8, 8, 8],
  leftovers: [1, 1, 4, 1, 3, 10, 10], tableLeftovers: [1, 1, 6],
}).flat();
const CARDS_STEPS = [1, 2, 3, 4, 5, 6, 8, 11], DECK_STEPS = [...range(1, 11), 12, 15, 19, 24, 30, 60];

/** Large counts share levels. @type {(count: number, steps: number[]) => number} */
const levelOf = (count, steps) => steps.filter((step) => step <= count).length;
/** @type {(place: number, size: number) => number[]} */
const oneHot = (place, size) => repeat(0, size).fill(1, place, place + 1);
/** A fraction in steps, rounded up so that 0 means never. @type {(part: number, all: number, steps: number) => number} */
const share = (part, all, steps) => (all ? Math.ceil((part * steps) / all) : 0);

/** @type {(s: State) => number[]} */
function describe(s) {
  const playing = RANKS.map((rank) => inPlay(s, rank)), pips = pipsInPlay(s), sets = setsAmong(s.table);
  const uses = usesLeft(s);
  return s.table.concat(
    s.deck,
    playing.map((cards) => levelOf(cards, CARDS_STEPS)),
    [+s.setMade, +(s.pending === FILL), +(s.pending === RECALL)],
    [sum(s.spaces), s.spaces[OVERDUE], levelOf(sum(s.deck), DECK_STEPS)],
    [Math.max(0, FACES_COST_FROM_TURN - s.turn), sum(s.table.slice(JACK))],
    uses,
    describeSeats(s),
    describeSums(s, pips, sets, uses[0] > 0),
    describeLeftovers(s, playing, pips, sets, uses[0] > 0),
    describeTableLeftovers(s),
  );
}

/** Of recall, rescue and pair. @type {(s: State) => number[]} */
function usesLeft(s) {
  const { rules, used } = s;
  return inPlay(s, JOKER) ? [RECALL_LIMIT - used.recall, rescueLimit(rules) - used.rescue, rules.pair_limit - used.pair] : [0, 0, 0];
}

/** How near a seat is to going bust. @type {(s: State, seat: number) => number} */
const dangerOf = (s, seat) => Math.max(0, Math.floor((s.rules.bust + 900 - s.scores[seat]) / 130));

/** In order of play, from the mover. @type {(s: State) => number[]} */
function describeSeats(s) {
  const { players } = s.rules, out = repeat(0, MAX_SEATS), danger = repeat(0, MAX_SEATS);
  for (let ahead = 0; ahead < players; ahead++) {
    const seat = (s.seat + ahead) % players;
    if (s.out[seat]) out[ahead] = 1;
    else danger[ahead] = dangerOf(s, seat);
  }
  return [players - 1, sum(out), ...out.slice(1), ...danger];
}

/** @type {(s: State, pips: number, sets: number[], mayRecall: boolean) => number[]} */
function describeSums(s, pips, sets, mayRecall) {
  const short = modulo(-pips, TARGET), setsLeft = Math.floor(pips / TARGET), turns = setsLeft + +s.setMade;
  let sums = 1; // a bit for each total that the table can make
  for (const rank of NUMBERS) for (let n = 0; n < s.table[rank]; n++) sums |= sums << rank;

  const supply = [sets.length, 0, 0, 0]; // and the draws that make a set, and recalls that fix the pips
  if (!sets.length) {
    supply[1] = share(sum(NUMBERS.map((rank) => s.deck[rank] * ((sums >> (TARGET - rank)) & 1))), sum(s.deck), 8);
  }
  if (mayRecall && short) {
    /** @type {(rank: number) => number} */
    const discarded = (rank) => (rank >= ACE && rank <= TEN ? s.discards[rank] : 0);
    const ways = sum(NUMBERS.map((first) => discarded(first) * discarded(modulo(short - first, TARGET))));
    supply[2] = share(3 * discarded(short), recallable(s), 8);
    supply[3] = share(6 * ways, recallable(s) ** 2, 8);
  }
  const missing = repeat(0, TARGET - 1).map((_, n) => (~sums >> (n + 1)) & 1);
  return oneHot(short, TARGET).concat(setsLeft, oneHot(turns % 3, 3), oneHot(turns % 4, 4), missing, supply);
}

/** @type {(s: State, heap: number) => number} */
const moverMakesLast = (s, heap) => +(firstMakesLast(heap) !== s.setMade);

/**
 * How the game would go with sets alone, among all the cards in play.
 * @type {(s: State, playing: number[], pips: number, sets: number[], mayRecall: boolean) => number[]}
 */
function describeLeftovers(s, playing, pips, sets, mayRecall) {
  const heap = heapOf(playing);
  if (heap === NONE) return repeat(0, 7);
  const most = mostSets(heap);
  const goodSets = sets.map((set) => heap - SET_HEAPS[set])
    .filter((rest) => (s.rules.players === 1 ? mostSets(rest) + 1 === most : !firstMakesLast(rest)));
  let winning = 0, splitting = 0; // what a recall would make of it
  for (let rank = ACE; mayRecall && rank <= KING; rank++) {
    const added = rank <= TEN && playing[rank] < 4 ? rank : 0, grown = heap + DIGIT[added];
    winning += s.discards[rank] * moverMakesLast(s, grown);
    if ((pips + added) % TARGET === 0 && pips + added === TARGET * mostSets(grown)) splitting += s.discards[rank];
  }
  return [
    ...oneHot(moverMakesLast(s, heap), 2), Math.floor(pips / TARGET) - most, +(pips === TARGET * most),
    goodSets.length, share(winning, recallable(s), 10), share(3 * splitting, recallable(s), 10),
  ];
}

/** @type {(s: State) => number[]} */
function describeTableLeftovers(s) {
  const heap = heapOf(s.table);
  return heap === NONE ? [0, 0, 0] : [...oneHot(moverMakesLast(s, heap), 2), mostSets(heap)];
}

// ---- Version 2, for two players and one deck: 51 numbers

const DUEL_LEVELS = Object.values({
  table: [2, ...repeat(4, 13)], inPlay: [2, ...repeat(4, 13)], phase: [1, 2], sizes: [10, 22, 10], pips: [16, 12, 1],
  atHand: [6, 1], uses: [2, 1, 2], danger: [6, 6], lastSet: [31, 1], nextSet: [16, 16, 8, 3], recall: [32, 32],
}).flat();
const DUEL_DECK_STEPS = [...range(1, 17), 18, 20, 23, 26, 30, 34];
const NEXT_SET_DECK = 16, RECALL_DECK = 10; // with more number cards in the deck, those features are 0

/** @type {(s: State, heap: number) => number} */
const moversOdds = (s, heap) => (s.setMade ? lastSetOdds(heap) : 255 - lastSetOdds(heap));

/** @type {(s: State) => number[]} */
function describeDuel(s) {
  const playing = RANKS.map((rank) => inPlay(s, rank)), heap = heapOf(playing), odds = moversOdds(s, heap);
  const pips = pipsInPlay(s), setsLeft = Math.floor(pips / TARGET), uses = usesLeft(s), numbers = sum(s.deck.slice(ACE, JACK));
  return s.table.concat(
    playing,
    [+s.setMade, +(s.pending === FILL) + 2 * +(s.pending === RECALL)],
    [sum(s.spaces), levelOf(sum(s.deck), DUEL_DECK_STEPS), sum(s.table.slice(JACK))],
    [setsLeft, pips % TARGET, (setsLeft + +s.setMade) % 2],
    [setsAmong(s.table).length, moversOdds(s, heapOf(s.table)) & 1],
    uses,
    [dangerOf(s, s.seat), dangerOf(s, 1 - s.seat)],
    [odds >> 3, odds & 1],
    numbers <= NEXT_SET_DECK ? describeNextSet(s, playing, heap) : [0, 0, 0, 0],
    numbers <= RECALL_DECK && uses[0] ? describeRecall(s, heap) : [0, 0],
  );
}

/**
 * What whoever makes the next set can hope for, of the sets that lack at most one card.
 * @type {(s: State, playing: number[], heap: number) => number[]}
 */
function describeNextSet(s, playing, heap) {
  const best = repeat(0, JACK); // by the rank that is lacking, or at 0 if none is
  let sure = 0;
  for (const set of setsAmong(playing)) {
    const lacking = NUMBERS.filter((rank) => SET_NEEDS[set][rank] > s.table[rank]), [rank = 0] = lacking;
    if (lacking.length > 1 || SET_NEEDS[set][rank] > s.table[rank] + 1) continue;
    const odds = lastSetOdds(heap - SET_HEAPS[set]);
    best[rank] = Math.max(best[rank], odds, 1);
    if (!rank) sure += odds & 1;
  }
  const cards = sum(s.deck), staying = Math.max(cards - sum(s.spaces), 0);
  let hope = best[0], none = hope ? 0 : 256;
  for (const rank of NUMBERS.filter((each) => best[each])) {
    const drawn = 256 - Math.floor((256 * arrangements(staying, s.deck[rank])) / arrangements(cards, s.deck[rank]));
    hope += (drawn * Math.max(0, best[rank] - hope)) >> 8;
    none -= (drawn * none) >> 8;
  }
  return [(best[0] + 15) >> 4, (hope + 15) >> 4, (none + 31) >> 5, sure];
}

/** @type {(s: State, heap: number) => number[]} */
function describeRecall(s, heap) {
  let hope = 0, sure = 0;
  for (const rank of RANKS.filter((each) => each !== JOKER && s.discards[each])) {
    const odds = moversOdds(s, heap + DIGIT[rank]);
    hope += s.discards[rank] * odds;
    sure += s.discards[rank] * (odds & 1);
  }
  const discarded = Math.max(1, recallable(s));
  return [1 + (Math.floor(hope / discarded) >> 3), 1 + Math.floor((31 * sure) / discarded)];
}

// ---- What versions 3 and 4 add to those two, for when points decide: the leads, and what they will lose

const LEAD_STEPS = [...range(1, 13), 14, 16, 18, 20, 23, 26, 30, 35, 40, 46, 53, 60, 70, 80, 100, 125];
const LEAD_BOUNDS = [...LEAD_STEPS.map((step) => -step), 0, ...LEAD_STEPS];

/** @type {(s: State, seats: number) => number[]} */
function describeLeads(s, seats) {
  const { players, set_points: set, jack_points: jacks, queen_points: queens, king_points: kings } = s.rules;
  const unit = Math.max(Math.floor((set + jacks + queens + kings) / 61), 1), owed = penalties(s); // 10 points, by the usual table
  const own = s.scores[s.seat] + Math.floor(set / 2) - set * +s.setMade; // this turn's set counts as half made
  const leads = range(1, players).map((ahead) => own - s.scores[(s.seat + ahead) % players]);
  return [Math.floor(owed / unit), Math.max(0, FACES_COST_FROM_TURN - s.turn)].concat(
    s.spaces,
    [Math.min(...leads) - owed, ...leads].map((lead) => levelOf(Math.floor(lead / unit), LEAD_BOUNDS)),
    repeat(0, seats - players),
  );
}

/** @type {(base: Features, seats: number) => Features} */
const withLeads = (base, seats) => ({
  highest: base.highest.concat(24, FACES_COST_FROM_TURN - 1, repeat(5, OVERDUE + 1), repeat(LEAD_BOUNDS.length, seats)),
  rules: { ...base.rules, winner: "points" },
  describe: (s) => base.describe(s).concat(describeLeads(s, seats)),
  prepare: base.prepare,
});

// ---- Any version

/**
 * @typedef {object} Features
 * @property {number[]} highest Each feature's highest level.
 * @property {Api.Rules} rules Those that it is for.
 * @property {(s: State) => number[]} describe
 * @property {() => unknown} prepare Does the slow work that the first move would.
 */
/** @type {Record<number, Features>} */
const FEATURES = {
  1: { highest: HIGHEST_LEVELS, rules: {}, describe, prepare: solvedHeaps },
  2: { highest: DUEL_LEVELS, rules: { players: 2, decks: 1 }, describe: describeDuel, prepare: () => lastSetOdds(HEAPS - 1) },
};
FEATURES[3] = withLeads(FEATURES[1], MAX_SEATS);
FEATURES[4] = withLeads(FEATURES[2], 2);
const DEFAULT_FEATURES = 1;

/** @type {(features: Features, s: State) => number[]} */
const levelsOf = (features, s) => features.describe(s).map((level, feature) => Math.min(level, features.highest[feature]));

/** @type {typeof Api.features} */
export function features(position, move, version = DEFAULT_FEATURES) {
  const s = afterNamed(readPosition(position), move), wanted = Number.isInteger(version) && FEATURES[version];
  if (!wanted || RULE_NAMES.some((name) => name in wanted.rules && wanted.rules[name] !== s.rules[name])) {
    throw new RangeError(`version ${brief(version)} of the features is not for this game; version 1 is for every game`);
  }
  return s.over ? null : levelsOf(wanted, s);
}

// ---- What a policy network sees: the mover's observation, each number from 0 to 1

const OBSERVATION_VERSION = 1, OBSERVED = 99, REMEMBERED = 109;
const LOWEST_SEEN = -2000; // measured from a `bust` far below this, all scores would look alike

/** A 1 for each level that a count reaches: 3 of 5 is 1 1 1 0 0. @type {(count: number, levels: number) => number[]} */
const thermometer = (count, levels) => repeat(0, levels).fill(1, 0, count);
/** @type {(counts: number[]) => number[]} */
const fourLevels = (counts) => [0, 1, 2, 3].flatMap((level) => counts.map((cards) => +(cards > level)));

/** @type {(s: State) => number[]} */
function observe(s) {
  const { players, decks, pair_limit: pairLimit } = s.rules, pairs = pairLimit - s.used.pair;
  const deckSize = sum(s.deck), pips = pipsInPlay(s), thirteens = Math.floor(pips / TARGET);
  const seats = range(0, players).map((ahead) => (s.seat + ahead) % players), unseated = repeat(0, MAX_SEATS - players);
  const margins = seats.map((seat) => Math.max(s.scores[seat] - Math.max(s.rules.bust, LOWEST_SEEN), 0));
  return fourLevels(s.table).concat(
    [...s.table, ...s.spaces].map((count) => count / s.rules.table_size),
    thermometer(Math.ceil(deckSize / 4), 4), deckSize / (52 * decks + 2),
    thermometer(s.turn - 1, 4), +s.setMade, +(setsAmong(s.table).length > 0),
    +(pairs > 0), pairs / Math.max(pairLimit, 1),
    thermometer(rescueLimit(s.rules) - s.used.rescue, 2), thermometer(RECALL_LIMIT - s.used.recall, 2),
    seats.map((seat) => +!s.out[seat]), unseated,
    margins.map((margin) => margin / (margin + 1000)), unseated,
    // The rest takes a memory of the discards.
    [...s.discards, ...s.deck].map((cards) => cards / (4 * decks)),
    fourLevels(RANKS.map((rank) => inPlay(s, rank))),
    oneHot(pips % TARGET, TARGET), oneHot(Math.min(thirteens, 7), 8),
    oneHot((thirteens + +s.setMade) % players, MAX_SEATS),
  );
}

/** @type {typeof Api.observation} */
export const observation = (position) => observe(readPosition(position));

// ---- The opponent file, and its network

const FILE_FORMAT = 1, MAX_HEADER_BYTES = 2 ** 20, MAX_LAYERS = 16, MAX_FLOAT32 = 3.4028234e38;

export class OpponentError extends Error {
  name = "OpponentError";
}

/** @type {(cause: string) => never} */
function unusable(cause) {
  throw new OpponentError(`can't load the opponent: ${cause}`);
}

/** @type {Record<string, (x: number) => number>} */
const ACTIVATIONS = {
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
  let total = x;
  for (let n = 1, term = x; Math.abs(term) > 1e-12 * Math.abs(total); n++) total += term *= (2 * x * x) / (2 * n + 1);
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * total;
}

/**
 * @typedef {{shape: number[], values: Float32Array, bytes: Uint8Array}} Tensor
 * @typedef {object} Layer
 * @property {Float32Array} rows A row of weights for each input.
 * @property {Float32Array} bias
 * @property {Float64Array} units Room for its outputs, since a new array each time would pile up.
 * @typedef {object} Network
 * @property {Api.Kind} kind
 * @property {Record<string, any[]>} rules The values that it plays of each rule.
 * @property {string[]} freeRules The rules of which it plays any value.
 * @property {Features} [features] What a value network reads.
 * @property {(inputs: number[]) => Float64Array} run
 */

/** @type {(bytes: unknown) => Uint8Array} */
function readBytes(bytes) {
  if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (Object.prototype.toString.call(bytes) === "[object ArrayBuffer]") return new Uint8Array(/** @type {ArrayBuffer} */ (bytes));
  return unusable(`expected the file's bytes, as an ArrayBuffer or a Uint8Array, not ${brief(bytes)}`);
}

/** A safetensors file: the header's length, the header as JSON, and the tensors. @type {(bytes: Uint8Array) => Network} */
function readNetwork(bytes) {
  const file = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (file.byteLength <= 8) unusable("it is empty or truncated; copy it again");
  if (file.getUint32(0) === 0x504b0304) unusable("it is a zip; convert your model with faceup.training.save_opponent");
  const start = 8 + Number(file.getBigUint64(0, true));
  if (start > 8 + MAX_HEADER_BYTES || file.getUint8(8) !== "{".charCodeAt(0)) {
    const cure = EXPORTED_MODEL ? "load an opponent.onnx with loadOnnxOpponent" : "check that its address leads to an opponent.safetensors";
    unusable(`it is not a safetensors file; ${cure}`);
  }
  if (start > file.byteLength) unusable("it is truncated; copy it again");
  const header = parse(new TextDecoder().decode(new Uint8Array(file.buffer, file.byteOffset + 8, start - 8)));
  if (!isObject(header)) unusable("its header is damaged; copy it again");
  const { __metadata__: metadata, ...entries } = header;
  const { kind, rules, freeRules, features, activation, inputs, outputs } = readMetadata(metadata);
  const tensors = readTensors(entries, new DataView(file.buffer, file.byteOffset + start, file.byteLength - start));
  if ("checksum" in metadata && metadata.checksum !== checksum(metadata, tensors)) {
    unusable("it is damaged, since its checksum is wrong; copy it again");
  }
  const layers = chainLayers(tensors, inputs, outputs);
  checkRange(layers, inputs, activation);
  const run = features ? runOnLevels(layers, features.highest) : runOnNumbers(layers, ACTIVATIONS[activation]);
  return { kind, rules, freeRules, features, run };
}

const CRC_TABLE = range(0, 256).map((byte) => range(0, 8).reduce((crc) => (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0), byte));

/** @type {(parts: Uint8Array[]) => string} */
function crc32(parts) {
  let crc = ~0;
  for (const bytes of parts) {
    for (let at = 0; at < bytes.length; at++) crc = (crc >>> 8) ^ CRC_TABLE[(crc ^ bytes[at]) & 255];
  }
  return (~crc >>> 0).toString(16).padStart(8, "0");
}

/**
 * The CRC-32 of each name and its content, in order of name.
 * @type {(metadata: Record<string, string>, tensors: Map<string, Tensor>) => string}
 */
function checksum(metadata, tensors) {
  const encoder = new TextEncoder();
  const names = [...Object.keys(metadata), ...tensors.keys()].filter((name) => name !== "checksum").sort();
  return crc32(names.flatMap((name) => [encoder.encode(name), tensors.get(name)?.bytes ?? encoder.encode(metadata[name])]));
}

/** @type {(text: any) => any} */
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** @type {(metadata: any) => Omit<Network, "run"> & {activation: string, inputs: number, outputs: number}} */
function readMetadata(metadata) {
  if (metadata?.format !== "faceup-opponent") unusable("it is a safetensors file, but not a faceup opponent");
  /** @type {(name: string, sound: (value: any) => boolean) => any} */
  const read = (name, sound) => (sound(parse(metadata[name])) ? parse(metadata[name]) : unusable(`its \`${name}\` is missing or damaged`));
  /** @type {(name: string, latest: number) => number} */
  const requireVersion = (name, latest) => {
    const version = read(name, (number) => Number.isInteger(number) && number >= 1);
    return version <= latest ? version : unusable(`its \`${name}\` is ${version}, newer than this module reads; export it again`);
  };
  requireVersion("format_version", FILE_FORMAT);
  if (metadata.game !== "thirteen") unusable(`it plays ${brief(metadata.game)}, and this module plays thirteen`);
  const rules = read("rules", (each) => isObject(each) && Object.values(each).every(Array.isArray));
  // faceup 0.1 exported `expert` with only its sizes, to mean any of the house rules of the time.
  const sizesOnly = Object.keys(rules).sort().join() === "decks,players";
  const freeRules = "free_rules" in metadata ? read("free_rules", Array.isArray) : sizesOnly ? ["pair_limit", "face_points"] : [];
  const { kind, activation, memory } = read("architecture", isObject);
  if (kind === "afterstate-value") {
    const features = FEATURES[requireVersion("observation_version", Object.keys(FEATURES).length)];
    if (Object.entries(features.rules).some(([rule, only]) => rules[rule]?.length !== 1 || rules[rule][0] !== only)) {
      unusable("its `rules` are not those that its features are for, so it is damaged");
    }
    return { kind, rules, freeRules, features, activation: "relu", inputs: sum(features.highest), outputs: MAX_SEATS + 1 };
  }
  if (kind !== "policy-mlp") unusable(`its architecture, ${brief(kind)}, is unknown; export it again`);
  requireVersion("observation_version", OBSERVATION_VERSION);
  if (!Object.keys(ACTIVATIONS).includes(activation) || typeof memory !== "boolean") {
    unusable("its `architecture` is damaged, or newer than this module reads");
  }
  return { kind, rules, freeRules, activation, inputs: OBSERVED + (memory ? REMEMBERED : 0), outputs: MOVES.length };
}

/** @type {(entries: Record<string, any>, data: DataView) => Map<string, Tensor>} */
function readTensors(entries, data) {
  const damaged = () => unusable("its tensors are truncated or damaged; copy it again");
  /** @type {(list: any) => boolean} */
  const counts = (list) => Array.isArray(list) && list.every((n) => Number.isInteger(n) && n >= 0);
  const listed = Object.entries(entries), tensors = new Map();
  if (!listed.every(([, entry]) => counts(entry?.shape) && counts(entry.data_offsets))) damaged();
  let end = 0; // they lie one after another, and fill the file
  for (const [name, { dtype, shape, data_offsets: [from, to] }] of listed.sort((a, b) => a[1].data_offsets[0] - b[1].data_offsets[0])) {
    const width = dtype === "F16" ? 2 : dtype === "F32" ? 4 : damaged();
    const size = shape.reduce((/** @type {number} */ a, /** @type {number} */ b) => a * b, 1);
    if (from !== end || to !== from + width * size || to > data.byteLength) damaged();
    const values = new Float32Array(size);
    for (let n = 0; n < size; n++) {
      values[n] = width === 2 ? float16(data.getUint16(from + 2 * n, true)) : data.getFloat32(from + 4 * n, true);
      if (!Number.isFinite(values[n])) unusable(`tensor ${brief(name)} is damaged: expected finite floats`);
    }
    tensors.set(name, { shape, values, bytes: new Uint8Array(data.buffer, data.byteOffset + from, to - from) });
    end = to;
  }
  return end === data.byteLength ? tensors : damaged();
}

const FLOAT16_STEPS = range(0, 32).map((exponent) => (exponent === 31 ? Infinity : 2 ** (Math.max(exponent, 1) - 25)));

/** @type {(bits: number) => number} */
function float16(bits) {
  const exponent = (bits >> 10) & 31;
  if (exponent === 31 && bits & 1023) return NaN;
  return (bits >> 15 ? -1 : 1) * ((bits & 1023) + (exponent ? 1024 : 0)) * FLOAT16_STEPS[exponent];
}

/** @type {(tensors: Map<string, Tensor>, inputs: number, outputs: number) => Layer[]} */
function chainLayers(tensors, inputs, outputs) {
  const layers = [];
  while (layers.length < MAX_LAYERS) {
    /** @type {(Tensor | undefined)[]} */
    const [weight, bias] = ["weight", "bias"].map((part) => tensors.get(`layers.${layers.length}.${part}`));
    const units = bias?.shape.length === 1 && bias.values.length;
    if (!units || weight?.shape.join() !== `${units},${inputs}`) break;
    const rows = new Float32Array(inputs * units);
    for (let unit = 0; unit < units; unit++) {
      for (let input = 0; input < inputs; input++) rows[input * units + unit] = weight.values[unit * inputs + input];
    }
    layers.push({ rows, bias: bias.values, units: new Float64Array(units) });
    inputs = units;
  }
  if (layers.length && 2 * layers.length === tensors.size && inputs === outputs) return layers;
  return unusable("its tensors don't fit its game and architecture, so it is damaged");
}

/** Refuse weights that could overflow, as faceup does. @type {(layers: Layer[], inputs: number, activation: string) => void} */
function checkRange(layers, inputs, activation) {
  let largest = repeat(1, inputs);
  for (const { rows, bias } of layers) {
    const next = Array.from(bias, Math.abs);
    for (let at = 0; at < rows.length; at++) next[at % next.length] += Math.abs(rows[at]) * largest[Math.floor(at / next.length)];
    largest = next;
    if (largest.some((value) => value >= MAX_FLOAT32 / 2)) unusable("its weights are so large that they overflow, so it is damaged");
    if (activation === "tanh" || activation === "sigmoid") largest.fill(1);
  }
}

/** @type {(layer: Layer, input: number, scale: number) => void} */
function addRow({ rows, units }, input, scale) {
  for (let unit = 0, at = input * units.length; unit < units.length; unit++) units[unit] += scale * rows[at + unit];
}

/** The outputs, once the first layer has its sums. @type {(layers: Layer[], activate: (x: number) => number) => Float64Array} */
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

/** @type {(layers: Layer[], activate: (x: number) => number) => Network["run"]} */
function runOnNumbers(layers, activate) {
  const [first] = layers, size = first.rows.length / first.bias.length;
  return (inputs) => {
    first.units.set(first.bias);
    for (let input = 0; input < size; input++) if (inputs[input]) addRow(first, input, inputs[input]);
    return forward(layers, activate);
  };
}

/**
 * Each feature is thermometer-coded. With running sums, one row stands for all below it too.
 * @type {(layers: Layer[], tops: number[]) => Network["run"]}
 */
function runOnLevels(layers, tops) {
  const [first] = layers, { rows } = first, size = first.bias.length;
  const starts = tops.map((_, feature) => sum(tops.slice(0, feature)));
  starts.forEach((start, feature) => {
    for (let at = (start + 1) * size; at < (start + tops[feature]) * size; at++) rows[at] += rows[at - size];
  });
  return (levels) => {
    first.units.set(first.bias);
    levels.forEach((level, feature) => level && addRow(first, starts[feature] + level - 1, 1));
    return forward(layers, ACTIVATIONS.relu);
  };
}

/** @type {(logits: number[]) => number[]} */
function softmax(logits) {
  const highest = Math.max(...logits), odds = logits.map((logit) => Math.exp(logit - highest)), total = sum(odds);
  return odds.map((each) => each / total);
}

/**
 * The mover's chance of winning after each move, or another seat's; or how much a policy network likes each.
 * @type {(network: Network, s: State, moves: number[], seat?: number) => number[]}
 */
function valuesOf({ features, run }, s, moves, seat = s.seat) {
  if (!features) {
    const logits = run(observe(s));
    return softmax(moves.map((move) => logits[move]));
  }
  return moves.map((move) => {
    const next = after(s, move);
    if (next.over) return +(next.winner === seat);
    // The outputs are the seats from the next to move, and nobody. Python keeps 32 bits of each.
    return Math.fround(softmax([...run(levelsOf(features, next))])[modulo(seat - next.seat, s.rules.players)]);
  });
}

// ---- Proofs that a solo game is lost. Each is certain, though together they miss some.

const HEAPS_TRIED = 300; // for one proof, after which it gives up

/** Whether a solo game is proved lost after this move, whatever a recall brings. @type {(s: State, move: number) => boolean} */
function loses(s, move) {
  const next = after(s, move), left = RANKS.map((rank) => inPlay(next, rank));
  if (s.rules.players > 1 || next.over) return false;
  const recalls = RECALL_LIMIT - next.used.recall, rescues = rescueLimit(s.rules) - next.used.rescue;
  if (move !== RECALL) return cannotClear(left, recalls, rescues);
  return RANKS.filter((rank) => rank !== JOKER && s.discards[rank]).every((recalled) =>
    cannotClear(left.map((cards, rank) => cards + +(rank === recalled) - +(rank === JOKER)), recalls - 1, rescues));
}

/** From the cards in play, and the uses left. @type {(left: number[], recalls: number, rescues: number) => boolean} */
function cannotClear(left, recalls, rescues) {
  const jokers = left[JOKER];
  recalls = Math.min(recalls, jokers && rescues > 1 ? 2 : jokers); // the first of two rescues brings a joker back
  if (jokers === 1 && !recalls && !rescues) return true;
  if (!jokers && left.slice(JACK).some((cards) => cards % 4)) return true;
  const pips = sum(NUMBERS.map((rank) => rank * left[rank])), seen = new Set();
  return !range(0, recalls > 1 ? TEN + 1 : 1).some((first) => { // the cards that recalls add, or 0 for none
    const second = modulo(-pips - first, TARGET);
    if (second < first || second > (recalls ? TEN : 0)) return false;
    return maySplit(RANKS.map((rank) => (NUMBERS.includes(rank) ? left[rank] + +(rank === first) + +(rank === second) : 0)), seen);
  });
}

/** False only if these number cards certainly can't be split into sets. @type {(heap: number[], seen: Set<string>) => boolean} */
function maySplit(heap, seen) {
  const top = Math.max(0, ...NUMBERS.filter((rank) => heap[rank])), key = heap.join();
  if (!top || seen.size > HEAPS_TRIED) return true;
  if (seen.has(key)) return false;
  seen.add(key);
  return SETS.some((set) => SET_CARDS[set][0] === top && holds(heap, set)
    && maySplit(heap.map((cards, rank) => cards - SET_NEEDS[set][rank]), seen));
}

/** The moves that a value network chooses among. @type {(s: State) => number[]} */
function hopefulMoves(s) {
  const moves = movesOf(s), hopeful = moves.filter((move) => !loses(s, move));
  return hopeful.length ? hopeful : moves;
}

// ---- The opponent

/** The share of its moves on which each level has a lapse. @type {typeof Api.LAPSES} */
export const LAPSES = Object.freeze({
  1: 1, 2: 0.86, 3: 0.73, 4: 0.61, 5: 0.49, 6: 0.37, 7: 0.25, 8: 0.15, 9: 0.065, 10: 0,
});
const NAMED_LEVELS = { easy: 3, medium: 6 };
// Win chances this close count as equal, and then a level takes the points. Solo, it is a share of the best.
const MARGIN = 0.01, SOLO_MARGIN = 0.02;

/** The first of the moves that has the highest value. @type {(moves: number[], values: number[]) => number} */
const highest = (moves, values) => moves[values.indexOf(Math.max(...values))];

/** @type {(network: Network, s: State, moves: number[]) => number} */
const bestMove = (network, s, moves) => (moves.length === 1 ? moves[0] : highest(moves, valuesOf(network, s, moves)));

/**
 * A level's move: a win on the spot, or else the best move that looks sensible: in a lapse, the worst.
 * @type {(network: Network, s: State, moves: number[], lapse: boolean) => number}
 */
function sensibleMove(network, s, moves, lapse) {
  const winning = moves.find((move) => {
    const next = after(s, move);
    return (move < FILL && !next.over ? after(next, END) : next).winner === s.seat;
  });
  if (winning !== undefined) return winning;
  const chores = moves.some((move) => move >= (lapse ? FILL : FOUR) && move < PAIR); // left undone by `end`
  const sensible = moves.filter((move) => {
    const next = after(s, move);
    return !(move === END && chores) && !next.over && !next.out[s.seat];
  });
  if (!sensible.length) return bestMove(network, s, moves);
  const values = valuesOf(network, s, sensible);
  return bestPaid(s, sensible, lapse ? sensible.map((move, n) => -(afterAnyReply(network, s, move) ?? values[n])) : values);
}

/** Of the moves that are worth nearly the most, the one that pays most or costs least. @type {(s: State, moves: number[], worths: number[]) => number} */
function bestPaid(s, moves, worths) {
  const most = Math.max(...worths), enough = most - (s.rules.players > 1 ? MARGIN : SOLO_MARGIN * Math.abs(most));
  const pays = moves.map((move, n) => (worths[n] < enough ? -Infinity : move === END ? -penalties(s) : points(s, move)));
  return highest(moves, worths.map((worth, n) => (pays[n] === Math.max(...pays) ? worth : -Infinity)));
}

/**
 * A set's mean value over the sets that it leaves the next player, who may not see the best.
 * @type {(network: Network, s: State, move: number) => number | undefined}
 */
function afterAnyReply(network, s, move) {
  if (move >= FILL || !network.features) return undefined;
  const next = after(after(s, move), END), replies = setsAmong(next.table);
  if (!replies.length || next.over || next.seat === s.seat) return undefined;
  return sum(valuesOf(network, next, replies, s.seat)) / replies.length;
}

/** A stream's number at a counter (SplitMix64), so that a seed plays as in Python. @type {(stream: bigint, counter: number) => bigint} */
function derive(stream, counter) {
  /** @type {(value: bigint) => bigint} */
  const mix = (value) => {
    value = BigInt.asUintN(64, (value ^ (value >> 30n)) * 0xbf58476d1ce4e5b9n);
    value = BigInt.asUintN(64, (value ^ (value >> 27n)) * 0x94d049bb133111ebn);
    return value ^ (value >> 31n);
  };
  return mix(BigInt.asUintN(64, mix(stream) + BigInt(counter + 1) * 0x9e3779b97f4a7c15n)) >> 2n;
}

/**
 * A position in which a file for these rules can move.
 * @type {(position: Api.Position, file: Pick<Network, "rules" | "freeRules">, features?: Features) => State}
 */
function readPlayable(position, { rules, freeRules }, features) {
  const s = readPosition(position), others = [];
  if (s.over) impossible("the game is over, so there is no move to choose");
  for (const name of RULE_NAMES) {
    const value = s.rules[name], only = features?.rules[name];
    if (only === undefined && (freeRules.includes(name) || isMoot(name, s.rules))) continue;
    // A rule that the file doesn't name is newer than it, so it was trained at the usual value.
    const played = only === undefined ? rules[name] ?? [USUAL_RULES[name] ?? PAIR_LIMITS[s.rules.decks]] : [only];
    if (!played.includes(value)) others.push(`${name} ${played.join(" or ")}, not ${value}`);
  }
  if (others.length) throw new OpponentError(`this opponent is for other rules: ${others.join("; ")}; export one for this game`);
  return s;
}

/** @type {typeof Api.loadOpponent} */
export function loadOpponent(bytes, options = {}) {
  if (!isObject(options)) unusable(`expected options such as { level: 5 }, not ${brief(options)}`);
  const { level = DEFAULT_LEVEL, seed = Math.floor(Math.random() * 2 ** 53), ...unknown } = options;
  for (const name of Object.keys(unknown)) unusable(`there is no option ${brief(name)}; expected level or seed`);
  if (!(Number.isInteger(level) ? level in LAPSES : ["easy", "medium", "expert"].includes(String(level)))) {
    unusable(`level must be a whole number from 1 to 10, "easy", "medium" or "expert", not ${brief(level)}`);
  }
  if (!Number.isSafeInteger(seed) || seed < 0) unusable(`seed must be a whole number from 0 up to 2 ** 53, not ${brief(seed)}`);
  const network = readNetwork(readBytes(bytes));
  network.features?.prepare(); // now, so that the first move is quick too
  let asked = 0;

  /** @type {(position: Api.Position) => {s: State, luck: number}} */
  function ready(position) {
    const s = readPlayable(position, network, network.features);
    return { s, luck: Number(derive(derive(BigInt(seed), ++asked), 0) >> 9n) * 2 ** -53 };
  }

  return {
    kind: network.kind,
    level,
    choose(position) {
      const { s, luck } = ready(position), moves = network.features ? hopefulMoves(s) : movesOf(s);
      if (level === "expert") return MOVES[bestMove(network, s, moves)];
      return MOVES[sensibleMove(network, s, moves, luck < LAPSES[typeof level === "number" ? level : NAMED_LEVELS[level]])];
    },
    advise(position) {
      const { s } = ready(position), moves = movesOf(s);
      const values = valuesOf(network, s, moves).map((value, n) => (network.features && loses(s, moves[n]) ? 0 : value));
      return values.map((value, n) => ({ move: MOVES[moves[n]], value })).sort((a, b) => b.value - a.value);
    },
  };
}

// ---- An ONNX model as the opponent, run by the caller's onnxruntime

/**
 * What faceup found when it checked the model.
 * @typedef {object} Model
 * @property {string} checksum The CRC-32 of the file.
 * @property {Network["rules"]} rules
 * @property {Network["freeRules"]} freeRules
 * @property {Record<string, string>} inputs The type of each.
 * @property {string[]} outputs The one with its action or logits, and then any with its next state.
 * @property {number | null} features Their version, for a value network.
 * @property {boolean | "recent"} memory Which observation a policy reads.
 * @property {number[] | null} stateShape For one game.
 *
 * @typedef {{type: string, dims: readonly number[], data: any}} OnnxTensor
 * @typedef {Record<string, {numbers: number[], dims: readonly number[]}>} Inputs
 *
 * What is kept of a seat's last move.
 * @typedef {{s: State, move: number, state: unknown}} Memory
 */

/** The nearest 16-bit float, or of two the even one. @type {(value: number) => number} */
function float16Bits(value) {
  if (Number.isNaN(value)) return 0x7e00;
  const size = Math.min(Math.abs(value), 2 ** 16), exponent = Math.max(Math.floor(Math.log2(size)), -14);
  const steps = size / 2 ** (exponent - 10), rounded = Math.round(steps) - +(steps % 2 === 0.5);
  return (value < 0 ? 0x8000 : 0) + 1024 * (exponent + 14) + rounded;
}

/** @type {(number: number) => bigint} */
const toBigInt = (number) => BigInt(Math.trunc(number));

/** A tensor's data, by its type. @type {Record<string, (numbers: number[]) => ArrayBufferView>} */
const TENSOR_DATA = {
  bool: (numbers) => Uint8Array.from(numbers, (number) => +(number !== 0)),
  float16: (numbers) => Uint16Array.from(numbers, float16Bits),
  float32: (numbers) => Float32Array.from(numbers),
  float64: (numbers) => Float64Array.from(numbers),
  int8: (numbers) => Int8Array.from(numbers),
  int16: (numbers) => Int16Array.from(numbers),
  int32: (numbers) => Int32Array.from(numbers),
  int64: (numbers) => BigInt64Array.from(numbers, toBigInt),
  uint8: (numbers) => Uint8Array.from(numbers),
  uint16: (numbers) => Uint16Array.from(numbers),
  uint32: (numbers) => Uint32Array.from(numbers),
  uint64: (numbers) => BigUint64Array.from(numbers, toBigInt),
};

/** Where there is no Float16Array, onnxruntime gives the bits. @type {(tensor: OnnxTensor) => number[]} */
const numbersIn = ({ type, data }) => Array.from(data, type === "float16" && data instanceof Uint16Array ? float16 : Number);

const GOES_ON = -1; // as the `outcome` of a move

/** @type {(features: Features, s: State) => Inputs} */
function valueInputs(features, s) {
  const moves = hopefulMoves(s), afterstates = moves.map((move) => after(s, move)), dims = [moves.length];
  return {
    actions: { numbers: moves, dims },
    features: { numbers: afterstates.flatMap((next) => levelsOf(features, next)), dims: [...dims, features.highest.length] },
    mover: { numbers: afterstates.map((next) => modulo(s.seat - next.seat, s.rules.players)), dims },
    outcome: { numbers: afterstates.map((next) => (next.over ? +(next.winner === s.seat) : GOES_ON)), dims },
  };
}

/** @type {(model: Model, s: State, last: Memory | undefined) => Inputs} */
function policyInputs({ memory, stateShape }, s, last) {
  const seen = observe(s).slice(0, memory === true ? OBSERVED + REMEMBERED : OBSERVED);
  if (memory === "recent") {
    const changes = s.discards.map((cards, rank) => (cards - (last?.s.discards[rank] ?? 0)) / (4 * s.rules.decks));
    seen.push(...changes.map((change) => Math.max(change, 0)), ...changes.map((change) => Math.max(-change, 0)));
  }
  /** @type {Inputs} */
  const inputs = {
    observation: { numbers: seen.map(Math.fround), dims: [1, seen.length] }, // 32 bits, as in an env
    action_mask: { numbers: EVERY_MOVE.map((move) => +isLegal(s, move)), dims: [1, MOVES.length] },
  };
  if (stateShape && !last) {
    const size = stateShape.reduce((product, length) => product * length, 1);
    inputs.state = { numbers: repeat(0, size), dims: [1, ...stateShape] };
  }
  return inputs;
}

/** The move that a model's action or logits stand for. @type {(answer: OnnxTensor, s: State) => number} */
function answeredMove(answer, s) {
  const numbers = numbersIn(answer), moves = movesOf(s);
  if (answer.type.startsWith("float") && answer.dims.join() === `1,${MOVES.length}`) {
    const logits = moves.map((move) => numbers[move]);
    if (logits.some(Number.isNaN)) throw new OpponentError("the network gave NaN for a legal move");
    return highest(moves, logits);
  }
  if (!answer.type.includes("int") || numbers.length !== 1) {
    throw new OpponentError(`the model gave ${answer.type} [${answer.dims}]; expected one whole number, or logits [1,${MOVES.length}]`);
  }
  if (!moves.includes(numbers[0])) throw new OpponentError(`the model chose the illegal action ${numbers[0]}; apply \`action_mask\``);
  return numbers[0];
}

/** @type {(cause: string) => (error: any) => never} */
const rethrow = (cause) => (error) => {
  throw new OpponentError(`${cause}: ${error?.message ?? error}`, { cause: error });
};

/** @type {typeof Api.loadOnnxOpponent} */
export async function loadOnnxOpponent(bytes, options) {
  const model = EXPORTED_MODEL ?? unusable("this module was not exported from an ONNX model; use loadOpponent, or export the model");
  const { runtime, level = "expert", ...unknown } = options ?? {};
  if (!runtime?.InferenceSession || !runtime.Tensor) {
    unusable('an ONNX model needs a runtime; after `import * as runtime from "onnxruntime-web"`, give the options { runtime }');
  }
  for (const name of Object.keys(unknown)) unusable(`there is no option ${brief(name)}; expected runtime or level`);
  if (level !== "expert") unusable(`an ONNX model has no level ${brief(level)}; leave \`level\` out, and it plays its own moves`);
  const file = readBytes(bytes);
  if (crc32([file]) !== model.checksum) {
    unusable("it is damaged, or is not the opponent.onnx that came with this module; copy it again, or export your model again");
  }
  const session = await runtime.InferenceSession.create(file).catch(rethrow("can't load the opponent: onnxruntime failed"));
  const features = model.features === null ? undefined : FEATURES[model.features];
  const remembers = model.stateShape !== null || model.memory === "recent";
  features?.prepare();

  /** @type {Map<number, Memory>} */
  const memories = new Map(); // by seat
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();

  /** A move builds on the last, so jobs run in the order asked. @type {<T>(job: () => T | Promise<T>) => Promise<T>} */
  function inOrder(job) {
    const result = queue.then(job);
    queue = result.catch(() => {}); // its caller gets the error
    return result;
  }

  /** @type {(input: string, numbers: number[], dims: readonly number[]) => unknown} */
  const tensorFor = (input, numbers, dims) => new runtime.Tensor(model.inputs[input], TENSOR_DATA[model.inputs[input]](numbers), dims);
  /** @type {(output: OnnxTensor) => unknown} */
  const asState = (output) => (output.type === model.inputs.state ? output : tensorFor("state", numbersIn(output), output.dims));

  /** @type {(s: State) => Promise<number>} */
  async function chooseMove(s) {
    const last = memories.get(s.seat);
    if (last && JSON.stringify(last.s) === JSON.stringify(s)) return last.move;
    if (last && last.s.turn > s.turn) {
      throw new OpponentError(`this opponent remembers turn ${last.s.turn}, and was given turn ${s.turn}; call newGame() first`);
    }
    const inputs = Object.entries(features ? valueInputs(features, s) : policyInputs(model, s, last));
    const feeds = Object.fromEntries(inputs.map(([name, { numbers, dims }]) => [name, tensorFor(name, numbers, dims)]));
    if (last?.state) feeds.state = last.state;
    const outputs = await session.run(feeds, model.outputs).catch(rethrow("the model failed to run"));
    const [answer, nextState] = model.outputs.map((name) => outputs[name]), move = answeredMove(answer, s);
    if (remembers) memories.set(s.seat, { s, move, state: nextState && asState(nextState) });
    return move;
  }

  return {
    kind: "onnx",
    level,
    async choose(position) {
      const s = readPlayable(position, model, features); // now, since the caller may change it while it waits
      return MOVES[await inOrder(() => chooseMove(s))];
    },
    newGame: () => void inOrder(() => memories.clear()),
    release: () => inOrder(() => session.release()),
  };
}
