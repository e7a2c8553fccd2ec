// Cuts a command line into words by parameter. Node's parseArgs would take a text such as "- first item" for an option.
import { didYouMean, nearest } from '../core/canvas/names.ts';
import { Failure } from '../core/failure.ts';
import type { Command } from './command.ts';
import { flag, optional, timeout, word, type Params, type Sources } from './params.ts';
import { tmuxAdvice } from './tmux-habits.ts';

const OPTION = /^(--?[a-z][a-z\d-]*)(?:=(.*))?$/is;
const QUOTE_IT = 'Put the whole command in one pair of quotes.';
const ALIASES: Record<string, string> = { '-w': 'workspace', '-h': 'help', '--fora': 'outside', '-d': 'detach-others' };

export const COMMON_OPTIONS = {
  json: flag('Print the result as JSON'),
  workspace: optional(word('NAME'), 'The workspace, if not that of the present folder (short: -w)'),
  help: flag("Show the command's help"),
};

/** For a command whose card may be left out: that card, beyond doubt. */
const CARD_OPTION = { card: word('NAME') };

/** A command that may wait for the user's approval takes a time-out too. */
export const optionsOf = (command: Command): Params => ({
  ...command.options,
  ...(command.needs && { timeout: command.options?.timeout ?? timeout }),
});

export interface Parsed {
  readonly command: Command;
  /** By parameter, what was typed for it. */
  readonly words: Readonly<Record<string, readonly string[]>>;
}

/** Splits off the command's name. Common options may come before it. */
function findCommand(table: readonly Command[], line: readonly string[], program: string): [Command, string[]] {
  let at = 0;
  while (/^(-w|--workspace(=.*)?|--json)$/s.test(line[at] ?? ''))
    at += /^(-w|--workspace)$/.test(line[at] ?? '') ? 2 : 1;
  const [first = program === 'octo' ? 'help' : 'attach', second, third] = line.slice(at);
  const name = ({ '--help': 'help', '-h': 'help', '--version': 'version' } as const)[first] ?? first;
  // A flag that makes another command of it, as in `run --wait`, may stand anywhere among the options.
  const flags = line
    .slice(0, line.includes('--') ? line.indexOf('--') : undefined)
    .filter((token) => OPTION.test(token));
  const variant = table.find((one) => flags.some((token) => one.name === `${name} ${token}`));
  if (variant) return [variant, line.toSpliced(line.indexOf(variant.name.slice(name.length + 1)), 1).toSpliced(at, 1)];
  const pair = `${name} ${second}`;
  // `agents bindings` is a family, and no argument of `agents`.
  const stem = table.some((one) => one.name.startsWith(`${pair} `)) ? pair : name;
  const next = stem === pair ? third : second;
  const command = table.find((one) => one.name === `${stem} ${next}`) ?? table.find((one) => one.name === stem);
  if (command) return [command, line.toSpliced(at, command.name.split(' ').length)];

  const names = table.filter(({ isHidden }) => !isHidden).map((one) => one.name);
  const family = names.filter((one) => one.startsWith(`${stem} `));
  if (family.length > 0 && (next === '--help' || next === '-h')) return findCommand(table, ['help', stem], program);
  const advice = program === 'octopus' && tmuxAdvice(pair === 'new -s' || pair === 'new -A' ? 'new-session' : first);
  if (advice) throw new Failure('usage', `"${family.length > 0 ? pair : first}" is not a command. ${advice}`);
  if (family.length > 0) {
    const members = family.map((one) => one.slice(stem.length + 1));
    const slip = next && !next.startsWith('-') && didYouMean(next, members);
    const choices = `Use one of: ${family.map((one) => `${program} ${one}`).join(', ')}.`;
    throw new Failure('usage', slip ? `"${stem} ${next}" is not a command.${slip} ${choices}` : choices);
  }
  throw new Failure('usage', `"${first}" is not a command.${didYouMean(first, names)} "${program} help" lists them.`);
}

export function parse(table: readonly Command[], line: readonly string[], program: string): Parsed {
  const [command, rest] = findCommand(table, line, program);
  const params = Object.entries(command.args ?? {});
  const options: Params = { ...optionsOf(command), ...COMMON_OPTIONS, ...(params[0]?.[1].claims && CARD_OPTION) };
  const misuse = (what: string) => new Failure('usage', `${what} See "${program} help ${command.name}".`);
  const words: Record<string, string[]> = {};
  let loose: string[] = [];
  if (command.restAfterDashes) {
    const [name, { label }] = params.pop()!;
    if (rest.includes('--')) words[name] = rest.splice(rest.indexOf('--')).slice(1);
    else if (!/^(-h|--help)$/.test(rest[0] ?? '')) throw misuse(`Put -- before ${label.replace('…', '')}.`);
  }

  for (let at = 0; at < rest.length; at++) {
    const token = rest[at]!;
    if (command.passesRest && loose.length > 0) {
      loose = loose.concat(rest.slice(at));
      break;
    }
    const isInCommand = command.takesCommand && loose.length > (token === '--' ? 1 : 2);
    if (isInCommand && (token === '--' || OPTION.test(token))) throw misuse(`${token} may belong to CMD. ${QUOTE_IT}`);
    if (token === '--') {
      loose = loose.concat(rest.slice(at + 1));
      break;
    }
    const [, spelling, attached] = OPTION.exec(token) ?? [];
    if (!spelling) {
      loose.push(token);
      continue;
    }
    // After an argument, -h is more likely part of a text than a call for help.
    const name = (spelling === '-h' && loose.length > 0 ? undefined : ALIASES[spelling]) ?? spelling.replace(/^--/, '');
    const option = Object.hasOwn(options, name) ? options[name] : undefined;
    if (!option) {
      const [near] = spelling.startsWith('--') ? nearest(name, Object.keys(options)) : [];
      const next = near
        ? `Did you mean --${near}?`
        : 'If it is part of a text, quote the whole text or put -- before it.';
      throw misuse(`${spelling} is not an option here. ${next}`);
    }
    if (option.takes === 'none' && attached !== undefined) throw misuse(`${spelling} takes no value.`);
    const given = option.takes === 'none' ? '' : (attached ?? rest[++at]);
    if (given === undefined) throw misuse(`${spelling} needs a value.`);
    if (option.takes === 'one' && words[name]) throw misuse(`${spelling} is given twice.`);
    (words[name] ??= []).push(given);
  }

  if (command.takesCommand && loose.length > 2 && loose.slice(1).some((one) => /\s|^$/.test(one))) {
    throw misuse(`CMD came as several words, and would lose its quoting. ${QUOTE_IT}`);
  }
  if (params[0]?.[1].claims && words.card) loose.unshift(...words.card);
  for (const [name, param] of params) words[name] = loose.splice(0, param.takes === 'many' ? Infinity : 1);
  if (loose.length > 0 && !words.help)
    throw misuse(`"${loose[0]}" is one argument too many. A name with spaces needs quotes.`);
  return { command, words };
}

/** Moves the arguments along by one, if the first was left out and they have room. */
function shifted({ command, words }: Parsed, sources: Sources): Parsed['words'] {
  const [[first = '', param] = [], ...others] = Object.entries(command.args ?? {});
  const [given] = words[first] ?? [];
  const isSettled = command.restAfterDashes || words.card;
  if (!param?.claims || isSettled || given === undefined || param.claims(given, sources)) return words;
  const loose = [given, ...others.flatMap(([name]) => words[name] ?? [])];
  const moved = others.map(([name, { takes }]) => [name, loose.splice(0, takes === 'many' ? Infinity : 1)] as const);
  return loose.length > 0 ? words : { ...words, [first]: [], ...Object.fromEntries(moved) };
}

/** Turns the words into the values that the handler gets. */
export function readInput(parsed: Parsed, sources: Sources, program: string): Record<string, unknown> {
  const [{ command }, words] = [parsed, shifted(parsed, sources)];
  const input: Record<string, unknown> = {};
  try {
    // Options first: a text that must be fetched from standard input comes last of all.
    for (const [name, param] of Object.entries(optionsOf(command)))
      input[name] = param.read(words[name] ?? [], `--${name}`, sources);
    for (const [name, param] of Object.entries(command.args ?? {})) {
      input[name] = param.read(words[name] ?? [], param.label.replace('…', ''), sources);
    }
    return input;
  } catch (error) {
    if (!(error instanceof Failure) || error.kind !== 'usage') throw error;
    throw new Failure('usage', `${error.message} See "${program} help ${command.name}".`);
  }
}
