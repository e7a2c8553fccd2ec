// The built program with a cap on its server's memory, and how a limit is tried on it.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { writeFile } from '../support/scratch.ts';
import { LONG_MS } from './fuzzing.ts';

export const MB = 2 ** 20;
const CAP_MB = { heap: 384, resident: 640 };

export async function cappedServer(env: Record<string, string> = {}) {
  const box = sandbox({ env: { ...env, NODE_OPTIONS: `--max-old-space-size=${CAP_MB.heap}` } });
  await box.ok('new', 'agent', 'Bot', '--command', 'cat >/dev/null', '--maestro');
  await Promise.all([box.ok('new', 'shell', 'Sh'), box.ok('new', 'note', 'Kept'), box.ok('new', 'note', 'Big')]);
  await Promise.all([box.ok('new', 'draw', 'D'), box.ok('note', 'write', 'Kept', 'precious')]);
  const [octo, pid] = [await box.octoOf('Bot'), await box.serverPid()];
  const file = (name: string, text: string | Buffer) => writeFile(path.resolve(box.project, name), text);
  /** Cards, cables and texts. */
  async function holdings() {
    const [{ cards, cables }, ...texts] = await Promise.all([
      box.json('canvas'),
      box.run(['note', 'read', 'Kept']),
      box.run(['draw', 'read', 'D']),
    ]);
    return [cards.map(({ name }) => name), cables, ...texts.map(({ stdout }) => stdout)];
  }
  async function checkHealth(): Promise<number> {
    expect(await box.serverPid()).toBe(pid);
    const status = process.platform === 'linux' ? fs.readFileSync(`/proc/${pid}/status`, 'utf8') : 'VmHWM: 0';
    const peak = Number(/VmHWM:\s*(\d+)/.exec(status)[1]) / 1024;
    expect(peak).toBeLessThan(CAP_MB.resident);
    return Math.round(peak);
  }
  const inHome = (...parts: string[]) => path.join(box.env.OCTOPUS_HOME, ...parts);
  const team = (text: string) => box.run(['team', 'check', file('team.yaml', text)]);
  return { ...box, octo, file, inHome, team, holdings, checkHealth };
}

export type Server = Awaited<ReturnType<typeof cappedServer>>;
export type Outcome = Promise<{ code: number; stdout: string; stderr: string }>;
/** `attempt` tries that many. `says` is part of the refusal. */
export type Limit = [what: string, most: number, says: string, attempt: (server: Server, count: number) => Outcome];

export const x = (count: number) => 'x'.repeat(count);
export const times = <T>(count: number, make: (at: number) => T) => Array.from({ length: count }, (_, at) => make(at));
export const shapes = (count: number) =>
  JSON.stringify(times(count, (at) => ({ type: 'rectangle', x: at * 20, y: 0, width: 9, height: 9 })));

export async function checkLimit(server: Server, [what, most, says, attempt]: Limit): Promise<void> {
  const within = await attempt(server, most);
  expect(within.code, `${what}: ${within.stderr}`).toBe(0);
  const before = await server.holdings();
  const started = Date.now();
  const { code, stdout, stderr } = await attempt(server, most + 1);
  const ms = Date.now() - started;
  expect([code === 0, (stderr + stdout).slice(0, 2000)], what).toEqual([false, expect.stringContaining(says)]);
  expect(await server.holdings(), what).toEqual(before);
  const peak = await server.checkHealth();
  if (LONG_MS) console.log(`${what}: refused in ${ms} ms, with a peak so far of ${peak} MB`);
}

type Step = (server: Server) => Promise<unknown>;

/** A test for a limit that cuts or drops. The attempt must leave the server as `prepare` did. */
export function survives(what: string, attempt: Step, prepare?: Step): void {
  test(what, async () => {
    const server = await cappedServer();
    await prepare?.(server);
    const [before, started] = [await server.holdings(), Date.now()];
    await attempt(server);
    expect(await server.holdings()).toEqual(before);
    console.log(`${what}: ${Date.now() - started} ms, with a peak of ${await server.checkHealth()} MB`);
  });
}

/** Serves a body for each path, and gives the address. */
export async function page(bodyAt: (path: string) => string | Buffer): Promise<string> {
  const web = http.createServer(({ url }, response) => response.end(bodyAt(url)));
  await once(web.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => web.close().closeAllConnections());
  return `http://127.0.0.1:${(web.address() as AddressInfo).port}/`;
}

/** Exit code 124 means that it was taken, and is still under way. */
export const taken = (outcome: { code: number; stdout: string; stderr: string }) => ({
  ...outcome,
  code: outcome.code % 124,
});

/** For a limit on how many things stand at once: makes them until there are that many. */
export function upTo(make: (server: Server, at: number) => ReturnType<Limit[3]>, already = 0): Limit[3] {
  return async (server, count) => {
    let last;
    while (already < count && !last?.code) last = taken(await make(server, already++));
    return last;
  };
}

export const ask = ({ run }: Server, input: string) => run(['ask', 'Bot', '--timeout', '0'], { input });
