import { randomUUID } from 'node:crypto';
import type http from 'node:http';
import type { Writable } from 'node:stream';
import { exitCodeOf, Failure, messageOf } from '../core/failure.ts';
import { HAND_BACK_MS } from '../core/operations/waiter.ts';
import type { Call, Resend } from './call.ts';
import type { Gate } from './gate.ts';
import { Mcp, unreadLine } from './mcp.ts';
import type { QuickRoute } from './quick-route.ts';
import { decodeCall, encodeOutput, PROTOCOL, type CallFields } from './wire.ts';

/** Above the largest note, even as escaped JSON. */
export const BODY_BYTES = 32 * 1024 * 1024;
/** The shell client learns that it was killed only when it next reads a line. */
const HEARTBEAT_MS = 250;

export async function readBody(request: http.IncomingMessage): Promise<Buffer> {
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

export const failureFrames = (error: unknown): string =>
  `${encodeOutput('e', `octo: ${messageOf(error)}\n`)}x${exitCodeOf(error)}\n`;

/** Turns HTTP requests into calls: those on our own socket, or on the one that is forwarded to `server`. */
export function createListener(gate: Gate, { quick, server }: { quick?: QuickRoute; server?: string } = {}) {
  const fieldsIn = (body: Buffer): CallFields => ({
    ...decodeCall(body),
    ...(server !== undefined && { server, program: 'octo' }),
  });
  const mcp = new Mcp(gate);

  /** By the name that its client was given, what to do if a call's answer reaches nobody. */
  const lossHandlers = new Map<string, () => void>();

  /** Gives what to do if the answer turns out to have reached nobody. */
  async function serveCall(
    body: Buffer,
    response: Writable,
    left: AbortController,
    handle = (call: Call) => gate.handle(call),
  ) {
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
    const fields = fieldsIn(body);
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
    const last = await handle(call).then(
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
    return handBack;
  }

  /** As `serveCall`, for a line of MCP, whose answer is the output. */
  const serveMcp = (body: Buffer, response: Writable, left: AbortController) =>
    serveCall(body, response, left, async (call) => {
      const answer = await mcp.answer(call, call.signal).catch(() => undefined);
      await call.out(answer ?? '');
      return Number(answer === undefined);
    });

  async function serve(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const left = new AbortController();
    response.on('close', () => response.writableFinished || left.abort());
    const body = await readBody(request);
    if (request.headers['x-octo-missed-fifo']) response.on('close', () => quick?.restock());
    if (request.url === `/${PROTOCOL}/call`) return void (await serveCall(body, response, left));
    if (request.url === `/${PROTOCOL}/lost`) return void response.end(lossHandlers.get(String(body))?.());
    if (request.url === `/${PROTOCOL}/mcp`) return void response.end(await mcp.answer(fieldsIn(body), left.signal));
    throw new Failure(
      'unavailable',
      `The server speaks protocol ${PROTOCOL}, and this client does not. Run "octopus restart".`,
    );
  }

  const onRequest: http.RequestListener = (request, response) =>
    void serve(request, response).catch((error: unknown) =>
      response.end(request.url === `/${PROTOCOL}/mcp` ? unreadLine(messageOf(error)) : failureFrames(error)),
    );
  return { onRequest, serveCall, serveMcp };
}

export type Listener = ReturnType<typeof createListener>;
