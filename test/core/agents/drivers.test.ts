import path from 'node:path';
import { expect, test } from 'vitest';
import { checkAgent } from '../../../src/core/agents/drivers.ts';
import { findProgram, LocalMachine } from '../../../src/core/machines/local.ts';
import { scratchDir, scrubbedEnv, writeFile } from '../../support/scratch.ts';

function setUp(shell = '/bin/bash') {
  const home = scratchDir();
  const env = { ...scrubbedEnv(home), SHELL: shell, PATH: `${home}/first:/usr/bin:/bin` };
  const check = (spec) => checkAgent({ driver: 'command', args: [], ...spec }, new LocalMachine(), env, home);
  return { home, env, check };
}

test.each([
  ['bash', '.bashrc', 'echo hello; read -r -t 1; PATH=$HOME/tools:$PATH'],
  ['bash', '.bash_profile', 'PATH=$HOME/tools:$PATH'],
  ['zsh', '.zshrc', 'path+=($HOME/tools)'],
  ['fish', '.config/fish/config.fish', 'set -x PATH $HOME/tools $PATH'],
])("finds a program that only %s's %s puts on the PATH", async (shell, file, text) => {
  const { home, env, check } = setUp(findProgram(shell, scrubbedEnv('/'), '/'));
  writeFile(path.join(home, 'tools/my-agent'), '#!/bin/sh\n', 0o755);
  writeFile(path.join(home, file), `${text}\n`);
  const { PATH } = await check({ command: 'my-agent --fast' });
  expect(PATH.split(':')).toContain(`${home}/tools`);
  expect(PATH.startsWith(env.PATH)).toBe(true);
});

test('names a missing program, the PATH searched and the next step', async () => {
  const { env, check } = setUp();
  await expect(check({ command: 'no-such-agent -x' })).rejects.toThrow(
    new RegExp(`"no-such-agent" was not found. Install it.*\nPATH searched: ${env.PATH}`),
  );
  await expect(check({ command: './agent.sh' })).rejects.toThrow('missing or not executable');
  await expect(check({ command: ' ' })).rejects.toThrow('The command is empty');
  await expect(check({ driver: 'gemini' })).rejects.toThrow('Choose claude or codex, or give --command');
});

test('says how to install an agent CLI', async () => {
  const { home, env } = setUp('/usr/bin/false');
  const check = checkAgent({ driver: 'codex', args: [] }, new LocalMachine(), { ...env, PATH: home }, home);
  await expect(check).rejects.toThrow('npm install -g @openai/codex');
});

test.each(['while read -r x; do :; done', 'cd /tmp && x', 'A=1 x', '"$EDITOR"', 'f () { :; }; f', 'exec cat'])(
  'leaves shell syntax to the shell: %s',
  async (command) => {
    const { env, check } = setUp();
    expect(await check({ command })).toBe(env);
  },
);
