// Telling the player things: on the screen, aloud, or as a question.

import { byId, h } from "./dom.js";
import { sentence } from "./words.js";

const TOAST_MS = 4500;
let hiding;

export function toast(text) {
  byId("toast").textContent = sentence(text);
  clearTimeout(hiding);
  hiding = setTimeout(() => byId("toast").replaceChildren(), TOAST_MS);
}

/** For screen readers only. */
export function speak(text) {
  const spoken = byId("spoken");
  spoken.append(h("p", text));
  if (spoken.children.length > 10) spoken.firstChild.remove();
}

export function confirmed(question, action) {
  const dialog = byId("confirm");
  byId("confirm-question").textContent = question;
  dialog.querySelector("[value=yes]").textContent = action;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes");
  });
}

export const withdrawQuestion = () => byId("confirm").close();

export async function copyLink(link = location.href, use = "join or watch") {
  try {
    await navigator.clipboard.writeText(link);
    toast(`link copied. Friends can ${use} with it`);
  } catch {
    toast(`send friends this address: ${link}`); // no clipboard without TLS
  }
}
