// Who is at the table, what they have done, and how it ended.

import { cardChip } from "../cards.js";
import { h } from "../dom.js";
import { keepSeat, recall, remember } from "../memory.js";
import { copyLink, toast } from "../notices.js";
import { request } from "../server.js";
import { cardName, count, figure, moveName, sentence, signed } from "../words.js";

const THIS_COMPUTER = ["localhost", "127.0.0.1", "[::1]"];

export const nameOf = (view, seat) => (seat === view.you ? "You" : view.seats[seat].name);

export function seats(room, scores) {
  const { view } = room;
  const last = !scores && view.log.at(-1);
  const items = view.seats.map((seat, number) => {
    const change = last?.seat === number && last.points.reduce((sum, item) => sum + item.points, 0);
    const active = number === view.to_move;
    const notes = [
      number === view.you ? "you" : seat.agent ? "AI" : seat.name && !seat.connected && "away",
      view.phase === "playing" && view.board.out[number] && "out",
      view.round > 1 && count(seat.wins, "win"),
    ];
    const winner = number === view.winner && !scores;
    return h("li.seat", { class: { active, winner, free: !seat.name }, "aria-current": active },
      h("bdi", seat.name ?? "Free seat"),
      h("small", notes.filter(Boolean).join(" · "), active && view.clock?.running && room.clock()),
      h("b.score", seat.name && figure(scores?.[number] ?? seat.score)),
      // Its first class changes with every move, which makes it a new element that floats anew.
      !!change && h(`i.at${view.state}.change`, { class: { loss: change < 0 }, "aria-hidden": true }, signed(change)),
    );
  });
  return h("ol.seats", { "aria-label": "Players and scores" }, items);
}

/** Newest turn first, and only so many moves if `length` is given. */
export function log(view, length) {
  const turns = [];
  for (const entry of view.log.slice(0, length)) (turns[entry.turn] ??= []).push(entry);
  const items = turns.filter(Boolean).reverse().map((entries) =>
    h("li",
      h("h3", `Turn ${entries[0].turn} · `, h("bdi", nameOf(view, entries[0].seat)),
        entries.some((entry) => entry.stand_in) && " (stand-in)"),
      entries.map(logLines),
    ),
  );
  return h("section.panel.log", { tabindex: 0, "aria-label": "Log" },
    h("h2", "Log", view.watchers > 0 && h("small", `${view.watchers} watching`)),
    items.length ? h("ol", items) : h("p.muted", "Every point will be listed here."),
  );
}

function logLines({ move, taken, laid, points }) {
  const line = (what, amount) =>
    h("p", h("span", what), amount && h("b", { class: { loss: amount < 0 } }, signed(amount)));
  const verb = move.includes("+") ? "Set" : sentence(move.split(" ")[0]);
  if (move === "end") {
    return points.length ? points.map((item) => line(sentence(item.for), item.points)) : line("No penalty");
  }
  const [first, ...more] = points;
  const title = /^(pair|rescue)/.test(move) ? sentence(moveName(move)) : verb;
  return [
    line([title, " ", (move === "fill" ? laid : taken).map(cardChip)], first?.points),
    more.map((item) => line(["It brings ", laid.map(cardChip)], item.points)),
  ];
}

export function spokenMove(view, { seat, move, laid, points }) {
  const brought = laid.length ? `, bringing ${laid.map(cardName).join(", ")}` : "";
  const paid = points.map((item) => `, ${item.for} ${signed(item.points)}`).join("");
  return `${nameOf(view, seat)}: ${moveName(move)}${brought}${paid}.`;
}

export function waiting(room) {
  const free = room.view.seats.filter(({ name }) => !name).length;
  if (room.view.you === null) {
    return h("form.panel.card-over", { onsubmit: (event) => join(event, room.table) },
      h("h2", `${count(free, "seat")} free`),
      h("label.field", "Your name",
        h("input", { name: "name", maxlength: 24, autocomplete: "nickname", value: recall("name", "") })),
      h("button.primary", "Take a seat"),
    );
  }
  return h(".panel.card-over",
    h("h2", `Waiting for ${count(free, "player")}`),
    h("label.field", "Send them this link",
      h("input", { readonly: "", value: location.href, onclick: ({ target }) => target.select() })),
    THIS_COMPUTER.includes(location.hostname) &&
      h("small", "It works only on this computer. For your network, serve with --host 0.0.0.0."),
    h("button.primary", { onclick: copyLink }, "Copy the link"),
    h("button.quiet", { onclick: () => room.ask("start") }, "Start with the AI instead"),
  );
}

async function join(event, table) {
  event.preventDefault();
  const form = event.target;
  if (form.inert) return;
  const name = form.elements.name.value;
  form.inert = true; // a second click would take a second seat
  try {
    remember("name", name);
    keepSeat(table, { token: (await request(`/tables/${table}/seats`, { name })).token });
    location.reload();
  } catch (error) {
    form.inert = false;
    toast(error.message);
  }
}

export function verdict(view) {
  const { winner, you, seats, ending } = view;
  const solo = seats.length === 1;
  const headline = winner === null ? "No win this time" : winner === you ? "You win!" : [h("bdi", seats[winner].name), " wins"];
  const reasons = {
    cleared: "The last card is gone.",
    stuck: solo ? "No move is left." : "Nobody else can move.",
    bust: solo ? "Your score sank too low." : "Everyone else's score sank too low.",
  };
  return { headline, reason: reasons[ending] };
}

export function result(room, onReview, reviewing) {
  const { view } = room;
  const { headline, reason } = verdict(view);
  const asked = view.seats[view.you]?.rematch;
  const keen = view.seats.filter((seat) => seat.rematch).map((seat) => seat.name);
  return h("section.panel.result", { class: { won: view.winner !== null && view.winner === view.you } },
    h("h2", { tabindex: -1 }, headline),
    h("p", reason),
    view.you !== null && h("button.primary", { "aria-disabled": asked, onclick: () => room.ask("rematch") },
      asked ? "Waiting for the others…" : "Rematch"),
    h("button", { onclick: onReview, "aria-busy": reviewing }, "Review the game"),
    room.recordLink(),
    !asked && keen.length > 0 && h("p.muted", { role: "status" }, "Ready for a rematch: ", h("bdi", keen.join(", "))),
  );
}
