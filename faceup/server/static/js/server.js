// Talking to the server: requests, and a table's socket that comes back by itself.

const API = "/api/v1";
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 4000;
const FINAL = ["not_found", "forbidden"];

export const tableUrl = (table, part) => `${API}/tables/${table}/${part}`;

/** A GET, or with a body a POST. A refusal is thrown, with its `code`. */
export async function request(path, body) {
  const post = { method: "POST", headers: { "content-type": "application/json" } };
  let response, answer;
  try {
    response = await fetch(API + path, body && { ...post, body: JSON.stringify(body) });
    answer = await response.json();
  } catch {
    throw new Error("the server can't be reached");
  }
  if (!response.ok) throw Object.assign(new Error(answer.error), { code: answer.code });
  return answer;
}

/** Returns `send`, which says whether the message could go. */
export function connect(table, token, { onMessage, onOffline }) {
  const url = location.origin.replace("http", "ws") + tableUrl(table, "socket");
  let socket;
  let wait = FIRST_RETRY_MS;

  function open() {
    let final = false;
    socket = new WebSocket(url);
    socket.onopen = () => socket.send(JSON.stringify({ type: "hello", token }));
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "state") wait = FIRST_RETRY_MS;
      final = message.type === "closed" && FINAL.includes(message.code);
      if (message.type !== "closed" || final) onMessage(message);
      else onMessage({ ...message, type: "error" });
    };
    socket.onclose = () => {
      if (final) return;
      onOffline();
      setTimeout(open, wait);
      wait = Math.min(2 * wait, LAST_RETRY_MS);
    };
  }

  open();
  return (message) => {
    if (socket.readyState !== WebSocket.OPEN) return false;
    socket.send(JSON.stringify(message));
    return true;
  };
}
