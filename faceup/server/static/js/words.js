// How cards, numbers and tables are put into words.

const RANKS = { A: "ace", J: "jack", Q: "queen", K: "king" };
const SYMBOLS = { c: "♣", s: "♠", d: "♦", h: "♥" };
const AS_TEXT = "\ufe0e"; // or phones draw the symbols as emoji

export const SUITS = { c: "clubs", s: "spades", d: "diamonds", h: "hearts" };
export const JOKER = "*";

export const rankOf = (card) => card.slice(0, -1) || JOKER;
export const suitOf = (card) => card.slice(-1);
export const isRed = (card) => "dh".includes(suitOf(card));
export const rankWord = (rank) => RANKS[rank] ?? rank;

export const cardName = (card) =>
  card === JOKER ? "joker" : `${rankWord(rankOf(card))} of ${SUITS[suitOf(card)]}`;
export const cardSymbol = (card) =>
  card === JOKER ? "joker" : rankOf(card) + SYMBOLS[suitOf(card)] + AS_TEXT;

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const count = (number, thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;
export const figure = (number) => String(number).replace("-", "−");
export const signed = (number) => (number > 0 ? `+${number}` : figure(number));
export const percent = (chance) => `${Math.round(100 * chance)}%`;

export const day = (time) =>
  new Date(time).toLocaleDateString(undefined, { month: "short", day: "numeric" });

export const moment = (time, more) =>
  new Date(time).toLocaleString(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit", ...more });

export function minutes(seconds) {
  const whole = Math.ceil(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** A move of 13: `10 + 3`, `four kings`, `end turn`. */
export function moveName(move) {
  const [verb, face] = move.split(" ");
  if (face) return `${verb} ${rankWord(face)}s`;
  return move === "end" ? "end turn" : move.replaceAll("+", " + ");
}

/** A text without a record's notation: each card such as `Ah` is put through `name`. */
export const inWords = (text, name) =>
  text.replace(/\b((?:10|[2-9A])[csdh]) alone\b/g, "$1 to a column of its own").replace(/\b(10|[2-9A])[csdh]\b/g, name);

/** The server's reason for a refusal, without a record's notation. */
export function inPlainWords(error) {
  const reason = error.replace(/; expected one of .*/, "").replace(/^(can't play [^:]+|\w+[csdh] (on \w+|out)): /, "");
  return inWords(reason, (card) => `the ${cardName(card)}`)
    .replace(/(\d+) × (\w+)/, (_, cards, rank) => `${cards} ${rankWord(rank)}s`);
}

export function gameName({ game, rules }) {
  if (game === "thirteen") return `13 · ${rules.players === 1 ? "solo · " : ""}${count(rules.decks, "deck")}`;
  return sentence(rules.hard ? `hard ${game}` : game);
}

/** How a patience ended, in the same words on every screen. */
export const endingOf = ({ ending }) => ({ cleared: "won", time: "out of time" })[ending] ?? ending;

const HOUSE_RULES = {
  pair_limit: (uses) => `${count(uses, "pair")} a game`,
  face_points: (unit) => `faces pay by the ${unit === "set" ? "four" : unit}`,
  winner: (_, { players }) => players > 1 && "most points win",
  table_size: (places) => `${places} places`,
  fill_spaces: () => "a fill deals one card",
  rescue_reshuffles: () => "no second rescue",
  recall_limit: (uses) => (uses ? `${count(uses, "recall")} a game` : "no recall"),
  head_start: (points, { players }) => players > 1 && `a head start of ${points} a seat`,
  solo_win: (_, { players }) => players === 1 && "a remainder under 13 wins",
  bust: (score) => `bust at ${figure(score)}`,
  hard: () => "no waste card takes an empty column",
};

/** A rule with no words of its own goes by its name: `face penalty 0`. */
export const houseRules = ({ house_rules: house, rules }) =>
  Object.entries(house).map(([rule, value]) => HOUSE_RULES[rule]?.(value, rules) ?? `${rule.replaceAll("_", " ")} ${value}`).filter(Boolean);

/** What a table has besides its game's rules. */
export function otherRules(table) {
  const seconds = table.clock?.seconds ?? table.clock;
  return [
    table.open_discards && "open discards",
    seconds && `${minutes(seconds)} a ${table.game === "thirteen" ? "turn" : "game"}`,
  ].filter(Boolean);
}

/** What a newcomer to a table should know. */
export function tableRules(table) {
  const house = houseRules(table);
  return [gameName(table), ...house, house.length === 0 && "no house rules", ...otherRules(table), !table.clock && "no clock"].filter(Boolean);
}
