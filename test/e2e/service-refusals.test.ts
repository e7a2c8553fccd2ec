import fs from 'node:fs';
import net from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { createApp } from '../../src/bridge/service/app.ts';
import { Guard } from '../../src/bridge/service/guard.ts';
import { storedFile } from '../support/outside.ts';
import { sandbox } from '../support/sandbox.ts';
import { writeFile } from '../support/scratch.ts';
import { PASSWORD, REPORT, serve } from '../support/service.ts';

/** From the app itself, so that a route which is added is walked too. */
const ROUTES = createApp({ core: {} } as never, undefined, new Guard(undefined))
  .routes.filter(({ method }) => method !== 'ALL')
  .map(({ method, path }) => `${method} ${path}`);

const WORDS = 'the private plan';
const LINE = `${JSON.stringify({ type: 'user', uuid: 'u', message: { role: 'user', content: WORDS } })}\n`;
const LIST = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'octo', arguments: { args: ['list'] } } };

test("every route refuses no token, a wrong one and a revoked one, and gives another user's nothing", async () => {
  const box = sandbox();
  const { call, user } = await serve(box);
  const [ann, bob] = [await user('ann'), await user('bob')];
  const revoked = await ann.issue();
  await call(`DELETE /account/tokens/${revoked.id}`, { token: ann.login });
  await call('POST /link/sessions/anns/events', { token: ann.token, body: REPORT });
  await call('PUT /link/sessions/anns/transcripts/main?offset=0', { token: ann.token, body: LINE });
  const annSees = () =>
    Promise.all([
      ...['sessions', 'sessions/anns', 'sessions/anns/transcripts/main', 'search?q=private'].map(
        async (route) => (await call(`GET /link/${route}`, { token: ann.token })).text,
      ),
      call('GET /account/tokens', { token: ann.login }).then(({ text }) => text),
    ]);
  await expect.poll(async () => (await annSees()).filter((text) => text.includes(WORDS))).toHaveLength(2);
  const annsList = async (token: string) => (await call('POST /link/sessions/anns/mcp', { token, body: LIST })).text;
  const [{ id: card }] = (await box.json('-w', 'Sessions', 'canvas')).cards;
  await box.ok('-w', 'Sessions', 'new', 'note', 'Roadmap');
  expect(await annsList(ann.token)).not.toContain('Roadmap');
  await box.ok('-w', 'Sessions', 'connect', `#${card}`, 'Roadmap');
  expect(await annsList(ann.token)).toContain('Roadmap');
  const before = await annSees();

  const asAnn = { username: 'ann', password: 'not her password', invitationCode: ann.invitationCode };
  // What Bob gets when he aims at what is Ann's. `open` routes take a password or an invitation, and never a token.
  const expected: Record<string, { status: number; open?: true; body?: unknown; says?: string }> = {
    'GET /register': { open: true, status: 403 },
    'POST /register': { open: true, status: 403, body: `code=${ann.invitationCode}&username=eve&password=12345678` },
    'POST /account/users': { open: true, status: 403, body: asAnn },
    'POST /account/login': { open: true, status: 401, body: asAnn },
    'GET /account/tokens': { status: 200 },
    'POST /account/tokens': { status: 201, body: { user: 'ann' } },
    'DELETE /account/tokens/:id': { status: 404 },
    'GET /link/sessions': { status: 200, says: '[]' },
    'GET /link/search': { status: 200, says: '[]' },
    'GET /link/sessions/:id': { status: 404 },
    'DELETE /link/sessions/:id': { status: 404 },
    'GET /link/sessions/:id/bytes/:part': { status: 404 },
    'GET /link/sessions/:id/transcripts/:part': { status: 404 },
    'DELETE /link/sessions/:id/transcripts/:part': { status: 404 },
    'PUT /link/sessions/:id/transcripts/:part': { status: 404, body: 'more' },
    'POST /link/sessions/:id/mcp': { status: 200, body: LIST, says: '"isError":true' },
    // It makes a session of his own with that id, so it comes last.
    'POST /link/sessions/:id/events': { status: 200, body: { ...REPORT, machine: 'bobs' } },
    'POST /webchat': { status: 503, body: { text: 'Hello' } },
  };
  expect(Object.keys(expected).sort()).toEqual(ROUTES.sort());

  const query = `?offset=${LINE.length}&q=private&user=ann&code=${ann.invitationCode}`;
  for (const [route, { status, open, body, says = '' }] of Object.entries(expected)) {
    const isAccount = route.includes('/account/');
    const line = route.replace(':id', isAccount ? ann.id : 'anns').replace(':part', 'main') + query;
    // A sign-in is no API token, and an API token makes no others.
    const [otherKind, bobs] = isAccount ? [ann.token, bob.login] : [ann.login, bob.token];
    for (const token of [undefined, `${ann.token}0`, revoked.token, otherKind])
      expect((await call(line, { token, body })).status, `${route} with ${token}`).toBe(open ? status : 401);
    const answer = await call(line, { token: bobs, body });
    expect(answer, route).toMatchObject({ status, text: expect.stringContaining(says) });
    for (const secret of [WORDS, ann.id, REPORT.machine, 'Roadmap']) expect(answer.text, route).not.toContain(secret);
  }
  expect(await annSees()).toEqual(before);
  expect(await annsList(bob.token)).not.toContain('Roadmap');
  // The commands of the home's socket are not on the network.
  expect((await call('POST /v1/call', { token: ann.token, body: 'octopus\0\0/\0\x001\0stop\0' })).status).toBe(404);
});

test('a wrong version, a bad body and too many calls are refused with the reason', async () => {
  const box = sandbox();
  const { call, begin, user } = await serve(box);
  const [{ token }, bob] = [await user('ann'), await user('bob')];
  const events = 'POST /link/sessions/s/events';
  const refusal = async (body: unknown, headers = {}, line = events) => {
    const { status, json } = await call(line, { token, body, headers });
    return `${status} ${json.error}`;
  };
  expect(await refusal(REPORT, { 'Octopus-Link': '2' })).toMatch(/^426 .*Update Octopus on the server/);
  expect(await refusal(REPORT, { 'Octopus-Link': '0' })).toMatch(/^426 .*Update Octopus on the client/);
  expect(await refusal('{"agent":')).toBe('400 The body is not JSON.');
  expect(await refusal({ ...REPORT, agent: 'vi' })).toMatch(/^400 .*"agent"/);
  const many = Array.from({ length: 201 }, (_, at) => ({ id: `${at}`, at, hook: {} }));
  expect(await refusal({ ...REPORT, events: many })).toMatch(/^400 .*"events"/);
  expect(await refusal('['.repeat(500_000))).toMatch(/^400 .*nested/);
  expect(await refusal(REPORT, {}, 'POST /link/sessions/..%2F..%2Fx/events')).toMatch(/^400 In the path/);
  expect(await refusal('x', {}, 'PUT /link/sessions/s/transcripts/main?offset=-1')).toMatch(/^400 .*"offset"/);

  // None of these sends the body that it announces.
  const Authorization = `Bearer ${token}`;
  expect(await begin(events, { Authorization: 'Bearer wrong', 'Content-Length': 100 }).status).toBe(401);
  expect(await begin(events, { Authorization, 'Content-Length': 2 ** 20 + 1 }).status).toBe(413);
  expect(await begin('POST /account/login', { 'Content-Length': 10_000 }).status).toBe(413);
  const endless = begin(events, { Authorization });
  endless.request.write(Buffer.alloc(2 ** 20 + 1));
  expect(await endless.status).toBe(413);

  const held = Array.from({ length: 257 }, () => begin(events, { Authorization, 'Content-Length': 100 }));
  expect(await Promise.race(held.map(({ status }) => status))).toBe(429);
  expect((await call(events, { token: bob.token, body: REPORT })).status).toBe(200);
  for (const { request } of held) request.destroy();
  await expect.poll(async () => (await call(events, { token, body: REPORT })).status).toBe(200);
  expect((await box.json('status')).problems).toEqual([]);
});

test('a transcript is stored up to its limit, and connections are taken up to theirs', async () => {
  const box = sandbox();
  const { call, user, url } = await serve(box);
  const { token } = await user('ann');
  const put = (offset: number, part = 'main') =>
    call(`PUT /link/sessions/s/transcripts/${part}?offset=${offset}`, { token, body: 'ab' });
  await call('POST /link/sessions/s/events', { token, body: REPORT });
  // It takes no room on the disk.
  fs.truncateSync(writeFile(storedFile(box, 's', { user: 'ann' }), ''), 2e9 - 2);
  expect((await put(2e9 - 2)).json).toEqual({ confirmed: 2e9 });
  expect(await put(2e9)).toMatchObject({ status: 507, json: { error: expect.stringContaining('up to 2') } });
  expect((await put(0, 'child')).status).toBe(200);

  const sockets = Array.from({ length: 513 }, () => net.connect(Number(new URL(url).port), '127.0.0.1'));
  onTestFinished(() => sockets.forEach((socket) => socket.destroy()));
  const statusOn = (socket: net.Socket) =>
    new Promise((resolve) =>
      socket
        .once('data', (answer) => resolve(String(answer).split(' ')[1]))
        .on('error', () => {})
        .on('close', () => resolve('cut'))
        .write(`GET /link/sessions HTTP/1.1\r\nHost: x\r\nOctopus-Link: 1\r\nAuthorization: Bearer ${token}\r\n\r\n`),
    );
  const statuses = await Promise.all(sockets.map(statusOn));
  // The calls above have left a connection or two open.
  expect(statuses.filter((status) => status === '200').length).toBeGreaterThan(505);
  expect(statuses).toContain('cut');
});

test.each([
  ['by the last address that a proxy names', ['--behind-proxy'], 200],
  ['by the true address when there is no proxy', [], 429],
])('a flood of sign-ins is limited %s', async (_, flags, fromElsewhere) => {
  const box = sandbox();
  const { call, user } = await serve(box, ...flags);
  const { token } = await user('ann');
  const signIn = (username: string, password: string, from: string) =>
    call('POST /account/login', { body: { username, password }, headers: { 'X-Forwarded-For': from } });
  const unknown = await signIn('nobody', 'guess', '192.0.2.1');
  const flood = await Promise.all(
    Array.from({ length: 60 }, (_, n) => signIn('ann', 'guess', `10.0.0.${n}, 192.0.2.1`)),
  );
  expect(flood.filter(({ status }) => status !== 429).map(({ text }) => text)).toEqual(Array(5).fill(unknown.text));
  expect(Number(flood.find(({ status }) => status === 429).headers.get('Retry-After'))).toBeGreaterThan(0);
  expect((await signIn('ann', PASSWORD, '192.0.2.2')).status).toBe(fromElsewhere);
  expect((await call('GET /link/sessions', { token })).status).toBe(200);
});
