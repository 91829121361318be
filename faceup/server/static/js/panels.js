// The front page's panels that need a server: the lobby, patience and its score sheet.
// A site has its own version of this module.

import { byId, h, patch } from "./dom.js";
import { GUIDED, numberIn, onSubmit } from "./home/forms.js";
import { showLobby } from "./home/lists.js";
import { offerPresets } from "./home/presets.js";
import { recall, remember, scoreSheet } from "./memory.js";
import { sheetTable } from "./patience/sheet.js";
import { request } from "./server.js";

const SHEET_LINES = 10;

let wholeSheet = location.hash === "#sheet";

export function showPanels() {
  wirePatience(byId("patience"));
  // Until the lobby comes it holds its place, or the form below would move from under a finger.
  showLobby([]);
  byId("lobby").style.visibility = "hidden";
  showSheet();
  if (wholeSheet) byId("sheet").scrollIntoView();
}

/** The lobby leaves out the tables that are `mine`. */
export async function refreshPanels(mine) {
  showSheet();
  const tables = await request("/tables");
  showLobby(tables.filter(({ table }) => !mine.seatedAt(table)));
  byId("lobby").style.visibility = "";
}

function wirePatience(form) {
  onSubmit(byId("learn-patience"), () => ({ game: "patience", winnable: true }), { details: GUIDED });
  const usual = recall("patience", {});
  form.elements.game.value = usual.game ?? "patience";
  for (const name of ["hard", "clock", "winnable"]) form.elements[name].checked = !!usual[name];
  offerPresets(form, { hard: false });
  onSubmit(form, (fields) => {
    const options = {
      game: fields.get("game"),
      hard: fields.has("hard"),
      clock: numberIn(fields, "clock"),
      winnable: fields.has("winnable"),
    };
    remember("patience", options);
    return options;
  });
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
