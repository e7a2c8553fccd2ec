// Under /account: registering, signing in, and a signed-in user's API tokens.
import { Hono } from 'hono';
import * as z from 'zod/mini';
import { plainName, type Token, type TokenRow } from '../../core/accounts/account.ts';
import { oneLine } from '../../core/text.ts';
import type { Accounts, Visitor } from './accounts.ts';
import { addressOf } from './address.ts';
import { jsonOf, SMALL_BODY_BYTES, textUpTo, type Env, type Exchange } from './exchange.ts';
import type { Guard } from './guard.ts';
import { Refused } from './refusal.ts';

const credentials = z.object({ username: z.pipe(z.string(), z.transform(plainName)), password: z.string() });
const registration = z.extend(credentials, { invitationCode: z.string() });
const newToken = z.object({ name: z.optional(textUpTo(100)) });

export const visitorOf = (c: Exchange): Visitor => ({ address: addressOf(c), signal: c.var.signal });

const rowOf = ({ id, name, createdAt }: Token): TokenRow => ({
  id,
  name,
  createdAt: new Date(createdAt).toISOString(),
});

export const accountRoutes = (accounts: () => Accounts, guard: Guard) =>
  new Hono<Env>()
    .post('/users', async (c) => {
      const given = await jsonOf(c, registration, SMALL_BODY_BYTES);
      await accounts().register(given.invitationCode, given, visitorOf(c));
      return c.json({ username: given.username }, 201);
    })
    .post('/login', async (c) => {
      const given = await jsonOf(c, credentials, SMALL_BODY_BYTES);
      return c.json(await accounts().signIn(given, visitorOf(c)));
    })
    .use(guard.takes('login'))
    .get('/tokens', (c) => c.json(accounts().tokens.of(c.var.user, 'api').map(rowOf)))
    .post('/tokens', async (c) => {
      const { name = '' } = await jsonOf(c, newToken, SMALL_BODY_BYTES);
      const { secret, token } = await accounts().issueToken(c.var.user, oneLine(name), c.var.signal);
      return c.json({ ...rowOf(token), token: secret }, 201);
    })
    .delete('/tokens/:id', async (c) => {
      const { tokens } = accounts();
      const token = tokens.of(c.var.user, 'api').find(({ id }) => id === c.req.param('id'));
      if (!token) throw new Refused(404, 'You have no such token. "octopus service token list" shows their ids.');
      await tokens.revoke([token]);
      return c.json(rowOf(token));
    });
