// A team file's tasks: whom each goes to, what it needs, and an order that respects that.
import { quoted } from '../text.ts';
import type { Scope } from './cards.ts';
import { finder } from './names.ts';
import type { TeamTask } from './plan.ts';
import type { TaskEntry } from './schema.ts';
import type { Named, Text } from './shapes.ts';
import { Problem } from './source.ts';
import { fillCommand, fillText } from './template.ts';

/** An id also names files in a report, and goes between `${` and `.result}`. */
const ID = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]{0,99}$/u;

function readTask(
  { name: id, line, value }: Named<TaskEntry>,
  taskNamed: (reference: Text) => Named<TaskEntry>,
  { variables, problems, cardNamed }: Scope,
): TeamTask {
  if (!ID.test(id))
    problems.add(line, `A task's id is up to 100 letters, digits, "-", "_" and ".", not ${quoted(id)}.`);
  const each = <T>(texts: readonly Text[] | undefined, read: (text: Text) => T): T[] =>
    (texts ?? []).flatMap((text) => problems.attempt(text.line, () => [read(text)]) ?? []);
  const needs = new Set(each(value.needs, (need) => taskNamed(need).name));
  // To use a task's result is to need it.
  const resultOf = (text: string, at: number) => {
    const { name } = taskNamed({ text, line: at });
    needs.add(name);
    return name;
  };
  function templateOf(what: string, text: Text) {
    const template = variables.template(text, resultOf);
    const usesResult = template.some((part) => typeof part !== 'string' && 'task' in part);
    if (!usesResult && !fillText(template).trim()) throw new Problem(text.line, `${what} is empty.`);
    return template;
  }
  const filled = (what: string) => (text: Text) => (templateOf(what, text), variables.text(text));

  const [to = ''] = each(value.to && [value.to], (text) => {
    const card = cardNamed({ ...text, text: variables.text(text) });
    if (card.value.kind === 'agent') return card.name;
    throw new Problem(text.line, `${quoted(card.name)} is a ${card.value.kind}. A task goes to an agent card.`);
  });
  const [prompt = []] = each(value.prompt && [value.prompt], (text) => templateOf('The prompt', text));
  const checks = each(value.checks, (text) => {
    const check = templateOf('A check', text);
    if (!/^[ \t]*[^#\s]/m.test(fillCommand(check)))
      throw new Problem(text.line, 'A check is only a comment, and so could not fail.');
    return check;
  });
  const criteria = each(value.criteria, filled('A criterion'));
  const protect = each(value.protect, filled('A protected path'));
  const { retries = 0, minutes, interim } = value;
  return { id, line, to, prompt, needs: [...needs], checks, criteria, protect, retries, minutes, interim };
}

/** The file's order, but for a task that is needed earlier. With its own stack, since a chain may be thousands long. */
function inNeedsOrder(tasks: readonly TeamTask[]): TeamTask[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const [ordered, entered] = [new Set<TeamTask>(), new Set<TeamTask>()];
  for (const first of tasks) {
    const path = [{ task: first, next: 0 }];
    for (let top; (top = path.at(-1));) {
      entered.add(top.task);
      const need = byId.get(top.task.needs[top.next++] ?? '');
      if (!need) ordered.add(path.pop()!.task);
      else if (!entered.has(need)) path.push({ task: need, next: 0 });
      else if (!ordered.has(need)) {
        const ids = path.slice(path.findIndex(({ task }) => task === need)).map(({ task }) => task.id);
        const circle = [...(ids.length > 12 ? [...ids.slice(0, 11), '…'] : ids), need.id].join(' → ');
        throw new Problem(need.line, `There is a cycle in "needs", so none of these could start: ${circle}.`);
      }
    }
  }
  return [...ordered];
}

export function readTasks(entries: readonly Named<TaskEntry>[], scope: Scope): TeamTask[] {
  const taskNamed = finder('task', entries);
  const tasks = entries.map((entry) => readTask(entry, taskNamed, scope));
  return scope.problems.attempt(1, () => inNeedsOrder(tasks)) ?? tasks;
}
