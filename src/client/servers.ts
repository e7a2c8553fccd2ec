// `servers add` and `servers test` in a terminal: the server's login questions are asked here.
import { QUESTION_MARK } from '../bridge/commands/servers.ts';
import type { Home } from '../core/home.ts';
import type { LoginQuestion } from '../core/machines/ssh/question.ts';
import { callFields, sendCall } from './call.ts';
import { connectOrStart } from './connection.ts';
import { prompt } from './prompt.ts';

async function askHere({ kind, title, lines, label }: LoginQuestion, over: AbortSignal): Promise<string> {
  console.error([title, ...lines].join('\n'));
  const answer = await prompt(kind === 'confirm' ? `${label} (yes/no) ` : `${label}: `, {
    isSecret: kind === 'secret',
    over,
  });
  return kind === 'confirm' && /^y(es)?$/i.test(answer.trim()) ? 'yes' : answer;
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
