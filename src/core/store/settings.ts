import fs from 'node:fs';
import path from 'node:path';
import { parse, stringify, TomlError } from 'smol-toml';
import { LOCKS } from '../canvas/model.ts';
import { nearest } from '../canvas/names.ts';
import { Emitter, type Dispose } from '../events.ts';
import { Failure, hasCode, messageOf } from '../failure.ts';
import { LANGUAGES } from '../language.ts';
import { writeDurably } from './durable.ts';

interface Setting<T> {
  readonly fallback: T;
  readonly about: string;
  readonly expects: string;
  /** Undefined when the text is not a value of this setting. */
  read(text: string): T | undefined;
}

const oneOf = <const T extends string>(values: readonly T[], fallback: NoInfer<T>, about: string): Setting<T> => ({
  fallback,
  about,
  expects: `one of ${values.join(', ')}`,
  read: (text) => values.find((value) => value === text.toLowerCase()),
});

const count = (fallback: number, least: number, most: number, about: string): Setting<number> => ({
  fallback,
  about,
  expects: `a whole number from ${least} to ${most}`,
  read: (text) => (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : undefined),
});

const controlKey = (fallback: string, about: string): Setting<string> => ({
  fallback,
  about,
  expects: 'a Ctrl key such as C-Space, C-a or C-]',
  read(text) {
    const key = /^(?:c-|ctrl[+-])(space|[a-gk-ln-z\]\\])$/.exec(text.toLowerCase())?.[1];
    return key && `C-${key === 'space' ? 'Space' : key}`;
  },
});

export const SETTINGS = {
  language: oneOf(LANGUAGES, 'en', 'The language of the messages that agents get'),
  default_lock: oneOf(LOCKS, 'ask', 'The lock that a new shell starts on'),
  message_limit: count(60, 1, 1_000_000, 'Messages between two agents in 10 minutes before their cable pauses'),
  scrollback: count(10_000, 0, 1_000_000, 'Lines of scrollback in a new terminal'),
  leader: controlKey('C-Space', 'The key that comes before every Octopus key'),
};

export type SettingName = keyof typeof SETTINGS;
export type SettingValues = { readonly [Name in SettingName]: (typeof SETTINGS)[Name]['fallback'] };

const NAMES = Object.keys(SETTINGS) as SettingName[];
const DEFAULTS = Object.fromEntries(NAMES.map((name) => [name, SETTINGS[name].fallback])) as SettingValues;
const variableOf = (name: SettingName) => `OCTOPUS_${name.toUpperCase()}`;
const assignmentOf = (key: string) => new RegExp(`^\\s*\\[?["']?${key.replace(/\W/g, '.')}["']?\\s*[=.\\]]`, 'i');

export function settingNamed(text: string): SettingName {
  const name = NAMES.find((known) => known === text.toLowerCase().replaceAll('-', '_'));
  if (name) return name;
  const [near] = nearest(text, NAMES);
  throw new Failure(
    'usage',
    `"${text}" is not a setting. ${near ? `Did you mean ${near}?` : `They are: ${NAMES.join(', ')}.`}`,
  );
}

function valueOf(name: SettingName, given: unknown): string | number {
  const isPlain = typeof given === 'string' || typeof given === 'number';
  const value = isPlain ? SETTINGS[name].read(String(given).trim()) : undefined;
  if (value !== undefined) return value;
  throw new Failure('usage', `${name} must be ${SETTINGS[name].expects}, not ${JSON.stringify(given)}.`);
}

function parseFile(file: string, text: string): Partial<SettingValues> {
  const values: Record<string, unknown> = {};
  let line = 0;
  try {
    for (const [key, given] of Object.entries(parse(text))) {
      line = text.split('\n').findIndex((row) => assignmentOf(key).test(row)) + 1;
      values[settingNamed(key)] = valueOf(settingNamed(key), given);
    }
    return values;
  } catch (error) {
    const where = error instanceof TomlError ? error.line : line;
    throw new Failure('usage', `${file}, line ${where}: ${messageOf(error).split('\n')[0]}`);
  }
}

/** Defaults, then `config.toml`, then `OCTOPUS_*` variables. A bad file leaves the last good values in force. */
export class Settings {
  readonly changed = new Emitter();
  values = DEFAULTS;
  /** Why the file is not in force. */
  problem: string | undefined;
  readonly #fromVariables: Partial<SettingValues> = {};
  #lastEdit: Promise<unknown> = Promise.resolve();

  constructor(
    readonly file: string,
    env: NodeJS.ProcessEnv,
    private readonly report: (problem: string) => void,
  ) {
    for (const name of NAMES) {
      const given = env[variableOf(name)];
      try {
        if (given) Object.assign(this.#fromVariables, { [name]: valueOf(name, given) });
      } catch (error) {
        report(`${variableOf(name)}: ${messageOf(error)}`);
      }
    }
    this.values = { ...DEFAULTS, ...this.#fromVariables };
    this.reload();
  }

  /** Watches the folder, since editors replace the file. */
  watch(): Dispose {
    const watcher = fs.watch(path.dirname(this.file), (_, name) => name === path.basename(this.file) && this.reload());
    watcher.on('error', (error) => this.report(error.message));
    return () => watcher.close();
  }

  reload(): void {
    const earlier = this.problem;
    try {
      this.values = { ...DEFAULTS, ...parseFile(this.file, this.#text()), ...this.#fromVariables };
      this.problem = undefined;
    } catch (error) {
      this.problem = messageOf(error);
      if (this.problem !== earlier) this.report(this.problem);
    }
    this.changed.emit();
  }

  /** Rewrites one line, so that the user's comments and order stay. */
  set(name: SettingName, given: string): Promise<void> {
    const edit = this.#lastEdit.then(async () => {
      if (name in this.#fromVariables) {
        throw new Failure(
          'failed',
          `${variableOf(name)} was set when the server started, and overrides the file. Restart without it.`,
        );
      }
      const assignment = stringify({ [name]: valueOf(name, given) }).trim();
      const lines = this.#text().trimEnd().split(/\r?\n/);
      const at = lines.findIndex((line) => assignmentOf(name).test(line));
      if (at < 0) lines.push(assignment);
      else lines[at] = assignment + (/\s+#.*/.exec(lines[at] ?? '')?.[0] ?? '');
      const text = `${lines.join('\n').trimStart()}\n`;
      parseFile(this.file, text);
      // The file may be a link into the user's dotfiles.
      await writeDurably(fs.existsSync(this.file) ? fs.realpathSync(this.file) : this.file, text);
      this.reload();
    });
    this.#lastEdit = edit.catch(() => {});
    return edit;
  }

  #text(): string {
    try {
      return new TextDecoder().decode(fs.readFileSync(this.file));
    } catch (error) {
      if (hasCode(error, 'ENOENT')) return '';
      throw error;
    }
  }
}
