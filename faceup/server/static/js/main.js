import { byId } from "./dom.js";
import { allowOneActionAGesture } from "./gestures.js";
import { hideHome, showHome } from "./home/page.js";
import { Room } from "./room.js";
import { addressed } from "./server.js";

allowOneActionAGesture();

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) byId(opener.dataset.opens).showModal();
  if (target.closest("[data-closes]") || target.matches("dialog.help")) target.closest("dialog").close();
});

// A page that the Back button restores would have a dead socket and an old lobby.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// A site goes from its front page to a table without loading anew.
addEventListener("table-opened", ({ detail: table }) => {
  hideHome();
  new Room(table);
});

const { table, round } = addressed();
if (table) new Room(table, round);
else showHome();
