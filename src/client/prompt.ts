import readline from 'node:readline';
import { Writable } from 'node:stream';

/** Asks for one line in this terminal. Ctrl+C and Ctrl+D end the process, unless the question is `over`. */
export function prompt(label: string, { isSecret, over }: { isSecret?: boolean; over?: AbortSignal }): Promise<string> {
  let isHidden = false;
  const output = new Writable({ write: (text: Buffer, _, done) => (isHidden || process.stderr.write(text), done()) });
  const terminal = readline.createInterface({
    input: process.stdin,
    output,
    terminal: true,
    historySize: 0,
    signal: over,
  });
  return new Promise((resolve) => {
    const leave = () => {
      console.error();
      if (!over?.aborted) process.exit(130);
    };
    terminal.on('close', leave).question(label, (answer) => {
      terminal.off('close', leave).close();
      if (isHidden) console.error();
      resolve(answer);
    });
    isHidden = !!isSecret;
  });
}
