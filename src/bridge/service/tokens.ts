import { randomBytes } from 'node:crypto';
import { hashOf, tokenIdOf, type Token } from '../../core/accounts/account.ts';
import type { Events } from '../../core/events.ts';
import type { Records } from '../../core/store/records.ts';
import { Refused } from './refusal.ts';

const PREFIXES = { api: 'octo_', login: 'octologin_' };
const LOGIN_MS = 12 * 3600_000;
/** For each user. Past this, a login replaces the oldest, and an API token is refused. */
const MOST = { api: 100, login: 20 };

export class Tokens {
  constructor(private readonly records: Records<Token>) {}

  /** Carries the id. */
  get changed(): Events<string> {
    return this.records.changed;
  }

  /** Undefined for one that is wrong, revoked or expired. */
  find(secret: string): Token | undefined {
    const token = this.records.get(tokenIdOf(secret));
    return token?.hash === hashOf(secret) && this.isLive(token.id) ? token : undefined;
  }

  isLive(id: string): boolean {
    const token = this.records.get(id);
    return !!token && (token.expiresAt ?? Infinity) > Date.now();
  }

  /** Oldest first. */
  of(user: string, kind?: Token['kind']): Token[] {
    const own = this.records.all().filter((one) => one.user === user && one.kind === (kind ?? one.kind));
    return own.sort((a, b) => a.createdAt - b.createdAt);
  }

  async issue(user: string, kind: Token['kind'], name = ''): Promise<{ secret: string; token: Token }> {
    const surplus = this.of(user, kind).slice(0, 1 - MOST[kind]);
    if (kind === 'api' && surplus.length > 0)
      throw new Refused(507, `A user can have ${MOST.api} tokens. Revoke one first.`);
    const [secret, createdAt] = [PREFIXES[kind] + randomBytes(32).toString('hex'), Date.now()];
    const expiresAt = kind === 'login' ? createdAt + LOGIN_MS : undefined;
    const token = { id: tokenIdOf(secret), hash: hashOf(secret), kind, user, name, createdAt, expiresAt };
    await Promise.all([this.records.put(token), this.revoke(surplus)]);
    return { secret, token };
  }

  async revoke(tokens: readonly Token[]): Promise<void> {
    await Promise.all(tokens.map(({ id }) => this.records.delete(id)));
  }
}
