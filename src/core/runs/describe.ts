// Runs as people and scripts read them.
import type { Canvas } from '../canvas/canvas.ts';
import { counted, oneLine, quoted } from '../text.ts';
import { dollars, limitText } from './limits.ts';
import { checkLine, resultText } from './messages.ts';
import { hasEnded, type Run } from './run.ts';
import type { Runs } from './runs.ts';

interface Sources {
  readonly runs: Runs;
  readonly canvas: Canvas;
}

const iso = (at: number | undefined) => (at === undefined ? null : new Date(at).toISOString());

/** What `--json` gives. A figure that no program reported is null. */
export function publicRun(run: Run, { runs, canvas }: Sources) {
  const { id, kind, name, parent, task, limits, usage, attempt, result } = run;
  return {
    ...{ id, kind, name, parent },
    owner: run.owner && (canvas.card(run.owner)?.name ?? `#${run.owner}`),
    ownerId: run.owner,
    cardId: run.card ?? null,
    definition: run.definition ?? null,
    mission: run.mission ?? null,
    state: runs.stateOf(run),
    waitsFor: runs.waitsFor(run) ?? null,
    verified: result?.verified ?? false,
    reason: result?.reason ?? null,
    ...{ task, limits, attempt },
    usage: {
      tokens: usage.tokens ?? null,
      costUsd: usage.costUsd ?? null,
      isCostPartial: usage.isCostPartial ?? false,
    },
    result: result ? { text: result.text, evidence: result.evidence, checks: result.checks } : null,
    ...{ createdAt: iso(run.createdAt), startedAt: iso(run.startedAt), endedAt: iso(result?.at) },
  };
}

export const tokensText = ({ tokens }: Run['usage']): string =>
  tokens === undefined ? 'unknown' : limitText('tokens', tokens);

export const costText = ({ costUsd, isCostPartial }: Run['usage']): string =>
  costUsd === undefined ? 'unknown' : `${isCostPartial ? 'at least ' : ''}${dollars(costUsd)}`;

export function timeText({ startedAt, result }: Run): string {
  if (startedAt === undefined) return '-';
  const seconds = Math.round(((result?.at ?? Date.now()) - startedAt) / 1000);
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

/** Parents before their children, each with how far in it stands. */
export function asTree(runs: readonly Run[]): { run: Run; level: number }[] {
  const ids = new Set(runs.map(({ id }) => id));
  const below = new Map<number | null, Run[]>();
  for (const run of runs) {
    const key = run.parent !== null && ids.has(run.parent) ? run.parent : null;
    if (!below.get(key)?.push(run)) below.set(key, [run]);
  }
  const walk = (key: number | null, level: number): { run: Run; level: number }[] =>
    (below.get(key) ?? []).flatMap((run) => [{ run, level }, ...walk(run.id, level + 1)]);
  return walk(null, 0);
}

export function inspection(run: Run, sources: Sources): string {
  const { state, waitsFor, owner } = publicRun(run, sources);
  const { task, limits, usage } = run;
  const of = (key: 'tokens' | 'costUsd' | 'minutes') =>
    limits[key] === undefined ? '' : ` of ${limitText(key, limits[key])}`;
  const ran = (run.result?.checks ?? run.checks ?? []).map(checkLine);
  const children = sources.runs.children(run.id).map(({ id }) => id);
  const rows: [string, string | number | null | undefined | false][] = [
    ['State', waitsFor ? `${state} for the user: ${oneLine(waitsFor)}` : state],
    ['Owner', owner ? quoted(owner) : 'the user'],
    ['Parent', run.parent],
    ['Children', children.join(', ')],
    ['Mission', run.mission],
    ['As', run.definition],
    ['Task', task.text],
    ['Criteria', task.criteria.map((criterion, at) => `${at + 1}. ${criterion}`).join('\n')],
    ['Checks', (ran.length > 0 ? ran : task.checks).join('\n')],
    ['Protects', task.protect.join('\n')],
    ['Attempt', task.retries > 0 && `${run.attempt} of ${task.retries + 1}`],
    ['Tokens', tokensText(usage) + of('tokens')],
    ['Cost', costText(usage) + of('costUsd')],
    ['Time', timeText(run) + of('minutes')],
    ['Helpers', `${limits.width} at once, ${counted(Math.max(0, limits.depth - run.depth), 'level')} below it`],
    ['Result', hasEnded(run) && resultText(run)],
  ];
  const indent = ' '.repeat(12);
  const lines = rows.flatMap(([label, text]) =>
    text ? `  ${label.padEnd(10)}${String(text).replaceAll('\n', `\n${indent}`)}` : [],
  );
  return [`Run ${run.id}: the ${run.kind} ${quoted(run.name)}`, ...lines].join('\n');
}
