// Giving a result, calling the user, and collecting the results of others.
import { postNotice } from '../../core/alerts/notices.ts';
import { EXIT, Failure } from '../../core/failure.ts';
import { publicRun } from '../../core/runs/describe.ts';
import { merge } from '../../core/runs/merge.ts';
import { quoted } from '../../core/text.ts';
import { defineCommand, Exit } from '../command.ts';
import { flag, many, optional, text, timeout, value } from '../params.ts';
import { awaitRuns, exitCodeFor, findRun, runName, show } from './run-access.ts';

const LONGEST_EVIDENCE = 20_000;
const LONGEST_QUESTION = 10_000;

const proof = value('N=TEXT', (given, where): [string, string] => {
  const [, number, words] = /^([1-9]\d{0,2})=(.*)$/s.exec(given) ?? [];
  if (number && words?.trim() && words.length <= LONGEST_EVIDENCE) return [number, words.trim()];
  throw new Failure(
    'usage',
    `${where} takes a criterion's number and up to ${LONGEST_EVIDENCE} characters that show it, as in 1="42 tests pass".`,
  );
});

const done = defineCommand({
  name: 'done',
  summary: 'Give the result of your task',
  details:
    "Octopus then runs the task's checks. A RESULT of `-` is read from standard input. With no task, it answers the oldest request that you owe; with none of those, " +
    'it tells the user. The MCP tool `task_complete` does the same.',
  callers: 'card',
  args: { result: optional(text('RESULT')) },
  options: {
    evidence: many(proof, { about: 'What shows that criterion N is met (repeatable)' }),
    failed: flag('The task could not be done; RESULT says why'),
  },
  async run({ result = '', evidence: proofs, failed }, { runs, requests, alerts, caller }) {
    if (runs.of(caller.id)?.startedAt) {
      const evidence: Record<string, string> = {};
      for (const [number, given] of proofs) evidence[number] = [evidence[number], given].filter(Boolean).join('\n');
      const { id, task } = await runs.done(caller, { text: result, evidence }, failed);
      const next = !failed && task.checks.length > 0 ? ' Octopus runs its checks once you stop.' : '';
      return { run: id, message: `Run ${id} has your result.${next} End your turn now.` };
    }
    const [owed] = requests.owedBy(caller.id);
    if (!owed) postNotice(alerts, caller.id, { color: failed ? 'amber' : 'green', text: result }, 0);
    else await (failed ? requests.end(owed, 'failed', result) : requests.reply(caller, owed.id, result));
    return { run: null, message: `${owed ? quoted(owed.fromName) : 'The user'} has your result.` };
  },
  print: ({ message }) => message,
});

const escalate = defineCommand({
  name: 'escalate',
  summary: 'Ask the user a question that you cannot go on without',
  details:
    'Your run is shown as waiting, and the end of your turn does not end it. The user answers in your card or with ' +
    '`subagents steer`. The MCP tool `escalate_question` does the same.',
  callers: 'card',
  args: { question: text('QUESTION') },
  async run({ question }, { runs, alerts, caller, home }) {
    if (question.length > LONGEST_QUESTION)
      throw new Failure('usage', `QUESTION can have at most ${LONGEST_QUESTION} characters.`);
    const run = runs.of(caller.id);
    if (home.isTemporary) {
      if (run) await runs.ledger.change(run.id, {}, `Nobody was there for its question: ${question}`);
      throw new Failure('refused', 'Nobody is there to ask. Decide it yourself, or give up with "octo done --failed".');
    }
    if (!run?.startedAt || run.claim)
      postNotice(alerts, caller.id, { color: 'amber', reason: 'Asked', text: question }, 0);
    else await runs.ledger.change(run.id, { question, askedAt: Date.now() }, `It asked the user: ${question}`);
    return { run: run?.id ?? null };
  },
  print: () => 'The user has been called. End your turn: the answer will come as a message.',
});

const gather = defineCommand({
  name: 'gather',
  summary: 'Wait for runs, and merge their results',
  details:
    'Results are sorted by task, and those that are alike are given once, so the same results give the same bytes. The ' +
    'exit code is that of `spawn`, for the worst of them. With `--json`: `{ok, verified, results: [{task, definition, ' +
    'count, status, verified, reason, text, evidence}]}`.',
  callers: 'anyone',
  args: { names: many(runName, { atLeast: 1 }) },
  options: { timeout },
  async run({ names, timeout }, context) {
    const wanted = names.map((name) => findRun(name, context));
    const { runs, caller } = context;
    const own = runs.ledger.lineOf(runs.of(caller?.id ?? '')).find(({ id }) => wanted.some((run) => run.id === id));
    if (own) throw new Failure('usage', `Run ${own.id} cannot end before you do, so you cannot wait for it.`);
    const waited = await awaitRuns(wanted, timeout, context);
    if (!Array.isArray(waited))
      return new Exit(EXIT.timeout, waited.message, { open: waited.open.map((run) => publicRun(run, context)) });
    const { text, data } = merge(waited);
    return show(context, () => text, data, exitCodeFor(waited));
  },
});

export const resultCommands = [done, escalate, gather];
