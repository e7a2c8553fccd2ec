// A page on loopback that stands in for WhatsApp Web, and the phone's side of it.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { json } from 'node:stream/consumers';

/** As long as a real one, and of the same parts. */
export const codeOf = (seed) =>
  [`2@${btoa(`${seed} `.repeat(60)).slice(0, 100)}`, ...['a', 'b', 'c'].map((key) => btoa(key.repeat(32))), 1].join();

export async function serveWhatsApp({ isSignedIn = true } = {}) {
  /** `history` is `[chat, message]` for what a page that loads finds there already. */
  const state = { isSignedIn, code: codeOf('first'), lacks: null, history: [] };
  /** What the page has reported: `{what: 'loaded' | 'sent' | 'read', …}`. */
  const log = [];
  const pages = new Set();
  const server = http.createServer(async (request, response) => {
    if (request.url === '/events') {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.write(`data: ${JSON.stringify({ state })}\n\n`);
      pages.add(response.on('close', () => pages.delete(response)));
    } else if (request.method === 'POST') {
      log.push(await json(request));
      response.end();
    } else {
      const script = fs.readFileSync(new URL('page.js', import.meta.url), 'utf8');
      response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' });
      response.end(`<title>(3) WhatsApp</title><body><script>${script}</script>`);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/`;
  const tell = (event) => pages.forEach((page) => page.write(`data: ${JSON.stringify(event)}\n\n`));
  return {
    url,
    state,
    seen: (what) => log.filter((entry) => entry.what === what),
    change: (change) => tell({ state: Object.assign(state, change) }),
    /** Somebody writes in a chat. */
    receive: (chat, body) => tell({ incoming: { chat, body } }),
    close: () => void server.close().closeAllConnections(),
  };
}
