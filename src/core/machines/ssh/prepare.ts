// Gets to know a server, and puts there what its cards need.
import fs from 'node:fs';
import path from 'node:path';
import type { Duplex } from 'node:stream';
import { messageOf } from '../../failure.ts';
import { Home, PACKAGE_ROOT } from '../../home.ts';
import type { Environment } from '../machine.ts';
import { unlessAborted, type Connection } from './dial.ts';
import { Errands } from './errands.ts';
import type { Far } from './far.ts';
import { LinkProblem } from './problem.ts';
import { ANNOUNCE, quote, startScript } from './script.ts';
import type { Sessions } from './sessions.ts';

export interface Preparation {
  /** Tells this Octopus home and server name from all others. */
  readonly id: string;
  /** From an earlier link. */
  readonly env: Environment | undefined;
  readonly onCaller: (socket: Duplex) => void;
}

/** The shortest limit on a socket's path, which is macOS's. */
const LONGEST_SOCKET_PATH = 103;
const LOGIN_SHELL_MS = 10_000;
const OF_ONE_SESSION = /^(_|SHLVL|PWD|OLDPWD|PS1|SSH_TTY|TERM|TMUX\w*(?<!_TMPDIR)|COLUMNS|LINES|OCTO_\w+|octo_\w+)$/;

const variablesIn = (printed: string): Environment =>
  Object.fromEntries(
    printed.split(printed.includes('\0') ? '\0' : '\n').flatMap((entry) => {
      const [, name, value = ''] = /^(\w+)=(.*)$/s.exec(entry) ?? [];
      return name && !OF_ONE_SESSION.test(name) ? [[name, value]] : [];
    }),
  );

/** What the user has after `ssh NAME`. A command's own session lacks what the profile adds, such as ~/.local/bin. */
async function loginVariables(sessions: Sessions, errands: Errands): Promise<Environment> {
  const inner = `/bin/sh -c "$octo_print"`;
  const print = `${ANNOUNCE}; env -0 || env; ${ANNOUNCE}`;
  const script = `export octo_print=${quote(print)}; exec "\${SHELL:-/bin/sh}" -l -i -c ${quote(inner)} </dev/null 2>/dev/null`;
  const [plain, { channel, pid }] = await Promise.all([
    errands.run('PATH=$octo_path; /usr/bin/env -0 2>/dev/null || /usr/bin/env').then(variablesIn),
    startScript(sessions, script),
  ]);
  const printed = await new Promise<string>((resolve) => {
    let text = '';
    const between = () => text.split(/\x01octopus \d+\x02/).slice(1, -1)[0];
    const finish = () => {
      clearTimeout(timer);
      channel.close();
      resolve(between() ?? '');
    };
    const timer = setTimeout(() => {
      errands.run(`kill -s KILL -- -${pid}`).catch(() => {});
      finish();
    }, LOGIN_SHELL_MS).unref();
    channel.stderr.resume();
    channel.setEncoding('utf8').on('close', finish).resume();
    channel.on('data', (chunk: string) => ((text = text.slice(-1e6) + chunk), between() !== undefined && finish()));
  });
  const login = variablesIn(printed);
  const folders = new Set([login.PATH, plain.PATH].flatMap((list) => list?.split(':') ?? []));
  const { SSH_AUTH_SOCK: agent, ...rest }: Environment = { ...plain, ...login, PATH: [...folders].join(':') };
  // A forwarded agent goes with its link. One that the profile names stays.
  return agent && !plain.SSH_AUTH_SOCK ? { ...rest, SSH_AUTH_SOCK: agent } : rest;
}

/** An argument of the errand shell, by which a later link knows it. */
const shellName = (id: string) => `octopus-${id}`;

function installScript(home: Home, env: Environment, id: string): string {
  const put = (from: string, to: string) => {
    const text = fs.readFileSync(path.join(PACKAGE_ROOT, from), 'utf8').trimEnd();
    // By rename, since a shell that is running the old script reads it as it goes. `cat` names a full disk.
    return `text=${quote(text)}; [ "$(cat ${to} 2>/dev/null)" = "$text" ] ||
      { printf '%s\\n' "$text" | cat >${to}.new && chmod 700 ${to}.new && mv ${to}.new ${to}; } || exit`;
  };
  return `export LC_ALL=C; umask 077; root=${quote(home.root)}
    mkdir -p "$root" && cd "$root" || exit
    [ -O "$root" ] && [ ! -L "$root" ] || { echo 'it belongs to another account'; exit 1; }
    chmod 700 . && mkdir -p bin run terminals || exit
    ${put('bin/octo', 'bin/octo')}
    ${put('bin/far.sh', 'far.sh')}
    /bin/sh far.sh relieve run/errands $$ ${quote(shellName(id))} 2>/dev/null
    rm -f run/octopus.sock run/ssh-agent
    agent=\${SSH_AUTH_SOCK:-${quote(env.SSH_AUTH_SOCK ?? '')}}
    [ -z "$agent" ] || ln -s "$agent" run/ssh-agent`;
}

export function diskProblem(name: string, folder: string, error: unknown): LinkProblem {
  if (error instanceof LinkProblem) return error;
  if (/no space|quota/i.test(messageOf(error))) {
    return new LinkProblem(`The disk of ${name} is full.`, `Free some space for ${folder}.`);
  }
  return new LinkProblem(`${folder} on ${name} cannot be written: ${messageOf(error)}.`, 'Check its owner and modes.');
}

export async function findTools(name: string, errands: Errands, env: Environment) {
  const script = `PATH=${quote(env.PATH ?? '')}; echo "$(command -v curl)"; command -v tmux && tmux -V; :`;
  const [curl, tmux, version = ''] = (await errands.run(script)).split('\n');
  const isOld = /^tmux [012]\./.test(version);
  const lacking = [];
  if (!curl)
    lacking.push(new LinkProblem(`${name} has no curl, so octo and alerts do not work there.`, 'Install curl there.'));
  if (!tmux || isOld) {
    const reason = `${name} has ${isOld ? `only ${version}` : 'no tmux'}, so its terminals will not outlive the link.`;
    lacking.push(new LinkProblem(reason, 'Install tmux 3.0 or later there.'));
  }
  return { tmux: (!isOld && tmux) || undefined, lacking };
}

function forwardBridge(name: string, { client }: Connection, home: Home, onCaller: Preparation['onCaller']) {
  client.on('unix connection', (_, accept) => onCaller(accept().on('error', () => {})));
  const refused = new LinkProblem(
    `sshd on ${name} does not forward sockets, so octo and alerts do not work there.`,
    'Its sshd_config needs AllowStreamLocalForwarding yes and AllowTcpForwarding yes, and your key no "restrict".',
  );
  return new Promise<LinkProblem | undefined>((resolve) => {
    client.openssh_forwardInStreamLocal(home.socket, (error) => resolve(error ? refused : undefined));
  });
}

export async function prepare(connection: Connection, sessions: Sessions, wanted: Preparation): Promise<Far> {
  const { name, ended } = sessions;
  const script = `export octo_path="$PATH" PATH="$PATH:/usr/bin:/bin"; exec /bin/sh -s ${quote(shellName(wanted.id))}`;
  const start = (agentForward: boolean) => startScript(sessions, script, { agentForward });
  // A server may refuse the agent.
  const shell = await (connection.config.forwardedAgent ? start(true).catch(() => start(false)) : start(false));
  const errands = new Errands(shell.channel, ended);
  const [env, about] = await Promise.all([
    wanted.env ?? loginVariables(sessions, errands),
    errands.run('uname -n; id -u'),
  ]);
  const [hostname = name, user] = about.split('\n');
  const usual = new Home(path.join(env.HOME ?? '/', '.octopus-remote', wanted.id));
  // sshd would take a colon for the end of a host's name.
  const isFit = Buffer.byteLength(usual.socket) <= LONGEST_SOCKET_PATH && !/[:#]/.test(usual.root);
  const home = isFit ? usual : new Home(`/tmp/octopus-${Number(user)}-${wanted.id}`);
  const installed = errands.run(installScript(home, env, wanted.id)).catch((error: unknown) => {
    throw diskProblem(name, home.root, error);
  });
  const [tools] = await Promise.all([findTools(name, errands, env), installed]);
  const noBridge = await unlessAborted(forwardBridge(name, connection, home, wanted.onCaller), ended);
  const noise = connection.banner + shell.noise;
  const silenceMs = connection.config.aliveMs * (connection.config.aliveCount + 1);
  return {
    client: connection.client,
    silenceMs,
    sessions,
    errands,
    ended,
    env,
    home,
    hostname,
    ...tools,
    noBridge,
    noise,
  };
}
