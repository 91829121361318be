// What the page is told, as payloads.py has it. Nothing here may depend on the seed.

import { Board, allRules, houseRulesAmong } from "./board.js";
import { peopleAt } from "./store.js";

const phaseOf = ({ outcome }) => (outcome.ending ? "over" : "playing");

/** A number that grows with every move, undo and deal. */
export const stateOf = (game) => game.first_state + game.moves.length;

/** The seat that the screen plays: that of the person to move, or else the first person's. */
export function seatOf(game) {
  const people = peopleAt(game);
  return people.includes(game.outcome.to_move) ? game.outcome.to_move : people[0] ?? null;
}

export const hasOnePerson = (game) => peopleAt(game).length === 1;

/** How many moves an undo would leave: those before the person's last. With none to undo, -1. */
export const undoTo = (game, board) => (board.state.over ? -1 : board.log.findLastIndex(({ seat }) => !game.seats[seat].agent));

export function statePayload(game, board, logFrom) {
  const { scores, ...outcome } = game.outcome;
  const seats = game.seats.map(({ name, agent, wins }, seat) => ({
    name, agent, connected: !agent, left: false, handed_over: false, rematch: false,
    score: scores[seat],
    wins: wins + (seat === outcome.winner),
  }));
  return {
    type: "state",
    ...facts(game),
    ...outcome,
    state: stateOf(game),
    round: game.round,
    phase: phaseOf(game),
    seats,
    legal: board.legal,
    ended: game.ended,
    hints: hasOnePerson(game),
    undo: hasOnePerson(game) ? undoTo(game, board) >= 0 : null,
    practice: game.practice,
    open_discards: game.open_discards,
    board: board.payload(),
    log_from: logFrom,
    log: board.log.slice(logFrom),
    watchers: 0, stand_in: null, won_by_stand_in: false, clock: null, winnable: false,
  };
}

export function hintPayload(state, board, advice) {
  return { type: "hint", state, advice: advice.map((item) => ({ ...item, exact: false, picked: board.placesFor(item.move) })) };
}

/** Each move, with the table as its mover found it. `advise` values the moves on a board, best first. */
export async function reviewPayload(game, advise) {
  const board = new Board(game);
  const steps = [];
  for (const stored of game.moves) {
    const ranked = await advise(board);
    const made = ranked.find(({ move }) => `${stored.line} `.startsWith(`${move} `));
    const best = ranked[0].value > made.value ? ranked[0] : made;
    const before = { seat: board.state.seat, places: board.places, scores: board.state.scores, best_picked: board.placesFor(best.move) };
    board.apply(stored);
    steps.push({
      number: steps.length + 1,
      ...made,
      best: best.move,
      best_value: best.value,
      loss: best.value - made.value,
      exact: false,
      ...before,
      picked: stored.picked,
      scores_after: board.state.scores,
    });
  }
  return { steps, places: board.places, scores: board.state.scores };
}

export function myTable(game) {
  const { scores, to_move: toMove } = game.outcome;
  return {
    ...facts(game),
    phase: phaseOf(game),
    seats: listedSeats(game),
    to_move: toMove,
    scores,
    moves: game.moves.length,
    visited: game.visited,
    open_discards: game.open_discards,
    clock: null, shuffling: false,
  };
}

export function myGame(game) {
  const { round, ended, practice, outcome: { scores, winner, ending } } = game;
  return { ...facts(game), seats: listedSeats(game), round, ended, practice, scores, winner, ending, won_by_stand_in: false };
}

function facts(game) {
  const rules = allRules(game.rules);
  return { table: game.table, game: "thirteen", rules, house_rules: houseRulesAmong(rules), you: seatOf(game) };
}

const listedSeats = ({ seats }) => seats.map(({ name, agent }) => ({ name, agent, left: false, rematch: false }));
