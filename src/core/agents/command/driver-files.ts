// `$OCTOPUS_HOME/drivers/NAME.toml`: screen rules and a resume command for a program that has no driver.
import fs from 'node:fs';
import path from 'node:path';
import { parse, TomlError } from 'smol-toml';
import { Failure, messageOf } from '../../failure.ts';
import { readWhole } from '../../files/whole.ts';
import { quoted } from '../../text.ts';
import { NO_RULES, type ScreenRules } from '../screen.ts';

export interface DriverFile {
  /** Without it, the file is for commands that name a program called as the file is. */
  readonly match?: readonly RegExp[];
  readonly rules: ScreenRules;
  /** A command line, in which `{session}` stands for the session's id. */
  readonly resume?: string;
}

const FILE_BYTES = 2 ** 20;
const KEYS = ['match', 'working', 'needs_you', 'idle', 'resume'];

const badFile = (file: string, line: number, cause: string) =>
  new Failure('failed', `${file}:${line}: ${cause}. Correct the file, or move it out of that folder.`);

function parseToml(file: string, text: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split('\n', 1).join().replace('Invalid TOML document: ', '');
    const hint = cause.includes('escape') ? " (a pattern with a backslash goes in 'single quotes')" : '';
    throw badFile(file, error.line, cause + hint);
  }
}

export function parseDriverFile(file: string, text: string): DriverFile {
  const lines = text.split('\n');
  const patterns = new Map<string, RegExp[]>();
  let resume: string | undefined;
  for (const [given, value] of Object.entries(parseToml(file, text))) {
    const start = lines.findIndex((line) => line.replace(/^[\s["']+/, '').startsWith(given));
    const key = given.toLowerCase().replace(/[- ]/g, '_');
    const bad = (cause: string, line = start) => badFile(file, Math.max(line, start, 0) + 1, cause);
    if (!KEYS.includes(key)) throw bad(`unknown key ${quoted(given)}; the keys are ${KEYS.join(', ')}`);
    if (key === 'resume') {
      if (typeof value !== 'string' || !value.trim()) throw bad('resume must be a command line in quotes');
      resume = value;
      continue;
    }
    const compiled = [value].flat().map((source: unknown) => {
      if (typeof source !== 'string' || !source) throw bad(`${given} must be a pattern in quotes, or a list of them`);
      try {
        return new RegExp(source, 'im');
      } catch (error) {
        const line = lines.findIndex((candidate, at) => at >= start && candidate.includes(source));
        throw bad(messageOf(error), line);
      }
    });
    patterns.set(key, [...(patterns.get(key) ?? []), ...compiled]);
  }
  const rule = (key: string) => patterns.get(key) ?? [];
  const rules = { needsYou: rule('needs_you'), working: rule('working'), idle: rule('idle') };
  return { match: patterns.get('match'), rules, resume };
}

const stem = (file: string): string => path.parse(file).name.toLowerCase();

/** The first file, by name, that is for this command. A bad file is an error, since it may be the one. */
export function driverFileFor(command: string, dir: string): DriverFile {
  const names = fs.existsSync(dir) ? fs.readdirSync(dir).filter((name) => /^[^.].*\.toml$/i.test(name)) : [];
  const programs = command.split(/[\s;&|()'"]+/).map(stem);
  for (const name of names.sort()) {
    const file = path.join(dir, name);
    const driver = parseDriverFile(file, new TextDecoder().decode(readWhole(file, FILE_BYTES)));
    if (driver.match?.some((pattern) => pattern.test(command)) ?? programs.includes(stem(name))) return driver;
  }
  return { rules: NO_RULES };
}
