// The wizard of `octopus agents create`: questions for what the flags left out, over the same command.
import readline from 'node:readline';
import { columns } from '../bridge/output.ts';
import { parse } from '../bridge/parse.ts';
import { HOW_TO_CHOOSE, type ToolRow } from '../core/definitions/tool-table.ts';
import { EXIT, Failure, messageOf } from '../core/failure.ts';
import type { Home } from '../core/home.ts';
import { TABLE } from '../table.ts';
import { callFields, sendCall } from './call.ts';
import { connectOrStart } from './connection.ts';

const TYPES = ['standard', 'deep_research'];
const CALLED_OFF = 'Nothing was saved.';

/** Undefined if the line is not one for the wizard. */
export async function createAgent(home: Home, args: readonly string[]): Promise<number | undefined> {
  const { command, words } = parse(TABLE, args, 'octopus');
  if (command.name !== 'agents create' || words.yes || words.json || words.preview) return undefined;
  const { name: named, ...flags } = words;
  const given = new Map(Object.entries(flags).map(([flag, [value = '']]) => [flag, value]));

  async function call<Result>(verb: string, options: Iterable<readonly [string, string]>, ...rest: string[]) {
    const line = [
      '--json',
      'agents',
      verb,
      ...[...options].map(([flag, value]) => `--${flag}${value && '='}${value}`),
      ...rest,
    ];
    const said = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
    const code = await sendCall(
      () => connectOrStart(home),
      callFields(home, 'octopus', line),
      (to, data) => said[to].push(data),
    );
    const complaint = Buffer.concat(said.stderr)
      .toString()
      .replace(/^octopus: /, '')
      .trim();
    if (code !== 0) throw new Failure(code === EXIT.usage ? 'usage' : 'failed', complaint);
    return JSON.parse(Buffer.concat(said.stdout).toString()) as Result;
  }
  const check = (flag: string, value: string) =>
    call('options', [[flag, value], ...[...given].filter(([one]) => one === 'workspace')]);

  const terminal = readline.createInterface({ input: process.stdin, output: process.stdout });
  terminal.on('SIGINT', () => (console.log(`\n${CALLED_OFF}`), process.exit(130)));
  const lines = terminal[Symbol.asyncIterator]();
  async function ask(question: string, fallback = ''): Promise<string> {
    terminal.setPrompt(`${question}${fallback && ` [${fallback}]`}: `);
    terminal.prompt();
    const next = await lines.next();
    if (next.done) throw new Failure('failed', CALLED_OFF);
    return next.value.trim() || fallback || ask(question);
  }
  async function checked(flag: string, first: string | undefined, question: string, fallback?: string) {
    for (let answer = first ?? (await ask(question, fallback)); ; answer = await ask(question, fallback)) {
      try {
        return await check(flag, answer).then(() => answer);
      } catch (error) {
        if (!(error instanceof Failure) || error.kind !== 'usage') throw error;
        console.log(error.message);
      }
    }
  }

  try {
    const name = await checked('name', named?.[0], 'Name (lower case and hyphens)');
    given.set('description', await checked('description', given.get('description'), 'Description (when to use it)'));
    if (!given.has('type'))
      console.log('\n  1  standard\n  2  deep_research  adds a lasting folder, a to-do list, compaction and helpers');
    while (!given.has('type')) {
      const answer = (await ask('Type', '1')).toLowerCase();
      const type = TYPES.find((one, at) => answer === one || answer === String(at + 1));
      if (type) given.set('type', type);
    }
    if (!given.has('tools')) {
      const { table, problems } = (await check('table', '')) as { table: ToolRow[]; problems: string[] };
      const rows = table.map((row, at) => [String(at + 1).padStart(2), row.name, row.source, row.about]);
      console.log(['', columns(rows, ' '), ...problems, HOW_TO_CHOOSE].join('\n'));
    }
    given.set('tools', await checked('tools', given.get('tools'), 'Tools', 'all'));
    if (!given.has('purpose') && !given.has('prompt'))
      given.set('purpose', await ask('\nPurpose (what it should do, and how)'));

    for (;;) {
      if (!given.has('prompt')) console.log('Drafting the prompt…');
      const draft = await call<{ path: string; text: string; prompt: string }>(
        'create',
        given,
        '--preview',
        '--',
        name,
      ).catch((error: unknown) => {
        if (error instanceof Failure && error.kind === 'usage') throw error;
        console.log(messageOf(error));
      });
      if (draft) console.log(`\n${draft.path}\n\n${draft.text}`);
      const question = `${draft ? 'Save it (y), draft' : 'Draft'} again (r), use the purpose as its prompt (p), or quit (n)`;
      const choices = draft ? 'yrpn' : 'rpn';
      let answer = '?';
      while (!choices.includes(answer)) answer = (await ask(question, choices[0])).charAt(0).toLowerCase();
      if (answer === 'n') throw new Failure('failed', CALLED_OFF);
      if (answer === 'r') given.delete('prompt');
      else if (answer === 'p') given.set('prompt', given.get('purpose') ?? given.get('description')!);
      else if (draft) {
        await call('create', given.set('prompt', draft.prompt), '--', name);
        console.log(command.print?.({ name, path: draft.path, saved: true }));
        return 0;
      }
    }
  } finally {
    terminal.close();
  }
}
