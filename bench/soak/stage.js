// Where a soak happens: scratch homes, an sshd and a page on loopback, the built product, and the end of all of them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { processFamily } from '../lib/processes.js';
import { startSshd } from '../lib/sshd.js';
import { PROMPT, Workspace } from '../lib/workspace.js';

export const OCTOPUS = process.env.OCTOPUS_BIN ?? path.resolve(import.meta.dirname, '../../bin/octopus');
/** Far above what a busy machine needs. What takes longer has hung. */
export const PATIENCE_MS = 120_000;
export const PAGE_TEXT = 'Soaking';

const PAGE = `<title>${PAGE_TEXT}</title><h1>${PAGE_TEXT}</h1><button onclick="this.after(' clicked')">Go</button>`;

export function kill(pid) {
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

export async function until(what, isMet, everyMs = 200) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(everyMs)) {
    const value = await isMet();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`${PATIENCE_MS / 1000} s passed without ${what}.`);
  }
}

export class Stage {
  #workspace = new Workspace();
  #page = http.createServer((_, response) => response.setHeader('content-type', 'text/html').end(PAGE));
  #closing;
  root = this.#workspace.env.HOME;
  near = path.join(this.root, 'near');
  far = path.join(this.root, 'far');
  /** What the scripted programs write, out of the product's sight. */
  logs = path.join(this.root, 'logs');
  home = path.join(this.near, '.octopus');
  socket = path.join(this.home, 'run/octopus.sock');
  floodFile = this.#workspace.log250kB;
  env = {
    HOME: this.near,
    TMPDIR: path.join(this.near, 'tmp'),
    PATH: `${path.dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
    SHELL: '/bin/bash',
    TERM: 'xterm-256color',
    LANG: 'C.UTF-8',
    OCTOPUS_SSH_CONFIG: path.join(this.root, 'ssh-config'),
  };

  async open() {
    const { root, far, env } = this;
    for (const dir of [env.TMPDIR, far, this.logs]) fs.mkdirSync(dir, { recursive: true });
    fs.writeFileSync(path.join(this.near, '.bash_profile'), `PS1='${PROMPT} '\n`);
    this.sshd = await startSshd({ dir: root, far, config: env.OCTOPUS_SSH_CONFIG, env });
    // On a busy machine, a login can take longer than the usual 15 s.
    fs.appendFileSync(env.OCTOPUS_SSH_CONFIG, '\nConnectTimeout 60\nServerAliveInterval 20\n');
    await once(this.#page.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${this.#page.address().port}/`;
  }

  /** Gives `{code, stdout, stderr}`. The code is null if the program was killed, and 'hung' if it ran out of patience. */
  #run(program, args, env, killAfterMs) {
    const child = spawn(program, args, { cwd: this.near, env, stdio: ['ignore', 'pipe', 'pipe'] });
    const result = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      // A kill can reset the pipe, which ends the output like any other end.
      child[name]
        .setEncoding('utf8')
        .on('data', (text) => (result[name] += text))
        .on('error', () => {});
    }
    const timers = killAfterMs ? [setTimeout(() => child.kill('SIGKILL'), killAfterMs)] : [];
    return new Promise((resolve, reject) => {
      timers.push(setTimeout(() => (child.kill('SIGKILL'), resolve({ ...result, code: 'hung' })), PATIENCE_MS));
      child.on('error', reject).on('close', (code) => resolve({ ...result, code }));
    }).finally(() => timers.forEach(clearTimeout));
  }

  /** Once it is closing, nothing may start the server again. */
  #call(...how) {
    return this.isClosing ? new Promise(() => {}) : this.#run(...how);
  }

  get isClosing() {
    return this.#closing !== undefined;
  }

  octopus(...args) {
    return this.#call(OCTOPUS, args, this.env);
  }

  shell(script, ...args) {
    return this.#call('/bin/sh', ['-c', script, 'sh', ...args], this.env);
  }

  /** `octo` with a card's secret, as its own program would run it. */
  octo(secret, args, killAfterMs) {
    const env = { ...this.env, OCTO_SECRET: secret, OCTO_SOCK: this.socket };
    return this.#call(path.join(this.home, 'bin/octo'), args, env, killAfterMs);
  }

  /** `octopus --json ARGS`, which must succeed. */
  async json(...args) {
    const { code, stdout, stderr } = await this.octopus('--json', ...args);
    if (code !== 0) throw new Error(`"octopus ${args.join(' ')}" gave ${code}: ${stderr.trim()}`);
    return JSON.parse(stdout);
  }

  /** All that the soak has caused, known by descent or, once orphaned, by a scratch HOME. Only these are ever killed. */
  processes() {
    const marks = [`HOME=${this.near}`, `HOME=${this.far}`];
    return processFamily(
      ({ pid, environment }) => pid === this.sshd?.pid || marks.some((mark) => environment.includes(mark)),
    );
  }

  /** Stops the product, and gives the commands of the processes that it left behind. */
  close() {
    return (this.#closing ??= this.#endEverything());
  }

  async #endEverything() {
    const living = () => this.processes().filter(({ state }) => state !== 'Z');
    await this.#run(OCTOPUS, ['stop', '--all'], this.env, 30_000);
    await this.#run(OCTOPUS, ['claude', 'hooks', 'uninstall'], this.env, 30_000);
    this.sshd?.stop();
    for (let tries = 0; tries < 50 && living().length > 0; tries++) await sleep(200);
    const left = living();
    for (let rest = left; rest.length > 0; await sleep(50), rest = living()) for (const { pid } of rest) kill(pid);
    this.#page.close();
    this.#workspace.remove();
    return left.map(({ command }) => command.slice(0, 200));
  }
}
