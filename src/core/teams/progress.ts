// What is told of a team's tasks while they run, and after.
import { counted, oneLine, quoted } from '../text.ts';
import { remedyFor, type Refusal } from './approver.ts';

export interface TaskOutcome {
  readonly id: string;
  readonly card: string;
  readonly status: 'passed' | 'failed' | 'skipped';
  readonly verified: boolean;
  /** Why it is not verified. */
  readonly reason?: string;
  /** The agent's own words, which prove nothing. */
  readonly result: string;
  /** By a criterion's number. */
  readonly evidence: Readonly<Record<string, string>>;
  /** Those of its last attempt. */
  readonly checks: readonly { readonly command: string; readonly exitCode: number | null; readonly output: string }[];
  readonly attempts: number;
  readonly seconds: number;
  readonly usage: Spent;
  readonly refused: readonly Refusal[];
}

/** Null is unknown. */
export interface Spent {
  readonly tokens: number | null;
  readonly costUsd: number | null;
}

export type TeamEvent =
  | { readonly type: 'started'; readonly run: string; readonly team: string; readonly tasks: number }
  | { readonly type: 'task-started'; readonly task: string; readonly card: string }
  | { readonly type: 'task-note'; readonly task: string; readonly text: string }
  | ({ readonly type: 'task-ended'; readonly task: string } & Pick<
      TaskOutcome,
      'status' | 'verified' | 'reason' | 'seconds'
    >)
  | ({ readonly type: 'refused' } & Refusal)
  | { readonly type: 'problem'; readonly text: string }
  | {
      readonly type: 'finished';
      readonly ok: boolean;
      readonly exitCode: number;
      readonly tally: string;
      readonly report: string;
    };

const LONGEST_TEXT = 1000;

const brief = (text: string) => oneLine(text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text);

export const verdictOf = ({ status, verified }: Pick<TaskOutcome, 'status' | 'verified'>): string =>
  status === 'skipped' ? status : `${status}, ${verified ? 'verified' : 'unverified'}`;

export function tallyOf(tasks: readonly TaskOutcome[]): string {
  const count = (fits: (task: TaskOutcome) => boolean) => tasks.filter(fits).length;
  const parts = Object.entries({
    verified: count(({ verified }) => verified),
    'passed unverified': count(({ status, verified }) => status === 'passed' && !verified),
    failed: count(({ status }) => status === 'failed'),
    skipped: count(({ status }) => status === 'skipped'),
  }).flatMap(([what, number]) => (number > 0 ? `${number} ${what}` : []));
  return `${counted(tasks.length, 'task')}: ${parts.join(', ')}`;
}

function wordsOf(event: TeamEvent): string {
  switch (event.type) {
    case 'started':
      return `${brief(event.team)}: ${counted(event.tasks, 'task')}. To look in: octopus attach --run ${event.run}`;
    case 'task-started':
      return `${event.task}: given to ${quoted(event.card)}`;
    case 'task-note':
      return `${event.task}: ${brief(event.text)}`;
    case 'task-ended': {
      const time = event.status === 'skipped' ? '' : ` (${event.seconds.toFixed(1)} s)`;
      return `${event.task}: ${verdictOf(event)}${time}${event.reason ? `: ${brief(event.reason)}` : ''}`;
    }
    case 'refused':
      return `${quoted(event.card)} was refused: ${brief(event.action)}. ${remedyFor(event)}`;
    case 'problem':
      return `Problem: ${brief(event.text)}`;
    case 'finished':
      return `${event.ok ? 'Passed' : 'Failed'}. ${event.tally}. Report: ${event.report}`;
  }
}

// CI services obey a line that starts with "::", and "##[" or "##vso[" anywhere in one.
const RUNNER_COMMAND = /##(?=(?:vso)?\[)/gi;

export const logLine = (event: TeamEvent): string =>
  `${new Date().toTimeString().slice(0, 8)} ${wordsOf(event).replaceAll('\n', ' ').replace(RUNNER_COMMAND, '## ')}`;

export const jsonLine = (event: TeamEvent): string =>
  JSON.stringify({ at: new Date().toISOString(), ...event }).replace(RUNNER_COMMAND, '#\\u0023');
