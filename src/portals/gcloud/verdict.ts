// What kind of thing a gcloud command line does. A flag can make the verdict stricter, and never milder.
import type { Environment } from '../../core/machines/machine.ts';
import { valueOf, type CommandLine } from './command-line.ts';
import { isFileFlag } from './local-files.ts';
import * as rules from './rules.ts';

/** From the mildest up. */
export const EFFECTS = ['read', 'change', 'unknown', 'delete', 'iam', 'secret'] as const;
export type Effect = (typeof EFFECTS)[number];

export type Verdict =
  | { readonly effect: Effect; /** What made it so, where that is not the command itself. */ readonly because?: string }
  | { readonly effect: 'refused'; readonly because: string };

const SHORTEST_ABBREVIATION = '--acc'.length;
/** A projection of named fields, none of them a cluster's `masterAuth`. */
const PLAIN_COLUMNS = /^(value|table|csv)\((?!.*auth)\w[\w., ]*\)$/i;

function sensitive(text: string): Effect | undefined {
  if (rules.DELETING.test(text)) return 'delete';
  if (/iam-polic/.test(text)) return 'iam';
  return rules.ABOUT_SECRETS.test(text) ? 'secret' : rules.ABOUT_IAM.test(text) ? 'iam' : undefined;
}

/** Anywhere on the line, since gcloud takes `--flags-file` even from after `--`. Older gclouds took abbreviations. */
function refusedFlag({ args, flags }: CommandLine): string | undefined {
  const unknown = new Set(flags.filter(({ isKnown }) => !isKnown).map(({ name }) => name));
  const refused = Object.entries(rules.REFUSED_FLAGS);
  for (const token of args) {
    const [name = ''] = token.split('=', 1);
    const mayBeShort = unknown.has(name) && name.length >= SHORTEST_ABBREVIATION;
    const found = refused.find(([flag]) => flag === name || (mayBeShort && flag.startsWith(name)));
    if (found) return `${found[0]} ${found[1]}.`;
  }
  return undefined;
}

function ofCommand({ path, found, words }: CommandLine): Verdict {
  if (found === 'group') return { effect: 'read' };
  const name = (found === 'command' ? path : [...path, ...words]).join(' ').replaceAll('_', '-');
  if (found === 'command' && rules.ABOUT_GCLOUD.test(name)) return { effect: 'read' };
  const because = rules.REFUSED.find(([pattern]) => pattern.test(name))?.[1];
  if (because) return { effect: 'refused', because };

  const [product = '', verb = '', before = ''] = [path[0], path.at(-1), path.at(-2)];
  const isKnown = found === 'command' && rules.PRODUCTS.has(product);
  const isReading = rules.READING_VERBS.has(verb) || rules.READING.test(name);
  if (rules.HOLDING_SECRETS.test(name)) return { effect: rules.DELETING.test(verb) ? 'delete' : 'secret' };
  if (isKnown && isReading && before !== 'transaction') return { effect: 'read' };
  const isChanging =
    rules.CHANGING_VERBS.has(verb) || /^(create|update|submit)$/.test(before) || rules.CHANGING.test(name);
  return { effect: sensitive(name) ?? (isKnown && isChanging && !rules.OPEN_ENDED.test(name) ? 'change' : 'unknown') };
}

/** Those that every command has, and that do nothing to speak of. */
const HARMLESS_FLAGS = /^--(no-)?user-output-enabled$/;

function* ofFlags(line: CommandLine, isReading: boolean): Generator<{ effect: Effect; because: string }> {
  for (const { name, value = '', isKnown } of line.flags) {
    if (!isKnown) yield { effect: 'unknown', because: `the flag ${name}` };
    if (name.length > 3 && '--log-http'.startsWith(name) && (name === '--log-http' || !isKnown))
      yield { effect: 'secret', because: '--log-http prints requests and their answers' };
    // Python's str.format, which these can call, walks from a value to anything in the process.
    if (/^--(format|filter|flatten|sort-by)$/.test(name) && /__|\\/.test(value) && value.includes('{'))
      yield { effect: 'secret', because: `${name} reaches into gcloud itself` };
    if (isReading && isFileFlag(name)) yield { effect: 'change', because: `${name} names a file` };
    const effect = isReading || HARMLESS_FLAGS.test(name) ? undefined : sensitive(name);
    if (effect) yield { effect, because: name };
  }
  const format = valueOf(line, '--format');
  if (line.path.join(' ') === 'container clusters list' && format !== undefined && !PLAIN_COLUMNS.test(format))
    yield { effect: 'secret', because: "a whole cluster's record can hold its client key" };
}

/** `env` is the one that gcloud would get. */
export function verdictOn(line: CommandLine, env: Environment = {}): Verdict {
  const because = refusedFlag(line);
  const own = because ? ({ effect: 'refused', because } as const) : ofCommand(line);
  if (own.effect === 'refused') return own;
  if (line.path[0] === 'config' && env.CLOUDSDK_PROXY_PASSWORD)
    return { effect: 'secret', because: "the configuration holds the proxy's password" };
  let strictest = own;
  for (const other of ofFlags(line, own.effect === 'read')) {
    if (EFFECTS.indexOf(other.effect) > EFFECTS.indexOf(strictest.effect)) strictest = other;
  }
  return strictest;
}
