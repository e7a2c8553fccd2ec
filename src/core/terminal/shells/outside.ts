import { exitCodeOfSignal, Failure, messageOf, UnknownOutcome } from '../../failure.ts';
import { isOnline } from '../../machines/link.ts';
import type { Environment, Machine } from '../../machines/machine.ts';
import { dialectOf, shellName } from './detect.ts';
import { EscapeSplitter } from './escapes.ts';
import { markFields, markFormat, randomKey } from './marks.ts';
import { PlainText } from './plain-text.ts';
import { keepOnPath, quote } from './quoting.ts';

export interface OutsideRun {
  readonly command: string;
  readonly dir: string;
  readonly env: Environment;
  /** Ends the command and all that it started; the exit code is then 130. */
  readonly signal: AbortSignal;
  onOutput(text: string): void;
}

const INTERRUPTED = 130;

/** How `sh` starts the login shell `$0`. The command comes on descriptor 3, since an argument holds only 128 KB. */
function loginLine(program: string, env: Environment): string {
  const dialect = dialectOf(program);
  // csh refuses `-l` beside any other flag.
  if (!dialect) return `"$0" ${shellName(program).endsWith('csh') ? '' : '-l'} -c "$(cat <&3)"`;
  const [bin] = (env.PATH ?? '').split(':');
  const evaluate =
    dialect === 'fish' ? 'eval (command cat <&3 | string collect)' : '\\eval "$(\\command cat <&3)" 3<&-';
  return `"$0" -l -c ${quote('posix', `${bin ? keepOnPath(dialect, bin) : ''}\n${evaluate}`)}`;
}

/** Runs a command in a new login shell with no input and no terminal, and gives its exit code. */
export function runOutside(machine: Machine, run: OutsideRun): Promise<number> {
  const { command, dir, env, signal } = run;
  if (signal.aborted) return Promise.resolve(INTERRUPTED);
  const program = env.SHELL || '/bin/sh';
  const key = randomKey();
  // The mark tells the end, since a background child may hold the pipe for ever. `cat` makes it a true pipe: Node
  // hands out sockets, on which `>/dev/stderr` fails.
  const script = `{ ${loginLine(program, env)} </dev/null; printf '${markFormat(key, '%s')}' $?; }`;
  const args = ['-c', `exec 3<&0; ${script} 2>&1 | cat`, program];
  const child = machine.spawn({ file: '/bin/sh', args, dir, env });

  return new Promise((resolve, reject) => {
    const splitter = new EscapeSplitter();
    const output = new PlainText((text) => run.onOutput(text));
    const finish = (outcome: number | Promise<number>) => {
      signal.removeEventListener('abort', abort);
      child.off('close', onClose);
      child.stdout.off('data', onData);
      // What a background child prints is still read, so that it neither blocks nor dies.
      for (const stream of [child.stdout, child.stderr]) stream.resume();
      output.end();
      resolve(outcome);
    };
    const abort = () => finish(child.end().then(() => INTERRUPTED));
    const onClose = (code: number | null, name: NodeJS.Signals | null) =>
      finish(name ? exitCodeOfSignal(name) : code || 1);
    const onData = (chunk: string) => {
      for (const token of splitter.split(chunk)) {
        const fields = !token.isText && markFields(token.value, key);
        if (fields) return finish(Number(fields[0]));
        output.add(token);
      }
      output.flush();
    };
    signal.addEventListener('abort', abort);
    child.on('close', onClose).on('error', (error) => {
      if (!isOnline(machine)) reject(new UnknownOutcome('the link dropped, which ends a command that runs outside'));
      reject(
        new Failure('failed', `Cannot start a shell in ${dir} (${messageOf(error)}). Check that the folder exists.`),
      );
    });
    child.stdout.setEncoding('utf8').on('data', onData);
    child.stderr.resume();
    // A shell that ends before it has read the command says why in its output.
    child.stdin.on('error', () => {}).end(command);
  });
}
