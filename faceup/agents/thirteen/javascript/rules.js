// The rules of play. A move has two halves: `beginMove`, and then for `fill` and `recall`, `turnCards`.

/** @import { AllRules } from "./house_rules.js" */
import { ACE, JACK, JOKER, KING, QUEEN, RANKS, TEN } from "./cards.js";
import { FACES_COST_FROM_TURN, OVERDUE, pointsDecide, remainderWins, rescueLimit } from "./house_rules.js";
import { END, FILL, MATCH, PAIR, RECALL, RESCUE, SET_CARDS, TARGET, faceOf, hasSet, holdsSet, setsAmong } from "./moves.js";

export const NONE = -1;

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

/**
 * Chance: which rank comes from a pile, of those from `lowest` up that it has.
 * @typedef {(pile: number[], lowest: number) => number} PickRank
 */

/**
 * The cards in a pile, or its spaces. A function that also adds fractions would be slower at this.
 * @type {(pile: number[]) => number}
 */
export function countOf(pile) {
  let total = 0;
  for (let n = 0; n < pile.length; n++) total += pile[n];
  return total;
}

/** @type {(state: State, rank: number) => number} */
export const inPlay = (state, rank) => state.table[rank] + state.deck[rank];

/** @type {(state: State) => number[]} */
export const countsInPlay = (state) => RANKS.map((rank) => inPlay(state, rank));

/** @type {(state: State) => number} */
export function pipsInPlay(state) {
  let pips = 0;
  for (let rank = ACE; rank <= TEN; rank++) pips += rank * inPlay(state, rank);
  return pips;
}

/** @type {(state: State) => number} */
export const facesOnTable = ({ table }) => table[JACK] + table[QUEEN] + table[KING];

/** How many cards a recall could bring. @type {(state: State) => number} */
export const recallable = (state) => countOf(state.discards) - state.discards[JOKER];

/** @type {(state: State, move: number) => boolean} */
export function isLegal(state, move) {
  const { rules, table, used } = state;
  const jokers = table[JOKER];
  if (move < FILL) return !state.setMade && holdsSet(table, move);
  if (move === FILL) return countOf(state.spaces) > 0 && countOf(state.deck) > 0;
  if (move < PAIR) return table[faceOf(move)] >= 4;
  if (move === RECALL) return jokers > 0 && used.recall < rules.recall_limit && recallable(state) > 0;
  if (move === MATCH) return jokers === 2;
  if (move === END) return state.setMade;
  if (!inPlay(state, ACE) || !inPlay(state, faceOf(move))) return false;
  if (move < RESCUE) return jokers === 2 && used.pair < rules.pair_limit;
  return jokers === 1 && state.discards[JOKER] === 1 && used.rescue < rescueLimit(rules);
}

/** The legal moves. @type {(state: State) => number[]} */
export function movesOf(state) {
  if (state.over) return [];
  const moves = state.setMade ? [] : setsAmong(state.table);
  for (let move = FILL; move <= END; move++) {
    if (isLegal(state, move)) moves.push(move);
  }
  return moves;
}

/** @type {(rules: AllRules, rank: number) => number} */
function cardPoints(rules, rank) {
  if (rank < JACK) return rules.pip_points * rank;
  if (rank === JACK) return rules.jack_points;
  return rank === QUEEN ? rules.queen_points : rules.king_points;
}

/** What a move pays. A recalled card's value comes on top. @type {(state: State, move: number) => number} */
export function movePoints(state, move) {
  const { rules } = state;
  if (move < FILL) return rules.set_points;
  if (move === FILL || move === END) return 0;
  if (move === RECALL) return rules.recall_points;
  if (move === MATCH) return rules.match_points;
  const face = faceOf(move);
  const paidCards = rules.face_points === "card" ? Math.min(4, inPlay(state, face)) : 1;
  const facePoints = cardPoints(rules, face) * paidCards;
  if (move < PAIR) return facePoints;
  return facePoints + (move < RESCUE ? rules.pair_points : rules.rescue_points);
}

/** What ending the turn costs. @type {(state: State) => number} */
export function penalties(state) {
  const { rules } = state;
  const overdueSpaces = state.spaces[OVERDUE] && countOf(state.deck) ? state.spaces[OVERDUE] : 0;
  const faces = state.turn >= FACES_COST_FROM_TURN ? facesOnTable(state) : 0;
  const jokerPenalty = [0, rules.joker_penalty, rules.jokers_penalty][state.table[JOKER]];
  return rules.space_penalty * overdueSpaces + rules.face_penalty * faces + jokerPenalty;
}

/** @type {(state: State) => State} */
export function copyState(state) {
  return {
    rules: state.rules,
    table: [...state.table],
    deck: [...state.deck],
    discards: [...state.discards],
    spaces: [...state.spaces],
    scores: [...state.scores],
    out: [...state.out],
    used: { pair: state.used.pair, rescue: state.used.rescue, recall: state.used.recall },
    seat: state.seat,
    turn: state.turn,
    setMade: state.setMade,
    pending: state.pending,
    over: state.over,
    winner: state.winner,
  };
}

/**
 * A new state: the game after a legal move, as far as the mover can foresee it.
 * @type {(before: State, move: number) => State}
 */
export function afterstate(before, move) {
  const state = copyState(before);
  beginMove(state, move);
  return state;
}

/** Change a state into its `afterstate`. @type {(state: State, move: number) => void} */
export function beginMove(state, move) {
  state.scores[state.seat] += movePoints(state, move);
  if (move === FILL || move === RECALL) {
    state.pending = move;
    return;
  }
  if (move < FILL) makeSet(state, move);
  else if (move === END) endTurn(state);
  else if (move === MATCH) discard(state, JOKER, 2);
  else if (move < PAIR) discard(state, faceOf(move), 4);
  else spendJokers(state, move);
  settle(state);
}

/** @type {(state: State, rank: number, count: number) => void} */
function discard(state, rank, count) {
  state.table[rank] -= count;
  state.discards[rank] += count;
  state.spaces[0] += count;
}

/** @type {(state: State, set: number) => void} */
function makeSet(state, set) {
  for (const rank of SET_CARDS[set]) discard(state, rank, 1);
  state.setMade = true;
}

/**
 * `pair` and `rescue`: up to four of a face leave, from the table first.
 * @type {(state: State, move: number) => void}
 */
function spendJokers(state, move) {
  const face = faceOf(move);
  const fromTable = Math.min(4, state.table[face]);
  const fromDeck = Math.min(4 - fromTable, state.deck[face]);
  discard(state, face, fromTable);
  state.deck[face] -= fromDeck;
  state.discards[face] += fromDeck;
  discard(state, JOKER, state.table[JOKER]);

  const isPair = move < RESCUE;
  state.used[isPair ? "pair" : "rescue"] += 1;
  if (isPair || state.used.rescue < rescueLimit(state.rules)) {
    state.discards[JOKER] = 0;
    state.deck[JOKER] = 2;
  }
}

/** @type {(state: State) => void} */
function endTurn(state) {
  const { scores, seat, spaces } = state;
  scores[seat] -= penalties(state);
  if (scores[seat] <= state.rules.bust) putOut(state);
  else passTurn(state);
  state.turn += 1;
  state.setMade = false;
  spaces[OVERDUE] += spaces[OVERDUE - 1];
  for (let age = OVERDUE - 1; age > 0; age--) spaces[age] = spaces[age - 1];
  spaces[0] = 0;
}

/** End the game if the table is cleared, or if nobody can move. @type {(state: State) => void} */
export function settle(state) {
  if (!countOf(state.deck) && isCleared(state)) {
    endGame(state);
  } else if (!state.setMade && !hasSet(state.table) && !movesOf(state).length) {
    while (!state.over) putOut(state);
  }
}

/** @type {(state: State) => boolean} */
export function isCleared(state) {
  if (!remainderWins(state.rules)) return !countOf(state.table);
  return !state.table[JOKER] && !facesOnTable(state) && pipsInPlay(state) < TARGET;
}

/** @type {(state: State) => void} */
function putOut(state) {
  state.out[state.seat] = true;
  const playersLeft = state.out.filter((out) => !out).length;
  if (playersLeft) passTurn(state);
  if (playersLeft <= 1) endGame(state);
}

/**
 * The seat to move wins, unless it is out, or points decide and a later seat has more.
 * @type {(state: State) => void}
 */
export function endGame(state) {
  state.over = true;
  state.winner = state.out[state.seat] ? NONE : state.seat;
  if (!pointsDecide(state.rules)) return;
  for (let ahead = 1; ahead < state.rules.players; ahead++) {
    const seat = (state.seat + ahead) % state.rules.players;
    if (state.scores[seat] > state.scores[state.winner]) state.winner = seat;
  }
}

/** @type {(state: State) => void} */
function passTurn(state) {
  do state.seat = (state.seat + 1) % state.rules.players;
  while (state.out[state.seat]);
}

/**
 * Turn the cards of a pending move, or with none a whole deal, and return their ranks.
 * @type {(state: State, pickRank: PickRank) => number[]}
 */
export function turnCards(state, pickRank) {
  const ranks = state.pending === RECALL ? [recallCard(state, pickRank)] : dealIntoSpaces(state, pickRank);
  for (const rank of ranks) state.table[rank] += 1;
  state.pending = NONE;
  settle(state);
  return ranks;
}

/** @type {(state: State, pickRank: PickRank) => number} */
function recallCard(state, pickRank) {
  const rank = pickRank(state.discards, ACE);
  state.discards[rank] -= 1;
  state.table[JOKER] -= 1;
  state.discards[JOKER] += 1;
  state.used.recall += 1;
  state.scores[state.seat] += cardPoints(state.rules, rank);
  return rank;
}

/** Oldest space first. @type {(state: State, pickRank: PickRank) => number[]} */
function dealIntoSpaces(state, pickRank) {
  const onlyOne = state.pending === FILL && state.rules.fill_spaces === "one";
  const most = Math.min(countOf(state.deck), onlyOne ? 1 : Infinity);
  const ranks = [];
  for (let age = OVERDUE; age >= 0; age--) {
    while (state.spaces[age] && ranks.length < most) {
      const rank = pickRank(state.deck, JOKER);
      state.deck[rank] -= 1;
      state.spaces[age] -= 1;
      ranks.push(rank);
    }
  }
  return ranks;
}
