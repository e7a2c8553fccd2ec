import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Home } from '../home.ts';
import { LOCAL, type Environment, type Machine } from '../machines/machine.ts';

const NOT_INHERITED = [
  // These tell an agent CLI that it runs inside another; Claude Code then keeps no transcript, and cannot resume.
  /^(CLAUDECODE|CLAUDE_PID|CLAUDE_PROJECT_DIR|CLAUDE_ENV_FILE)$/,
  /^CLAUDE_CODE_(CHILD_SESSION|ENTRYPOINT|EXECPATH|SESSION_ID|SSE_PORT|MESSAGING_\w+)$/,
  /^CODEX_(SANDBOX\w*|THREAD_ID|SESSION_ID|CI|MANAGED_BY_\w+)$/,
  // These name some other terminal.
  /^(TMUX|TMUX_PANE|STY|WINDOW|WINDOWID|TERMCAP|TERM_SESSION_ID|TERM_FEATURES|VTE_VERSION|GPG_TTY|COLUMNS|LINES)$/,
  /^(ZELLIJ|ITERM_|KITTY_|WEZTERM_|GHOSTTY_|ALACRITTY_|KONSOLE_|GNOME_TERMINAL_|WT_|TERM_PROGRAM|LC_TERMINAL)/,
  // These describe the calling shell or card.
  /^(_|SHLVL|PWD|OLDPWD|OCTO_\w+)$/,
];

/** The shortest limit on a socket's path, which is macOS's. */
const LONGEST_SOCKET_PATH = 103;

/** What a new card keeps of the environment of the command that made it. */
export const inheritable = (env: Environment): Environment =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !NOT_INHERITED.some((pattern) => pattern.test(name))));

/** Marks an environment as a server's. One without it is this machine's. */
const SERVER_VARIABLE = 'OCTO_SERVER';

/** What a launch on `machine` inherits: `env` if that is from there, and else what a login there has. */
export function environmentOn(machine: Machine, env: Environment): Environment {
  const own = inheritable((env[SERVER_VARIABLE] ?? LOCAL) === machine.name ? env : machine.env);
  return machine.name === LOCAL ? own : { ...own, [SERVER_VARIABLE]: machine.name };
}

export function cardEnvironment(inherited: Environment, secret: string, home: Home): Environment {
  const folders = (inherited.PATH ?? '/usr/local/bin:/usr/bin:/bin').split(':').filter((dir) => dir !== home.bin);
  return {
    ...inherited,
    PATH: [home.bin, ...folders].join(':'),
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    TERM_PROGRAM: 'octopus',
    SSH_AUTH_SOCK: sshAgentLink(home),
    OCTOPUS_HOME: home.root,
    OCTO_SOCK: home.socket,
    OCTO_SECRET: secret,
  };
}

/** Where `octo` leaves the calls that it could not make. */
export const spoolOf = (home: Home): string => home.path('spool');

/** The entry in the environment by which a card's processes are known, even after they have left its session. */
export const cardMark = (id: string): string => `OCTO_CARD=${id}`;

/** Cards are given this link, so that all of them follow the newest client's SSH agent. */
function sshAgentLink(home: Home): string {
  const link = home.path('run', 'ssh-agent');
  if (Buffer.byteLength(link) <= LONGEST_SOCKET_PATH) return link;
  const dir = `/tmp/octopus-${createHash('sha256').update(home.root).digest('hex').slice(0, 16)}`;
  fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
  // Anyone can make a folder of that name first.
  return fs.lstatSync(dir).uid === process.getuid?.() ? path.join(dir, 'ssh-agent') : link;
}

/** For Octopus's own connections, which follow the newest client's agent as cards do. */
export function withSshAgent(env: Environment, home: Home): Environment {
  const link = sshAgentLink(home);
  return fs.existsSync(link) ? { ...env, SSH_AUTH_SOCK: link } : env;
}

/** A client that attaches takes the link over. A passing command does so only if the link leads nowhere. */
export function offerSshAgent(home: Home, env: Environment, from: 'client' | 'command'): void {
  const [link, socket] = [sshAgentLink(home), env.SSH_AUTH_SOCK];
  if (!socket || socket === link || (from === 'command' && fs.existsSync(link))) return;
  fs.rmSync(`${link}.new`, { force: true });
  fs.symlinkSync(socket, `${link}.new`);
  fs.renameSync(`${link}.new`, link);
}
