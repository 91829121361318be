import { byId } from "./dom.js";
import { allowOneActionAGesture } from "./gestures.js";
import { showHome } from "./home/page.js";
import { Room } from "./room.js";

allowOneActionAGesture();

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) byId(opener.dataset.opens).showModal();
  if (target.closest("[data-closes]") || target.matches("dialog.help")) target.closest("dialog").close();
});

// A page that the Back button restores would have a dead socket and an old lobby.
addEventListener("pageshow", (event) => event.persisted && location.reload());

const [, table, round] = location.pathname.match(/^\/t\/([^/]+)(?:\/(\d+))?/) ?? [];
if (table) new Room(table, round);
else showHome();
