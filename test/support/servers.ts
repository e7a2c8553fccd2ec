// Servers for tests: each a real sshd on loopback with a scratch home, behind a proxy that can cut its link.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { shellWord } from '../../src/core/text.ts';
import { startProxy } from './proxy.ts';
import { scratchDir, scrubbedEnv, writeFile } from './scratch.ts';
import { startSshd } from './sshd.ts';

export interface ServerOptions {
  /** Laid over a scrubbed environment, for every session there. */
  env?: Record<string, string>;
  /** Programs that are not on its PATH, such as tmux and node. */
  without?: string[];
  /** The name of the server that is its jump host. */
  through?: string;
  /** Lines of sshd_config. */
  sshd?: string;
  /** Lines for its entry in the ssh config, which win over ours. */
  ssh?: string;
  /** False leaves it out of known_hosts. */
  isKnown?: boolean;
}

/** A PATH like `folders`, on which some programs are missing. */
function pathWithout(folders: string, missing: readonly string[], dir: string) {
  const seen = new Set(missing);
  fs.mkdirSync(dir);
  const stripped = (folder: string) => {
    if (!missing.some((name) => fs.existsSync(path.join(folder, name)))) return folder;
    for (const name of fs.readdirSync(folder)) {
      if (!seen.has(name)) fs.symlinkSync(path.join(folder, name), path.join(dir, name));
      seen.add(name);
    }
    return dir;
  };
  return [...new Set(folders.split(':').map(stripped))].join(':');
}

/** The processes that were started with this HOME. Where there is no /proc, those that name it. */
export function processesOf(home: string): { pid: number; command: string }[] {
  const rows = spawnSync('ps', ['-axww', '-o', 'pid=,stat=,args='], { encoding: 'utf8' }).stdout.split('\n');
  const hasHome = (pid: string) => {
    try {
      return fs.readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(`HOME=${home}`);
    } catch {
      return false;
    }
  };
  return rows.flatMap((row) => {
    const [, pid, command] = /^\s*(\d+) +[^Z ]\S* +(.*)$/.exec(row) ?? [];
    return pid && !/^\S*sshd/.test(command) && (command.includes(home) || hasHome(pid))
      ? { pid: Number(pid), command }
      : [];
  });
}

async function startServer(options: ServerOptions) {
  // Short, so that sockets fit under it.
  const home = scratchDir('/tmp');
  onTestFinished(() => {
    for (const { pid } of processesOf(home)) spawnSync('kill', ['-KILL', String(pid)]);
  });
  // A copy tries ssh from server to server. It must reach nothing, and not read the account's own config.
  const sshConfig = writeFile(path.join(home, '.ssh/config'), 'ProxyCommand false\nIdentityFile none\n');
  const env = { ...scrubbedEnv(home), OCTOPUS_SSH_CONFIG: sshConfig, ...options.env };
  if (options.without) env.PATH = pathWithout(env.PATH, options.without, path.join(home, '.bin'));
  // The system's profile sets a PATH of its own.
  writeFile(path.join(home, '.profile'), `PATH=${shellWord(env.PATH)}\n[ ! -f ~/.bashrc ] || . ~/.bashrc\n`);
  const sshd = await startSshd(env, options.sshd);
  const proxy = await startProxy(sshd.port);
  return { ...proxy, home, env, sshd, processes: () => processesOf(home) };
}

export type TestServer = Awaited<ReturnType<typeof startServer>>;

/**
 * Give Octopus `env`, and start it after these, so that it is stopped before them. A silent link shows in about four
 * seconds. `reset()`, `silence()` and `restore()` of a server cut and mend its link.
 */
export async function startServers<Name extends string>(wanted: Record<Name, ServerOptions>) {
  const dir = scratchDir();
  const entries = Object.entries<ServerOptions>(wanted);
  const started = await Promise.all(entries.map(([, options]) => startServer(options)));
  const knownHosts = path.join(dir, 'known_hosts');
  const known = started.map(({ port, sshd }, at) =>
    entries[at][1].isKnown === false ? '' : `[127.0.0.1]:${port} ${fs.readFileSync(`${sshd.hostKey}.pub`)}`,
  );
  writeFile(knownHosts, known.join(''));
  const hosts = entries.map(
    ([name, { through, ssh = '' }], at) => `Host ${name}
      ${ssh}
      Port ${started[at].port}
      ${/IdentityFile/.test(ssh) ? '' : `IdentityFile ${started[at].sshd.userKey}`}
      ${through ? `ProxyJump ${through}` : ''}\n`,
  );
  // No name, known or not, leads anywhere but to loopback.
  const common = `Host * ${entries.map(([name]) => `!${name}`).join(' ')}
      Port 1
      IdentityFile none
    Host *
      HostName 127.0.0.1
      UserKnownHostsFile ${knownHosts}
      GlobalKnownHostsFile /dev/null
      ConnectTimeout 5
      ServerAliveInterval 1\n`;
  const config = writeFile(path.join(dir, 'config'), hosts.join('') + common);
  const servers = Object.fromEntries(entries.map(([name], at) => [name, started[at]])) as Record<Name, TestServer>;
  return { ...servers, config, knownHosts, env: { OCTOPUS_SSH_CONFIG: config } };
}

/** `alpha` has everything. `beta` has neither Node nor tmux, and is reached through `jump`. */
export const startThreeServers = (env: Record<string, string> = {}) =>
  startServers({ alpha: { env }, jump: {}, beta: { env, without: ['node', 'tmux'], through: 'jump' } });
