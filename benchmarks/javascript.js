// `node javascript.js FOLDER GAMES` times an exported opponent, and prints JSON.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [folder, games] = process.argv.slice(2);
const cpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;

const { deal, legalMoves, loadOpponent, play } = await import(pathToFileURL(join(folder, "index.js")));
const opponent = loadOpponent(readFileSync(join(folder, "opponent.safetensors")), { seed: 0 });
let state = 1; // of a Park-Miller generator, so that every round plays the same games
const random = () => (state = (state * 48271) % 2147483647) / 2147483647;

// Ready means that Node has started, the opponent has loaded, and it has made a move.
opponent.choose(deal({}, random));
const ready = { ready_ms: performance.now(), ready_cpu_ms: cpuMs() };

const times = [];
let cpu = 0;
for (let game = 0; game < Number(games); game++) {
  let position = deal({}, random);
  for (let legal; (legal = legalMoves(position)).length; ) {
    const [cpuBefore, began] = [cpuMs(), performance.now()];
    const move = opponent.choose(position);
    if (legal.length > 1) { // a forced move would flatter the figures
      times.push(performance.now() - began);
      cpu += cpuMs() - cpuBefore;
    }
    position = play(position, move, random);
  }
}
times.sort((a, b) => a - b);

// On Linux `maxRSS` starts from the parent's, which here is Python's.
const status = existsSync("/proc/self/status") ? readFileSync("/proc/self/status", "utf8") : "";
const peakKb = /VmHWM:\s*(\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS;

console.log(JSON.stringify({
  ...ready,
  median_ms: times[times.length >> 1],
  mean_cpu_ms: cpu / times.length,
  p99_ms: times[Math.floor(0.99 * times.length)],
  slowest_ms: times.at(-1),
  peak_mb: (peakKb * 1024) / 1e6,
}));
