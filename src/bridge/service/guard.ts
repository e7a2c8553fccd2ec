import type http from 'node:http';
import type { MiddlewareHandler } from 'hono';
import type { Token } from '../../core/accounts/account.ts';
import { OWNER } from '../../core/sessions/session.ts';
import type { Env, Exchange } from './exchange.ts';
import { Refused } from './refusal.ts';
import type { Tokens } from './tokens.ts';

/** For one user. A hundred sessions that stream at once, each with a tool call, stay under it. */
const MOST_CALLS = 256;

const REFUSALS = {
  api: 'The token is missing, wrong or revoked. "octopus service login" gets a new one.',
  login: 'This takes a sign-in, and none is in force. Run "octopus service login".',
};

/** Finds out who calls, before any of the body is read, and ends the call if its token is revoked meanwhile. */
export class Guard {
  /** By user. */
  readonly #calls = new Map<string, Set<{ token: Token; revoke: () => void }>>();

  constructor(private readonly tokens: () => Tokens) {}

  /** Fits `Tokens.changed`. */
  readonly review = (id: string): void => {
    if (this.tokens().isLive(id)) return;
    for (const calls of this.#calls.values()) for (const { token, revoke } of calls) if (token.id === id) revoke();
  };

  tokenOf({ headers }: http.IncomingMessage): Token | undefined {
    const [, secret] = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '') ?? [];
    return secret ? this.tokens().find(secret) : undefined;
  }

  takes(kind: Token['kind']): MiddlewareHandler<Env> {
    return async (c, next) => {
      if (kind === 'api' && c.env.via === 'socket') {
        c.set('user', OWNER);
        return next();
      }
      const token = this.tokenOf(c.env.incoming);
      if (token?.kind !== kind) throw new Refused(401, REFUSALS[kind]);
      const revoked = this.#enter(c, token);
      await Promise.race([next(), revoked]);
    };
  }

  #enter(c: Exchange, token: Token): Promise<never> {
    const calls = this.#calls.get(token.user) ?? new Set();
    if (calls.size >= MOST_CALLS) throw new Refused(429, `You have ${MOST_CALLS} calls under way already.`, 1);
    const ended = new AbortController();
    c.set('user', token.user);
    c.set('signal', ended.signal);
    return new Promise((_, reject) => {
      const revoke = () => {
        const refusal = new Refused(401, REFUSALS[token.kind]);
        reject(refusal);
        ended.abort(refusal);
      };
      const call = { token, revoke };
      this.#calls.set(token.user, calls.add(call));
      const { outgoing } = c.env;
      const { socket } = c.env.incoming;
      const leave = () => {
        socket.off('close', leave);
        calls.delete(call);
        if (!outgoing.writableFinished) ended.abort();
      };
      // An answer that waits behind another on its connection never hears of that one's end.
      for (const source of [outgoing, socket]) source.once('close', leave);
    });
  }
}
