// The front page's lists: the lobby, this browser's tables, and its finished games.

import { cardFace } from "../cards.js";
import { byId, h, patch } from "../dom.js";
import { forgetSeats, mySeats } from "../memory.js";
import { scoreMissedGames } from "../patience/sheet.js";
import { MOST_GAMES, howLongGamesAreKept, request, tableLink, tokensInBatches } from "../server.js";
import { sharesScreen } from "../thirteen/people.js";
import { count, day, endingOf, figure, gameName, houseRules, moment, otherRules } from "../words.js";

const GAMES_AT_FIRST = 5;

export function showLobby(tables) {
  const lines = tables.map((table) => {
    const free = table.seats.filter(({ name }) => name === null).length;
    const about = [free ? `${count(free, "seat")} free` : "in play", ...otherRules(table)];
    return line(table, about.join(" · "), free ? "Join" : "Watch");
  });
  const nobody = h("p.muted", "No table is open just now. Open one, and send a friend its link.");
  patch(byId("lobby"), lines.length ? h("ul.tables", lines) : nobody);
}

export class MyGames {
  #tables = [];
  #gamesShown = GAMES_AT_FIRST;
  #scored = false; // whether the score sheet has been held against all of the finished games

  seatedAt(id) {
    return this.#tables.some(({ table }) => table === id);
  }

  async refresh() {
    const answers = [];
    for (const tokens of tokensInBatches()) {
      answers.push(await request("/my-games", { tokens, games: this.#scored ? this.#gamesShown : MOST_GAMES }));
    }
    const all = (field) => answers.flatMap((answer) => answer[field]);
    forgetSeats(all("gone"));
    this.#tables = all("tables");
    const lines = this.#tables.map(tableLine).filter(Boolean);
    byId("mine").hidden = lines.length === 0;
    patch(byId("mine"), h("h2", "Your games"), h("ul.tables", lines));

    const games = all("games").sort((one, other) => other.ended - one.ended).slice(0, this.#gamesShown);
    this.#showFinished(games, all("finished").reduce((sum, number) => sum + number, 0), answers[0]?.kept_days);
    await scoreMissedGames(all("games"));
    this.#scored = true;
  }

  #showFinished(games, total, days) {
    const onclick = () => {
      this.#gamesShown = MOST_GAMES;
      this.refresh().catch(() => {}); // the next refresh tries again, and says so if it fails
    };
    byId("finished").hidden = games.length === 0;
    patch(byId("finished"),
      h("h2", "Finished games"),
      h("ul.tables", games.map(gameLine)),
      h("small", howLongGamesAreKept(days)),
      total > games.length && this.#gamesShown < MOST_GAMES && h("button.quiet", { onclick }, `Show all ${total}`),
    );
  }
}

function tableLine(table) {
  const { phase, seats, you, moves, scores, visited } = table;
  const { photograph } = mySeats()[table.table] ?? {};
  if (phase === "photographed" && photograph) {
    const picture = h(".snapshot", { "aria-hidden": true }, photograph.columns.map((column) => h("span", column.map(cardFace))));
    return line(table, `${day(photograph.taken)} · worth ${photograph.score}`, "Open", { picture });
  }
  if (phase !== "over") {
    const playing = table.to_move === you && seats.length > 1 && !sharesScreen(table) ? "your turn" : "in play";
    const doing = { waiting: "waiting for players", playing, photographed: "photograph" }[phase];
    const score = sharesScreen(table) ? `scores ${scores.map(figure).join(", ")}` : `score ${figure(scores[you])}`;
    const progress = phase === "waiting" ? [] : [count(moves, "move"), score];
    return line(table, [doing, ...progress, moment(1000 * visited, { second: "2-digit" })].join(" · "), "Resume");
  }
  if (table.shuffling) return line(table, "Elevens, half played", "Resume");
  if (seats[you].rematch) return line(table, "you have asked for a rematch", "Open");
  const keen = seats.find(({ rematch }) => rematch);
  return keen && line(table, [h("bdi", keen.name), " asks for a rematch"], "Answer");
}

function gameLine(game) {
  const { table, round, seats, you, winner, scores } = game;
  const who = (seat) => (seat === you && !sharesScreen(game) ? "you" : h("bdi", seats[seat].name));
  const standIn = winner === you ? "your stand-in" : ["the stand-in for ", winner !== null && who(winner)];
  const notWon = game.game === "thirteen" ? "not won" : endingOf(game);
  const notes = [
    winner === null ? notWon : [game.won_by_stand_in ? standIn : who(winner), " won"],
    scores.map((score, seat) => [seat > 0 && ", ", seats.length > 1 ? who(seat) : "score", ` ${figure(score)}`]),
    seats[you].left && seats[you].agent && "you left",
    game.practice && "practice",
  ];
  const about = [moment(1000 * game.ended), notes.map((note) => note && [" · ", note])];
  return line(game, about, "View", { href: tableLink(table, round) });
}

function line(table, about, action, { picture, href = tableLink(table.table) } = {}) {
  const names = table.seats.filter(({ name }) => name).map(({ name }, n) => [n > 0 && ", ", h("bdi", name)]);
  const shared = table.seats.length > 1;
  const rules = [shared && gameName(table), ...houseRules(table)].map((rule) => rule && `${rule} · `);
  const id = `about${href.replace(/\W/g, "-")}`;
  return h("li",
    picture,
    h(".grow", { id }, h("b", shared ? names : gameName(table)), h("small", rules, about)),
    h("a.button", { href, "aria-describedby": id }, action),
  );
}
