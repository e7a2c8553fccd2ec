// A process whose pipes outlive a dropped link: they pass through a raw terminal that the machine keeps.
import { EventEmitter } from 'node:events';
import { PassThrough, Writable } from 'node:stream';
import { Emitter, until } from '../events.ts';
import { isOnline } from './link.ts';
import type { Child, ChildEvents, Launch, Machine } from './machine.ts';

const SIZE = { cols: 200, rows: 10 };
const READY = '\0';
const PIECE_BYTES = 64 * 1024;

/** The program reads a pipe, as it expects to. What is written before the terminal is raw would be echoed and cut. */
const SCRIPT = `stty raw -echo && fifo=$(mktemp -u) && mkfifo -m 600 "$fifo" || exit
printf '\\000'
exec 3<&0
cat <&3 >"$fifo" &
exec <"$fifo" 3<&-
rm "$fifo"
exec "$0" "$@"`;

/** Its standard error comes with its output. What is written to it during a cut waits. */
export function spawnHeld(machine: Machine, launch: Launch, key: string): Child {
  const args = ['-c', SCRIPT, launch.file, ...launch.args];
  const pty = machine.openPty({ ...launch, file: '/bin/sh', args }, SIZE, key);
  const [stdout, stderr, changed] = [new PassThrough(), new PassThrough(), new Emitter()];
  let [isRaw, hasEnded] = [false, false];

  async function send(bytes: Buffer): Promise<void> {
    for (let at = 0; at < bytes.length && !hasEnded;) {
      await until([changed, machine.linkChanged], () => hasEnded || (isRaw && isOnline(machine)), {});
      // A link that has gone silent would swallow it, so it goes only just after an answer from there.
      const isHeard = await pty.foreground().then(Boolean, () => isOnline(machine));
      if (isHeard && pty.write(bytes.subarray(at, at + PIECE_BYTES))) at += PIECE_BYTES;
    }
  }

  const stdin = new Writable({ write: (bytes: Buffer, _, done) => void send(bytes).then(() => done()) });
  const child: Child = Object.assign(new EventEmitter<ChildEvents>(), { stdin, stdout, stderr, end: () => pty.kill() });
  pty.output.on((text) => {
    stdout.write(isRaw ? text : text.replace(READY, ''));
    if (!isRaw && (isRaw = text.includes(READY))) changed.emit();
  });
  pty.exited.on((code) => {
    hasEnded = true;
    changed.emit();
    stdout.on('end', () => child.emit('close', code, null)).end();
    stderr.end();
    child.emit('exit', code, null);
  });
  return child;
}
