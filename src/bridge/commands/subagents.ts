// Looking at runs, and directing them.
import { takesRequests } from '../../core/cards/presence.ts';
import { Failure } from '../../core/failure.ts';
import { asTree, costText, inspection, publicRun, timeText, tokensText } from '../../core/runs/describe.ts';
import type { Run, RunState } from '../../core/runs/run.ts';
import { counted, oneLine, quoted } from '../../core/text.ts';
import { defineCommand, type Context } from '../command.ts';
import { columns } from '../output.ts';
import { card, flag, optional, text, word } from '../params.ts';
import { findRun, runName, show, visibleRuns } from './run-access.ts';

/** Ended runs in the table. `--verbose` and `--json` have them all. */
const ENDED_SHOWN = 30;

const short = (given: string, length: number) => {
  const line = oneLine(given.slice(0, length * 4));
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
};

function table(all: readonly Run[], { runs, call }: Context): string {
  const older = new Set(all.filter(({ result }) => result).slice(0, -ENDED_SHOWN));
  const rows = asTree(all.filter((run) => !older.has(run))).map(({ run, level }) => {
    const { result, usage } = run;
    const waitsFor = runs.waitsFor(run);
    const state = runs.stateOf(run) + (result ? `, ${result.verified ? 'verified' : 'unverified'}` : '');
    const why = waitsFor ?? result?.reason;
    const cells = ['  '.repeat(level) + short(run.name, 24), state, tokensText(usage), costText(usage), timeText(run)];
    return { cells: [String(run.id), ...cells, short(run.task.text, 40)], why: why && short(why, 200) };
  });
  const header = ['RUN', 'NAME', 'STATE', 'TOKENS', 'COST', 'TIME', 'TASK'];
  const [top, ...lines] = columns([header, ...rows.map(({ cells }) => cells)]).split('\n');
  const more = older.size > 0 ? [`${counted(older.size, 'older run')}: ${call.program} subagents list --verbose`] : [];
  return [top, ...rows.flatMap(({ why }, at) => [lines[at], ...(why ? [`     └ ${why}`] : [])]), ...more].join('\n');
}

const list = defineCommand({
  name: 'subagents list',
  summary: "The workspace's runs, as a tree; for a card, its own",
  details:
    'A state is `queued`, `working`, `waiting`, `checking`, `done`, `failed`, `limit` or `killed`. With `--json`: a ' +
    'list of what `inspect` gives.',
  callers: 'anyone',
  options: { verbose: flag('Show each as `inspect` does') },
  run({ verbose }, context) {
    const all = visibleRuns(context);
    const whole = () => asTree(all).map(({ run }) => inspection(run, context));
    const printed = () => (all.length === 0 ? 'No runs.' : verbose ? whole().join('\n\n') : table(all, context));
    return show(context, printed, context.json ? all.map((run) => publicRun(run, context)) : undefined);
  },
});

const steer = defineCommand({
  name: 'subagents steer',
  summary: 'Give a run new instructions, or answer its question',
  details: "A chat's turn is interrupted for it. Any other agent gets it when its turn ends.",
  callers: 'anyone',
  args: { name: runName, words: text('TEXT') },
  async run({ name, words }, context) {
    const { id } = findRun(name, context, 'direct');
    await context.runs.steer(id, words, context.caller);
    return { id };
  },
  print: ({ id }) => `Steered run ${id}.`,
});

const reassign = defineCommand({
  name: 'subagents reassign',
  summary: 'Give a run to another agent, which then gets its result',
  callers: 'user',
  args: { name: runName },
  options: {
    'owner-agent-id': { ...card('A', ['agent', 'shell']), about: "The new owner's name or id" },
    'mission-id': optional(word('M', 200), 'Make it part of this mission too'),
  },
  async run({ name, 'owner-agent-id': owner, 'mission-id': mission }, context) {
    const { id } = findRun(name, context, 'direct');
    if (!takesRequests(owner, context.cards))
      throw new Failure('failed', `${quoted(owner.name)} is a shell, with no conversation to take a result.`);
    await context.runs.reassign(id, owner, mission);
    return publicRun(findRun(String(id), context), context);
  },
  print: ({ id, owner }) => `Run ${id} now belongs to ${quoted(owner ?? '')}.`,
});

const kill = defineCommand({
  name: 'subagents kill',
  summary: 'End a run and its children; the record stays',
  callers: 'anyone',
  args: { name: runName },
  async run({ name }, context) {
    const { runs, caller } = context;
    const { id, result, owner } = findRun(name, context, 'direct');
    if (result) return { id, state: result.status, wasOpen: false };
    const killed = runs.kill(id, `It was killed by ${caller ? quoted(caller.name) : 'the user'}.`);
    // Its owner need not be told what it did itself.
    await Promise.all([killed, caller?.id === owner && runs.ledger.change(id, { mail: 'done' })]);
    return { id, state: 'killed', wasOpen: true };
  },
  print: ({ id, state, wasOpen }) => (wasOpen ? `Killed run ${id}.` : `Run ${id} had already ended: ${state}.`),
});

const inspect = defineCommand({
  name: 'inspect',
  summary: "A run's task, limits, usage and result",
  details:
    'RUN is a number, or a name for the newest run with it. With `--json`: `{id, kind, name, parent, owner, mission, ' +
    'state, waitsFor, verified, reason, task, limits, usage, result: {text, evidence, checks}, …}`.',
  callers: 'anyone',
  args: { name: runName },
  run({ name }, context) {
    const run = findRun(name, context);
    return show(context, () => inspection(run, context), publicRun(run, context));
  },
});

const timeline = defineCommand({
  name: 'timeline',
  summary: 'What happened in a run, in order',
  details: 'With `--json`: `[{at, what}]`.',
  callers: 'anyone',
  args: { name: runName },
  run: ({ name }, context) =>
    findRun(name, context).timeline.map(({ at, what }) => ({ at: new Date(at).toISOString(), what })),
  print: (all) => all.map(({ at, what }) => `${new Date(at).toLocaleString('sv')}  ${what}`).join('\n'),
});

const reliability = defineCommand({
  name: 'reliability:status',
  summary: 'How runs have fared, in every workspace, and what is held up',
  details:
    'With `--json`: `{runs, states, verified, unverified, retries, resumes, waiting: [{id, name, waitsFor}], ' +
    'unsentMessages, problems}`.',
  callers: 'user',
  run(_, { runs, outbox, journal }) {
    const all = runs.all().filter(({ kind }) => kind !== 'group');
    const states: Partial<Record<RunState, number>> = {};
    for (const state of all.map((run) => runs.stateOf(run))) states[state] = (states[state] ?? 0) + 1;
    const sum = (count: (run: Run) => number | boolean) => all.reduce((total, run) => total + Number(count(run)), 0);
    return {
      runs: all.length,
      states,
      verified: sum(({ result }) => result?.verified === true),
      unverified: sum(({ result }) => result?.verified === false),
      retries: sum(({ attempt }) => attempt - 1),
      resumes: sum(({ resumedAt }) => resumedAt.length),
      waiting: all
        .map((run) => ({ id: run.id, name: run.name, waitsFor: runs.waitsFor(run) }))
        .filter(({ waitsFor }) => waitsFor !== undefined),
      unsentMessages: outbox.stuck().length,
      problems: journal.problems,
    };
  },
  print({ runs, states, verified, unverified, retries, resumes, waiting, unsentMessages, problems }) {
    const byState = Object.entries(states).map(([state, count]) => `${count} ${state}`);
    return columns([
      ['Runs', runs > 0 ? `${runs}: ${byState.join(', ')}` : 'none'],
      ['Results', `${verified} verified, ${unverified} unverified`],
      ['Sent back', `${counted(retries, 'time')}, after a failed check`],
      ['Resumed', `${counted(resumes, 'time')}, after a crash`],
      ['Not sent', counted(unsentMessages, 'message')],
      ...waiting.map(({ id, name, waitsFor = '' }) => [
        'Waiting',
        `run ${id}, ${quoted(name)}: ${short(waitsFor, 100)}`,
      ]),
      ...problems.map((problem) => ['Problem', oneLine(problem)]),
    ]);
  },
});

export const subagentCommands = [list, steer, reassign, kill, inspect, timeline, reliability];
