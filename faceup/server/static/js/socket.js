// A table's socket, which notices when the server falls silent and comes back by itself.
// A site has its own version of this module.

import { mySeats } from "./memory.js";
import { tableUrl } from "./server.js";

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 4000;
const QUIET_MS = 4000; // after which we ask whether the server is still there
const ANSWER_MS = 5000;

/** Returns `send`, which says whether the message could go, and `sitDown`, for a new token. */
export function connect(table, { onMessage, onOffline }) {
  const url = location.origin.replace("http", "ws") + tableUrl(table, "socket");
  let socket, timer;
  let token = mySeats()[table]?.token;
  let wait = FIRST_RETRY_MS;

  function after(ms, action) {
    clearTimeout(timer);
    timer = setTimeout(action, ms);
  }

  function open() {
    socket = new WebSocket(url);
    socket.onopen = () => send({ type: "hello", token });
    socket.onmessage = ({ data }) => receive(JSON.parse(data));
    socket.onclose = retry;
    after(QUIET_MS + ANSWER_MS, retry);
  }

  function receive(message) {
    after(QUIET_MS, ping);
    if (message.type === "state") wait = FIRST_RETRY_MS;
    if (message.type === "pong") return;
    if (message.type !== "closed") return onMessage(message);
    if (message.code === "forbidden" && token) {
      reopenWith(undefined); // the seat was given up, but one may still watch
    } else if (["not_found", "forbidden"].includes(message.code)) {
      drop();
      onMessage(message);
    } else {
      onMessage({ ...message, type: "error" });
    }
  }

  function ping() {
    send({ type: "ping" });
    after(ANSWER_MS, retry);
  }

  /** Waiting for a dead connection to close could take minutes. */
  function drop() {
    clearTimeout(timer);
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
  }

  function reopenWith(another) {
    token = another;
    drop();
    open();
  }

  function retry() {
    drop();
    onOffline();
    after(wait, open);
    wait = Math.min(2 * wait, LAST_RETRY_MS);
  }

  function send(message) {
    if (socket.readyState !== WebSocket.OPEN) return false;
    socket.send(JSON.stringify(message));
    return true;
  }

  open();
  return { send, sitDown: () => reopenWith(mySeats()[table]?.token) };
}
