// In place of static/js/socket.js: the table is in this tab.

import { Room } from "./room.js";
import { lobby } from "./server.js";
import { storage } from "./storage.js";
import { keysOf } from "./store.js";

export function connect(table, { onMessage }) {
  // As from a socket, no answer comes until the code that asked has run to its end.
  const room = new Room(lobby, table, (message) => queueMicrotask(() => onMessage(message)));
  room.catchUp();
  storage.watch(keysOf(table), () => room.catchUp());
  return {
    send(message) {
      room.receive(message);
      return true;
    },
  };
}
