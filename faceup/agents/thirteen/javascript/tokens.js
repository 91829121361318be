// Text as people write it, into words and cards: "K", "10♣", "Th", "queen of spades", "two eights".

/** @import { Card } from "./cards.js" */
import { ACE, JACK, JOKER, RANK_NAMES, RANK_WORDS, TEN, cardOf } from "./cards.js";

/** @typedef {Card | string} Token */

/** @type {(names: string[]) => [string, number][]} */
const withRanks = (names) => names.map((name, rank) => [name.toLowerCase(), rank]);

const RANK_OF_PLURAL = new Map([...withRanks(RANK_WORDS.map((word) => `${word}s`)), ["sixes", 6]]);
const RANK_OF_WORD = new Map([
  ...withRanks(RANK_NAMES),
  ...withRanks(RANK_WORDS),
  ...RANK_OF_PLURAL,
  ...Object.entries({ 1: ACE, one: ACE, deuce: 2, t: TEN, jk: JOKER, jkr: JOKER }),
]);
const COUNT_WORDS = ["one", ...RANK_WORDS.slice(2, JACK)];
const FILLERS = ["of", "and", "the", "an", "plus", "with"];

const SUIT_WORD = /^([csdh]|(club|spade|diamond|heart)s?)$/;
const SHORT_PLURAL = /^(10|[1-9atjqk])s$/;
const SUITED_RUN = /^((10|[1-9atjqk])[csdh])+$|^([csdh](10|[1-9atjqk]))+$/;
const BARE_RUN = /^(10|[2-9atjqk])+$/; // no 1, so that 11 is never two aces
const PUNCTUATION = /[\s,;:+&|/()[\]{}"'‘’`“”„«»\u2010-\u2014−-]+|[.!]+(?!\d)/;
export const COMMENT = /#|\/\//;

/** Unicode has a row of 16 for each suit, and a knight after each jack. @type {(picture: string) => string} */
function spellPicture(picture) {
  const place = Number(picture.codePointAt(0)) - 0x1f0a0;
  return ` ${"?a23456789tj?qk?"[place % 16]}${"shdc"[Math.floor(place / 16)]} `;
}

/** In lower case and plain letters, up to any comment. @type {(text: string) => string[]} */
export function wordsOf(text) {
  const plain = text.normalize("NFKC").toLowerCase().split(COMMENT)[0]
    .replace(/\ufeff|\ufe0e|\ufe0f|[\u200b-\u200f\u2060\xad]/g, "") // marks that phones add unseen
    .replace(/[♣♧♠♤♦♢♥♡❤]/g, (symbol) => "ccssddhhh"["♣♧♠♤♦♢♥♡❤".indexOf(symbol)])
    .replace(/[*🃏🂿🃟★☆∗]/gu, " * ")
    .replace(/[\u{1f0a1}-\u{1f0de}]/gu, spellPicture)
    .replace(/=/g, " = ")
    .replace(/^\s*[-•>]+\s+/, "") // a list's bullet
    .replace(/(\w)['‘’`]s\b/g, "$1s");
  return plain.split(PUNCTUATION).filter((word) => word && !FILLERS.includes(word));
}

/** @type {(token: Token | undefined) => token is Card} */
export const isCard = (token) => typeof token === "object";

/** The cards that some words name, and the words that name none. @type {(words: string[]) => Token[]} */
export function tokenize(words) {
  /** @type {Token[]} */
  const tokens = [];
  words.forEach((word, n) => {
    const last = tokens[tokens.length - 1];
    const several = countedCards(words[n - 1], word);
    if (SUIT_WORD.test(word) && isCard(last) && !last.suit) tokens.splice(-1, 1, cardOf(last.rank, word[0]));
    else if (several) tokens.splice(-1, 1, ...several);
    else tokens.push(...(cardsInWord(word) ?? [word]));
  });
  return tokens;
}

/**
 * "two eights", "2 eights" and "two 8s" are 8 and 8, never 2 and 8.
 * @type {(count: string, plural: string) => Card[] | null}
 */
function countedCards(count, plural) {
  const inWords = COUNT_WORDS.includes(count);
  if (!inWords && !/^[2-9]$/.test(count)) return null;
  const isShort = inWords && SHORT_PLURAL.test(plural);
  const rank = isShort ? RANK_OF_WORD.get(plural.slice(0, -1)) : RANK_OF_PLURAL.get(plural);
  return rank === undefined ? null : Array(RANK_OF_WORD.get(count)).fill(cardOf(rank));
}

/** Several may be run together. @type {(word: string) => Card[] | null} */
function cardsInWord(word) {
  const rank = RANK_OF_WORD.get(word);
  if (rank !== undefined) return [cardOf(rank)];
  if (!SUITED_RUN.test(word) && !BARE_RUN.test(word)) return null;
  const names = word.match(/10|[1-9atjqk]/g) ?? [];
  const suits = word.match(/[csdh]/g) ?? [];
  return names.map((name, n) => cardOf(Number(RANK_OF_WORD.get(name)), suits[n]));
}
