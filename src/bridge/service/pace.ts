// Requests from the network share a thread with the panes, so they are let in one at a time, with typing in between.
import type http from 'node:http';

/** One for each connection. More can only come from a client that does not wait for its answers. */
const MOST_WAITING = 1024;
/** After each request that has no good token. A flood of them then takes about a tenth of the thread. */
const STRANGERS_PAUSE_MS = 5;

function inTurns(onRequest: http.RequestListener, pause: (next: () => void) => void): http.RequestListener {
  const waiting: Parameters<http.RequestListener>[] = [];
  let isPausing = false;
  function next(): void {
    const first = waiting.shift();
    isPausing = !!first;
    if (!first) return;
    pause(next);
    if (!first[0].socket.destroyed) onRequest(...first);
  }
  return (request, response) => {
    if (waiting.length >= MOST_WAITING) return void request.socket.destroy();
    waiting.push([request, response]);
    if (!isPausing) next();
  };
}

/** Strangers have a line of their own, so that they never hold up a user either. */
export function paced(
  onRequest: http.RequestListener,
  isUser: (request: http.IncomingMessage) => boolean,
): http.RequestListener {
  const users = inTurns(onRequest, setImmediate);
  const strangers = inTurns(onRequest, (next) => setTimeout(next, STRANGERS_PAUSE_MS));
  return (request, response) => (isUser(request) ? users : strangers)(request, response);
}
