import fc from 'fast-check';
import { Hono } from 'hono';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Mcp } from '../../src/bridge/mcp.ts';
import { callerOf } from '../../src/bridge/service/address.ts';
import type { Env } from '../../src/bridge/service/exchange.ts';
import { linkRoutes } from '../../src/bridge/service/link-routes.ts';
import { paced } from '../../src/bridge/service/pace.ts';
import { Passwords } from '../../src/bridge/service/passwords.ts';
import { Throttle } from '../../src/bridge/service/throttle.ts';
import { Failure, UnknownOutcome } from '../../src/core/failure.ts';

test('the addresses of one IPv6 network are one caller, and IPv4 ones stay apart', () => {
  expect(callerOf('2001:DB8::1')).toBe(callerOf('2001:db8:0:0:1:2:3:4'));
  expect(callerOf('2001:db8:0:1::1')).not.toBe(callerOf('2001:db8::1'));
  fc.assert(fc.property(fc.ipV4(), (address) => callerOf(`::ffff:${address}`) === address));
  fc.assert(fc.property(fc.ipV6(), (address) => /^([\da-f]+:){4}:\/64$|^[\d.]+$/.test(callerOf(address))));
});

test('strangers use up the attempts at a name for a minute, and never those from a familiar address', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const throttle = new Throttle();
  await Promise.allSettled(Array.from({ length: 25 }, (_, n) => throttle.admit(`stranger ${n}`, 'ann')));
  await expect(throttle.admit('café', 'ann')).rejects.toMatchObject({ status: 429 });
  for (let times = 0; times < 10; times++) await (await throttle.admit('desk', 'ann', true))();
  vi.advanceTimersByTime(60_001);
  await throttle.admit('café', 'ann');
});

test('a flood of strangers is let in slowly, cut off past the end of its line, and holds up no user', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [onRequest, destroy] = [vi.fn(), vi.fn()];
  const listener = paced(onRequest, ({ url }) => url === 'user');
  const send = (url: string) => listener({ url, socket: { destroy } } as never, undefined);
  for (let count = 0; count < 1030; count++) send('stranger');
  send('user');
  expect(onRequest.mock.calls.map(([{ url }]) => url)).toEqual(['stranger', 'user']);
  vi.advanceTimersByTime(1000);
  expect([onRequest.mock.calls.length, destroy.mock.calls.length]).toEqual([202, 5]);
});

test('only so many passwords wait for their hash, and none for a caller who has gone', async () => {
  const [passwords, leave] = [new Passwords(), new AbortController()];
  const stranger = () => ({ signal: AbortSignal.any([leave.signal]) });
  const hashes = Array.from({ length: 17 }, () => passwords.hash('cafe\u0301 noir', stranger()));
  const settled = Promise.allSettled(hashes);
  await expect(hashes[16]).rejects.toMatchObject({ status: 429 });
  const familiar = passwords.matches('guess', undefined, { signal: new AbortController().signal, isFamiliar: true });
  leave.abort();
  expect(await familiar).toBe(false);
  expect((await settled).filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
  expect(await passwords.matches('café noir', await hashes[0], new AbortController())).toBe(true);
});

test("another bundle's failure is a failure, but not one of every subclass", async () => {
  vi.resetModules();
  const other = await import('../../src/core/failure.ts');
  expect(other.Failure).not.toBe(Failure);
  const failure = new other.Failure('usage', '');
  expect([failure instanceof Failure, failure instanceof UnknownOutcome]).toEqual([true, false]);
  expect([new UnknownOutcome('') instanceof UnknownOutcome, new Error() instanceof Failure]).toEqual([true, false]);
});

test('a cancellation that comes before its call is remembered, unless its id is too long to keep', async () => {
  const mcp = new Mcp({ handle: () => Promise.resolve(0) } as never);
  const send = (message: object) =>
    mcp.answerSession('ann', 's', 'relay', Buffer.from(JSON.stringify(message)), new AbortController().signal);
  async function isAnswered(id: string) {
    await send({ method: 'notifications/cancelled', params: { requestId: id } });
    return (await send({ id, method: 'tools/call', params: { name: 'octo', arguments: { args: ['list'] } } })) !== '';
  }
  expect([await isAnswered('1'), await isAnswered('1'.repeat(2000))]).toEqual([false, true]);
});

test('a user reads only two transcripts at a time, and holds up no other user', async () => {
  const reading: string[] = [];
  const hold = (user: string) => new Promise(() => reading.push(user));
  const { signal } = new AbortController();
  const app = new Hono<Env>()
    .use((c, next) => (c.set('user', c.req.header('User')), c.set('signal', signal), next()))
    .route('/', linkRoutes({ show: hold, search: hold } as never, undefined));
  for (const User of ['ann', 'ann', 'bob'])
    for (const route of ['/sessions/s', '/search?q=x']) void app.request(route, { headers: { User } });
  await expect.poll(() => reading).toEqual(['ann', 'ann', 'bob', 'bob']);
});
