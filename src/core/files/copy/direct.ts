// From server to server by their own ssh, when one of them can log in to the other as it stands.
import { LOCAL, type Launch, type Machine } from '../../machines/machine.ts';
import type { Machines } from '../../machines/machines.ts';
import { asInputLine, READ_A_SCRIPT } from '../../machines/ssh/script.ts';
import { shellWord as word } from '../../text.ts';
import { capture } from '../capture.ts';
import { piped } from './scripts.ts';

const PROBE_MS = 4000;
/** A firewall makes each try slow, and a server may ban one that keeps failing to log in. */
const RETRY_AFTER_MS = 10 * 60_000;
/** Tells a script's output from what the rc files print before it. */
const MARK = 'octopus-copy-begins';

const OPTIONS = [
  'BatchMode=yes',
  'StrictHostKeyChecking=yes',
  'UpdateHostKeys=no',
  'ForwardAgent=no',
  'ClearAllForwardings=yes',
  'ControlMaster=no',
  'PermitLocalCommand=no',
  'RemoteCommand=none',
  'ServerAliveInterval=10',
  'LogLevel=ERROR',
].map((option) => `-o ${option}`);

/** `runner` logs in to `other`, naming it to ssh with these words. */
export interface Hop {
  readonly runner: Machine;
  readonly other: Machine;
  readonly words: readonly string[];
}

export const shellOn = ({ env }: Machine, script: string): Launch => ({
  file: '/bin/sh',
  args: ['-c', script],
  dir: '/',
  env,
});

/** The agent here may be the user's own, forwarded. A jump host's ssh gets no options, and must not ask either. */
const sshBy = ({ words }: Hop) => `unset SSH_AUTH_SOCK DISPLAY; export SSH_ASKPASS_REQUIRE=never
  exec ssh \${OCTOPUS_SSH_CONFIG:+-F "$OCTOPUS_SSH_CONFIG"} -Tx ${OPTIONS.join(' ')} ${[...words, READ_A_SCRIPT].map(word).join(' ')}`;

const telling = (script: string) => `printf %s ${word(asInputLine(script))}`;

export const pushing = (hop: Hop, send: string, receive: string): string =>
  piped(`${telling(receive)}\n${send}`, `(${sshBy(hop)}) >/dev/null`);

export const pulling = (hop: Hop, send: string, receive: string): string =>
  piped(
    `${telling(`printf '\\n${MARK}\\n'\n${send}`)} | (${sshBy(hop)})`,
    `until [ "$line" = ${MARK} ]; do IFS= read -r line || exit; done\n${receive}`,
  );

/** A name may mean another host there, or another account. */
async function probe(hop: Hop, signal: AbortSignal): Promise<Hop> {
  const { home, hostname, env } = hop.other;
  const isSame = `[ -O ${word(home.root)} ] && [ "$HOME" = ${word(env.HOME ?? '')} ] && [ "$(uname -n)" = ${word(hostname)} ]`;
  const launch = shellOn(hop.runner, `${telling(`${isSame} && echo ${MARK}`)} | (${sshBy(hop)})`);
  const { output } = await capture(hop.runner, launch, { mostBytes: 65_536, timeoutMs: PROBE_MS, signal, name: 'ssh' });
  if (!output.includes(MARK)) throw new Error('It leads elsewhere, or nowhere.');
  return hop;
}

const failedAt = new WeakMap<Machine, Map<Machine, number>>();

/** Each server tries the other by its name, which its own ssh config may know, and by the address that Octopus uses. */
export async function findHop(
  a: Machine,
  b: Machine,
  machines: Machines,
  signal: AbortSignal,
): Promise<Hop | undefined> {
  if (a.name === LOCAL || b.name === LOCAL) return undefined;
  const failures = failedAt.get(a) ?? new Map<Machine, number>();
  if (Date.now() - (failures.get(b) ?? 0) < RETRY_AFTER_MS) return undefined;
  const done = new AbortController();
  const until = AbortSignal.any([signal, done.signal]);
  const tries = (runner: Machine, other: Machine) => [
    probe({ runner, other, words: ['--', other.name] }, until),
    machines
      .addressOf(other.name)
      .then(({ user, port, host }) =>
        probe({ runner, other, words: ['-l', user, '-p', String(port), '--', host] }, until),
      ),
  ];
  const hop = await Promise.any([...tries(a, b), ...tries(b, a)]).catch(() => undefined);
  done.abort();
  signal.throwIfAborted();
  if (!hop) failedAt.set(a, failures.set(b, Date.now()));
  return hop;
}
