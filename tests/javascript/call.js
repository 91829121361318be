// `node call.js MODULE` answers a JSON list of calls, each `[name, ...arguments]`, on standard input.
// `load` takes a path and options. `choose` and `advise` ask the opponent that was loaded last.
// `loadOnnx` adds onnxruntime-web to the options, and `chooseAtOnce` waits for no move before the next.
// With `bare` after MODULE, it runs in a context that has only the language.

import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import vm from "node:vm";

async function importBare(path) {
  const bare = new vm.SourceTextModule(readFileSync(path, "utf8"), { context: vm.createContext() });
  await bare.link(() => {});
  await bare.evaluate();
  return bare.namespace;
}

const [path, bare] = process.argv.slice(2);
const module = await (bare ? importBare(path) : import(pathToFileURL(path)));
let opponent;
let state = 1;
const random = () => (state = (state * 48271) % 2147483647) / 2147483647;

const calls = {
  ...module,
  constant: (name) => module[name],
  load: (path, options) => (opponent = module.loadOpponent(readFileSync(path), options)),
  async loadOnnx(path, options) {
    const runtime = await import("onnxruntime-web");
    runtime.env.wasm.numThreads = 1;
    return (opponent = await module.loadOnnxOpponent(readFileSync(path), { runtime, ...options }));
  },
  newGame: () => opponent.newGame(),
  release: () => opponent.release(),
  chooseAtOnce: (positions) => Promise.all(positions.map(opponent.choose)),
  choose: (position) => opponent.choose(position),
  advise: (position) => opponent.advise(position),
  deal: (rules) => module.deal(rules, random),
  play: (position, move) => module.play(position, move, random),
};

async function answer([name, ...given]) {
  try {
    return await calls[name](...given);
  } catch (error) {
    return { error: error.name, message: error.message, field: error.field };
  }
}

const answers = [];
for (const each of JSON.parse(await text(process.stdin))) answers.push(await answer(each));
console.log(JSON.stringify(answers));
