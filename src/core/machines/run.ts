import type { Launch, Machine } from './machine.ts';

const KEPT_OUTPUT = 256 * 1024;

/** Gives a program `input`, and resolves with the end of what it printed. If the signal aborts, it and its children are ended. */
export function runToEnd(machine: Machine, launch: Launch, input: string, signal: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const child = machine.spawn(launch);
    let printed = '';
    child.stdout.setEncoding('utf8').on('data', (text: string) => (printed = (printed + text).slice(-KEPT_OUTPUT)));
    child.stderr.resume();
    const abort = () => {
      void child.end();
      reject(signal.reason as Error);
    };
    signal.addEventListener('abort', abort);
    child.on('error', reject).on('close', (code, killer) => {
      signal.removeEventListener('abort', abort);
      if (code === 0) resolve(printed);
      else reject(new Error(`it ended with ${code === null ? killer : `exit code ${code}`}`));
    });
    // It need not read its input.
    child.stdin.on('error', () => {}).end(input);
  });
}
