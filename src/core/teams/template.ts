// Text with values to put in. It is split once, so a value that itself holds `${…}` is never read as a placeholder.
import { Failure } from '../failure.ts';
import { quote } from '../terminal/shells/quoting.ts';
import { shellWord } from '../text.ts';
import { QuoteReader } from './quote-reader.ts';

/** What the file says, a variable's value, or the result of a task. */
export type Part = string | { readonly value: string } | { readonly task: string };
export type Template = readonly Part[];
export type Results = ReadonlyMap<string, string>;

const NO_RESULTS: Results = new Map();
/** Each one's place is judged by all of the command before it. */
const MOST_VALUES = 100;

const valueOf = (part: Exclude<Part, string>, results: Results) =>
  'value' in part ? part.value : (results.get(part.task) ?? '');

export const fillText = (template: Template, results = NO_RESULTS): string =>
  template.map((part) => (typeof part === 'string' ? part : valueOf(part, results))).join('');

/** A line for `sh -c`, in which each value stays text, in or out of quotes. Refuses a place where none could. */
export function fillCommand(template: Template, results = NO_RESULTS): string {
  if (template.filter((part) => typeof part !== 'string').length > MOST_VALUES)
    throw new Failure('usage', `A command takes at most ${MOST_VALUES} values. Put them in "env".`);
  const reader = new QuoteReader();
  let line = '';
  for (const part of template) {
    if (typeof part === 'string') {
      reader.read(part);
      line += part;
      continue;
    }
    const place = reader.placeValue();
    if ('unsafe' in place) {
      const advice = 'Set a shell variable first, as in: export v=${name}; … "$v"';
      throw new Failure('usage', `A value cannot be kept as one quoted word ${place.unsafe}. ${advice}`);
    }
    const value = valueOf(part, results).replaceAll('\0', '');
    const standsAlone = !place.quote && /^[\s=]?$/.test(line.slice(-1)) && !/^\d+$/.test(value);
    line += standsAlone ? shellWord(value) : `${place.quote}${quote('posix', value)}${place.quote}`;
  }
  return line;
}
