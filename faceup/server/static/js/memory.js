// What this browser keeps between visits: the player's name and choices, seats and scores.

const PREFIX = "faceup.1."; // 1 is the format
const SHEET_LINES = 500;
const SECRET_BYTES = 24;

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

/** By table: the token, the guide's step, and for a photograph the picture. */
export const mySeats = () => recall("seats", {});

export function keepSeat(table, details) {
  const seats = mySeats();
  remember("seats", { ...seats, [table]: { ...seats[table], ...details } });
}

export function forgetSeats(tables) {
  const kept = Object.entries(mySeats()).filter(([table]) => !tables.includes(table));
  if (tables.length) remember("seats", Object.fromEntries(kept));
}

/** Calls `listener` when another tab has taken a seat at the table. */
export function onJoinedElsewhere(table, listener) {
  const joined = (seats) => JSON.parse(seats)?.[table]?.joined;
  addEventListener("storage", ({ key, oldValue, newValue }) => {
    if (key === `${PREFIX}seats` && joined(newValue) !== joined(oldValue)) listener();
  });
}

/** This browser's token for a table. It is kept before it is used, so a lost answer loses no seat. */
export function tokenFor(table) {
  const token = mySeats()[table]?.token ?? `${recall("secret")}${table}`;
  keepSeat(table, { token });
  return token;
}

/** Made as a free seat is shown, so that two tabs that join at the same moment agree on it. */
export function ensureSecret() {
  const bytes = crypto.getRandomValues(new Uint8Array(SECRET_BYTES));
  if (!recall("secret")) remember("secret", [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join(""));
}

/** Finished games of patience, newest first. */
export const scoreSheet = () => recall("sheet", []);

/** Whether a game that ended at this time belongs on the sheet, and is not there. */
export function sheetLacks(id, when, sheet = scoreSheet()) {
  return !sheet.some((line) => line.id === id) && (sheet.length < SHEET_LINES || when > sheet.at(-1).when);
}

export function writeScore(line) {
  if (!sheetLacks(line.id, line.when)) return;
  remember("sheet", [line, ...scoreSheet()].sort((one, other) => other.when - one.when).slice(0, SHEET_LINES));
}
