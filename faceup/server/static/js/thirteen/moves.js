// The buttons for moves. What is legal, what it pays and why not all come from the server.

import { h } from "../dom.js";
import { toast } from "../notices.js";
import { count, figure, inPlainWords, moveName, percent, rankOf, rankWord, sentence, signed } from "../words.js";

const FACES = ["J", "Q", "K"];
const GROUPS = {
  four: "Takes four of a face",
  pair: "Removes a face; the jokers go back in the deck",
  rescue: "Removes a face, with the discarded joker's help",
  recall: "Swaps a joker for a random discard, which pays too",
  match: "Takes both jokers",
};
const KEYS = { four: "4", pair: "p", rescue: "s", recall: "r", match: "m" };
const HINTS_SHOWN = 3;
const LONG_PRICE = 1000; // from which a small button needs smaller type

/** The picked cards' sum, and the name of the set that they would be. */
export function pickedSet(board, picked) {
  const cards = picked.map((place) => board.places[place]);
  const highestFirst = [...cards].sort((one, other) => other.counts - one.counts);
  return {
    ranks: cards.map(({ card }) => rankOf(card)),
    sum: cards.reduce((sum, { counts }) => sum + counts, 0),
    move: highestFirst.map(({ card }) => rankOf(card)).join("+"),
  };
}

/** `advised` is the move to point at. */
export function turnButtons(room, picked, advised) {
  const { board, legal, rules, seats, acting } = room.view;
  const { fill, end } = board.moves;
  const set = pickedSet(board, picked);
  const spaces = board.places.filter(({ card }) => !card).length;
  const notYet = board.set_made ? "this turn's set is made" : `pick cards that add to ${board.set.sum}`;
  const main = (title, move, { why_not: reason }, pays, more) =>
    button(room, move, reason, { key: title[0], primary: move !== "fill", advised, ...more },
      h("b", title), h("small", reason ?? pays));
  const after = seats[acting].score + end.points;
  const warning = after <= board.bust && room.myTurn &&
    `Ending now takes you to ${figure(after)}. At ${figure(board.bust)} or below you go bust, and lose.`;
  const cost = end.points ? `costs ${-end.points}` : "costs nothing";
  return h(".turn-buttons",
    main("Fill", "fill", fill, rules.fill_spaces === "one" && spaces > 1 ? `1 of ${spaces} spaces` : count(spaces, "space"),
      { repeats: rules.fill_spaces === "one" }),
    main("Take", set.move, { why_not: legal.includes(set.move) ? null : notYet }, signed(board.set.points), { picked }),
    main("End turn", "end", end, warning ? `${cost}: you go bust` : cost, { warning }),
  );
}

export function comingPenalties({ penalties, moves }) {
  const items = penalties.map((item) => h("span.cost", `${item.for} ${signed(item.points)}`));
  const text = items.length ? [`Ending now costs ${-moves.end.points}: `, items] : "No penalty is due.";
  return h("p.penalties", text);
}

export function specialMoves(room, advised) {
  const { moves, uses_left: usesLeft } = room.view.board;
  const groups = Object.entries(GROUPS).map(([verb, effect]) => {
    const names = verb in moves ? [verb] : FACES.map((face) => `${verb} ${face}`);
    const reasons = new Set(names.map((name) => moves[name].why_not));
    const open = reasons.has(null);
    const why = reasons.size > 1 && verb === "four" ? "it needs four of one face on the table" : [...reasons][0];
    const note = open ? effect : usesLeft[verb] === 0 ? "This game has no uses of it left" : sentence(inPlainWords(why));
    const keys = (name) => (name === verb ? { key: KEYS[verb] } : { choice: name.at(-1) });
    return h(`li.${verb}`, { class: { open }, "data-menu": names.length > 1 && KEYS[verb] },
      h(".about", h("b", sentence(verb), " ", h("kbd", KEYS[verb].toUpperCase())), verb in usesLeft && h("small", ` ${usesLeft[verb]} left`)),
      h(".options", names.map((name) => specialButton(room, name, moves[name], { advised, ...keys(name) }))),
      h("small.why", note),
    );
  });
  return h("section.panel.specials", h("h2", "Fours and jokers"), h("ul", groups));
}

function specialButton(room, move, { points, why_not: why }, details) {
  const reason = why && inPlainWords(why);
  const [verb, face] = move.split(" ");
  const label = `${moveName(move)}, ${points} points${reason ? `, not now: ${reason}` : ""}`;
  const title = face ? [face, h("span.rest", `${rankWord(face).slice(1)}s`)] : sentence(verb);
  return button(room, move, reason, { label, primary: true, ...details }, h("b", title), h("small", { class: { long: points >= LONG_PRICE } }, signed(points)));
}

/** Each press of one that `repeats` is a move, made after those before it if it is still legal. */
function button(room, move, reason, { picked = [], key, choice, label, primary, advised, warning, repeats }, ...content) {
  const refusal = room.myTurn ? reason : "it is not your turn";
  const { state } = room.view;
  const onclick = async () => {
    if (refusal) toast(refusal);
    else if (repeats) room.inTurn(() => room.myTurn && room.view.legal.includes(move) && room.ask("move", { move }));
    else if (!warning || (await room.confirmed(warning, "End my turn"))) room.ask("move", { move, picked, state });
  };
  const attributes = {
    class: { primary: primary && !refusal && !warning, risky: warning && !refusal, advised: advised === move },
    value: move,
    "aria-disabled": !!refusal,
    "aria-keyshortcuts": key,
    "data-choice": choice,
    "data-counts-presses": repeats && !refusal && "",
    "aria-label": label,
    title: reason && sentence(reason),
    onclick,
  };
  return h("button.move", attributes, content);
}

export function hints(advice) {
  const lines = advice?.slice(0, HINTS_SHOWN).map((item, rank) =>
    h("li",
      h("b", sentence(moveName(item.move))),
      h("meter", { value: item.value, "aria-hidden": true }),
      h("span", `${percent(item.value)}${rank === 0 ? " to win" : ""}${item.exact ? ", exactly" : ""}`),
    ),
  );
  return h(".advice", { hidden: !advice }, h("ol", { "aria-label": "Your chance to win" }, lines));
}
