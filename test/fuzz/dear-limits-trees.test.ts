// The limits of trees, copies and servers: `npm run fuzz -- limits`. Each has a capped server of its own.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { attach, KEY } from '../support/screen.ts';
import { startServers } from '../support/servers.ts';
import { failure } from '../support/team.ts';
import { cappedServer, checkLimit, survives, times, x, type Server } from './capped.ts';
import { LONG_MS } from './fuzzing.ts';

const SLOW_MS = 180_000;

/** Files called f0, f1 and so on. Most are hard links, of which ext4 allows 65,000 to a file. */
function fill({ file }: Server, folder: string, count: number): void {
  for (let at = 0, first = ''; at < count; at++) {
    if (at % 50_000 === 0) first = file(`${folder}/f${at}`, '');
    else fs.linkSync(first, `${path.dirname(first)}/f${at}`);
  }
}

function repository({ file, project, env }: Server, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) file(`top/${name}`, text);
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
  for (const line of ['init -q', 'add .', 'commit -q -m Start'])
    execFileSync('git', [...author, ...line.split(' ')], { cwd: path.join(project, 'top'), env });
}

/** With the card "Tree", on the folder `top`. */
function withTree(what: string, attempt: (server: Server) => Promise<unknown>): void {
  survives(what, attempt, ({ file, ok }) => ok('new', 'tree', path.dirname(file('top/f0', '')), '--name', 'Tree'));
}

async function pane(server: Server) {
  const screen = attach(server);
  await screen.click('Tree');
  await screen.shows('project/top');
  return screen;
}

describe.runIf(LONG_MS)('limits of trees', { timeout: 600_000 }, () => {
  withTree("entries of a tree's folder", async (server) => {
    fill(server, 'top', 100_000);
    const screen = await pane(server);
    await screen.shows('1 of 100000', SLOW_MS);
    expect(screen.text()).not.toContain('Only');
    expect(await server.json('tree', 'ls', 'Tree')).toHaveLength(100_000);
    server.file('top/more', '');
    await screen.shows('Only 100000 of its entries', SLOW_MS);
    expect(await server.run(['tree', 'ls', 'Tree'])).toMatchObject(failure(1, 'over 100000 entries'));
    screen.type('/nothing');
    await screen.shows('0+ found', SLOW_MS);
  });

  withTree('watched folders', async (server) => {
    repository(server, Object.fromEntries(times(1100, (at) => [`d${at}/a`, ''])));
    const [screen, pid] = [await pane(server), await server.serverPid()];
    server.file('top/d0/a', 'near');
    await screen.shows('1 changed', SLOW_MS);
    if (process.platform === 'linux') {
      const watches = () => execFileSync('sh', ['-c', `cat /proc/${pid}/fdinfo/* 2>&1 | grep -c ^inotify`]);
      // The server has a few of its own.
      await expect.poll(() => Math.floor(Number(watches()) / 50) * 50).toBe(1000);
    }
    server.file('top/d1099/a', 'far');
    screen.type('r');
    await screen.shows('2 changed', SLOW_MS);
  });

  withTree('names found', async (server) => {
    fill(server, 'top', 1000);
    const screen = await pane(server);
    screen.type('/f');
    await screen.shows('1000 found', SLOW_MS);
    server.file('top/f1000', '');
    screen.type('\x7ff');
    await screen.shows('1000+ found', SLOW_MS);
  });

  withTree('names searched', async (server) => {
    // With the five folders, f0 and the needle, that makes 500,000.
    for (const at of times(5, (at) => at)) fill(server, `top/d${at}`, at < 4 ? 100_000 : 99_993);
    server.file('top/d4/y', '');
    const screen = await pane(server);
    screen.type('/y');
    await screen.shows(/\b1 found/, SLOW_MS);
    server.file('top/d4/g', '');
    screen.type('\x7fy');
    await screen.shows('0+ found', SLOW_MS);
  });

  const DIFFS: [what: string, files: Record<string, string>, shown: RegExp][] = [
    // The file's name and the hunk's header are lines too.
    ['lines', { a: 'a\n'.repeat(20_001) }, /\+1999\d -0/],
    ['bytes', { a: `${x(998)}\n`.repeat(2010) }, /\+2000 -0/],
    ['untracked files', Object.fromEntries(times(201, (at) => [`new${at}`, 'a\n'])), /\+200 -0/],
  ];
  for (const [what, files, shown] of DIFFS) {
    withTree(`a diff's ${what}`, async (server) => {
      repository(server, { a: '' });
      for (const [name, text] of Object.entries(files)) server.file(`top/${name}`, text);
      const screen = await pane(server);
      screen.type('D');
      await screen.shows(shown, SLOW_MS);
      screen.type(KEY.end);
      await screen.shows('The rest is too long to show');
    });
  }

  test('a file to read', async () =>
    checkLimit(await cappedServer(), [
      'a file to read',
      100_000_000,
      'over 100 MB',
      // As one line, which is the dearest.
      ({ octo, file }, n) => octo(['look', 'read', file('a.txt', Buffer.alloc(n, 'x'))]),
    ]));

  test('links in a path', async () =>
    checkLimit(await cappedServer(), [
      'links in a path',
      40,
      'over 40 links',
      ({ octo, file }, n) => {
        const end = file(`${n}/0`, 'text');
        for (let at = 1; at <= n; at++) fs.symlinkSync(String(at - 1), path.join(end, `../${at}`));
        return octo(['copy', `here:${n}/${n}`, `here:copy${n}`]);
      },
    ]));

  test('jumps to a server', async () => {
    const jumps = times(11, (at) => `jump${at}`);
    const { env } = await startServers({
      ...Object.fromEntries(jumps.map((name) => [name, {}])),
      behind10: { through: jumps.slice(0, 10).join() },
      behind11: { through: jumps.join() },
    });
    await checkLimit(await cappedServer(env), [
      'jumps to a server',
      10,
      'over 10 jumps',
      ({ run }, n) => run(['servers', 'test', `behind${n}`]),
    ]);
  });

  test('files in a copy', async () => {
    const server = await cappedServer();
    fill(server, 'top', 500_000);
    await checkLimit(server, [
      'files in a copy',
      500_000,
      'over 500000 files',
      ({ run, file }, n) => (file(`top/f${n - 1}`, ''), run(['copy', 'here:top', `here:${n}`, '--timeout', '500'])),
    ]);
    expect(fs.readdirSync(path.join(server.project, '500000'))).toHaveLength(500_000);
    expect(fs.existsSync(path.join(server.project, '500001'))).toBe(false);
    // A million files may take longer to remove than a clean-up is given.
    for (const name of ['top', '500000']) fs.rmSync(path.join(server.project, name), { recursive: true });
  });
});
