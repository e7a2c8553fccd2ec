// What every route knows of its request, and how it reads the body.
import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import * as z from 'zod/mini';
import { checkJsonSize } from '../../core/json-size.ts';
import { BODY_BYTES } from '../../core/sessions/wire.ts';
import { Refused } from './refusal.ts';

export interface Env {
  /** `via` is how the request came: by the home's socket, straight from the network, or through a proxy. */
  Bindings: HttpBindings & { via: 'socket' | 'network' | 'proxy' };
  Variables: {
    user: string;
    /** Aborts when the caller goes away, or its token is revoked. */
    signal: AbortSignal;
  };
}
export type Exchange = Context<Env>;

/** For names, passwords and codes, which anybody may send. */
export const SMALL_BODY_BYTES = 8 * 1024;
const MOST_SPARE_BUFFERS = 4;
const spareBuffers: Buffer[] = [];

/** Straight from Node's stream: Hono's own limit would copy every chunk of a transcript through two web streams. */
async function readBody(c: Exchange, limit: number, take: (chunk: Buffer, at: number) => void): Promise<number> {
  const tooLarge = () => new Refused(413, `The body is over the limit of ${limit} bytes.`);
  if (Number(c.req.header('Content-Length')) > limit) throw tooLarge();
  let size = 0;
  for await (const chunk of c.env.incoming.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    if (size + chunk.length > limit) throw tooLarge();
    take(chunk, size);
    size += chunk.length;
  }
  c.var.signal.throwIfAborted();
  return size;
}

export async function bytesOf(c: Exchange, limit = BODY_BYTES): Promise<Buffer> {
  const chunks: Buffer[] = [];
  await readBody(c, limit, (chunk) => chunks.push(chunk));
  return Buffer.concat(chunks);
}

/**
 * Lends the body to `use`, in a buffer that serves again. A new one for each piece of a transcript would live through
 * the write, and so lie about until the next full collection.
 */
export async function withBytes<T>(c: Exchange, use: (bytes: Buffer) => Promise<T>): Promise<T> {
  if (Number(c.req.header('Content-Length')) <= SMALL_BODY_BYTES) return use(await bytesOf(c));
  const buffer = spareBuffers.pop() ?? Buffer.allocUnsafeSlow(BODY_BYTES);
  try {
    return await use(buffer.subarray(0, await readBody(c, BODY_BYTES, (chunk, at) => chunk.copy(buffer, at))));
  } finally {
    if (spareBuffers.length < MOST_SPARE_BUFFERS) spareBuffers.push(buffer);
  }
}

export function checked<T>(schema: z.ZodMiniType<T>, given: unknown, what = 'body'): T {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  const path = error.issues[0]?.path.join('.');
  throw new Refused(
    400,
    path ? `In the ${what}, "${path}" is missing or not valid.` : `The ${what} must be an object.`,
  );
}

/** An empty body reads as `{}`. */
export async function jsonOf<T>(c: Exchange, schema: z.ZodMiniType<T>, limit?: number): Promise<T> {
  const text = checkJsonSize(new TextDecoder().decode(await bytesOf(c, limit)), 'The body');
  let given: unknown;
  try {
    given = JSON.parse(text || '{}');
  } catch {
    throw new Refused(400, 'The body is not JSON.');
  }
  return checked(schema, given);
}

export const textUpTo = (most: number) => z.string().check(z.maxLength(most));
