// How a game of 13 ended, and the rematch.

import { h } from "../dom.js";
import { figure, moment } from "../words.js";
import { isAway } from "./people.js";
import { pointsDecide } from "./rules.js";

const list = (names) => names.map((name, n) => [n > 0 && (n === names.length - 1 ? " and " : ", "), h("bdi", name)]);

export function headline(view) {
  const { winner, you, seats } = view;
  if (winner === null) return "No win this time";
  if (view.won_by_stand_in) return [winner === you ? "Your" : [h("bdi", seats[winner].name), "'s"], " stand-in wins"];
  return winner === you ? "You win!" : [h("bdi", seats[winner].name), " wins"];
}

/** The reader comes first. */
const named = ({ seats, you }, some) =>
  list([...some.filter((seat) => seat === you).map(() => "You"), ...some.filter((seat) => seat !== you).map((seat) => seats[seat].name)]);

function howItEnded(view) {
  const { board, ending, log, rules, seats, winner, you } = view;
  const losers = seats.map((_, seat) => seat).filter((seat) => seat !== winner);
  const bust = losers.filter((seat) => board.out[seat] && seats[seat].score <= board.bust);
  const stuck = losers.filter((seat) => !bust.includes(seat));
  const were = stuck.length > 1 || stuck[0] === you ? "were" : "was";
  const whoWasStuck = pointsDecide(rules) ? "Nobody could move" : [named(view, stuck), ` ${were} stuck`];
  const noFill = board.deck ? "there was no space to fill" : "the deck was empty";
  const remainder = board.places.reduce((sum, { counts }) => sum + (counts ?? 0), 0);
  return [
    bust.length > 0 && [named(view, bust), ` went bust, at ${figure(board.bust)} or below. `],
    ending === "stuck" && [whoWasStuck, `: no cards added to ${board.set.sum}, ${noFill}, and no four or joker move was left.`],
    ending === "cleared" && (remainder
      ? `The deck was empty, and the cards left added to only ${remainder}.`
      : [named(view, [log.at(-1).seat]), " took the last card."]),
  ];
}

function whyTheWinnerWon(view) {
  const { ending, rules, seats, winner } = view;
  if (!pointsDecide(rules)) return `${ending === "stuck" ? "The last one in wins. " : ""}Points don't decide the game.`;
  const most = seats[winner].score;
  const top = seats.map((_, seat) => seat).filter((seat) => seats[seat].score === most);
  if (top.length === 1) return [named(view, top), ` had the most points, ${figure(most)}, and at this table points decide.`];
  return [named(view, top), ` tied on ${figure(most)} points. The first of them in order of play wins, counting from the last one able to move.`];
}

function reasons(view) {
  const { ending, seats, winner } = view;
  const finishedByAi = seats.flatMap(({ left, agent }, seat) => (left && agent ? [seat] : []));
  return [
    h("p", howItEnded(view)),
    seats.length > 1 && ending !== "bust" && winner !== null && h("p.muted", whyTheWinnerWon(view)),
    finishedByAi.length > 0 && h("p.muted", named(view, finishedByAi), " left, and the AI finished the game."),
    view.practice && h("p.muted", "This was practice: a move was taken back."),
  ];
}

export function result(room, onReview, reviewing) {
  const { view } = room;
  return h("section.panel.result", { class: { won: view.winner !== null && view.winner === view.you && !view.won_by_stand_in } },
    h("h2", { tabindex: -1 }, headline(view)),
    h(".reasons", reasons(view), room.past && h("p.muted", moment(1000 * view.ended))),
    rematch(room),
    h("button", { onclick: onReview, "aria-busy": reviewing }, "Review the game"),
    room.links(),
  );
}

/** With `ifAsked`, it is hidden until somebody has asked. */
export function rematch(room, { ifAsked = false } = {}) {
  if (!room.seated) return null;
  const { seats, acting } = room.view;
  const hasAsked = seats[acting].rematch;
  const namesOf = (test) => seats.filter(test).map(({ name, connected, left }) => (connected || left ? name : `${name} (away)`));
  const [keen, gone] = [namesOf((seat) => seat.rematch), namesOf((seat) => seat.left)];
  const awaited = namesOf((seat) => !seat.agent && !seat.left && !seat.rematch && !seat.handed_over);
  const goOnWithout = (seat, number) => hasAsked && isAway(seat) && !seat.rematch && !seat.handed_over &&
    h("button", { onclick: () => room.ask("hand_over", { seat: number }) }, h("span", "Go on without ", h("bdi", seat.name)));
  const news = hasAsked ? ["Waiting for ", list(awaited), "…"]
    : keen.length ? [list(keen), keen.length > 1 ? " ask" : " asks", " for a rematch."]
    : gone.length > 0 && [list(gone), gone.length > 1 ? " have" : " has", " left. A new game will wait for another player."];
  return h(".rematch", { hidden: ifAsked && keen.length === 0 },
    h("p", { role: "status" }, news),
    h("button", { class: { primary: !hasAsked }, onclick: () => room.ask(hasAsked ? "cancel_rematch" : "rematch") },
      hasAsked ? "Cancel the request" : gone.length ? "New game" : "Rematch"),
    seats.map(goOnWithout),
  );
}
