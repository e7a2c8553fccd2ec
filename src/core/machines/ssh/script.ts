// Running sh on a server. Its login shell may be any, so it gets only a fixed command; the script follows on standard
// input, where no other account can read it.
import type { Readable } from 'node:stream';
import type { ClientChannel, ExecOptions } from 'ssh2';
import type { Launch } from '../machine.ts';
import { unlessAborted } from './dial.ts';
import { lastWords, LinkProblem } from './problem.ts';
import type { Sessions } from './sessions.ts';

/** Means the same to sh, fish and csh. `read` takes one line and not a byte more. */
export const READ_A_SCRIPT = `exec /bin/sh -c 'IFS= read -r octo_script; eval "$octo_script"'`;
const DEFINE_NEW_LINE = `octo_nl=$(printf '\\n.'); octo_nl=\${octo_nl%.}`;
/** Printed before a program starts, to tell its output from that of the user's rc files. */
export const ANNOUNCE = `printf '\\001octopus %s\\002' $$`;
const ANNOUNCEMENT = /\x01octopus (\d+)\x02/;
const START_MS = 30_000;

/** Always quoted, so that it is never a keyword or an assignment. */
export const quote = (word: string): string => `'${word.replaceAll('\0', '').replaceAll("'", `'\\''`)}'`;

/** What `READ_A_SCRIPT` is to read. The rest of the input is then the script's. */
export const asInputLine = (script: string): string =>
  `${DEFINE_NEW_LINE}; eval ${quote(script).replaceAll('\n', `'"$octo_nl"'`)}\n`;

/** Becomes the program. Variables are set by the shell itself, so that no value is ever on a command line. */
export function launchScript({ file, args, dir, env }: Launch): string {
  const variables = Object.entries(env).filter(([name]) => /^[a-z_]\w*$/i.test(name));
  // `command` keeps a read-only name, such as bash's UID, from ending the script.
  const exports = variables.map(([name, value]) => `command export ${name}=${quote(value)} 2>/dev/null`);
  const enter = `cd ${quote(dir.startsWith('/') ? dir : `./${dir}`)} || exit 126`;
  return [...exports, enter, 'unset OLDPWD', `exec ${[file, ...args].map(quote).join(' ')}`].join('\n');
}

/** ssh2 takes `agentForward`, though its types do not say so. */
type Options = ExecOptions & { agentForward?: boolean };

export interface Started {
  /** Paused, at the first byte of the script's own output. */
  readonly channel: ClientChannel;
  /** It leads a session of its own. */
  readonly pid: number;
  /** What the login shell printed first. */
  readonly noise: string;
  /** After the last output has been read. */
  readonly closed: Promise<void>;
  /** The exit code, or 128 plus the signal; nothing if the channel closed without one. */
  readonly exitCode: () => number | undefined;
}

const SIGNALS: Record<string, number> = {
  HUP: 1,
  INT: 2,
  QUIT: 3,
  ILL: 4,
  ABRT: 6,
  FPE: 8,
  KILL: 9,
  SEGV: 11,
  PIPE: 13,
  ALRM: 14,
  TERM: 15,
};

function skipNoise(stream: Readable): Promise<{ pid?: number; noise: string }> {
  return new Promise((resolve) => {
    let seen = '';
    const take = (chunk: Buffer) => {
      seen = seen.slice(-4096) + chunk.toString('latin1');
      const found = ANNOUNCEMENT.exec(seen);
      if (!found) return;
      stream.pause().off('data', take);
      stream.unshift(Buffer.from(seen.slice(found.index + found[0].length), 'latin1'));
      resolve({ pid: Number(found[1]), noise: Buffer.from(seen.slice(0, found.index), 'latin1').toString() });
    };
    stream.on('data', take).once('end', () => resolve({ noise: seen }));
  });
}

/** `command` must announce itself: on a pty once, and otherwise on both streams. */
export async function startCommand(
  sessions: Sessions,
  command: string,
  options: Options,
  input = '',
): Promise<Started> {
  let code: number | undefined;
  const channel = await sessions.open<ClientChannel>((client, done) =>
    client.exec(command, options, (error, opened: ClientChannel | undefined) => {
      // At once: a quick program's exit may come in the same packet.
      opened?.on(
        'exit',
        (status: number | null, signal?: string) => (code = status ?? 128 + (SIGNALS[signal?.slice(3) ?? ''] ?? 9)),
      );
      opened?.on('error', () => {});
      done(error, opened as ClientChannel);
    }),
  );
  const closed = new Promise<void>((resolve) => channel.once('close', resolve));
  if (input) channel.write(input);
  const timer = setTimeout(() => channel.close(), START_MS);
  const streams = Promise.all([skipNoise(channel), options.pty ? undefined : skipNoise(channel.stderr)]);
  const [{ pid, noise: out }, errors] = await unlessAborted(streams, sessions.ended).finally(() => clearTimeout(timer));
  const noise = out + (errors?.noise ?? '');
  if (pid !== undefined) return { channel, pid, noise, closed, exitCode: () => code };
  sessions.ended.throwIfAborted();
  throw new LinkProblem(
    `The login shell on ${sessions.name} did not run a command${noise.trim() ? `: ${lastWords(noise)}` : ''}.`,
    'The account needs a shell and /bin/sh, and its rc files must not wait for input or start another shell.',
    true,
  );
}

/** If `condition` fails, the script is not run and the pid is 0. */
export function startScript(
  sessions: Sessions,
  script: string,
  options: Options = {},
  condition = ':',
): Promise<Started> {
  const announce = (how: string) => `${how}; ${how} >&2`;
  const whole = `${condition} || { ${announce(ANNOUNCE.replace('$$', '0'))}; exit 127; }\n${announce(ANNOUNCE)}\n${script}`;
  return startCommand(sessions, READ_A_SCRIPT, options, asInputLine(whole));
}
