// A table that waits for players: inviting them, and taking a seat.

import { h } from "../dom.js";
import { ensureSecret, keepSeat, recall, remember, tokenFor } from "../memory.js";
import { copyLink, toast } from "../notices.js";
import { request } from "../server.js";
import { count, tableRules } from "../words.js";

const THIS_COMPUTER = ["localhost", "127.0.0.1", "[::1]"];

export function waiting(room) {
  const free = room.view.seats.filter(({ name }) => !name).length;
  const rules = h("p.rules", tableRules(room.view).join(" · "));
  if (room.view.you === null) {
    ensureSecret();
    return h("form.panel.card-over", { onsubmit: (event) => join(event, room) },
      h("h2", `${count(free, "seat")} free`),
      rules,
      h("label.field", "Your name",
        h("input", { name: "name", maxlength: 24, autocomplete: "nickname", value: recall("name", "") })),
      h("button.primary", "Take a seat"),
    );
  }
  return h(".panel.card-over",
    h("h2", `Waiting for ${count(free, "player")}`),
    rules,
    h("label.field", "Send them this link",
      h("input", { readonly: "", value: location.href, onclick: ({ target }) => target.select() })),
    THIS_COMPUTER.includes(location.hostname) &&
      h("small", "It works only on this computer. For your network, serve with --host 0.0.0.0."),
    h("button.primary", { onclick: () => copyLink() }, "Copy the link"),
    h("button.quiet", { onclick: () => room.ask("start") }, "Start with the AI instead"),
  );
}

/** The browser picks the token, so that a second click or a second tab gets the same seat. */
async function join(event, room) {
  const { table } = room;
  event.preventDefault();
  const name = event.target.elements.name.value;
  try {
    remember("name", name);
    const { token } = await request(`/tables/${table}/seats`, { name, token: tokenFor(table) });
    keepSeat(table, { token, joined: Date.now() });
    room.sitDown();
  } catch (error) {
    toast(error.message);
  }
}
