// The built product in a scratch HOME, with a server of its own that is stopped after the test.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { isRunning, ROOT, scratchDir, scrubbedEnv, writeFile } from './scratch.ts';

export const OCTOPUS = path.join(ROOT, 'bin/octopus');
export const PROMPT = 'ready>';

type RunOptions = {
  input?: string | Uint8Array;
  /** Leaves it to the test to end the input. */
  keepsOpen?: boolean;
  env?: Record<string, string | undefined>;
  cwd?: string;
  uid?: number;
  gid?: number;
};

/** Starts a program. The promise gives `{code, stdout, stderr, bytes}`, and has the process as `child`. */
export function runProgram(file: string, args: string[], { input, keepsOpen, ...options }: RunOptions) {
  const child = spawn(file, args, { ...options, stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'] });
  child.stdin?.on('error', () => {})[keepsOpen ? 'write' : 'end'](input);
  const [out, err] = [[], []];
  child.stdout.on('data', (chunk) => out.push(chunk));
  child.stderr.on('data', (chunk) => err.push(chunk));
  const done = new Promise<{ code: number; stdout: string; stderr: string; bytes: Buffer }>((resolve, reject) => {
    child.on('error', reject).on('close', (code) => {
      const bytes = Buffer.concat(out);
      resolve({ code, stdout: bytes.toString(), stderr: Buffer.concat(err).toString(), bytes });
    });
  });
  return Object.assign(done, { child });
}

export type Sandbox = ReturnType<typeof sandbox>;

/** `home` and `project` default to fresh folders; `env` is laid over the scrubbed environment. */
export function sandbox(options: { home?: string; project?: string; env?: Record<string, string> } = {}) {
  const home = options.home ?? scratchDir();
  const project = options.project ?? path.join(home, 'project');
  fs.mkdirSync(project, { recursive: true });
  const env = { ...scrubbedEnv(home), OCTOPUS_HOME: path.join(home, '.octopus'), ...options.env };
  const profile = path.join(home, '.bash_profile');
  if (!fs.existsSync(profile)) writeFile(profile, `PS1='${PROMPT} '\nPATH='${env.PATH}'\n`);

  /** `octopus ARGS`, whatever its exit code. */
  const run = (args: string[], more: RunOptions = {}) =>
    runProgram(OCTOPUS, args, { cwd: project, ...more, env: { ...env, ...more.env } });

  /** `octopus ARGS`, which must succeed; gives its output. */
  async function ok(...args: string[]) {
    const { code, stdout, stderr } = await run(args);
    expect(code, `octopus ${args.join(' ').slice(0, 200)}\n${stderr}`).toBe(0);
    return stdout;
  }

  const json = async (...args: string[]) => JSON.parse(await ok('--json', ...args));
  const card = async (name: string) => (await json('canvas')).cards.find((one) => one.name === name);

  /** The variables by which `octo` knows a card. */
  async function identity(name: string) {
    const stored = path.join(env.OCTOPUS_HOME, 'launches', `${(await card(name)).id}.json`);
    const { secret } = JSON.parse(fs.readFileSync(stored, 'utf8')).data;
    return { OCTO_SECRET: secret, OCTO_SOCK: path.join(env.OCTOPUS_HOME, 'run/octopus.sock') };
  }

  async function serverPid() {
    const { code, stdout } = await run(['status', '--json']);
    return code === 0 ? (JSON.parse(stdout).pid as number) : undefined;
  }

  onTestFinished(async () => {
    await run(['stop']);
  });

  return {
    home,
    project,
    env,
    run,
    ok,
    json,
    card,
    identity,
    serverPid,
    state: async (name: string) => (await card(name))?.state,
    /** Waits until a card's screen or scrollback has this text. */
    shows: (name: string, text: string) =>
      expect.poll(async () => (await run(['check', name, '--lines', '2000'])).stdout).toContain(text),
    /** Gives a function that runs the installed `octo` as that card's own program would. */
    async octoOf(name: string) {
      const own = await identity(name);
      return (args: string[], more: RunOptions = {}) =>
        runProgram(path.join(env.OCTOPUS_HOME, 'bin/octo'), args, {
          cwd: project,
          ...more,
          env: { ...env, ...own, ...more.env },
        });
    },
    async killServer() {
      const pid = await serverPid();
      process.kill(pid, 'SIGKILL');
      await expect.poll(() => isRunning(pid)).toBe(false);
    },
  };
}
