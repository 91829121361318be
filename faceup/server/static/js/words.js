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

export function gameName({ game, rules }) {
  if (game === "thirteen") return `13 · ${count(rules.decks, "deck")}`;
  return sentence(rules.hard ? `hard ${game}` : game);
}
