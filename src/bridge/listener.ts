import { randomUUID } from 'node:crypto';
import type http from 'node:http';
import { exitCodeOf, Failure, messageOf } from '../core/failure.ts';
import { HAND_BACK_MS } from '../core/operations/waiter.ts';
import type { Call, Resend } from './call.ts';
import type { Gate } from './gate.ts';
import { Mcp } from './mcp.ts';
import type { QuickRoute } from './quick-route.ts';
import { decodeCall, encodeOutput, PROTOCOL } from './wire.ts';

/** Above the largest note, even as escaped JSON. */
const BODY_BYTES = 32 * 1024 * 1024;
/** The shell client learns that it was killed only when it next reads a line. */
const HEARTBEAT_MS = 250;

async function readBody(request: http.IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  await new Promise((resolve, reject) => {
    request.on('data', (chunk: Buffer) => (size += chunk.length) <= BODY_BYTES && chunks.push(chunk));
    request.on('end', resolve).on('error', reject);
  });
  if (size > BODY_BYTES)
    throw new Failure('failed', `The call is over ${BODY_BYTES / 2 ** 20} MB, and nothing was done.`);
  return Buffer.concat(chunks);
}

/** Turns HTTP requests on the socket into calls. */
export function createListener(gate: Gate, quick?: QuickRoute): http.RequestListener {
  const mcp = new Mcp(gate);

  /** By the name that its client was given, what to do if a call's answer reaches nobody. */
  const lossHandlers = new Map<string, () => void>();

  async function serveCall(body: Buffer, response: http.ServerResponse, left: AbortController): Promise<void> {
    const { signal } = left;
    const name = randomUUID();
    const handBacks: (() => Promise<unknown>)[] = [];
    const handBack = () => void Promise.allSettled(handBacks.splice(0).map((one) => one()));
    // Corked until the next turn, so that a quick command's whole answer is one write.
    let pending = '';
    const flush = () => {
      if (pending) response.write(pending);
      pending = '';
    };
    const send = (lines: string) => {
      if (!pending) setImmediate(flush);
      pending += lines;
    };
    const drained = () =>
      new Promise<void>((resolve) => {
        flush();
        if (!response.writableNeedDrain || signal.aborted) return resolve();
        const done = () => {
          response.off('drain', done).off('close', done);
          resolve();
        };
        response.on('drain', done).on('close', done);
      });
    const fields = decodeCall(body);
    const call: Call = {
      ...fields,
      signal,
      out: (data) => {
        send(encodeOutput('o', data));
        return pending.length + response.writableLength > response.writableHighWaterMark ? drained() : undefined;
      },
      err: (text) => send(encodeOutput('e', text)),
      ifLost: (one) => void handBacks.push(one),
    };
    // A client that has heard nothing at all knows that nothing was done, and may try again.
    response.write(`n${name}\n`);
    lossHandlers.set(name, () => left.abort());
    const heartbeat = setInterval(() => response.writableNeedDrain || send('\n'), HEARTBEAT_MS);
    const last = await gate.handle(call).then(
      (code) => `x${code}`,
      (resend: Resend) => (resend.wanted === 'env' ? 'v' : `i${resend.limit + 1}`),
    );
    clearInterval(heartbeat);
    lossHandlers.delete(name);
    if (signal.aborted) handBack();
    if (handBacks.length > 0) {
      lossHandlers.set(name, handBack);
      setTimeout(() => lossHandlers.delete(name), HAND_BACK_MS).unref();
    }
    response.end(`${pending}${last}\n`);
    pending = '';
  }

  async function serve(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const left = new AbortController();
    response.on('close', () => response.writableFinished || left.abort());
    const body = await readBody(request);
    if (request.headers['x-octo-missed-fifo']) response.on('close', () => quick?.restock());
    if (request.url === `/${PROTOCOL}/call`) return serveCall(body, response, left);
    if (request.url === `/${PROTOCOL}/lost`) return void response.end(lossHandlers.get(String(body))?.());
    if (request.url === `/${PROTOCOL}/mcp`) return void response.end(await mcp.answer(decodeCall(body), left.signal));
    throw new Failure(
      'unavailable',
      `The server speaks protocol ${PROTOCOL}, and this client does not. Run "octopus restart".`,
    );
  }

  return (request, response) =>
    void serve(request, response).catch((error: unknown) => {
      response.end(`${encodeOutput('e', `octo: ${messageOf(error)}\n`)}x${exitCodeOf(error)}\n`);
    });
}
