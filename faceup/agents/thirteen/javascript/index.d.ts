// The types of index.js: faceup's opponent for the card game 13.

/** The size of a game, and its house rules. One that is left out is as it was exported. `RULES` has their ranges. */
export interface Rules {
  /** By default as many as there are `scores`, if a position has them. */
  players?: number;
  /** Packs of 52. There are always two jokers. */
  decks?: number;
  /** Uses of `pair` in a game. Usually 2, 4, 6 or 10, by `decks`. */
  pair_limit?: number;
  /** Whether faces pay once for the set of four, which is usual, or for each card. */
  face_points?: "set" | "card";
  /** Who wins: the last to move, which is usual, or whoever has the most points. Solo, it changes nothing. */
  winner?: "last" | "points";
  /** The places on the table. */
  table_size?: number;
  /** Whether a `fill` deals into every space, which is usual, or only into the oldest. */
  fill_spaces?: "all" | "one";
  /** Whether the first of two rescues returns the jokers to the deck. If not, there is no second. */
  rescue_reshuffles?: boolean;
  /** Uses of `recall` in a game. */
  recall_limit?: number;
  /** The points with which each seat starts, over the seat before it. */
  head_start?: number;
  /** Whether solo must clear every card, which is usual, or may leave number cards that total less than 13. */
  solo_win?: "clear" | "remainder";
  set_points?: number;
  jack_points?: number;
  queen_points?: number;
  king_points?: number;
  /** On top of its faces. */
  pair_points?: number;
  /** On top of its faces. */
  rescue_points?: number;
  /** On top of its card. */
  recall_points?: number;
  /** For each pip of a recalled number card. */
  pip_points?: number;
  match_points?: number;
  /** For each overdue space. */
  space_penalty?: number;
  /** For each face on the table. */
  face_penalty?: number;
  /** For one joker on the table. */
  joker_penalty?: number;
  /** For both jokers on the table. */
  jokers_penalty?: number;
  /** The score at which a player is out. */
  bust?: number;
}

/** What a rule may be: a whole number from `low` to `high`, one of `choices`, or else true or false. */
export interface Rule {
  /** Its value in the inventor's game, or null if that depends on `decks`. */
  readonly usual: number | string | boolean | null;
  readonly low?: number;
  readonly high?: number;
  readonly choices?: readonly string[];
}

/**
 * Cards: "A", "2" to "10", "J", "Q", "K", or "*" for a joker. Suits ("10h", "K♠"), words ("queen")
 * and the numbers 1 to 10 are read too, and so is one text for them all: "K 8 5 A".
 */
export type Cards = readonly (string | number)[] | string;

/** A game as it stands, with no history. The deck is whatever is in neither list of cards. */
export interface Position extends Rules {
  /** The face-up cards, in any order. */
  table: Cards;
  /** Every discarded card. By default none. */
  discards?: Cards;
  /** Who is to move, from 0. By default 0. */
  seat?: number;
  /** From 1, which is the default. Every player's turn counts. */
  turn?: number;
  /** Whether this turn's set is made. By default it isn't. */
  set_made?: boolean;
  /** Each seat's points. By default 0, or its head start. */
  scores?: readonly number[];
  /** The seats that are out. By default none. */
  out?: readonly number[];
  /** How many empty places are 0, 1, 2, and 3 or more turns old. By default all are new. */
  spaces?: readonly number[];
  /** How often each of these moves has been made, by all players together. By default never. */
  used?: { pair?: number; rescue?: number; recall?: number };
  /** For your editor. It is ignored. */
  $schema?: string;
  /** The version of this format. */
  format?: 1;
  game?: "thirteen" | "13" | 13;
}

/** A position with nothing left out, except an optional rule that is both the usual and the export's. */
export interface FullPosition extends Rules, Required<Omit<Position, keyof Rules | "$schema" | "format" | "game">> {
  players: number;
  decks: number;
  pair_limit: number;
  face_points: "set" | "card";
  table: string[];
  discards: string[];
  used: { pair: number; rescue: number; recall: number };
}

/**
 * 1 lets a beginner win and 10 has no lapses. "easy" is 3 and "medium" is 6.
 * "expert" cares only for winning.
 */
export type Level = number | "easy" | "medium" | "expert";

/** What a file's network gives. Only an "afterstate-value" has chances of winning; the others rank moves. */
export type Kind = "afterstate-value" | "afterstate-policy" | "policy-mlp";

export interface Advice {
  /** A legal move's name. */
  move: string;
  /**
   * The mover's chance of winning after it, from 0 to 1. A "policy-mlp" knows no such chance, and
   * gives how much it likes the move: those add up to 1.
   */
  value: number;
}

export interface Opponent {
  readonly kind: Kind;
  readonly level: Level;
  /**
   * One move, such as "8+5", "fill" or "end". A turn takes several, so ask again until "end".
   * @throws {PositionError} If the position is impossible, or the game is over.
   * @throws {OpponentError} If its file is a trained run's, and for other rules. A built-in agent plays any.
   */
  choose(position: Position): string;
  /** Every legal move with its value, best first, whatever the level. It throws as `choose` does. */
  advise(position: Position): Advice[];
}

export interface OpponentOptions {
  /** By default the level that was exported, which for `expert` or a file is "expert". */
  level?: Level;
  /** A whole number from 0, which makes its lapses repeat. By default they are fresh. */
  seed?: number;
}

/**
 * The opponent in the bytes of an `opponent.safetensors`.
 * @throws {OpponentError} If the file is damaged or for another game, or an option is wrong.
 */
export function loadOpponent(bytes: ArrayBuffer | ArrayBufferView, options?: OpponentOptions): Opponent;

/**
 * An ONNX model. One with a `state` input or `memory="recent"` remembers one game, for each seat apart.
 * It makes all of a seat's moves from the deal, forced ones too, and refuses a position that can't follow the last.
 */
export interface OnnxOpponent {
  readonly kind: "onnx";
  readonly level: "expert";
  /**
   * One move, as from `Opponent.choose`. A seat's last position, asked again, gets the same move.
   * It rejects with a `PositionError` or an `OpponentError` as that does, and with an `OpponentError`
   * if the model fails, chooses an illegal action, has been released, or remembers another game.
   */
  choose(position: Position): Promise<string>;
  /** Forget the last game. Call it before each new one. */
  newGame(): void;
  /** Free the model's memory, which onnxruntime otherwise keeps. A second call does nothing. */
  release(): Promise<void>;
}

export interface OnnxOptions {
  /** The module itself: `import * as runtime from "onnxruntime-web"`. */
  runtime: {
    InferenceSession: { create(model: Uint8Array): Promise<any> };
    Tensor: new (type: any, data: any, dims: readonly number[]) => unknown;
  };
  /** A model makes its own moves, so it has no other level. */
  level?: "expert";
}

/**
 * The opponent in the bytes of the `opponent.onnx` that was exported with this module. It rejects with
 * an `OpponentError` if they are damaged or another file's, an option is wrong, or onnxruntime fails.
 */
export function loadOnnxOpponent(bytes: ArrayBuffer | ArrayBufferView, options: OnnxOptions): Promise<OnnxOpponent>;

/**
 * The moves that can be played now, in the order of `MOVES`. A finished game has none.
 * @throws {PositionError} If the position is impossible, as every function that takes one does.
 */
export function legalMoves(position: Position): string[];

/** A new game, for a page with no rules code of its own. `random` is like `Math.random`. */
export function deal(rules?: Rules, random?: () => number): FullPosition;

/**
 * The position after a move, which is written as in a record: "10+3", "3 10", "10h+3s", "four kings".
 * Cards keep their suits, and a move that names a suit takes that card. `random` turns the cards of
 * `fill` and `recall`, unless the move names them: "fill 8h Ks". One that it deals has no suit.
 * @throws {RangeError} If the move is not one of `legalMoves(position)`, or its cards are not there.
 */
export function play(position: Position, move: string, random?: () => number): FullPosition;

/** Whether the game has ended, and the seat that won, if any has. When points decide, that seat may be in `out`. */
export function outcome(position: Position): { over: boolean; winner: number | null };

/**
 * For checking a port: what an "afterstate" network sees after a move, or null if it ends the game.
 * @param version Of the features. By default it is the one that the exported opponent reads.
 * @throws {RangeError} If the move is not legal, or that version is not for this game.
 */
export function features(position: Position, move: string, version?: number): number[] | null;

/** For checking a port: what a "policy-mlp" network sees. One with no memory reads only the first 99. */
export function observation(position: Position): number[];

/** The names of all 110 moves. A set is written highest card first: "10+2+A". */
export const MOVES: readonly string[];

/** The share of its moves on which each level has a lapse. */
export const LAPSES: Readonly<Record<number, number>>;

/** Every rule, with what it may be. */
export const RULES: Readonly<Record<keyof Rules, Rule>>;

/** Every number of the score table, under the rules that were exported. */
export const SCORES: Readonly<
  Record<
    | "SET" | "PIP" | "JACK" | "QUEEN" | "KING" | "PAIR" | "RESCUE_DISCOUNT" | "RESCUE" | "RECALL" | "MATCH"
    | "SPACE_PENALTY" | "OVERDUE" | "FACE_PENALTY" | "FACES_COST_FROM_TURN"
    | "LONE_JOKER_PENALTY" | "BOTH_JOKERS_PENALTY" | "BUST" | "RECALL_LIMIT",
    number
  > & { PAIR_LIMITS: Readonly<Record<number, number>> }
>;

/** A position that can't be read, or that no game could be in. */
export class PositionError extends Error {
  /** The field at fault, or null if it is no one field. */
  readonly field: string | null;
}

/** A file that can't be loaded, or can't play the game at hand. */
export class OpponentError extends Error {}
