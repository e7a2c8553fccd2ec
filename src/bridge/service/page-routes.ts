// /register: where an invitation's link leads.
import { Hono } from 'hono';
import { plainName } from '../../core/accounts/account.ts';
import { visitorOf } from './account-routes.ts';
import type { Accounts } from './accounts.ts';
import { bytesOf, SMALL_BODY_BYTES, type Env, type Exchange } from './exchange.ts';
import { formPage, welcomePage, type Form } from './page.ts';
import { Refused } from './refusal.ts';

/** Shows the form again, with what was wrong. A code that is no good is asked for afresh. */
function again(c: Exchange, error: unknown, { code, username }: Form) {
  if (!(error instanceof Refused)) throw error;
  const form = { code: error.status === 403 ? undefined : code, username, problem: error.message };
  return c.html(formPage(form), error.status);
}

function ownUrl({ req, env }: Exchange): string {
  const { origin, host } = new URL(req.url);
  return env.via === 'proxy' ? `https://${host}` : origin;
}

export const pageRoutes = (accounts: () => Accounts) =>
  new Hono<Env>()
    .get('/', (c) => {
      const code = c.req.query('code');
      try {
        return c.html(formPage(code ? { code, username: accounts().invitation(code).user } : {}));
      } catch (error) {
        return again(c, error, {});
      }
    })
    .post('/', async (c) => {
      const form = new URLSearchParams(String(await bytesOf(c, SMALL_BODY_BYTES)));
      const [code, password] = [form.get('code') ?? '', form.get('password') ?? ''];
      const username = plainName(form.get('username') ?? '');
      try {
        const { url = ownUrl(c) } = await accounts().register(code, { username, password }, visitorOf(c));
        return await c.html(welcomePage(username, url), 201);
      } catch (error) {
        return again(c, error, { code, username });
      }
    });
