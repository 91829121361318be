// The errors that bad input gets.

export class PositionError extends Error {
  /** @param {string} message @param {string | null} field */
  constructor(message, field = null) {
    super(field === null ? message : `position, \`${field}\`: ${message}`);
    this.name = "PositionError";
    this.field = field;
  }
}

export class OpponentError extends Error {
  name = "OpponentError";
}

/** @type {(cause: string) => never} */
export function refusePosition(cause) {
  throw new PositionError(cause);
}

/** @type {(cause: string) => never} */
export function refuseOpponent(cause) {
  throw new OpponentError(`can't load the opponent: ${cause}`);
}

/** A value, short enough to quote in a message. @type {(value: unknown) => string} */
export function brief(value) {
  let text = String(value);
  try {
    if (typeof value === "string" || typeof value === "object") text = JSON.stringify(value);
  } catch {
    // It holds itself, or a bigint.
  }
  return text.length <= 60 ? text : `${text.slice(0, 57)}...`;
}

/** @type {(value: any) => value is Record<string, any>} */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
