// The log of 13. The discards lie face down, so until the end it names only the latest cards.

import { cardChip } from "../cards.js";
import { h } from "../dom.js";
import { cardName, count, houseRules, moveName, rankWord, sentence, signed } from "../words.js";
import { nameOf } from "./people.js";

/** Newest turn first, and only so many moves if `length` is given. */
export function log(view, length) {
  const turns = [];
  for (const entry of view.log.slice(0, length)) (turns[entry.turn] ??= []).push(entry);
  const open = view.open_discards || view.phase !== "playing";
  const shown = (turn) => open || turn >= view.board.turn - view.seats.length;
  const items = turns.filter(Boolean).reverse().map((entries) =>
    h("li",
      h("h3", `Turn ${entries[0].turn} · `, h("bdi", nameOf(view, entries[0].seat)),
        entries.some((entry) => entry.stand_in) && " (stand-in)"),
      entries.map((entry) => lines(entry, shown(entry.turn))),
    ),
  );
  return h("section.panel.log", { tabindex: 0, "aria-label": "Log" },
    houseNote(view),
    h("h2", "Log", view.watchers > 0 && h("small", `${view.watchers} watching`)),
    !shown(1) && h("small", "Earlier cards, and what they paid, are face down until the game is over."),
    items.length ? h("ol", items) : h("p.muted", "Every point will be listed here."),
  );
}

function houseNote(view) {
  const rules = houseRules(view);
  return rules.length > 0 && h("p.house", h("b", "House rules: "), rules.join(" · "));
}

const fromTheDeck = ({ move, from_deck: faces }) => faces > 0 && `${count(faces, rankWord(move.at(-1)))} from the deck`;

function lines(entry, faceUp) {
  const { move, taken, laid, points } = entry;
  const line = (what, amount) =>
    h("p", h("span", what), !!amount && h("b", { class: { loss: amount < 0 } }, signed(amount)));
  if (move === "end") {
    return points.length ? points.map((item) => line(sentence(item.for), item.points)) : line("No penalty");
  }
  const verb = move.includes("+") ? "Set" : sentence(move.split(" ")[0]);
  // What the other moves paid would tell their cards.
  if (!faceUp) return line(verb, ["Set", "Match"].includes(verb) && points[0]?.points);
  const brought = move === "recall" && points.at(-1);
  const paid = points.find((item) => item !== brought); // none, if the rules pay nothing for the move
  const title = /^(pair|rescue)/.test(move) ? sentence(moveName(move)) : verb;
  return [
    line([title, " ", (move === "fill" ? laid : taken).map(cardChip)], paid?.points),
    fromTheDeck(entry) && line(`and ${fromTheDeck(entry)}`),
    brought && line(["It brings ", laid.map(cardChip)], brought.points),
  ];
}

export function spokenMove(view, entry) {
  const { seat, move, laid, points } = entry;
  const brought = laid.length ? `, bringing ${laid.map(cardName).join(", ")}` : "";
  const paid = points.map((item) => `, ${item.for} ${signed(item.points)}`).join("");
  const mover = entry.stand_in ? `Stand-in for ${view.seats[seat].name}` : nameOf(view, seat);
  return `${mover}: ${moveName(move)}${brought}${fromTheDeck(entry) ? `, with ${fromTheDeck(entry)}` : ""}${paid}.`;
}
