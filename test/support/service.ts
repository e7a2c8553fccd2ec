// A running `service serve`, and its users.
import http from 'node:http';
import { expect, onTestFinished } from 'vitest';
import type { Sandbox } from './sandbox.ts';

export const PASSWORD = 'correct horse battery';

export type Service = Awaited<ReturnType<typeof serve>>;
type Sent = { token?: string; body?: unknown; headers?: Record<string, string>; signal?: AbortSignal };

export async function serve(box: Sandbox, ...flags: string[]) {
  const listen = flags.some((flag) => flag.startsWith('--listen')) ? [] : ['--listen=127.0.0.1:0'];
  const command = box.run(['service', 'serve', ...listen, ...flags]);
  onTestFinished(async () => void (command.child.kill(), await command));
  const url = await new Promise<string>((resolve, reject) => {
    command.child.stdout.once('data', (line) => resolve(/^Listening on (\S+)/.exec(String(line))[1]));
    void command.then(({ stderr }) => reject(new Error(stderr)));
  });

  /** `line` is as in `GET /link/sessions`. A text or bytes go as they are, and anything else as JSON. */
  async function call(line: string, { token, body, headers, signal }: Sent = {}) {
    const [method, route] = line.split(' ');
    const response = await fetch(url + route, {
      method,
      signal,
      headers: { 'Octopus-Link': '1', ...(token && { Authorization: `Bearer ${token}` }), ...headers },
      body: typeof body === 'string' || body instanceof Buffer ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = text && response.headers.get('Content-Type')?.includes('json');
    return { status: response.status, headers: response.headers, text, json: isJson ? JSON.parse(text) : undefined };
  }

  /** Sends the head of a request and holds back its body. Gives the request, and the status to come. */
  function begin(line: string, headers: Record<string, string | number>) {
    const [method, route] = line.split(' ');
    const request = http.request(url + route, { method, agent: false, headers: { 'Octopus-Link': 1, ...headers } });
    onTestFinished(() => void request.destroy());
    const status = new Promise<number | undefined>((resolve) =>
      request.on('response', ({ statusCode }) => resolve(statusCode)).on('error', () => resolve(undefined)),
    );
    request.flushHeaders();
    return { request, status };
  }

  async function user(username: string, ...inviteFlags: string[]) {
    const { code: invitationCode } = await box.json('service', 'invite', ...inviteFlags);
    const body = { username, password: PASSWORD };
    expect((await call('POST /account/users', { body: { ...body, invitationCode } })).status).toBe(201);
    const { login } = (await call('POST /account/login', { body })).json;
    const issue = async () => (await call('POST /account/tokens', { token: login })).json;
    return { ...(await issue()), login, issue, invitationCode };
  }

  return { url, child: command.child, ended: () => command, call, begin, user };
}

export const REPORT = { agent: 'claude', machine: 'laptop', dir: '/src/app', events: [] };
