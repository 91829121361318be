// Asking the worker, which starts with the first question.

import { Refusal } from "./refusal.js";

const awaited = new Map(); // each question's promise, by its id
let lastId = 0;
let worker = null;

export function askWorker(question) {
  worker ??= startWorker();
  return new Promise((resolve, reject) => {
    awaited.set(++lastId, { resolve, reject });
    worker.postMessage({ id: lastId, ...question });
  });
}

function startWorker() {
  const started = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  started.onmessage = ({ data }) => settle(data);
  started.onerror = () => { // it didn't load, so the next question tries anew
    worker = null;
    for (const id of awaited.keys()) settle({ id, failed: true });
  };
  return started;
}

function settle({ id, answer, failed }) {
  const { resolve, reject } = awaited.get(id);
  awaited.delete(id);
  if (failed) reject(new Refusal("busy", "the AI couldn't be loaded. Check your connection, or reload the page"));
  else resolve(answer);
}
