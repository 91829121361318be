// The front page, which keeps its lists up to date.

import { cardFace } from "../cards.js";
import { byId, patch } from "../dom.js";
import { refreshPanels, showPanels } from "../panels.js";
import { explainUsualRules } from "../thirteen/rules.js";
import { offerOpponents, wireForms } from "./forms.js";
import { MyGames } from "./lists.js";

const REFRESH_MS = 3000;

export function showHome() {
  byId("home").hidden = false;
  patch(byId("fan"), ["Kc", "*", "Qd", "10s", "3h"].map(cardFace));
  wireForms();
  explainUsualRules();
  keepFresh(new MyGames());
  showPanels();
}

export function hideHome() {
  byId("new-table").close();
  byId("home").hidden = true;
}

async function keepFresh(mine, first = true) {
  if (byId("home").hidden) return;
  try {
    if (first || !document.hidden) {
      await Promise.all([offerOpponents(), mine.refresh()]);
      await refreshPanels(mine);
      byId("offline").hidden = true;
    }
  } catch (error) {
    byId("offline").hidden = !!error.code;
  }
  setTimeout(keepFresh, REFRESH_MS, mine, false);
}
