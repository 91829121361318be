// Where the cards lie and which suits they show, as games/thirteen/layout.py has it.

import { JOKER, RANKS, cardOf } from "../../agents/thirteen/javascript/cards.js";
import { OVERDUE } from "../../agents/thirteen/javascript/house_rules.js";
import { uniform } from "../../agents/thirteen/javascript/random.js";

export class Layout {
  /** Row by row, each a card or a space with the turn in which it was `emptied`. */
  places;

  #unseen;
  #discards = [];
  #stream;
  #picks = 0;

  /** `stream` decides the suits. */
  constructor(ranks, decks, stream) {
    this.#stream = stream;
    this.#unseen = RANKS.map((rank) => [..."csdh".repeat(decks)].map((suit) => cardOf(rank, suit)));
    this.places = ranks.map((rank) => this.#fromDeck(rank));
  }

  /** How many more turns may end before a space is overdue. */
  static turnsLeft = ({ emptied }, turn) => Math.max(0, emptied + OVERDUE - turn);

  /** The places of so many cards of each rank: those `picked`, or else the first. Null if the picked are others. */
  placesFor(counts, picked = []) {
    const needed = [...counts];
    const places = [];
    for (const place of picked.length ? new Set(picked) : this.places.keys()) {
      const rank = this.places[place]?.rank;
      if (needed[rank] > 0) {
        needed[rank] -= 1;
        places.push(place);
      }
    }
    return places.length < picked.length || needed.some(Boolean) ? null : places;
  }

  take(places, turn) {
    for (const place of places) {
      this.#discards.push(this.places[place]);
      this.places[place] = { emptied: turn };
    }
  }

  /** Oldest space first. */
  fill(ranks) {
    const spaces = [...this.places.keys()].filter((place) => "emptied" in this.places[place]);
    spaces.sort((one, other) => this.places[one].emptied - this.places[other].emptied);
    ranks.forEach((rank, n) => (this.places[spaces[n]] = this.#fromDeck(rank)));
  }

  /** A face that `pair` or `rescue` took straight from the deck has shown no suit yet. */
  recall(place, rank) {
    const seen = this.#discards.filter((card) => card.rank === rank);
    this.places[place] = seen.length ? this.#pick(seen, this.#discards) : this.#fromDeck(rank);
  }

  #fromDeck(rank) {
    return rank === JOKER ? cardOf(JOKER) : this.#pick(this.#unseen[rank], this.#unseen[rank]);
  }

  /** Take one of these cards out of the pile that they are in. */
  #pick(cards, pile) {
    const card = cards[Math.floor(uniform(this.#stream, this.#picks++) * cards.length)];
    pile.splice(pile.indexOf(card), 1);
    return card;
  }
}
