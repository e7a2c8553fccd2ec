// The report in Markdown. Whatever an agent or a check said stands in a code block that it cannot close.
import { oneLine } from '../../text.ts';
import { remedyFor } from '../approver.ts';
import { tallyOf, verdictOf, type TaskOutcome } from '../progress.ts';
import { explanationOf, type Report } from './report.ts';

// GitHub drops a step's summary of more than 1 MiB. These keep it below that at three bytes a character.
const MOST_ROWS = 200;
const MOST_DETAILS = 25;
const LONGEST_BLOCK = 4000;
const LONGEST_MAP = 20_000;

const inline = (name: string): string => oneLine(name).replace(/[!-,/:-@[-`{-~]/g, '\\$&');

function fenced(text: string, language = 'text'): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  return `${'`'.repeat(longest + 1)}${language}\n${text.trimEnd()}\n${'`'.repeat(longest + 1)}`;
}

/** A test's output has its verdict at the end. */
const block = (text: string): string =>
  fenced(
    text.length > LONGEST_BLOCK ? `${text.slice(0, LONGEST_BLOCK / 2)}\n…\n${text.slice(-LONGEST_BLOCK / 2)}` : text,
  );

const rank = ({ status, verified }: TaskOutcome) =>
  status === 'failed' ? 0 : status === 'skipped' ? 1 : 2 + Number(verified);
const MARKS = ['❌', '⏭️', '⚠️', '✅'];

/** Where not all fit, the worst are shown. */
function shown(tasks: readonly TaskOutcome[], most: number): readonly TaskOutcome[] {
  return tasks.length > most ? tasks.toSorted((a, b) => rank(a) - rank(b)).slice(0, most) : tasks;
}

function table(tasks: readonly TaskOutcome[]): string {
  const rows = shown(tasks, MOST_ROWS).map((task) => [
    inline(task.id),
    inline(task.card),
    `${MARKS[rank(task)]} ${verdictOf(task)}`,
    task.status === 'skipped' ? '' : `${task.seconds.toFixed(1)} s`,
  ]);
  const lines = [['Task', 'Card', 'Outcome', 'Time'], ['---', '---', '---', '--:'], ...rows];
  const rest = tasks.length > MOST_ROWS ? `\n\nThe other ${tasks.length - MOST_ROWS} are in \`report.json\`.` : '';
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n') + rest;
}

function details(task: TaskOutcome): string[] {
  const why = explanationOf({ ...task, refused: [] });
  return [
    `### ${inline(task.id)}: ${verdictOf(task)}`,
    ...(why ? [block(why)] : []),
    ...(task.result ? [`${inline(task.card)} said:`, block(task.result)] : []),
  ];
}

export function summaryOf(report: Report, mermaid: string | undefined): string {
  const { ok, team, tasks, reason, seconds, usage, refused, withheld, problems, files } = report;
  const cost = usage.costUsd === null ? 'unknown' : `$${usage.costUsd.toFixed(2)}`;
  const section = (title: string, lines: readonly string[]) =>
    lines.length > 0 ? [`### ${title}`, block(lines.join('\n'))] : [];
  const parts = [
    `## ${ok ? '✅' : '❌'} ${inline(team)} ${ok ? 'passed' : 'failed'}`,
    `${tallyOf(tasks)}. Time: ${seconds.toFixed(1)} s. Tokens: ${usage.tokens ?? 'unknown'}. Cost: ${cost}.`,
    ...(reason ? [block(reason)] : []),
    table(tasks),
    ...shown(
      tasks.filter(({ status }) => status !== 'skipped'),
      MOST_DETAILS,
    ).flatMap(details),
    ...section(
      'Refused',
      refused.map((refusal) => `${refusal.action}\n  ${remedyFor(refusal)}`),
    ),
    ...section('Patches', [
      ...files.filter((file) => file.startsWith('patches/')),
      ...withheld.map(
        ({ card, variables }) => `${card}: withheld, since it holds the value of ${variables.join(', ')}`,
      ),
    ]),
    ...section('Problems', problems),
    ...(mermaid && mermaid.length <= LONGEST_MAP ? ['### Map', fenced(mermaid, 'mermaid')] : []),
  ];
  return `${parts.join('\n\n')}\n`;
}
