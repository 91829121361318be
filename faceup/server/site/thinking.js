// The site's opponents, and which network speaks for each. They are shown a position, and nothing else.

import { unlearntRules } from "../../agents/thirteen/javascript/learnt_rules.js";

export const EXPERT = "expert";
const TRAINED = "trained";

export class Thinker {
  #settings;
  #ask;

  /** `ask` takes a `network`, a `level`, a `question` and a `position`, and promises the answer. */
  constructor(settings, ask) {
    this.#settings = settings;
    this.#ask = ask;
  }

  /** As the server lists them. */
  listed(rules) {
    const builtIn = Object.keys(this.#settings.levels).map((name) => ({ name }));
    const trained = { name: TRAINED, game: "thirteen", plays: this.plays(TRAINED, rules) };
    return this.#settings.trained ? [...builtIn, trained] : builtIn;
  }

  plays(agent, rules) {
    const { levels, trained } = this.#settings;
    if (agent !== TRAINED) return Object.hasOwn(levels, agent);
    return !!trained && (trained.search === "where needed" || unlearntRules(trained, rules).length === 0);
  }

  choose(agent, { position, state }) {
    const network = agent === TRAINED ? this.#settings.trained.network : this.#expertFor(state.rules);
    return this.#ask({ network, level: this.#settings.levels[agent] ?? EXPERT, question: "choose", position });
  }

  /** Every legal move with its value, best first. */
  advise({ position, state }) {
    return this.#ask({ network: this.#expertFor(state.rules), level: EXPERT, question: "advise", position });
  }

  #expertFor({ players, decks, winner }) {
    return this.#settings.experts[`${players} ${decks} ${winner}`];
  }
}
