// `node stand_in.js APP` runs a site's stand-in for the server, from the folder APP of an export.
// Standard input is a JSON list of visits, each with what is `stored`, a `table` and its `steps`.
// A step is a socket's message, a `request` with its `body`, or the round of a `record`.

import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const app = pathToFileURL(`${process.argv[2]}/`);
const names = ["lobby", "room", "settings", "store", "thinking"];
const modules = await Promise.all(names.map((name) => import(new URL(`server/site/${name}.js`, app))));
const { Lobby, Room, SETTINGS, Store, Thinker } = Object.assign({}, ...modules);
const { loadOpponent } = await import(new URL("agents/thirteen/javascript/opponent.js", app));
const opponents = {};

async function visit({ stored = {}, table, steps = [] }) {
  const [heard, answers, asked] = [[], [], []];
  const storage = {
    get: (key) => stored[key] ?? null,
    set: (key, value) => (stored[key] = value),
    remove: (key) => delete stored[key],
    keys: (start) => Object.keys(stored).filter((key) => key.startsWith(start)),
  };
  async function ask(question) {
    const { network, level, position } = question;
    asked.push(question);
    opponents[network + level] ??= loadOpponent(readFileSync(new URL(network, app)), { level });
    return opponents[network + level][question.question](position);
  }
  async function agentsToFinish() {
    const latest = () => heard.findLast(({ type }) => type === "state" || type === "closed");
    while (latest()?.seats?.[latest().to_move]?.agent) await pause(1);
  }

  const lobby = new Lobby(new Store(storage), new Thinker(SETTINGS, ask));
  const room = table && new Room(lobby, table, (message) => heard.push(structuredClone(message)));
  room?.catchUp();
  for (const step of [{}, ...steps]) {
    if (step.type) await room.receive(step);
    if (step.record) answers.push(lobby.record(lobby.store.load(table, step.record)));
    if (step.request) answers.push(await lobby.answer(step.request, step.body).catch(({ code, message }) => ({ code, error: message })));
    await agentsToFinish();
  }
  return { heard, answers, asked, stored };
}

const visits = [];
for (const each of JSON.parse(await text(process.stdin))) visits.push(await visit(each));
console.log(JSON.stringify(visits));
