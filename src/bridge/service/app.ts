// Every route of the service. docs/service.md lists them.
import { Hono } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import type { Bindings } from '../../core/bindings/bindings.ts';
import type { Core } from '../../core/core.ts';
import { Failure } from '../../core/failure.ts';
import type { LimitReached } from '../../core/sessions/session.ts';
import type { Sessions } from '../../core/sessions/sessions.ts';
import type { Refusal } from '../../core/sessions/wire.ts';
import type { Mcp } from '../mcp.ts';
import { accountRoutes } from './account-routes.ts';
import type { Accounts } from './accounts.ts';
import type { Env, Exchange } from './exchange.ts';
import type { Guard } from './guard.ts';
import { checkProtocol, linkRoutes } from './link-routes.ts';
import { pageRoutes } from './page-routes.ts';
import { STYLE_SOURCE } from './page.ts';
import { Refused } from './refusal.ts';
import { webchatRoutes } from './webchat.ts';

export interface Parts {
  readonly core: Core;
  readonly sessions: Sessions;
  readonly bindings: Bindings;
  readonly mcp: Mcp;
  /** The server's own class. This bundle's copy would be another. */
  readonly LimitReached: typeof LimitReached;
}

const NONE = ["'none'"];
const pageHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    baseUri: NONE,
    frameAncestors: NONE,
    formAction: ["'self'"],
    styleSrc: [STYLE_SOURCE],
  },
  xFrameOptions: 'DENY',
  // It would bind every other port and subdomain of the host too, which is for their owner to decide.
  strictTransportSecurity: false,
});

function refuse(c: Exchange, { status, message, retryAfterSeconds }: Refused) {
  if (status === 401) c.header('WWW-Authenticate', 'Bearer');
  if (retryAfterSeconds) c.header('Retry-After', String(retryAfterSeconds));
  return c.json({ error: message } satisfies Refusal, status);
}

export function createApp(
  { core, sessions, bindings, mcp, LimitReached }: Parts,
  accounts: () => Accounts,
  guard: Guard,
) {
  function refusalFor(error: Error, c: Exchange): Refused {
    if (error instanceof Refused) return error;
    if (error instanceof LimitReached) return new Refused(507, error.message);
    if (error instanceof Failure && error.kind === 'usage') return new Refused(400, error.message);
    if (!c.var.signal.aborted && !c.env.incoming.errored) core.journal.report(error);
    // Its words may name the owner's files.
    return new Refused(500, c.env.via === 'socket' ? error.message : 'The server failed. Its owner has been told why.');
  }

  return (
    new Hono<Env>()
      .onError((error, c) => refuse(c, refusalFor(error, c)))
      .notFound((c) => refuse(c, new Refused(404, 'There is no such route.')))
      .use((c, next) => {
        c.set('signal', c.req.raw.signal);
        c.env.outgoing.setHeader('Cache-Control', 'no-store').setHeader('X-Content-Type-Options', 'nosniff');
        return next();
      })
      .use('/register', pageHeaders)
      .route('/register', pageRoutes(accounts))
      .route('/account', accountRoutes(accounts, guard))
      // Whatever is added below takes a token.
      .use(guard.takes('api'))
      .use('/link/*', checkProtocol)
      .route('/link', linkRoutes(sessions, mcp))
      .route('/webchat', webchatRoutes(bindings, core))
  );
}
