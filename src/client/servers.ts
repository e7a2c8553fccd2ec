// `servers add` and `servers test` in a terminal: the server's login questions are asked here.
import readline from 'node:readline';
import { Writable } from 'node:stream';
import { QUESTION_MARK } from '../bridge/commands/servers.ts';
import type { Home } from '../core/home.ts';
import type { LoginQuestion } from '../core/machines/ssh/question.ts';
import { callFields, sendCall } from './call.ts';
import { connectOrStart } from './connection.ts';

function askHere({ kind, title, lines, label }: LoginQuestion, over: AbortSignal): Promise<string> {
  let isHidden = false;
  const output = new Writable({ write: (text: Buffer, _, done) => (isHidden || process.stderr.write(text), done()) });
  const terminal = readline.createInterface({
    input: process.stdin,
    output,
    terminal: true,
    historySize: 0,
    signal: over,
  });
  console.error([title, ...lines].join('\n'));
  return new Promise((resolve) => {
    const leave = () => {
      console.error();
      if (!over.aborted) process.exit(130);
    };
    terminal.on('close', leave).question(kind === 'confirm' ? `${label} (yes/no) ` : `${label}: `, (answer) => {
      terminal.off('close', leave).close();
      if (isHidden) console.error();
      resolve(kind === 'confirm' && /^y(es)?$/i.test(answer.trim()) ? 'yes' : answer);
    });
    isHidden = kind === 'secret';
  });
}

export async function logInHere(home: Home, args: readonly string[]): Promise<number> {
  const open = () => connectOrStart(home);
  const over = new AbortController();
  async function relay(question: LoginQuestion & { id: string }): Promise<void> {
    const stdin = Buffer.from(await askHere(question, over.signal));
    await sendCall(open, { ...callFields(home, 'octopus', ['servers', 'answer', question.id]), stdin });
  }
  const at = args.indexOf('servers') + 2;
  let unfinished = Buffer.alloc(0);
  const code = await sendCall(
    open,
    callFields(home, 'octopus', args.toSpliced(at, 0, '--questions')),
    (stream, data) => {
      if (stream === 'stdout') return void process.stdout.write(data);
      unfinished = Buffer.concat([unfinished, data]);
      for (let end; (end = unfinished.indexOf('\n') + 1) > 0; unfinished = unfinished.subarray(end)) {
        const line = unfinished.toString('utf8', 0, end);
        if (!line.startsWith(QUESTION_MARK)) process.stderr.write(line);
        else relay(JSON.parse(line.slice(1)) as Parameters<typeof relay>[0]).catch(() => {});
      }
    },
  );
  over.abort();
  return code;
}
