import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { findProgram, LocalMachine } from '../../../../src/core/machines/local.ts';
import { encodeKeys } from '../../../../src/core/terminal/key-names.ts';
import type { ShellRun } from '../../../../src/core/terminal/shell.ts';
import { openCommand, openShell } from '../../../../src/core/terminal/shells/open-shell.ts';
import { scratchDir, scrubbedEnv, writeFile } from '../../../support/scratch.ts';

export const SHELLS = ['bash', 'zsh', 'fish', 'dash'] as const;
export type ShellName = (typeof SHELLS)[number];

export const RC_FILES = { bash: '.bash_profile', zsh: '.zshrc', fish: '.config/fish/config.fish', dash: '.profile' };
const PLAIN_PROMPT = {
  bash: "PS1='ready$ '",
  zsh: "PS1='ready$ '",
  fish: "set fish_greeting; function fish_prompt; printf 'ready$ '; end",
  dash: "PS1='ready$ '",
};

interface Options {
  /** Added to the shell's start-up file. */
  rc?: string;
  /** The body of a script to use as the shell. */
  wrapper?: string;
  command?: string;
  files?: Record<string, string>;
  env?: Record<string, string>;
}

/** A real shell in a scratch home, with the prompt `ready$ `. */
export async function start(name: ShellName, { rc = '', wrapper, command, files = {}, env: extra }: Options = {}) {
  const home = scratchDir();
  const machine = new LocalMachine();
  const bin = path.join(home, "octo's bin");
  writeFile(path.join(bin, 'octo'), '#!/bin/sh\necho octo is here\n', 0o755);
  for (const shell of SHELLS) {
    writeFile(path.join(home, RC_FILES[shell]), `${PLAIN_PROMPT[shell]}\n${shell === name ? rc : ''}\n`);
  }
  writeFile(path.join(home, '.bashrc'), "PS1='inner$ '\n");
  // Without these, fish indexes the manual pages in the background and Ubuntu's zsh asks about its completions.
  fs.mkdirSync(path.join(home, '.local/share/fish/generated_completions'), { recursive: true });
  writeFile(path.join(home, '.zshenv'), 'skip_global_compinit=1\n');
  for (const [file, text] of Object.entries(files)) writeFile(path.join(home, file), text);

  const base = scrubbedEnv(home);
  const env = { ...base, PATH: `${bin}:${base.PATH}`, ...extra };
  const stateDir = path.join(home, "card's state");
  const host = { machine, dir: home, env, bin, stateDir, size: { cols: 80, rows: 24 }, scrollback: 200 };
  const program = wrapper
    ? writeFile(path.join(home, 'shell'), `#!/bin/sh\n${wrapper}\n`, 0o755)
    : findProgram(name, env, home)!;
  const shell = await (command ? openCommand(host, command) : openShell(host, program));
  const { terminal } = shell;
  onTestFinished(() => terminal.close());
  const screen = () => terminal.text({ lines: 200 });
  onTestFinished(({ task }) => void (task.result?.state === 'fail' && console.log(shell.obstacle, '\n', screen())));

  function begin(text: string, options: Partial<ShellRun> = {}) {
    const seen = { output: '', waits: [] as string[], starts: 0 };
    const done = shell
      .run({
        command: text,
        env: {},
        signal: AbortSignal.timeout(60_000),
        onWait: (reason) => seen.waits.push(reason),
        onStart: async () => void seen.starts++,
        onOutput: (output) => (seen.output += output),
        ...options,
      })
      .then((code) => ({ code, output: seen.output }));
    done.catch(() => {});
    return Object.assign(seen, { done });
  }

  function press(...keys: string[]) {
    for (const { data, kind } of encodeKeys(keys, terminal.emulator.modes)) terminal.type(data, kind);
  }

  return {
    shell,
    home,
    stateDir,
    screen,
    begin,
    press,
    run: (text: string, options?: Partial<ShellRun>) => begin(text, options).done,
    shows: (text: string | RegExp) => expect.poll(screen).toMatch(text),
    ready: () => expect.poll(() => shell.obstacle).toBe(undefined),
    /** Waits until `program` has the keyboard. */
    runs: (program: string) =>
      expect.poll(async () => (await terminal.pty.foreground()).map(({ argv }) => argv[0])).toContain(program),
  };
}

export const ok = (output: string) => ({ code: 0, output });
