import { randomBytes, timingSafeEqual } from 'node:crypto';
import * as z from 'zod/mini';
import type { Environment } from '../machines/machine.ts';
import type { Records } from '../store/records.ts';

const launch = z.object({ id: z.string(), secret: z.string(), env: z.record(z.string(), z.string()) });
export const LAUNCH_FORMAT = { folder: 'launches', version: 1, schema: launch };

/** Each card's secret and environment. They are kept apart from the workspace, which is rewritten often. */
export class Launches {
  constructor(
    private readonly records: Records<z.infer<typeof launch>>,
    /** For a card whose own has been lost. */
    readonly fallbackEnv: Environment,
  ) {}

  get cards(): string[] {
    return this.records.all().map(({ id }) => id);
  }

  env(card: string): Environment | undefined {
    return this.records.get(card)?.env;
  }

  secret(card: string): string | undefined {
    return this.records.get(card)?.secret;
  }

  /** The id of the card that this secret is of. */
  owner(secret: string): string | undefined {
    const [card = ''] = secret.split('.');
    const [given, real] = [Buffer.from(secret), Buffer.from(this.secret(card) ?? '')];
    return real.length > 0 && given.length === real.length && timingSafeEqual(given, real) ? card : undefined;
  }

  /** With a new secret, which holds at once. */
  add(card: string, env: Environment): Promise<void> {
    return this.records.put({ id: card, secret: `${card}.${randomBytes(18).toString('base64url')}`, env });
  }

  remove(card: string): Promise<void> {
    return this.records.delete(card);
  }
}
