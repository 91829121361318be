// Who is at the table, and who has come or gone.

import { h } from "../dom.js";
import { ONE_SCREEN } from "../server.js";
import { count, figure, signed } from "../words.js";

/** Whether several people play at this screen, as all of a table's do on a site. */
export const sharesScreen = ({ seats }) => ONE_SCREEN && seats.filter(({ agent }) => !agent).length > 1;

export const nameOf = (view, seat) => (seat === view.you ? "You" : view.seats[seat].name);

export function seats(room, scores) {
  const { view } = room;
  const last = !scores && view.log.at(-1);
  const items = view.seats.map((seat, number) => {
    const change = last?.seat === number && last.points.reduce((sum, item) => sum + item.points, 0);
    const active = number === view.to_move;
    const notes = [
      number === view.you && "you",
      (number !== view.you || seat.left) && presence(seat, room.past),
      view.phase === "playing" && view.board.out[number] && "out",
    ];
    const winner = number === view.winner && !scores;
    return h("li.seat", { class: { active, winner, free: !seat.name }, "aria-current": active },
      h("bdi", seat.name ?? "Free seat"),
      h("small.notes", active && view.clock?.running && room.clock(), h("span", notes.filter(Boolean).join(" · "))),
      h("small.wins", view.round > 1 && seat.name && count(seat.wins, "win")),
      h("b.score", seat.name && figure(scores?.[number] ?? seat.score)),
      view.board?.why_lost && h("p.lost", { role: "status" }, `This game can no longer be won: ${view.board.why_lost}.`),
      // Its first class changes with every move, which makes it a new element that floats anew.
      !!change && h(`i.at${view.state}.change`, { class: { loss: change < 0 }, "aria-hidden": true }, signed(change)),
    );
  });
  return h("ol.seats", { "aria-label": "Players and scores" }, items);
}

function presence({ name, agent, left, connected, handed_over: handedOver }, past) {
  if (left) return agent ? "left · AI" : "left";
  if (agent) return "AI";
  return name && !connected && !past && (handedOver ? "away · AI" : "away");
}

export const isAway = (seat) => seat.name && !seat.agent && !seat.connected && !seat.left;

/** While the game waits for somebody who is not there. */
export function handOver(room) {
  const { seats, to_move: seat, stand_in: standIn } = room.view;
  const offered = room.seated && isAway(seats[seat]) && !standIn;
  return h(".absent", { hidden: !offered }, offered && [
    h("p", { role: "status" }, h("bdi", seats[seat].name), " is away. The AI can play until they are back."),
    h("button", { onclick: () => room.ask("hand_over", { seat }) }, "Let the AI play"),
  ]);
}

/** What has happened to the people between two states. */
export function news(before, view) {
  if (before?.round !== view.round) return [];
  return view.seats.flatMap((seat, number) => {
    const was = before.seats[number];
    if (number === view.you) {
      const late = !seat.left && view.stand_in && view.to_move === number && !(before.stand_in && before.to_move === number);
      return late ? ["your time ran out, so the AI finishes your turn"] : [];
    }
    if (was.name && !was.left && (seat.left || !seat.name)) return [`${was.name} has left${seat.agent ? ". The AI plays on for them" : ""}`];
    if (was.agent && seat.agent !== was.agent) return [`${was.name} can no longer play, so ${seat.agent} takes over`];
    if (seat.handed_over && !was.handed_over) return [`the AI plays for ${seat.name} until they are back`];
    if (was.handed_over && seat.connected) return [`${seat.name} is back`];
    return was.rematch && !seat.rematch && !view.seats.some(({ left }) => left) ? [`${seat.name} no longer asks for a rematch`] : [];
  });
}
