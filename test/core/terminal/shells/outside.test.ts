import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findProgram, LocalMachine } from '../../../../src/core/machines/local.ts';
import { runOutside } from '../../../../src/core/terminal/shells/outside.ts';
import { isRunning, scratchDir, scrubbedEnv, writeFile } from '../../../support/scratch.ts';
import { ok, RC_FILES, SHELLS } from './harness.ts';

const machine = new LocalMachine();

function outside(shell: string) {
  const home = scratchDir();
  const env = { ...scrubbedEnv(home), SHELL: findProgram(shell, scrubbedEnv(home), home)! };
  const seen = { output: '' };
  async function run(command: string, { signal = new AbortController().signal, dir = home } = {}) {
    seen.output = '';
    const code = await runOutside(machine, { command, dir, env, signal, onOutput: (text) => (seen.output += text) });
    return { code, output: seen.output };
  }
  return { home, env, seen, run };
}

describe.each(SHELLS)('%s', (name) => {
  test('it is a login shell in that folder, with no input and one stream of plain output', async () => {
    const { run, home, env } = outside(name);
    writeFile(path.join(home, name === 'zsh' ? '.zprofile' : RC_FILES[name]), 'export LOGIN=yes PATH=/usr/bin:/bin\n');
    writeFile(path.join(home, 'bin/octo'), '#!/bin/sh\necho octo\n', 0o755);
    env.PATH = `${home}/bin:${env.PATH}`;
    const command = `echo $LOGIN; pwd >&2; cat; sh -c 'echo err >/dev/stderr'\nocto; printf '\\033[1mend'; exit 3`;
    expect(await run(command)).toEqual({ code: 3, output: `yes\n${home}\nerr\nocto\nend` });
  });

  test('a long command runs, and a broken one fails', async () => {
    const { run } = outside(name);
    const long = 'é'.repeat(200_000);
    expect(await run(`echo ${long}`)).toEqual(ok(`${long}\n`));
    expect((await run('echo "open')).code).not.toBe(0);
  });

  test('it returns while a background child lives on and prints', async () => {
    const { run, home } = outside(name);
    const child = `sh -c 'for i in $(seq 600); do [ -e go ] && break; sleep 0.05; done; seq 99999 && touch alive'`;
    expect(await run(`${child} &\necho started`)).toEqual(ok('started\n'));
    writeFile(path.join(home, 'go'), '');
    await expect.poll(() => fs.existsSync(path.join(home, 'alive'))).toBe(true);
  });
});

test('an abort ends the whole tree', async () => {
  const { run, seen } = outside('bash');
  const abort = new AbortController();
  onTestFinished(() => abort.abort());
  const running = run('sleep 100 & echo $!; wait', { signal: abort.signal });
  await expect.poll(() => seen.output).toMatch(/^\d+\n/);
  abort.abort();
  expect((await running).code).toBe(130);
  expect(isRunning(Number(seen.output))).toBe(false);
});

test('a wrapper script serves as the shell', async () => {
  const { run, home, env } = outside('bash');
  env.SHELL = writeFile(path.join(home, 'shell'), '#!/bin/sh\nexec bash --noprofile --norc "$@"\n', 0o755);
  expect(await run(`echo "it's"`)).toEqual(ok("it's\n"));
});

test('a missing folder or shell is named', async () => {
  const { run, env } = outside('bash');
  await expect(run('true', { dir: '/no/such' })).rejects.toThrow('/no/such');
  env.SHELL = '/no/shell';
  expect(await run('true')).toEqual({ code: 127, output: expect.stringContaining('/no/shell') });
});
