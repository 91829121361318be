// What this browser keeps between visits: the player's name and choices, seats and scores.

const PREFIX = "faceup.1."; // 1 is the format
const SHEET_LINES = 500;

export function recall(key, otherwise) {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key)) ?? otherwise;
  } catch {
    return otherwise;
  }
}

export function remember(key, value) {
  localStorage.setItem(PREFIX + key, JSON.stringify(value));
}

/** By table: the token, and for a photograph the picture. */
export const mySeats = () => recall("seats", {});

export function keepSeat(table, details) {
  const seats = mySeats();
  remember("seats", { ...seats, [table]: { ...seats[table], ...details } });
}

export function forgetSeat(table) {
  const { [table]: _, ...others } = mySeats();
  remember("seats", others);
}

/** Finished games of patience, newest first. */
export const scoreSheet = () => recall("sheet", []);

export function writeScore(line) {
  const sheet = scoreSheet();
  if (!sheet.some(({ id }) => id === line.id)) {
    remember("sheet", [line, ...sheet].slice(0, SHEET_LINES));
  }
}
