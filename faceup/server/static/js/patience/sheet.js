// Marks as a tally, and the score sheet.

import { h, svg } from "../dom.js";
import { scoreSheet, sheetLacks, writeScore } from "../memory.js";
import { request } from "../server.js";
import { count, day, endingOf, figure, gameName } from "../words.js";

const MOST_DRAWN = 15;

export function scoreGame(view) {
  const { table, round, board: { marks }, seats: [{ score }], winner, practice, ended } = view;
  const when = ended ? 1000 * ended : Date.now();
  writeScore({ id: `${table}/${round}`, when, game: gameName(view), won: winner !== null, ending: endingOf(view), marks, score, practice });
}

/** Write down those of the player's finished games whose end no page saw. */
export async function scoreMissedGames(games) {
  const sheet = scoreSheet();
  for (const { table, round, game } of games) {
    if (game === "thirteen" || !sheetLacks(`${table}/${round}`, sheet)) continue;
    try {
      scoreGame(await request(`/tables/${table}/result?round=${round}`));
    } catch (error) {
      if (error.code !== "not_found") throw error;
    }
  }
}

/** Strokes in gates of five. */
export function tally(marks) {
  if (marks === 0 || marks > MOST_DRAWN) return h("span.tally", marks || "none");
  const strokes = Array.from({ length: marks }, (_, mark) => {
    const left = 3 + 34 * Math.floor(mark / 5);
    return mark % 5 < 4 ? `M${left + 2 + 6 * (mark % 5)} 2l-1 18` : `M${left - 2} 16l25-10`;
  });
  const viewBox = `0 0 ${34 * Math.ceil(marks / 5)} 22`;
  const drawn = { viewBox, role: "img", "aria-label": count(marks, "mark") };
  return svg("svg.tally", drawn, svg("path", { d: strokes.join("") }));
}

export function sheetTable(lines) {
  const sheet = scoreSheet();
  if (sheet.length === 0) return h("p.muted", "Your finished games will be written here.");
  const rows = sheet.slice(0, lines).map(({ when, game, won, ending, marks, score, practice }) =>
    h("tr",
      h("td", day(when)),
      h("td", game, h("small", ` ${ending ?? (won ? "won" : "not won")}`, practice && ", practice")),
      h("td", tally(marks)),
      h("td", figure(score)),
    ),
  );
  const counted = sheet.filter(({ practice }) => !practice);
  const wins = counted.filter(({ won }) => won).length;
  const total = counted.reduce((sum, { score }) => sum + score, 0);
  return h("table.sheet",
    h("thead", h("tr", ["Day", "Game", "Marks", "Score"].map((title) => h("th", title)))),
    h("tbody", rows),
    h("tfoot", h("tr", h("td", { colspan: 3 }, `${count(counted.length, "game")}, ${wins} won`, counted.length < sheet.length && ", not counting practice"), h("td", figure(total)))),
  );
}
