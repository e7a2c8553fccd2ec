import fs from 'node:fs';
import path from 'node:path';
import { parse, TomlError } from 'smol-toml';
import type { Dispose } from '../events.ts';
import { Failure, hasCode, messageOf } from '../failure.ts';
import { writeDurably } from './durable.ts';
import type { LastGood } from './last-good.ts';
import { linkKeyNamed, linkValue, type LinkKey, type LinkValues } from './link-keys.ts';
import { keysOf, type Bindings, type KeyRules } from './setting-keys.ts';
import {
  commandOf,
  entryNamed,
  valueOf,
  type EntryName,
  type SettingName,
  type SettingValues,
} from './setting-table.ts';
import { folded, statementsIn, withValue } from './toml-edit.ts';

const FILE_BYTES = 1024 * 1024;
/** An editor saves in several steps, and the file is empty or missing in between. */
const SAVE_SETTLE_MS = 30;

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);

const flattened = (table: Record<string, unknown>, prefix = ''): [string, unknown][] =>
  Object.entries(table).flatMap(([key, value]) =>
    isTable(value) ? flattened(value, `${prefix}${key}.`) : [[prefix + key, value]],
  );

interface Contents {
  readonly values: Partial<SettingValues>;
  readonly bindings: Bindings;
  readonly link: LinkValues;
}

function parseSettings(file: string, text: string, rules: KeyRules | undefined, isLinkAlone = false): Contents {
  const values: Record<string, unknown> = {};
  const bindings = new Map<string, readonly string[]>();
  const link: LinkValues = {};
  let current = '';
  try {
    for (const [key, given] of flattened(parse(text))) {
      current = folded(key);
      const linkKey = linkKeyNamed(key);
      if (linkKey) {
        if (linkKey in link) throw new Error(`${linkKey} is given twice.`);
        link[linkKey] = linkValue(linkKey, given);
        continue;
      }
      if (isLinkAlone) continue;
      const name = entryNamed(key);
      const command = commandOf(name);
      if (command ? bindings.has(command) : name in values) throw new Error(`${name} is given twice.`);
      if (command) {
        const keys = keysOf(command, given);
        rules?.check(command, keys, bindings);
        bindings.set(command, keys);
      } else values[name] = valueOf(name as SettingName, given);
    }
    return { values, bindings, link };
  } catch (error) {
    const statements = error instanceof TomlError ? [] : statementsIn(text);
    const place =
      statements.findLast(({ name }) => name === current) ??
      statements.findLast(({ name }) => current.startsWith(`${name}.`));
    const line = error instanceof TomlError ? error.line : text.slice(0, place?.start ?? 0).split('\n').length;
    const cause = messageOf(error).split('\n', 1).join();
    const isBareWord = error instanceof TomlError && /^[^=#]+=\s*\p{L}/u.test(text.split('\n')[line - 1] ?? '');
    const advice = isBareWord && cause.includes('invalid value') ? '. Put text in quotes, or write true or false.' : '';
    throw new Failure('usage', `${file}, line ${line}: ${cause}${advice}`);
  }
}

/** One `config.toml`, which need not exist. A bad text leaves the last good values in force. */
export class SettingsFile {
  values: Partial<SettingValues> = {};
  bindings: Bindings = new Map();
  link: LinkValues = {};
  /** The text that `values` came from. */
  text = '';
  problem: string | undefined;
  #lastEdit: Promise<unknown> = Promise.resolve();

  constructor(
    readonly path: string,
    private readonly onChange: (problem: string | undefined, earlierProblem: string | undefined) => void,
    private readonly rules?: KeyRules,
    private readonly lastGood?: LastGood,
  ) {}

  reload(): void {
    const [before, earlierProblem] = [this.text, this.problem];
    try {
      this.#take(this.#read());
      this.problem = undefined;
      this.lastGood?.keep(this.text);
    } catch (error) {
      this.problem = messageOf(error).replace(/(?<![.?])$/, '.');
      if (!this.text) this.#recall();
    }
    if (this.text !== before || this.problem !== earlierProblem) this.onChange(this.problem, earlierProblem);
  }

  /** What the file says now, whatever is wrong with its other settings. */
  readLink(): LinkValues {
    return parseSettings(this.path, this.#read(), undefined, true).link;
  }

  /** Watches folders, since editors replace the file: its own, that of a link's target, or the one where its own will be. */
  watch(): Dispose {
    let watchers: fs.FSWatcher[] = [];
    let settling: NodeJS.Timeout | undefined;
    const stop = () => {
      clearTimeout(settling);
      for (const watcher of watchers) watcher.close();
    };
    const onEvent = () => {
      clearTimeout(settling);
      settling = setTimeout(arm, SAVE_SETTLE_MS);
    };
    const arm = () => {
      stop();
      const folder = path.dirname(this.path);
      const entries = fs.existsSync(folder)
        ? [this.path, ...(fs.existsSync(this.path) ? [fs.realpathSync(this.path)] : [])]
        : [folder];
      watchers = [...new Set(entries)].flatMap((entry) => {
        const names = [path.basename(entry), path.basename(path.dirname(entry))];
        try {
          return fs
            .watch(path.dirname(entry), (_, name) => names.includes(name ?? '') && onEvent())
            .on('error', onEvent);
        } catch {
          // The project's folder is gone or unreadable, and so holds no settings.
          return [];
        }
      });
      this.reload();
    };
    arm();
    return stop;
  }

  /** With nothing given, takes the entry out. */
  set(name: EntryName, given: string | readonly string[] | undefined): Promise<void> {
    return this.#edit((text) => withValue(text, name, given === undefined ? undefined : this.#checked(name, given)));
  }

  /** An empty value is taken out. The file becomes private. */
  setLink(values: LinkValues): Promise<void> {
    const entries = Object.entries(values) as [LinkKey, string][];
    const change = (text: string) =>
      entries.reduce((sofar, [key, given]) => withValue(sofar, key, linkValue(key, given) || undefined), text);
    return this.#edit(change, 0o600);
  }

  #edit(change: (text: string) => string, newMode?: number): Promise<void> {
    const edit = this.#lastEdit.then(async () => {
      const text = change(this.#read());
      parseSettings(this.path, text, this.rules);
      fs.mkdirSync(path.dirname(this.path), { recursive: true });
      // The file may be a link into the user's dotfiles.
      const mode = fs.statSync(this.path, { throwIfNoEntry: false })?.mode;
      await writeDurably(mode ? fs.realpathSync(this.path) : this.path, text, newMode ?? mode ?? 0o644);
      this.reload();
    });
    this.#lastEdit = edit.catch(() => {});
    return edit;
  }

  #checked(name: EntryName, given: string | readonly string[]): unknown {
    const command = commandOf(name);
    if (!command) return valueOf(name as SettingName, given);
    const keys = keysOf(command, given);
    this.rules?.check(command, keys, new Map([...this.bindings].filter(([other]) => other !== command)));
    return keys.length > 1 ? keys : (keys[0] ?? '');
  }

  #take(text: string): void {
    ({ values: this.values, bindings: this.bindings, link: this.link } = parseSettings(this.path, text, this.rules));
    this.text = text;
  }

  #recall(): void {
    try {
      this.#take(this.lastGood?.read() ?? '');
    } catch {
      // It was good for another version of Octopus; the defaults stand.
    }
  }

  #read(): string {
    try {
      // A cloned project may hold a link to a device or a pipe under this name.
      const stats = fs.statSync(this.path);
      if (!stats.isFile() || stats.size > FILE_BYTES)
        throw new Failure('usage', `${this.path} is not a file of at most 1 MB.`);
      return new TextDecoder().decode(fs.readFileSync(this.path));
    } catch (error) {
      if (hasCode(error, 'ENOENT', 'ENOTDIR')) return '';
      throw error;
    }
  }
}
