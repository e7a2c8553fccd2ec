// The network service. The Node client (src/client/service) carries out the commands that have no `run`.
import { plainName, USERNAME, USERNAME_RULE } from '../../core/accounts/account.ts';
import { until } from '../../core/events.ts';
import { Failure } from '../../core/failure.ts';
import { linkValue } from '../../core/store/link-keys.ts';
import { quoted, shellWord } from '../../core/text.ts';
import { defineCommand, Exit, type Command } from '../command.ts';
import { columns } from '../output.ts';
import { flag, optional, seconds, value, word } from '../params.ts';
import type { ServiceHost } from '../service/host.ts';

export const DEFAULT_LISTEN = { host: '127.0.0.1', port: 7468 };
const INVITATION_DAYS = { usual: 7, most: 90 };
const DAY_MS = 24 * 3600_000;

const address = value('HOST:PORT', (given, where) => {
  const [, bracketed, plain, port] = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]*)):)?(\d{1,5})$/i.exec(given) ?? [];
  if (port && Number(port) <= 65535) return { host: bracketed || plain || DEFAULT_LISTEN.host, port: Number(port) };
  throw new Failure('usage', `${where} must be like 127.0.0.1:7468 or [::1]:7468, not ${quoted(given)}.`);
});

const serviceUrl = value('URL', (given) => linkValue('url', given) || undefined);

const username = value('U', (given, where) => {
  if (USERNAME.test(plainName(given))) return plainName(given);
  throw new Failure('usage', `${where} must have ${USERNAME_RULE}.`);
});

export const SERVE_OPTIONS = {
  listen: optional(address, `Where (default ${DEFAULT_LISTEN.host}:${DEFAULT_LISTEN.port}); port 0 takes a free one`),
  'tls-cert': optional(word('FILE'), 'The certificate and its chain, in PEM'),
  'tls-key': optional(word('FILE'), "The certificate's private key, in PEM"),
  'behind-proxy': flag('A proxy provides TLS, and names each caller in X-Forwarded-For'),
};

export const LOGIN_OPTIONS = {
  url: optional(serviceUrl, "The service (default: the configured one, or else this home's own)"),
  username: optional(username, 'The user name (default: it is asked for)'),
  password: optional(word('P'), 'The password (default: it is asked for, or read from standard input)'),
};

export const REGISTER_OPTIONS = {
  ...LOGIN_OPTIONS,
  invitationcode: { ...word('C', 2000), about: 'The code from "service invite", or its whole link' },
};

const accountCommands = [
  defineCommand({
    name: 'service user create',
    summary: 'Register at a service with an invitation',
    details: 'It then does as `service login` does.',
    callers: 'user',
    options: REGISTER_OPTIONS,
  }),
  defineCommand({
    name: 'service login',
    summary: 'Sign in to a service, and have your sessions go there',
    details:
      'It stores the URL and a new token, unless one of yours is stored. The sign-in itself lasts 12 hours, and is ' +
      'needed only for `service token`. With `--json`: `{username, url, configured}`.',
    callers: 'user',
    options: LOGIN_OPTIONS,
  }),
  defineCommand({
    name: 'service token create',
    summary: 'Print a new API token, such as for CI',
    details: 'It is shown only this once. With `--json`: `{id, name, createdAt, token}`.',
    callers: 'user',
    options: { name: optional(word('NAME', 100), 'What it is for') },
  }),
  defineCommand({
    name: 'service token list',
    summary: 'Your API tokens',
    details: 'With `--json`: `[{id, name, createdAt}]`.',
    callers: 'user',
  }),
  defineCommand({
    name: 'service token revoke',
    summary: 'End an API token at once, and its calls',
    details: 'The token itself may stand for its ID.',
    callers: 'user',
    args: { id: word('ID', 200) },
  }),
];

export const serviceCommands = (host: () => ServiceHost): Command[] => [
  defineCommand({
    name: 'service serve',
    summary: "Take other people's sessions and webchat messages over the network, until this command is signalled",
    details:
      'If no server is running, this command is the server, and its end stops every card. An address other than ' +
      'loopback needs TLS or `--behind-proxy`. With `--json` it prints `{url}` once it listens.',
    callers: 'user',
    options: SERVE_OPTIONS,
    async run({ listen = DEFAULT_LISTEN, ...options }, { call, json, journal }) {
      const { service, stopping } = host();
      const listening = await service.listen({ ...options, listen }, call.cwd);
      const { url } = listening;
      try {
        journal.record('service', { url, listening: true });
        await call.out(json ? `${JSON.stringify({ url })}\n` : `Listening on ${url}\n`);
        await until([stopping], () => host().isStopping, { signal: call.signal });
        return new Exit(0, 'Octopus has stopped, and the service with it.');
      } finally {
        listening.close();
        journal.record('service', { url, listening: false });
      }
    },
  }),
  defineCommand({
    name: 'service invite',
    summary: 'Print a code, or a link, with which one person can register',
    details: 'With `--json`: `{code, link, expiresAt}`.',
    callers: 'user',
    options: {
      url: optional(serviceUrl, 'How they reach the service; with it, a link is printed'),
      'expires-in': optional(seconds, `Seconds for which it is good (default: ${INVITATION_DAYS.usual} days)`),
      user: optional(username, "For this name alone. It replaces that user's password and tokens, if there is one"),
    },
    async run({ url, user, 'expires-in': lifeMs = INVITATION_DAYS.usual * DAY_MS }, { call, json }) {
      if (lifeMs > INVITATION_DAYS.most * DAY_MS)
        throw new Failure('usage', `An invitation is good for at most ${INVITATION_DAYS.most} days.`);
      if (url) (await import('../link/request.ts')).checkPrivate(url);
      const expires = new Date(Date.now() + lifeMs);
      const code = await host().service.accounts.invite({ url, user, expiresAt: expires.getTime() });
      const command = `octopus service user create --url ${shellWord(url ?? 'URL')} --invitationcode ${code}`;
      if (!json && call.printsToTerminal)
        call.err(`Good once, until ${expires.toLocaleString('sv')}. To register in a terminal:\n  ${command}\n\n`);
      return { code, link: url ? `${url}/register?code=${code}` : null, expiresAt: expires.toISOString() };
    },
    print: ({ code, link }) => link ?? code,
  }),
  defineCommand({
    name: 'service user list',
    summary: "The users of this home's service",
    details: 'With `--json`: `[{username, createdAt, tokens}]`.',
    callers: 'user',
    run() {
      const { users, tokens } = host().service.accounts;
      return users.map(({ name, createdAt }) => ({
        username: name,
        createdAt: new Date(createdAt).toISOString(),
        tokens: tokens.of(name, 'api').length,
      }));
    },
    print: (users) =>
      users.length === 0
        ? 'There are no users. "octopus service invite" invites one.'
        : columns([
            ['USER', 'SINCE', 'TOKENS'],
            ...users.map((one) => [one.username, new Date(one.createdAt).toLocaleDateString('sv'), String(one.tokens)]),
          ]),
  }),
  defineCommand({
    name: 'service user remove',
    summary: 'Remove a user, and end their tokens and calls at once',
    details: 'Their sessions stay, so the name goes to nobody else. `service invite --user U` lets them back in.',
    callers: 'user',
    args: { username },
    async run({ username }) {
      await host().service.accounts.remove(username);
      return { username };
    },
    print: ({ username }) => `Removed the user ${quoted(username)}.`,
  }),
  ...accountCommands,
];
