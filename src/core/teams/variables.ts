// `${name}` in a team file. `$${name}` is that text itself, and a shell's `$NAME` or `${NAME:-x}` is left alone.
import { didYouMean } from '../canvas/names.ts';
import type { Environment } from '../machines/machine.ts';
import { quoted } from '../text.ts';
import type { Text } from './shapes.ts';
import { Problem } from './source.ts';
import { fillCommand, fillText, type Part, type Template } from './template.ts';

const PLACEHOLDER = /\$\$\{|\$\{ *([\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*) *\}/gu;

/** Text that reads back as itself. */
export const escaped = (text: string): string => text.replaceAll('${', () => '$${');

export class Variables {
  readonly #values: Map<string, string>;
  /** Every name that the file has asked for. */
  readonly used = new Set<string>();

  constructor(
    given: Readonly<Record<string, string>>,
    private readonly env: Environment,
    teamDir: string,
  ) {
    this.#values = new Map([['team.dir', teamDir]]);
    for (const [name, value] of Object.entries(given)) this.#values.set(name.normalize(), value);
  }

  /** A default may use those above it. */
  offerDefault(name: string, value: Text): void {
    if (!this.#values.has(name.normalize())) this.#values.set(name.normalize(), this.text(value));
  }

  /** `taskNamed` gives the id of a task whose result may be used here. */
  template({ text, line }: Text, taskNamed?: (name: string, line: number) => string): Template {
    const parts: Part[] = [];
    let [literal, from] = ['', 0];
    for (const { 0: whole, 1: name, index } of text.matchAll(PLACEHOLDER)) {
      literal += text.slice(from, index);
      from = index + whole.length;
      if (name === undefined) literal += '${';
      else {
        parts.push(literal, this.#part(name.normalize(), line, taskNamed));
        literal = '';
      }
    }
    return [...parts, literal + text.slice(from)].filter((part) => part !== '');
  }

  readonly text = (given: Text): string => fillText(this.template(given));

  readonly command = (given: Text): string => fillCommand(this.template(given));

  #part(name: string, line: number, taskNamed?: (name: string, line: number) => string): Part {
    const task = /^(.+)\.result$/i.exec(name)?.[1];
    if (task && taskNamed) return { task: taskNamed(task, line) };
    if (task) throw new Problem(line, `\${${name}} can be used only in a task's prompt or checks.`);
    this.used.add(name);
    const value = this.#values.get(name) ?? (Object.hasOwn(this.env, name) ? this.env[name] : undefined);
    if (value !== undefined) return { value };
    const advice = name.includes('.')
      ? `A task's result is \${${name.replace(/(?<![^.])[^.]*$/, 'result')}}.`
      : `Give --set ${name}=VALUE, or a default under "vars". For the text itself, write $\${${name}}.`;
    const near = didYouMean(name, [...this.#values.keys()]);
    throw new Problem(line, `The variable ${quoted(name)} is not set.${near} ${advice}`);
  }
}
