// The games that a site keeps in the browser. docs/formats.md describes the format.
//
// Each game has a key of its own, so tabs at different tables never write the same one.

import { Board, allRules } from "./board.js";
import { Refusal } from "./refusal.js";

export const FORMAT = 1;
export const GAMES_KEPT = 200; // besides those that somebody is still playing

const keyOf = ({ table, round }) => `${keysOf(table)}${round}`;

/** How the keys of a table's games begin. */
export const keysOf = (table) => `game.${table}.`;

export const peopleAt = ({ seats }) => [...seats.keys()].filter((seat) => !seats[seat].agent);

export class Store {
  #storage;

  constructor(storage) {
    this.#storage = storage;
  }

  /** A table's game of this number, by default its latest, or null. */
  load(table, round) {
    const rounds = this.#storage.keys(keysOf(table)).map((key) => Number(key.split(".").at(-1)));
    const text = this.#storage.get(keyOf({ table, round: round ?? Math.max(...rounds) }));
    return text === null ? null : read(text);
  }

  /** Newest first. One that can't be read is left as it is. */
  all() {
    const games = this.#storage.keys("game.").flatMap((key) => {
      try {
        return [read(this.#storage.get(key))];
      } catch {
        return [];
      }
    });
    return games.sort((one, other) => other.visited - one.visited);
  }

  /** Returns the game as it is stored. */
  save(game) {
    const stored = { ...game, format: FORMAT, visited: Date.now() / 1000 };
    this.#storage.set(keyOf(game), JSON.stringify(stored));
    return stored;
  }

  remove(game) {
    this.#storage.remove(keyOf(game));
  }

  prune() {
    const spare = this.all().filter((game) => game.ended !== null || peopleAt(game).length === 0);
    for (const game of spare.slice(GAMES_KEPT)) this.remove(game);
  }
}

const damaged = () => new Refusal("not_found", "that game is damaged, and can't be shown");

/** Checks what a list of games shows. The rest is checked as the game is replayed. */
function read(text) {
  let game;
  try {
    game = JSON.parse(text);
    if (game.format === FORMAT && isWhole(game)) return game;
  } catch {
    // Refused below.
  }
  throw game?.format > FORMAT ? new Refusal("not_found", "a newer version of this site saved that game") : damaged();
}

function isWhole({ table, round, first_state: firstState, visited, rules, seats, moves, outcome }) {
  const { players } = allRules(rules);
  return typeof table === "string" &&
    [round, firstState, visited, moves.length, ...outcome.scores].every(Number.isFinite) &&
    [seats.length, outcome.scores.length].every((length) => length === players) &&
    seats.every(({ name, wins }) => typeof name === "string" && Number.isFinite(wins)) &&
    (outcome.winner === null || outcome.winner in seats);
}

/** The board of a stored game, after its last move. */
export function replay(game) {
  try {
    return new Board(game, game.moves);
  } catch {
    throw damaged();
  }
}
