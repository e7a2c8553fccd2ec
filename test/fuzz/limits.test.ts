// The limits of docs/limits.md, against the built program under a memory cap. Each works at its limit, and just past it
// is refused by name with nothing lost. The rest are in dear-limits.test.ts.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { OCTOPUS, runProgram } from '../support/sandbox.ts';
import {
  ask,
  cappedServer,
  checkLimit,
  MB,
  shapes,
  taken,
  times,
  upTo,
  x,
  type Limit,
  type Outcome,
  type Server,
} from './capped.ts';

const padded = (text: string, bytes: number) => `${text}\n#`.padEnd(bytes, 'x');
const TEAM = 'cards: { A: { kind: note } }\n';

/** A definition that cannot be used is left out of the list, which says why. */
async function definition({ file, inHome, run }: Server, text: string): Outcome {
  file(inHome('agents/big/AGENT.md'), text);
  const { stdout, stderr } = await run(['agents', 'list']);
  return { code: Number(!stdout.includes('Usable')), stdout, stderr };
}
const defined = (header = '', prompt = '') => `---\nname: big\ndescription: Usable${header}\n---\n${prompt}`;

const CHEAP: Limit[] = [
  ['a message', MB, 'limit of 1 MB', ({ octo }, n) => octo(['notify'], { input: x(n) })],
  ['a note', 8 * MB, 'limit of 8 MB', ({ run }, n) => run(['note', 'write', 'Big'], { input: x(n) })],
  ['a name', 100, 'at most 100', ({ run }, n) => run(['new', 'note', x(n)])],
  [
    'a word',
    4096,
    'at most 4096',
    ({ octo }, n) => octo(['wait', 'Bot', '--text', x(n), '--timeout', '0']).then(taken),
  ],
  ['a role', 200, 'at most 200', ({ run }, n) => run(['assign', 'Bot', x(n)])],
  ['a to-do list', 100, 'at most 100', ({ octo }, n) => octo(['todo', ...times(n, String)])],
  ['scrollback', 1_000_000, 'to 1000000', ({ run }, n) => run(['config', 'set', 'scrollback', String(n)])],
  ["a team file's bytes", 4 * MB, 'limit of 4 MB', ({ team }, n) => team(padded(TEAM, n))],
  [
    "a team file's nesting",
    64,
    'more than 64 deep',
    ({ team }, n) => team(`${TEAM}x-a: ${'['.repeat(n)}${']'.repeat(n)}`),
  ],
  [
    "a team's cards",
    1000,
    '1 to 1000 cards',
    ({ team }, n) => team(`cards:\n${times(n, (at) => `  N${at}: { kind: note }\n`).join('')}`),
  ],
  [
    'values in a command',
    100,
    'at most 100 values',
    ({ team }, n) => team(`vars: { a: b }\ncards:\n  A:\n    command: echo${' ${a}'.repeat(n)}`),
  ],
  ["a definition's prompt", 90_000, 'over 90 KB', (server, n) => definition(server, defined('', x(n)))],
  ['its front matter', 32_000, 'over 32000', (server, n) => definition(server, defined('\n#'.padEnd(n - 29, 'x')))],
  ['its file', 1_000_000, 'over 1 MB', (server, n) => definition(server, defined().padEnd(n))],
  [
    'a label',
    5000,
    'at most 5000',
    ({ run }, n) => run(['draw', 'add', 'D'], { input: JSON.stringify([{ type: 'text', label: x(n) }]) }),
  ],
  ['shapes at once', 500, '500', ({ run }, n) => run(['draw', 'add', 'D'], { input: shapes(n) })],
  ["a shape's JSON", MB, 'limit of 1 MB', ({ run }, n) => run(['draw', 'add', 'D'], { input: shapes(1).padEnd(n) })],
  ["open requests' text", 32, '32 MB', upTo((server) => ask(server, x(MB)))],
];

test('limits: each of the cheap ones', { timeout: 240_000 }, async () => {
  const server = await cappedServer();
  for (const limit of CHEAP) await checkLimit(server, limit);
});

const endless = ({ env, project }: Server, ...args: string[]) =>
  runProgram('/bin/sh', ['-c', '"$@" </dev/zero', 'sh', OCTOPUS, ...args], { env, cwd: project });

test('limits: input that has no end is refused, whether it is piped or stands where a file should', async () => {
  const server = await cappedServer();
  const { run, inHome, project, card } = server;
  const before = await server.holdings();
  for (const args of [
    ['note', 'write', 'Kept'],
    ['run', 'Sh'],
    ['draw', 'add', 'D'],
  ])
    expect((await endless(server, ...args)).stderr).toContain('over the limit');

  const places: [file: string, ...args: string[]][] = [
    [path.join(project, 'team.yaml'), 'team', 'check', 'team.yaml'],
    [path.join(project, 'a.excalidraw'), 'draw', 'write', 'D', 'a.excalidraw'],
    [path.join(project, '.octopus/config.toml'), 'config', 'set', 'mouse', 'on', '--project'],
    [inHome('drivers/a.toml'), 'new', 'agent', 'Other', '--command', 'cat'],
    [inHome('notes', `${(await card('Big')).id}.md`), 'note', 'read', 'Big'],
  ];
  for (const [file, ...args] of places) {
    const draft = `${file}.new`;
    for (const make of [() => execFileSync('mkfifo', [draft]), () => fs.symlinkSync('/dev/zero', draft)]) {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      make();
      fs.renameSync(draft, file);
      expect((await run(args)).stderr, file).toContain('is not a file');
    }
    fs.rmSync(file);
  }
  expect(await server.holdings()).toEqual(before);
  await server.checkHealth();
});
