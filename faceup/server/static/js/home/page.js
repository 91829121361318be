// The front page, which keeps its lists up to date.

import { cardFace } from "../cards.js";
import { byId, h, patch } from "../dom.js";
import { scoreSheet } from "../memory.js";
import { sheetTable } from "../patience/sheet.js";
import { HAS_SERVER, request } from "../server.js";
import { explainUsualRules } from "../thirteen/rules.js";
import { offerOpponents, wireForms } from "./forms.js";
import { MyGames, showLobby } from "./lists.js";

const REFRESH_MS = 3000;
const SHEET_LINES = 10;

let wholeSheet = location.hash === "#sheet";

export function showHome() {
  byId("home").hidden = false;
  patch(byId("fan"), ["Kc", "*", "Qd", "10s", "3h"].map(cardFace));
  wireForms();
  explainUsualRules();
  keepFresh(new MyGames());
  if (!HAS_SERVER) return;
  showSheet();
  if (wholeSheet) byId("sheet").scrollIntoView();
}

export function hideHome() {
  byId("new-table").close();
  byId("home").hidden = true;
}

function showSheet() {
  const [games, lines] = [scoreSheet().length, wholeSheet ? Infinity : SHEET_LINES];
  const onclick = () => {
    wholeSheet = true;
    showSheet();
  };
  byId("sheet").hidden = games === 0;
  patch(byId("sheet"), h("h2", "Score sheet"), sheetTable(lines),
    games > lines && h("button.quiet", { onclick }, `Show all ${games}`));
}

async function keepFresh(mine, first = true) {
  if (byId("home").hidden) return;
  try {
    if (first || !document.hidden) {
      const [tables] = await Promise.all([HAS_SERVER && request("/tables"), offerOpponents(), mine.refresh()]);
      if (HAS_SERVER) {
        showSheet();
        showLobby(tables.filter(({ table }) => !mine.seatedAt(table)));
      }
      byId("offline").hidden = true;
    }
  } catch (error) {
    byId("offline").hidden = !!error.code;
  }
  setTimeout(keepFresh, REFRESH_MS, mine, false);
}
