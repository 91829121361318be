// What a policy network sees: the mover's observation, each number from 0 to 1.

/** @import * as Api from "./index.js" */
/** @import { State } from "./rules.js" */
import { MAX_SEATS, rescueLimit } from "./house_rules.js";
import { TARGET, setsAmong } from "./moves.js";
import { oneHot, range, repeat, sum } from "./numbers.js";
import { readPosition } from "./positions.js";
import { countsInPlay, pipsInPlay } from "./rules.js";

export const OBSERVATION_VERSION = 1;
const LOWEST_SCORE_SEEN = -2000; // measured from a `bust` far below this, all scores would look alike

/** How much of the observation a network reads. @type {(hasMemory: boolean) => number} */
export const observationSize = (hasMemory) => (hasMemory ? 208 : 99);

/** A 1 for each level that a count reaches: 3 of 5 is 1 1 1 0 0. @type {(count: number, levels: number) => number[]} */
const thermometer = (count, levels) => repeat(0, levels).fill(1, 0, count);

/** Which ranks have more than 0 cards, and then more than 1, 2 and 3. @type {(counts: number[]) => number[]} */
const countPlanes = (counts) => [0, 1, 2, 3].flatMap((level) => counts.map((count) => +(count > level)));

/** @type {(state: State) => number[]} */
export const observe = (state) => observeTable(state).concat(observeSeats(state), observeMemory(state));

/** @type {(state: State) => number[]} */
function observeTable(state) {
  const { rules, table, used } = state;
  const deckSize = sum(state.deck);
  const pairsLeft = rules.pair_limit - used.pair;
  return countPlanes(table).concat(
    [...table, ...state.spaces].map((count) => count / rules.table_size),
    thermometer(Math.ceil(deckSize / 4), 4),
    deckSize / (52 * rules.decks + 2),
    thermometer(state.turn - 1, 4),
    [+state.setMade, +(setsAmong(table).length > 0)],
    [+(pairsLeft > 0), pairsLeft / Math.max(rules.pair_limit, 1)],
    thermometer(rescueLimit(rules) - used.rescue, 2),
    thermometer(rules.recall_limit - used.recall, 2),
  );
}

/** In order of play, from the mover. @type {(state: State) => number[]} */
function observeSeats(state) {
  const { players, bust } = state.rules;
  const seats = range(0, players).map((ahead) => (state.seat + ahead) % players);
  const emptySeats = repeat(0, MAX_SEATS - players);
  const playing = seats.map((seat) => +!state.out[seat]);
  const margins = seats.map((seat) => Math.max(state.scores[seat] - Math.max(bust, LOWEST_SCORE_SEEN), 0));
  return playing.concat(emptySeats, margins.map((margin) => margin / (margin + 1000)), emptySeats);
}

/** What takes a memory of the discards. @type {(state: State) => number[]} */
function observeMemory(state) {
  const { players, decks } = state.rules;
  const pips = pipsInPlay(state);
  const setsLeft = Math.floor(pips / TARGET);
  return [...state.discards, ...state.deck].map((count) => count / (4 * decks)).concat(
    countPlanes(countsInPlay(state)),
    oneHot(pips % TARGET, TARGET),
    oneHot(Math.min(setsLeft, 7), 8),
    oneHot((setsLeft + +state.setMade) % players, MAX_SEATS),
  );
}

/** @type {typeof Api.observation} */
export const observation = (position) => observe(readPosition(position));
