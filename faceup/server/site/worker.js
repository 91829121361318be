// The worker in which the AI thinks. It loads a network when it is first asked about it.

import { loadOpponent } from "../../agents/thirteen/javascript/opponent.js";

const opponents = new Map();

async function opponentFor(network, level) {
  const key = `${network} ${level}`;
  if (!opponents.has(key)) {
    const response = await fetch(new URL(`../../${network}`, import.meta.url));
    opponents.set(key, loadOpponent(await response.arrayBuffer(), { level }));
  }
  return opponents.get(key);
}

addEventListener("message", async ({ data: { id, network, level, question, position } }) => {
  try {
    postMessage({ id, answer: (await opponentFor(network, level))[question](position) });
  } catch (error) {
    console.error(error);
    postMessage({ id, failed: true });
  }
});
