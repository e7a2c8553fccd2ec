// More limits that are too dear for the suite: those of chat cards, terminals, runs, missions and worktrees.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { spawning } from '../support/helpers.ts';
import { runProgram } from '../support/sandbox.ts';
import { ROOT, scratchDir, scrubbedEnv, writeFile } from '../support/scratch.ts';
import { attach, KEY, type Screen } from '../support/screen.ts';
import { failure, puppet, type Octo } from '../support/team.ts';
import { repository } from '../tui/cards/repository.ts';
import { cappedServer, checkLimit, MB, times, upTo, x, type Limit, type Server } from './capped.ts';
import { LONG_MS } from './fuzzing.ts';

const SLOW_MS = 120_000;
const worktree = ({ run }: Server, name: string) => run(['new', 'agent', name, '--command', 'cat', '--worktree']);

/** A worker of a new mission, which has one criterion to meet. */
async function worker(server: Server, name: string): Promise<Octo> {
  const octo = await puppet(server, name);
  await server.ok('missions', 'create', 'Ship', `--name=${name}`, `--worker=${name}=a`, `--criterion=${name}=b`);
  expect((await octo(['inbox', '--wait'])).code).toBe(0);
  return octo;
}

let speaker: Octo;

const REFUSING: Limit[] = [
  [
    'a Google key file',
    64 * 1024,
    'at most 64 kB',
    async ({ run, ok, card, file }, n) => {
      if (!(await card('Prod'))) {
        await ok('config', 'set', 'gcloud', '/usr/bin/true');
        await ok('new', 'gcloud', 'Prod');
      }
      return run(['cloud', 'login', '--key-file', file('key.json', '{"type":"service_account"}'.padEnd(n))]);
    },
  ],
  [
    'protected files',
    20_000,
    'More than 20000 files',
    ({ run, file }, n) => {
      for (let at = 0; at < n; at++) file(`tests/${at}`, '');
      return run(spawning('octo done fine', '--protect', 'tests', '--check', 'true', '--timeout', '300'));
    },
  ],
  [
    'a question',
    10_000,
    'at most 10000',
    async (server, n) => (n === 10_000 ? (speaker = await worker(server, 'W')) : speaker)(['escalate', x(n)]),
  ],
  [
    'evidence',
    20_000,
    'up to 20000',
    async (server, n) => {
      if (n === 20_000) speaker = await worker(server, 'Second');
      return (n === 20_000 ? await worker(server, 'First') : speaker)(['done', 'a', '--evidence', `1=${x(n)}`]);
    },
  ],
  [
    "a mission's workers",
    5,
    'at most 5 workers',
    async (server, n) => {
      if (n === 5) for (const at of times(11, Number)) await puppet(server, `W${at}`);
      const workers = times(n, (at) => `--worker=W${n === 5 ? at : at + 5}=a`);
      return server.run(['missions', 'create', `Ship ${n}`, ...workers]);
    },
  ],
  [
    "a mission's message",
    10_000,
    'at most 10000',
    async (server, n) =>
      (n === 10_000 ? (speaker = await worker(server, 'W')) : speaker)(['missions', 'say', 'W', x(n)]),
  ],
  [
    "a mission's conversation",
    200,
    'its 200 messages',
    upTo(async (server, at) =>
      (at ? speaker : (speaker = await worker(server, 'W')))(['missions', 'say', 'W', x(10_000)]),
    ),
  ],
  [
    "a worktree's copies",
    1000,
    'over 1000 files',
    async (server, n) => {
      if (n === 1000) repository(server.project, server.env, { 'a.txt': '' });
      await server.ok('config', 'set', 'worktree.copy', '*.key');
      for (let at = 0; at < n; at++) server.file(`${at}.key`, '');
      const made = await worktree(server, `W${n}`);
      if (made.code === 0) expect(fs.readdirSync((await server.card(`W${n}`)).dir)).toHaveLength(n + 2);
      return made;
    },
  ],
  [
    "a worktree's patch",
    256 * MB,
    'The patch is over 256',
    async (server, n) => {
      // The launcher, being a shell script, would take minutes to read it.
      const client = [path.join(ROOT, 'dist/cli.js'), 'worktree', 'diff', 'W'];
      const diff = (...flags: string[]) =>
        runProgram(process.execPath, [...client, ...flags], { env: server.env, cwd: server.project });
      const put = async (text: string | Buffer) => server.file(path.join((await server.card('W')).dir, 'big'), text);
      if (n === 256 * MB) {
        repository(server.project, server.env, { 'a.txt': '' });
        await worktree(server, 'W');
      }
      // In the patch each line gains a plus sign, and the heading gains the number of lines.
      await put('\n\n');
      const lines = 4000;
      const heading = (await diff()).bytes.length - 4 + (String(lines).length - 1);
      const text = Buffer.alloc(n - heading - lines, 'x');
      for (let at = 0; at < lines; at++) text[text.length - 1 - at * 65_536] = 10;
      await put(text);
      const { code, stderr, bytes } = await diff();
      expect(bytes.length).toBe(code === 0 ? n : 0);
      if (code === 0) {
        const asJson = await diff('--json');
        expect(asJson.code, asJson.stderr).toBe(0);
        expect(bytes.equals(Buffer.from(JSON.parse(asJson.stdout).patch))).toBe(true);
      }
      return { code, stderr, stdout: '' };
    },
  ],
];

/** Stands in for Claude Code, which prints no such lines on request. It answers "N" with a line of N characters. */
const STAND_IN = `#!${process.execPath}
const print = (value, length = 0) => console.log(JSON.stringify(value).padEnd(length));
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { type, request_id, uuid, message } = JSON.parse(line);
  if (type !== 'user') return print({ type: 'control_response', response: { subtype: 'success', request_id } });
  print({ type, uuid, message });
  const length = Number(message.content);
  if (!length) return;
  const content = [{ type: 'text', text: 'Line of ' + length }, { type: 'image', data: 'x'.repeat(length - 200) }];
  print({ type: 'assistant', message: { content } }, length);
  print({ type: 'assistant', message: { content: [{ type: 'text', text: 'After ' + length }] } });
  print({ type: 'result', subtype: 'success' });
});
`;

async function serverWithStandIn() {
  const bin = scratchDir();
  writeFile(path.join(bin, 'claude'), STAND_IN, 0o755);
  writeFile(path.join(bin, 'codex'), '#!/bin/sh\nexec cat >/dev/null\n', 0o755);
  const server = await cappedServer({ PATH: `${bin}:${scrubbedEnv(bin).PATH}` });
  const trusting = JSON.stringify({ projects: { [server.project]: { hasTrustDialogAccepted: true } } });
  const trust = (bytes = 0) => server.file(path.join(server.home, '.claude.json'), trusting.padEnd(bytes));
  trust();
  return { ...server, trust, chat: (name: string) => server.ok('new', 'agent', name, '--chat', '--agent', 'claude') };
}

async function showing(server: Server, name: string, size = {}): Promise<Screen> {
  const screen = attach(server, size);
  await screen.shows(name, SLOW_MS);
  await screen.click(name);
  return screen;
}

/** Runs a script in a pane that is on the screen, and then waits there. */
async function printed(server: Server, text: string, size = {}): Promise<Screen> {
  await server.ok('new', 'shell', 'Printer', '--command', `cat ${server.file('text', `${text}\nThe end`)}; cat`);
  const screen = await showing(server, 'Printer', size);
  await screen.shows('The end');
  return screen;
}

describe.runIf(LONG_MS)('limits', { timeout: 600_000 }, () => {
  for (const limit of REFUSING) test(limit[0], async () => checkLimit(await cappedServer(), limit));

  function holds<S extends Server>(what: string, start: () => Promise<S>, attempt: (server: S) => Promise<unknown>) {
    test(what, async () => {
      const server = await start();
      await attempt(server);
      expect(await server.ok('note', 'read', 'Kept')).toContain('precious');
      console.log(`${what}: a peak of ${await server.checkHealth()} MB`);
    });
  }

  holds("a chat card's queue", serverWithStandIn, async (server) => {
    await server.chat('Ann');
    await expect.poll(() => server.state('Ann')).toBe('idle');
    const screen = await showing(server, 'Ann');
    // The first starts a turn that never ends.
    for (let at = 0; at <= 21; at++) {
      expect(screen.text()).not.toContain('20 messages are queued');
      screen.type(`Message ${at}.`);
      await screen.shows(`Message ${at}.`);
      screen.type(KEY.enter);
      await server.ok('status');
    }
    await screen.shows('20 messages are queued');
    await screen.shows('Message 21.');
  });

  holds("a line from a chat card's program", serverWithStandIn, async (server) => {
    await server.chat('Ann');
    await expect.poll(() => server.state('Ann')).toBe('idle');
    const screen = await showing(server, 'Ann');
    for (const length of [32 * MB, 32 * MB + 1]) {
      screen.type(String(length));
      await screen.shows(String(length));
      screen.type(KEY.enter);
      await screen.shows(`After ${length}`, SLOW_MS);
    }
    expect(screen.text().match(/Line of \d+/g)).toEqual([`Line of ${32 * MB}`]);
  });

  holds("Claude Code's settings", serverWithStandIn, async ({ trust, chat, state, shows }) => {
    trust(64 * MB);
    await chat('Ann');
    await expect.poll(() => state('Ann')).toBe('idle');
    trust(64 * MB + 1);
    await chat('Bob');
    await shows('Bob', 'at most 64 MB');
    expect(await state('Bob')).toMatch(/exited|stopped/);
  });

  holds("Codex's settings", serverWithStandIn, async ({ run, file, inHome }) => {
    // A project's settings are read for an agent whose tools are limited.
    file(inHome('agents/reader/AGENT.md'), '---\nname: reader\ndescription: Reads\ntools: Read\n---\nRead.');
    const start = (bytes: number) => {
      file('.codex/config.toml', '#'.padEnd(bytes, 'x'));
      return run(['new', 'agent', `A${bytes}`, '--chat', '--agent', 'codex', '--as', 'reader']);
    };
    expect(await start(64 * MB)).toMatchObject({ code: 0 });
    expect(await start(64 * MB + 1)).toMatchObject(failure(1, 'at most 64 MB'));
  });

  holds('a patch of many pieces, on a terminal and as JSON', cappedServer, async (server) => {
    repository(server.project, server.env, { 'a.txt': '' });
    await worktree(server, 'W');
    server.file(path.join((await server.card('W')).dir, 'a.txt'), `${'€'.repeat(100_000)}\x1b\n`);
    const screen = attach(server, { args: ['worktree', 'diff', 'W'] });
    expect(await screen.exited).toBe(0);
    expect(screen.received().includes(`+${'€'.repeat(100_000)}\\u{1b}`)).toBe(true);
    const patch = await server.ok('worktree', 'diff', 'W');
    expect(await server.json('worktree', 'diff', 'W')).toMatchObject({ branch: 'octopus/w', files: 1, patch });
  });

  holds('unread events', cappedServer, async ({ ok, run }) => {
    const CABLES = 100;
    for (const name of times(CABLES, (at) => `N${at}`)) {
      await ok('new', 'note', name);
      await ok('connect', 'Big', name);
    }
    const following = run(['events', '--follow']);
    const { stdout } = following.child;
    let read = '';
    stdout.on('data', (chunk) => (read += chunk));
    await expect.poll(() => read).toContain('N99');
    /** Closing a card and opening it again is two events for each of its cables, and a few more. */
    async function fallBehind(events: number) {
      stdout.pause();
      for (let made = 0; made < events; made += 2 * CABLES) {
        await ok('close', 'Big');
        await ok('reopen');
      }
      await ok('new', 'note', `After${events}`);
      stdout.resume();
    }
    await fallBehind(9600);
    await expect.poll(() => read.includes('After9600')).toBe(true);
    expect(read.split('"type":"cable"').length - 1).toBe(CABLES + 9600);
    // The pipes between hold some thousands more.
    await fallBehind(16_000);
    await expect.poll(() => following.child.exitCode).toBe(1);
    expect((await following).stderr).toContain('faster than they were read');
  });

  holds("the size of the user's terminal", cappedServer, async (server) => {
    const sizes = [];
    await server.ok('new', 'shell', 'Sized', '--command', 'while read -r name; do echo "$name is $(stty size)."; done');
    for (const [cols, rows] of [
      [999, 499],
      [1000, 500],
      [1001, 501],
    ]) {
      const screen = await showing(server, 'Sized', { cols, rows });
      screen.type(`w${cols}${KEY.enter}`);
      const said = new RegExp(`w${cols} is (\\d+) (\\d+)\\.`);
      await screen.shows(said, SLOW_MS);
      sizes.push(said.exec(screen.text()).slice(1).map(Number));
      expect(screen.lines().slice(500).join('').trim()).toBe('');
      expect(screen.lines().filter((line) => line.trimEnd().length > 1000)).toEqual([]);
      screen.child.kill();
      await screen.exited;
    }
    const largest = sizes[0].map((side) => side + 1);
    expect(sizes.slice(1)).toEqual([largest, largest]);
  });

  holds('a title', cappedServer, async (server) => {
    const screen = await printed(server, `\x1b]2;${x(199)}YZ\x07`, { cols: 400 });
    await screen.shows(`${x(199)}Y`);
    expect(screen.received()).not.toContain('YZ');
  });

  const link = (url: string, text: string) => `\x1b]8;;${url}\x1b\\${text}\x1b]8;;\x1b\\ `;
  const isLink = (screen: Screen, text: string) => {
    const cell = screen.cellOf(text) as never as { hasExtendedAttrs(): number; extended: { urlId: number } };
    return Boolean(cell.hasExtendedAttrs() && cell.extended.urlId);
  };

  holds('links in a pane', cappedServer, async (server) => {
    const links = times(1025, (at) => link(`https://example.invalid/${at}`, at % 1024 < 2 ? `\nL${at}.` : '-'));
    const screen = await printed(server, links.join(''));
    expect(['L0.', 'L1.', 'L1024.'].map((text) => isLink(screen, text))).toEqual([false, true, true]);
  });

  holds('the length of a link', cappedServer, async (server) => {
    const links = [2083, 2084].map((n) => link('https://example.invalid/'.padEnd(n, 'x'), `L${n}.`));
    const screen = await printed(server, links.join(''));
    expect(['L2083.', 'L2084.'].map((text) => isLink(screen, text))).toEqual([true, false]);
  });

  /** What the terminal answers to a program that prints this, and reads only once all of it has been taken in. */
  async function answersTo({ ok, file, shows }: Server, name: string, text: string): Promise<string> {
    const [answers, go] = [file(`${name}.answers`, ''), `${name}.go`];
    const script = `stty raw -echo min 0 time 20; cat ${file(name, text)}; echo Asked
      until [ -e ${go} ]; do sleep 0.1; done; cat >${answers}; printf '\\033[c'; cat >>${answers}; echo Read; sleep 600`;
    await ok('new', 'shell', name, '--command', `sh ${file(`${name}.sh`, script)}`);
    await shows(name, 'Asked');
    file(go, '');
    await shows(name, 'Read');
    const [before, last] = fs.readFileSync(answers, 'utf8').split('\x1b[?');
    expect(last, 'once it has read, it is answered again').toMatch(/^[\d;]+c$/);
    return before;
  }

  holds('marks on one character', cappedServer, async (server) => {
    const lines = [30, 31, 31_000].map((marks) => `\x1b[He${'\u0301'.repeat(marks)}\x1b[6n`);
    const places = [...(await answersTo(server, 'Marks', lines.join(''))).matchAll(/(\d+);(\d+)R/g)];
    const cells = places.map(([, row, col]) => (Number(row) - 1) * 120 + Number(col) - 1);
    expect(cells).toEqual([1, 2, 1001]);
  });

  holds('repeat counts', cappedServer, async (server) => {
    const repeats = [1000, 1001, 2e9].map((n) => `x\x1b[${n}b\r\n`);
    await answersTo(server, 'Repeats', repeats.join(''));
    const runs = (await server.ok('check', 'Repeats')).match(/x+/g);
    expect(runs.map(({ length }) => length)).toEqual([1001, 1001, 1001]);
    // Step by step, each of these would take minutes.
    const moves = [...'STLMIZ@PX'].map((final) => `\x1b[2000000000${final}`).join('');
    expect(await answersTo(server, 'Moves', `${moves.repeat(100)}\x1b[5n`)).toBe('\x1b[0n');
  });

  holds('unread answers', cappedServer, async (server) => {
    const answered = async (name: string, bytes: number) =>
      (await answersTo(server, name, '\x1b[5n'.repeat(bytes / 4))).length;
    expect(await answered('Within', 64 * 1024)).toBe(64 * 1024);
    // The system's own buffer holds some more.
    const past = await answered('Past', MB);
    expect(past).toBeGreaterThanOrEqual(64 * 1024);
    expect(past).toBeLessThan(160 * 1024);
  });
});
