import fs from 'node:fs';
import path from 'node:path';
import { parse, stringify, TomlError } from 'smol-toml';
import type { Dispose } from '../events.ts';
import { Failure, hasCode, messageOf } from '../failure.ts';
import { writeDurably } from './durable.ts';
import { settingNamed, valueOf, type SettingName, type SettingValues } from './setting-table.ts';

const FILE_BYTES = 1024 * 1024;
/** An editor saves in several steps, and the file is empty or missing in between. */
const SAVE_SETTLE_MS = 30;

const folded = (key: string) =>
  key
    .replace(/["'\s]/g, '')
    .toLowerCase()
    .replaceAll('-', '_');

/** For each line, the table that it is in and the dotted name that it assigns or opens. */
function outline(lines: readonly string[]): { table: string; name?: string }[] {
  let table = '';
  return lines.map((line) => {
    const [, header, key] = /^\s*(?:\[+([^\]]+)\]|([^#=]+)=)/.exec(line) ?? [];
    if (header !== undefined) return { table: (table = folded(header)), name: table };
    return { table, name: key && [table, folded(key)].filter(Boolean).join('.') };
  });
}

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);

const flattened = (table: Record<string, unknown>, prefix = ''): [string, unknown][] =>
  Object.entries(table).flatMap(([key, value]) =>
    isTable(value) ? flattened(value, `${prefix}${key}.`) : [[prefix + key, value]],
  );

function parseSettings(file: string, text: string): Partial<SettingValues> {
  const values: Record<string, unknown> = {};
  let current = '';
  try {
    for (const [key, given] of flattened(parse(text))) {
      current = folded(key);
      const name = settingNamed(key);
      if (name in values) throw new Error(`${name} is given twice.`);
      values[name] = valueOf(name, given);
    }
    return values;
  } catch (error) {
    const at = outline(text.split('\n')).findLastIndex(({ name }) => `${current}.`.startsWith(`${name}.`));
    const line = error instanceof TomlError ? error.line : at + 1;
    throw new Failure('usage', `${file}, line ${line}: ${messageOf(error).split('\n')[0]}`);
  }
}

/** Rewrites or adds one line, so that the user's comments, order and line ends stay. */
function withValue(text: string, name: SettingName, value: unknown): string {
  const lines = text.trim() ? text.trimEnd().split(/\r?\n/) : [];
  const places = outline(lines);
  const literal = stringify({ value }).trim().replace('value = ', '');
  const at = places.findIndex((place) => place.name === folded(name));
  if (at >= 0) {
    lines[at] = (lines[at] ?? '').replace(
      /=\s*(?:"(?:\\.|[^"\\])*"|'[^']*'|[^#]*?)(\s*(?:#.*)?)$/,
      (_, comment: string) => `= ${literal}${comment}`,
    );
  } else {
    const table = places.find((place) => name.startsWith(`${place.table}.`))?.table ?? '';
    const last = places.findLastIndex((place) => place.table === table && place.name);
    const firstTable = places.findIndex((place) => place.table);
    const before = last >= 0 ? last + 1 : firstTable >= 0 ? firstTable : lines.length;
    lines.splice(before, 0, `${table ? name.slice(table.length + 1) : name} = ${literal}`);
  }
  return [...lines, ''].join(text.includes('\r\n') ? '\r\n' : '\n');
}

/** One `config.toml`, which need not exist. A bad text leaves the last good values in force. */
export class SettingsFile {
  values: Partial<SettingValues> = {};
  /** The text that `values` came from. */
  text = '';
  problem: string | undefined;
  #lastEdit: Promise<unknown> = Promise.resolve();

  constructor(
    readonly path: string,
    private readonly onChange: (newProblem: string | undefined) => void,
  ) {}

  reload(): void {
    const [before, earlierProblem] = [this.text, this.problem];
    try {
      const text = this.#read();
      this.values = parseSettings(this.path, text);
      this.text = text;
      this.problem = undefined;
    } catch (error) {
      this.problem = messageOf(error);
    }
    if (this.text !== before || this.problem !== earlierProblem) this.onChange(this.problem);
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

  set(name: SettingName, given: string): Promise<void> {
    const edit = this.#lastEdit.then(async () => {
      const text = withValue(this.#read(), name, valueOf(name, given));
      parseSettings(this.path, text);
      fs.mkdirSync(path.dirname(this.path), { recursive: true });
      // The file may be a link into the user's dotfiles.
      await writeDurably(fs.existsSync(this.path) ? fs.realpathSync(this.path) : this.path, text);
      this.reload();
    });
    this.#lastEdit = edit.catch(() => {});
    return edit;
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
