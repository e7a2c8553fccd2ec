import { verdictOf, type TaskOutcome } from '../progress.ts';
import { explanationOf, type Report } from './report.ts';

/** XML 1.0 has no way to write these. */
const ILLEGAL = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

const escaped = (text: string, marks = /[&<>]/g): string =>
  text.replace(ILLEGAL, '\ufffd').replace(marks, (mark) => `&#${mark.charCodeAt(0)};`);

function element(name: string, attributes: Record<string, string | number>, inside = ''): string {
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(String(value), /[&<>"\n\t]/g)}"`);
  return `<${name}${pairs.join('')}${inside ? `>${inside}</${name}>` : '/>'}\n`;
}

function testCase(team: string, task: TaskOutcome): string {
  const { id, card, status, verified, reason, result, seconds } = task;
  const message = reason ? `${verdictOf(task)}: ${reason}` : verdictOf(task);
  const parts = [
    element('properties', {}, element('property', { name: 'verified', value: String(verified) })),
    status === 'failed' ? element('failure', { message }, escaped(explanationOf(task))) : '',
    status === 'skipped' ? element('skipped', { message }) : '',
    // Some readers upload the file that an "[[ATTACHMENT|path]]" in here names.
    element('system-out', {}, escaped(`${message}\n\n${result}`.trim().replace(/\[\[(?=\w+\|)/g, '[ ['))),
  ];
  return element('testcase', { name: id, classname: `${team}.${card}`, time: seconds }, `\n${parts.join('')}`);
}

export function junitOf({ team, tasks, reason, seconds, startedAt }: Report): string {
  const count = (wanted: TaskOutcome['status']) => tasks.filter(({ status }) => status === wanted).length;
  const cases = tasks.map((task) => testCase(team, task));
  // Otherwise a run that was stopped between two tasks would read as green.
  const errors = Number(reason !== undefined);
  if (reason !== undefined)
    cases.push(element('testcase', { name: '(the run)', classname: team }, element('error', { message: reason })));
  const totals = { name: team, tests: cases.length, failures: count('failed'), errors, time: seconds };
  const suite = element(
    'testsuite',
    { ...totals, skipped: count('skipped'), timestamp: startedAt },
    `\n${cases.join('')}`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', totals, `\n${suite}`)}`;
}
