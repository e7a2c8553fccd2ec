// Limits that take too long to reach for the suite: `npm run fuzz -- limits`. Each has a capped server of its own.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { attach } from '../support/screen.ts';
import {
  ask,
  cappedServer,
  checkLimit,
  MB,
  page,
  shapes,
  survives,
  taken,
  times,
  upTo,
  x,
  type Limit,
  type Server,
} from './capped.ts';
import { LONG_MS } from './fuzzing.ts';

const scene = (count: number) =>
  JSON.stringify({ elements: JSON.parse(shapes(count)).map((one, at) => ({ ...one, id: `r${at}` })) });
async function writeDrawing({ run, file, json }: Server, text: string) {
  const { rev } = await json('draw', 'read', 'D');
  return run(['draw', 'write', 'D', file('a.excalidraw', text), '--rev', String(rev)]);
}

const form = () => page(() => '<!doctype html><input type=file><textarea></textarea>');

async function inPortal(server: Server, ...args: string[]) {
  if (!(await server.card('Web'))) await server.ok('new', 'portal', 'Web', await form());
  return server.run(['portal', ...args]);
}

/** A helper with a command of its own awaits approval. */
const spawn = ({ octo }: Server, ...args: string[]) =>
  octo(['spawn', 'a', '--command', 'cat', '--timeout', '0', ...args]).then(taken);

const options = (name: string, count: number, value: (at: number) => string) =>
  times(count, (at) => [name, value(at)]).flat();
const TEAM = 'cards: { A: { kind: note } }\n';

const DEAR: Limit[] = [
  ['cards', 1000, 'at most 1000 cards', upTo(({ run }, at) => run(['new', 'note', `N${at}`]), 5)],
  ['open requests', 1000, '1000 requests open', upTo((server) => ask(server, 'a'))],
  [
    "a card's commands",
    100,
    '100 commands',
    upTo(
      async ({ ok, octo }, at) => (
        at || (await ok('connect', 'Bot', 'Sh')),
        octo(['run', 'Sh', '--timeout', '0'], { input: `#${x(MB - 1)}` })
      ),
    ),
  ],
  ['a command', MB, 'limit of 1 MB', ({ run }, n) => run(['run', 'Sh'], { input: ': '.padEnd(n, 'x') })],
  [
    'a command line',
    100_000,
    'at most 100000',
    ({ run }, n) => run(['new', 'shell', `S${n}`, '--command', 'cat #'.padEnd(n, 'x')]),
  ],
  [
    'a note that grows',
    8 * MB,
    'at most 8 MB',
    async ({ run }, n) => (
      await run(['note', 'write', 'Big'], { input: `${x(n - 3)}\n` }),
      run(['note', 'append', 'Big', 'a'])
    ),
  ],
  ["a terminal's size", 1000, 'to 1000x1000', ({ run }, n) => run(['new', 'shell', `S${n}`, '--size', `${n}x${n}`])],
  [
    'instructions',
    20_000,
    'at most 20000',
    ({ octo }, n) =>
      octo(['recruit', `R${n}`, '--command', 'cat', '--instructions', x(n), '--timeout', '0']).then(taken),
  ],
  ['checks', 50, 'at most 50', (server, n) => spawn(server, ...options('--check', n, () => 'true'))],
  ['retries', 10, '10', (server, n) => spawn(server, '--check', 'true', '--retries', String(n))],
  [
    'settings',
    MB,
    'at most 1 MB',
    ({ run, file }, n) => (
      file('.octopus/config.toml', '#'.padEnd(n, '\n')),
      run(['config', 'set', 'mouse', 'on', '--project'])
    ),
  ],
  [
    'a driver file',
    MB,
    'at most 1 MB',
    ({ run, file, inHome }, n) => (
      file(inHome('drivers/a.toml'), '#'.padEnd(n)),
      run(['new', 'agent', `A${n}`, '--command', 'cat'])
    ),
  ],
  [
    "a team file's values",
    74_990,
    'at most 150000',
    ({ team }, n) => team(`${TEAM}x-a: [${'a,'.repeat(n + (n % 2) * 10)}]`),
  ],
  [
    "a team file's aliases",
    497,
    'over 500000 values',
    ({ team }, n) => team(`${TEAM}x-a: &a [${'a,'.repeat(1001)}]\nx-b: [${'*a,'.repeat(n + ((n + 1) % 2))}]`),
  ],
  ["a drawing's elements", 5000, 'at most 5000', (server, n) => writeDrawing(server, scene(n))],
  ["a drawing's bytes", 10_000_000, '10.0 MB', (server, n) => writeDrawing(server, scene(1).padEnd(n))],
  [
    'a diagram',
    50_000,
    'at most 50000',
    ({ run }, n) => run(['draw', 'mermaid', 'D'], { input: 'graph LR\nA-->B\n%% '.padEnd(n, 'x') }),
  ],
  [
    'an address',
    8192,
    'at most 8192',
    async (server, n) => inPortal(server, 'open', 'Web', `${await form()}?`.padEnd(n, 'x')),
  ],
  [
    'an upload',
    50_000_000,
    '50.0 MB',
    (server, n) =>
      inPortal(server, 'upload', 'Web', 'input', server.file('a.bin', Buffer.alloc(n)), '--timeout', '300'),
  ],
  [
    'keys in a page',
    5000,
    '5000 keys',
    (server, n) => inPortal(server, 'type', 'Web', 'textarea', x(n), '--timeout', '300'),
  ],
];

describe.runIf(LONG_MS)('limits', { timeout: 600_000 }, () => {
  for (const limit of DEAR) test(limit[0], async () => checkLimit(await cappedServer(), limit));

  survives("a command's output", async ({ run }) => {
    const { code, bytes } = await run(['run', 'Sh', '--timeout', '500', `yes ${x(99)} | head -c 70000000`]);
    expect([code, Math.round(bytes.length / MB)]).toEqual([0, 64]);
    expect(String(bytes.subarray(-200))).toContain('passed 64 MB');
  });

  survives('escape sequences that never end', async ({ ok, file }) => {
    const endless = (start: string) =>
      `printf '\\033${start}'; head -c 50000000 /dev/zero | tr '\\0' 1; printf '\\033\\\\'`;
    const script = [...[']0;', ']52;c;', ']7501;', ']7770;', ']8;;', 'P', '_', '['].map(endless), 'echo; echo over'];
    expect(await ok('run', 'Sh', '--timeout', '500', `sh ${file('a.sh', script.join('\n'))}`)).toContain('over');
  });

  survives('a paste', async (server) => {
    const screen = attach(server);
    await screen.shows('Bot');
    screen.paste(x(16 * MB + 1));
    await screen.shows(/over 16/, 120_000);
  });

  const toolCall = (args: string[]) =>
    JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'octo', arguments: { args } } });
  async function answerTo({ octo }: Server, line: string) {
    const relay = octo(['mcp'], { input: `${line}\n`, keepsOpen: true });
    relay.child.stdout.on('data', (chunk) => String(chunk).endsWith('\n') && relay.child.stdin.end());
    return JSON.parse((await relay).stdout).error.message;
  }

  survives('a long line of MCP', async (server) => {
    expect(await answerTo(server, toolCall(['notify', x(32 * MB)]))).toContain('over 32 MB');
  });

  survives('JSON in MCP and hooks', async (server) => {
    expect(await answerTo(server, toolCall(times(2_000_000, () => '')))).toContain('more than 2000000 values');
    expect(await answerTo(server, '['.repeat(101) + ']'.repeat(101))).toContain('more than 100 deep');
    for (const input of [x(16 * MB + 1), x(100 * MB), '['.repeat(8 * MB) + ']'.repeat(8 * MB)])
      expect((await server.octo(['hook'], { input })).code).toBe(0);
  });

  survives('nesting in a drawing', async (server) => {
    const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
    const added = await server.run(['draw', 'add', 'D'], { input: nested(500_000) });
    const written = await writeDrawing(server, scene(1).replace('"x":', `"customData":${nested(4_900_000)},"x":`));
    for (const { stderr } of [added, written]) expect(stderr).toMatch(/nested more than/);
  });

  survives('team files that are all mistakes', async ({ team }) => {
    for (const unit of ['[', ']', '- ', '- a\n', '\n', '? ', '{a: ', '@\n', '&a ', 'a: b\n']) {
      for (const bytes of [140_000, 4_000_000])
        expect((await team(unit.repeat(bytes / unit.length))).stderr, unit).toMatch(/team\.yaml:\d+: /);
    }
  });

  survives('files of many gigabytes', async ({ run, file, inHome, card }) => {
    const huge = (name: string) => (fs.truncateSync(file(name, ''), 8 * 2 ** 30), name);
    expect((await run(['team', 'check', huge('a.yaml')])).stderr).toContain('limit of 4 MB');
    expect((await run(['draw', 'write', 'D', huge('a.excalidraw')])).stderr).toContain('10.0 MB');
    huge(inHome('notes', `${(await card('Big')).id}.md`));
    expect((await run(['note', 'read', 'Big'])).stderr).toContain('at most 16 MB');
  });
});
