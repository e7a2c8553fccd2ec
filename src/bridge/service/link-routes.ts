// Under /link: what core/sessions/wire.ts describes. A caller reaches only the sessions of its own user.
import { Hono, type MiddlewareHandler } from 'hono';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import * as z from 'zod/mini';
import { Limiter } from '../../core/limiter.ts';
import type { Sessions } from '../../core/sessions/sessions.ts';
import {
  LINK_AGENTS,
  LINK_PROTOCOL,
  MOST_EVENTS,
  NATIVE_ID,
  PROTOCOL_HEADER,
  type Confirmed,
} from '../../core/sessions/wire.ts';
import type { Mcp } from '../mcp.ts';
import { bytesOf, checked, jsonOf, textUpTo, withBytes, type Env, type Exchange } from './exchange.ts';
import { Refused } from './refusal.ts';

/** An agent starts its MCP servers before any hook has told of its session. */
const NO_SESSION_YET = '-';
/** For each user. A search or a view holds megabytes of a transcript, and parses it in turns with the panes. */
const READS_AT_ONCE = 2;

const event = z.object({ id: textUpTo(256), at: z.number(), hook: z.unknown() });
const report = z.object({
  agent: z.enum(LINK_AGENTS),
  machine: textUpTo(256),
  dir: textUpTo(4096),
  // Counted first, so that a list of mere zeros does not cost an error for each.
  events: z.pipe(z.array(z.unknown()).check(z.maxLength(MOST_EVENTS)), z.array(event)),
});
const name = z.string().check(z.regex(NATIVE_ID));
const count = z.pipe(z.string().check(z.regex(/^\d{1,15}$/)), z.transform(Number));
const QUERIES = {
  show: z.object({ part: z.optional(name), last: z.optional(count) }),
  append: z.object({ offset: count }),
  mcp: z.object({ relay: z.optional(textUpTo(256)) }),
  search: z.object({ q: textUpTo(1000).check(z.minLength(1)) }),
};

const queryOf = <T>(c: Exchange, schema: z.ZodMiniType<T>) => checked(schema, c.req.query(), 'query');

function nameIn(c: Exchange, key: 'id' | 'part'): string {
  const given = c.req.param(key) ?? '';
  if (NATIVE_ID.test(given)) return given;
  throw new Refused(400, `In the path, the ${key} must be up to 128 letters, digits, dots, dashes or underscores.`);
}

/** Another user's session gets the same answer as one that does not exist. */
function found<T>(value: T | undefined): T {
  if (value === undefined) throw new Refused(404, 'There is no such session.');
  return value;
}

export const checkProtocol: MiddlewareHandler<Env> = (c, next) => {
  const given = c.req.header(PROTOCOL_HEADER) ?? '';
  if (given === String(LINK_PROTOCOL)) return next();
  const versions = `The server speaks version ${LINK_PROTOCOL} of Link's protocol`;
  if (!/^\d{1,6}$/.test(given))
    throw new Refused(426, `${versions}. Send the header "${PROTOCOL_HEADER}: ${LINK_PROTOCOL}".`);
  const side = Number(given) > LINK_PROTOCOL ? 'server' : 'client';
  throw new Refused(426, `${versions}, and this client version ${given}. Update Octopus on the ${side}.`);
};

export function linkRoutes(sessions: Sessions, mcp: Mcp) {
  const readers = new Map<string, Limiter>();
  function read<T>({ var: { user, signal } }: Exchange, task: () => Promise<T>): Promise<T> {
    if (!readers.has(user)) readers.set(user, new Limiter(READS_AT_ONCE));
    return readers.get(user)!.run(task, signal);
  }

  return new Hono<Env>()
    .get('/sessions', (c) => c.json(sessions.list(c.var.user)))
    .get('/search', async (c) => {
      const [{ q }, { user, signal }] = [queryOf(c, QUERIES.search), c.var];
      return c.json(await read(c, () => sessions.search(user, q, { signal })));
    })
    .get('/sessions/:id', async (c) =>
      c.json(found(await read(c, () => sessions.show(c.var.user, nameIn(c, 'id'), queryOf(c, QUERIES.show))))),
    )
    .delete('/sessions/:id', async (c) => c.json(found(await sessions.remove(c.var.user, nameIn(c, 'id')))))
    .get('/sessions/:id/bytes/:part', async (c) => {
      const [id, part, { offset }] = [nameIn(c, 'id'), nameIn(c, 'part'), queryOf(c, QUERIES.append)];
      return c.json({ base64: found(await sessions.bytes(c.var.user, id, part, offset)).toString('base64') });
    })
    .post('/sessions/:id/events', async (c) => {
      await sessions.report(c.var.user, nameIn(c, 'id'), await jsonOf(c, report));
      return c.json({});
    })
    .get('/sessions/:id/transcripts/:part', async (c) => {
      const confirmed = found(await sessions.confirmed(c.var.user, nameIn(c, 'id'), nameIn(c, 'part')));
      return c.json({ confirmed } satisfies Confirmed);
    })
    .delete('/sessions/:id/transcripts/:part', async (c) => {
      const confirmed = found(await sessions.empty(c.var.user, nameIn(c, 'id'), nameIn(c, 'part')));
      return c.json({ confirmed } satisfies Confirmed);
    })
    .put('/sessions/:id/transcripts/:part', async (c) => {
      const [id, part, { offset }] = [nameIn(c, 'id'), nameIn(c, 'part'), queryOf(c, QUERIES.append)];
      const append = (bytes: Buffer) => sessions.append(c.var.user, id, part, offset, bytes);
      const { confirmed, isWritten } = found(await withBytes(c, append));
      // By far the most frequent request, and a `Response` would be a good part of its cost.
      c.env.outgoing
        .writeHead(isWritten ? 200 : 409, { 'Content-Type': 'application/json' })
        .end(JSON.stringify({ confirmed } satisfies Confirmed));
      return RESPONSE_ALREADY_SENT;
    })
    .post('/sessions/:id/mcp', async (c) => {
      const id = c.req.param('id') === NO_SESSION_YET ? NO_SESSION_YET : nameIn(c, 'id');
      const { relay = '' } = queryOf(c, QUERIES.mcp);
      const answer = await mcp.answerSession(c.var.user, id, relay, await bytesOf(c), c.var.signal);
      return c.body(answer, 200, { 'Content-Type': 'application/json' });
    });
}
