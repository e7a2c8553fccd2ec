// All that is known of the chosen row: what was asked, what Octopus saw, what it cost, and when.
import type { Run } from '../../core/runs/run.ts';
import { withoutControls } from '../../core/text.ts';
import { joined, padded, span, widthOf, wrap, type Text } from '../screen/text.ts';
import type { View } from '../view.ts';
import { DONE_MARK, shortPath } from '../views/labels.ts';
import { linesOf, type Pages } from '../widgets/pager.ts';
import { bar, budgetsOf, duration } from './gauges.ts';
import { lanesOf } from './lanes.ts';
import { workerOf, type Binding, type Mission } from './listings.ts';
import { lookOf, tallyOf } from './looks.ts';
import type { RunRow } from './rows.ts';

/** A label, and a line beside it. */
export type Fact = readonly [label: string, text: Text | ((cols: number) => Text)];

const LABEL_COLS = 10;
const BAR_COLS = 14;
const OUTPUT_LINES = 8;
/** Of one text. `octopus inspect` has all of it. */
const LONGEST_TEXT = 20_000;

const labelled = (label: string, lines: readonly Fact[1][]): Fact[] => lines.map((line, at) => [at ? '' : label, line]);

function paragraph(text: string): string[] {
  const shown = text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
  return shown.trim() ? linesOf(withoutControls(shown).trimEnd().replaceAll('\t', '  ')) : [];
}

export const pagesOf = ({ theme }: View, facts: readonly Fact[]): Pages => ({
  length: facts.length,
  rowsOf(line, cols) {
    const [label, text] = facts[line]!;
    const room = Math.max(1, cols - LABEL_COLS);
    const rows = typeof text === 'function' ? [text(room)] : wrap(text, room);
    return rows.map((row, at) => [padded(span(at ? '' : label, theme.muted), LABEL_COLS), row]);
  },
});

function checkLines({ theme }: View, run: Run): Text[] {
  const seen = run.result?.checks ?? run.checks ?? [];
  const { checks, criteria } = run.task;
  if (run.card && !run.result && checks.length + criteria.length === 0)
    return [span('None, so its result will be unverified.', theme.muted)];
  return checks.flatMap((command): Text[] => {
    const check = seen.find((one) => one.command === command);
    const shown = paragraph(command).join(' ');
    if (!check) return [[span('○ ', theme.muted), shown, span(run.result ? '  not run' : '', theme.muted)]];
    const took = duration(check.ms);
    if (check.exitCode === 0) return [[span(`${DONE_MARK} `, theme.good), shown, span(`  ${took}`, theme.muted)]];
    const ending = check.exitCode === null ? 'stopped' : `exit ${check.exitCode}`;
    const output = paragraph(check.output.slice(-LONGEST_TEXT)).slice(-OUTPUT_LINES);
    return [
      [span('✕ ', theme.bad), shown, span(`  ${ending}`, theme.bad), span(` · ${took}`, theme.muted)],
      ...output.map((line) => [span('│ ', theme.faint), span(line, theme.muted)]),
    ];
  });
}

function criterionLines({ theme }: View, { task, result, claim }: Run): Text[] {
  return task.criteria.map((criterion, at) => {
    const evidence = (result ?? claim)?.evidence[at + 1];
    const mark = evidence ? span(DONE_MARK, theme.good) : result ? span('✕', theme.bad) : span('○', theme.muted);
    const note = evidence ? paragraph(evidence).join(' ') : result && 'no evidence';
    return [mark, ' ', paragraph(criterion).join(' '), note && span(`  ${note}`, theme.muted)];
  });
}

/** Newest first, like the timeline. */
const talkLines = ({ theme }: View, { conversation }: Mission): Text[] =>
  conversation
    .toReversed()
    .map(({ from, text, decision }) => [
      span(from, theme.strong),
      decision && span(' decided', theme.accent),
      `  ${paragraph(text).join(' ')}`,
    ]);

/** The verdict comes first, and the agent's own words last, since they prove nothing. */
export function storyOf(view: View, { run, children }: RunRow, missions: readonly Mission[]): Fact[] {
  const { core, theme } = view;
  const { result, task } = run;
  const { style } = lookOf(view, run);
  const tally = (cols: number) => {
    const inWords = joined(tallyOf(view, children, 'words'), '  ');
    return widthOf(inWords) <= cols ? inWords : joined(tallyOf(view, children, 'marks'), '  ');
  };
  const mission = missions.find((one) => one.run === run.id);
  const worker = workerOf(missions, run.id);
  const styled = (text = '', how = style) => paragraph(text).map((line) => span(line, how));
  const verified = span('Octopus ran every check, and each passed.', theme.good);
  const verdict = result?.verified
    ? [
        task.checks.length > 0
          ? verified
          : span(run.card ? 'Each criterion has evidence.' : 'So are all its runs.', theme.good),
      ]
    : styled(result?.reason);
  return [
    ...labelled('Asks', styled(core.runs.waitsFor(run), theme.alert)),
    ...labelled(result?.verified ? 'Verified' : 'Why', verdict),
    ...labelled('Outcome', paragraph(mission?.outcome ?? '')),
    ...labelled('Task', run.kind === 'group' ? [] : paragraph(worker?.assignment ?? task.text)),
    ...labelled('Below it', children.length > 0 ? [tally] : []),
    ...labelled('Checks', checkLines(view, run)),
    ...labelled('Criteria', criterionLines(view, run)),
    ...labelled('Protects', paragraph(task.protect.join('  '))),
    ...labelled('Decided', worker?.decisions.flatMap(paragraph) ?? []),
    ...labelled('Talk', mission ? talkLines(view, mission) : []),
    ...labelled('When', lanesOf(view, children)),
    ...labelled('It said', paragraph((result ?? run.claim)?.text ?? '')),
  ];
}

export function budgetFacts({ theme }: View, run: Run): Fact[] {
  return budgetsOf(run, Date.now()).map((budget) => {
    const { name, used, limit, share } = budget;
    const gauge = share !== undefined && [bar(budget, BAR_COLS, theme, !!run.result), ' '];
    const figures = [
      used ?? span('unknown', theme.muted),
      span(limit ? `${used ? ' of' : ', limit'} ${limit}` : ', no limit', theme.muted),
    ];
    return [`${name[0]?.toUpperCase()}${name.slice(1)}`, [gauge, figures]];
  });
}

/** With the timeline newest first, so that what is cut off is the oldest. */
export function recordOf(view: View, run: Run): Fact[] {
  const { core, theme } = view;
  const owner = run.owner === null ? 'you' : (core.canvas.card(run.owner)?.name ?? 'a closed card');
  const attempt = run.task.retries > 0 && `attempt ${run.attempt} of ${run.task.retries + 1}`;
  const about = [run.driver !== 'command' && run.driver, attempt, `depth ${run.depth} of ${run.limits.depth}`];
  return [
    ...budgetFacts(view, run),
    ['Owner', [owner, span(` · ${about.filter(Boolean).join(' · ')}`, theme.muted)]],
    ['', ''],
    ...run.timeline
      .toReversed()
      .map(({ at, what }): Fact => [new Date(at).toTimeString().slice(0, 8), paragraph(what.slice(0, 300)).join(' ')]),
  ];
}

export const bindingFacts = (view: View, binding: Binding): Fact[] => [
  [
    'Route',
    `Messages on ${binding.channel} go to ${binding.agentId}${binding.active ? '' : ', but another binding comes first'}.`,
  ],
  ...labelled('Chat', paragraph(binding.chat ?? '')),
  ['Folder', shortPath(view, binding.workspacePath)],
  ['Tools', `${binding.toolProfile}, ${binding.sandboxPolicy}`],
  ['Memory', `One conversation for each ${binding.memoryScope}`],
  ['Approval', `An "always" lasts for the ${binding.approvalScope}`],
  ...labelled('Allowed', binding.always.flatMap(paragraph)),
  ...labelled('Reason', paragraph(binding.reason ?? '')),
];
