// The client of the account API. With a URL it starts no server.
import fs from 'node:fs';
import os from 'node:os';
import * as z from 'zod/mini';
import type { LOGIN_OPTIONS, REGISTER_OPTIONS } from '../../bridge/commands/service.ts';
import { linkConfig, saveLinkConfig, type LinkTarget } from '../../bridge/link/config.ts';
import { checkPrivate, linkJson, nameOf } from '../../bridge/link/request.ts';
import { columns } from '../../bridge/output.ts';
import type { Values } from '../../bridge/params.ts';
import { issuedToken, login, plainName, tokenIdOf, tokenRow } from '../../core/accounts/account.ts';
import { Failure } from '../../core/failure.ts';
import type { Home } from '../../core/home.ts';
import { writeDurably } from '../../core/store/durable.ts';
import { linkValue } from '../../core/store/link-keys.ts';
import { oneLine } from '../../core/text.ts';
import { readStdin } from '../call.ts';
import { connectOrStart } from '../connection.ts';
import { prompt } from '../prompt.ts';

export interface Outcome {
  /** For `--json`. */
  readonly data: unknown;
  readonly text: string;
}

/** A sign-in is sent only to the service that gave it. */
const storedLogin = z.object({ url: z.optional(z.string()), login: z.string() });
type SignedIn = z.infer<typeof storedLogin> & { home: Home };
type Credentials = { username: string; password: string };

const loginFile = (home: Home) => home.path('state', 'login.json');

async function ask<T>(to: LinkTarget & { login?: string }, line: string, schema: z.ZodMiniType<T>, body?: object) {
  const { home, url, login: bearer } = to;
  if (!url) (await connectOrStart(home)).destroy();
  const [method = '', route = ''] = line.split(' ');
  const answer = schema.safeParse(await linkJson({ home, url }, method, route, { body, bearer }));
  if (!answer.success) throw new Failure('failed', `${nameOf(to)} does not answer as an Octopus service does.`);
  return answer.data;
}

function serviceOf(home: Home, given?: string): LinkTarget {
  const { url, notes } = linkConfig(home, given ? {} : process.env, process.cwd());
  if (!given && !url) for (const note of notes) console.error(`octopus: ${oneLine(note)}`);
  const target = { home, url: given ?? url };
  if (target.url) checkPrivate(target.url);
  return target;
}

async function credentialsOf(given: Values<typeof LOGIN_OPTIONS>, service: LinkTarget, isNew: boolean) {
  const { isTTY } = process.stdin;
  const username = given.username ?? (isTTY ? plainName(await prompt('User name: ', {})) : '');
  if (!username) throw new Failure('usage', '--username is missing.');
  if (given.password) return { username, password: given.password };
  const password = isTTY
    ? await prompt(`${isNew ? 'New password' : 'Password'} for ${username} at ${nameOf(service)}: `, { isSecret: true })
    : new TextDecoder().decode(await readStdin(4096)).replace(/\r?\n[^]*/, '');
  if (!password) throw new Failure('usage', 'No password was given. Type it, pipe it in, or give --password.');
  if (isTTY && isNew && password !== (await prompt('Once more: ', { isSecret: true })))
    throw new Failure('failed', 'The two passwords differ. The invitation is still good.');
  return { username, password };
}

const tokensOf = (signedIn: SignedIn) => ask(signedIn, 'GET /account/tokens', z.array(tokenRow));

/** Whether the user's file now leads to this service, with a token of theirs. */
async function configure(signedIn: SignedIn, isNamed: boolean): Promise<boolean> {
  const { home, url } = signedIn;
  const own = linkConfig(home, {}, home.root);
  // A URL from a variable or a project is for that shell or project, and displaces none of the user's.
  const isOwn = isNamed || url === own.url || (!own.url && process.env.OCTOPUS_URL);
  if (!url || !isOwn) return false;
  const hasToken = own.url === url && (await tokensOf(signedIn)).some(({ id }) => id === tokenIdOf(own.token ?? ''));
  if (hasToken) return true;
  const { token } = await ask(signedIn, 'POST /account/tokens', issuedToken, { name: os.hostname().slice(0, 100) });
  await saveLinkConfig(home, { url, token });
  return true;
}

async function signIn(service: LinkTarget, credentials: Credentials, isNamed: boolean): Promise<Outcome> {
  const { home, url } = service;
  const { username, login: secret } = await ask(service, 'POST /account/login', login, credentials);
  fs.mkdirSync(home.path('state'), { recursive: true, mode: 0o700 });
  await writeDurably(loginFile(home), JSON.stringify({ url, login: secret }));
  const configured = await configure({ home, url, login: secret }, isNamed);
  const next = configured
    ? 'Its URL and a token are stored. To have an agent report its sessions there:\n' +
      '  octopus claude hooks install    (or codex, or deepseek)'
    : 'To get a token: octopus service token create';
  return {
    data: { username, url: url ?? null, configured },
    text: `Signed in to ${nameOf(service)} as ${username}.\n${next}`,
  };
}

export async function logIn(home: Home, given: Values<typeof LOGIN_OPTIONS>): Promise<Outcome> {
  const service = serviceOf(home, given.url);
  return signIn(service, await credentialsOf(given, service, false), !!given.url);
}

export async function register(home: Home, given: Values<typeof REGISTER_OPTIONS>): Promise<Outcome> {
  const [, linked, invitationCode = given.invitationcode] =
    /^(.+)\/register\?code=(.+)$/.exec(given.invitationcode) ?? [];
  const url = given.url ?? (linked && linkValue('url', linked));
  const service = serviceOf(home, url);
  const credentials = await credentialsOf(given, service, true);
  const registration = { ...credentials, invitationCode };
  await ask(service, 'POST /account/users', z.object({ username: z.string() }), registration);
  console.error(`Registered as ${credentials.username}.`);
  return signIn(service, credentials, !!url);
}

function signedIn(home: Home): SignedIn {
  const service = serviceOf(home);
  try {
    const stored = storedLogin.parse(JSON.parse(fs.readFileSync(loginFile(home), 'utf8')));
    if (stored.url === service.url) return { ...stored, home };
  } catch {
    // Missing or damaged: signing in writes it afresh.
  }
  throw new Failure('refused', `You are not signed in to ${nameOf(service)}. Run "octopus service login".`);
}

export async function createToken(home: Home, name: string | undefined): Promise<Outcome> {
  const data = await ask(signedIn(home), 'POST /account/tokens', issuedToken, { name });
  if (process.stdout.isTTY) console.error(`Token ${oneLine(data.id)} is shown only this once:`);
  return { data, text: data.token };
}

export async function listTokens(home: Home): Promise<Outcome> {
  const data = await tokensOf(signedIn(home));
  const inUse = tokenIdOf(linkConfig(home, process.env, process.cwd()).token ?? '');
  const rows = data.map(({ id, name, createdAt }) => [
    ...[id, new Date(createdAt).toLocaleString('sv'), name].map(oneLine),
    id === inUse ? 'in use here' : '',
  ]);
  const none = 'You have no tokens. "octopus service token create" makes one.';
  return { data, text: rows.length > 0 ? columns([['ID', 'CREATED', 'NAME'], ...rows]) : none };
}

/** Whoever finds a leaked token has that, and not its id. The token itself must not go into a path. */
export async function revokeToken(home: Home, idOrToken: string): Promise<Outcome> {
  const id = /^[\da-f]{1,12}$/i.test(idOrToken) ? idOrToken.toLowerCase() : tokenIdOf(idOrToken);
  const data = await ask(signedIn(home), `DELETE /account/tokens/${id}`, tokenRow);
  return { data, text: `Revoked the token ${id}.` };
}
