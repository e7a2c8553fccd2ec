// Adds and removes whole tables in the text of a TOML file, and leaves every other byte as it is.
import { parse, TomlError } from 'smol-toml';
import { fieldsOf, type Fields } from '../../../core/agents/json.ts';
import { toml } from '../../../core/agents/codex/toml.ts';
import { messageOf } from '../../../core/failure.ts';
import type { Draft } from './drafts.ts';

export interface Table {
  /** The names in its header. */
  readonly path: readonly string[];
  /** From its header to its last value. The comments after that belong to what follows. */
  readonly start: number;
  readonly end: number;
  readonly values: Fields;
}

function parsed(text: string): Fields | undefined {
  try {
    return parse(`${text}\n`, { integersAsBigInt: 'asNeeded' });
  } catch {
    return undefined;
  }
}

const inside = (value: unknown): Fields => fieldsOf(Array.isArray(value) ? value[0] : value);

function tableIn(text: string, start: number): Table {
  const path: string[] = [];
  let [names, values] = [parsed(text.split('\n', 1)[0]!)!, parsed(text)!];
  for (let name; (name = Object.keys(names)[0]) !== undefined; path.push(name))
    [names, values] = [inside(names[name]), inside(values[name])];
  const lines = text.split(/(?=\r\n)|(?<!\r)(?=\n)/);
  // The last line of a string may look like a comment.
  while (/^\s*(#.*)?$/.test(lines.at(-1)!) && parsed(lines.slice(0, -1).join(''))) lines.pop();
  return { path, start, end: start + lines.join('').length, values };
}

const bare = (name: string) => (/^[\w-]+$/.test(name) ? name : toml(name));

export class TomlText {
  constructor(private readonly draft: Draft) {
    try {
      parse(draft.text, { integersAsBigInt: 'asNeeded' });
    } catch (error) {
      const where = error instanceof TomlError ? `line ${error.line}` : 'it';
      throw draft.refusal(
        `${where} is not valid TOML (${messageOf(error)
          .split('\n')[0]!
          .replace(/^.*?: /, '')})`,
      );
    }
  }

  get value(): Fields {
    return parsed(this.draft.text)!;
  }

  /** Those with a header that starts with these names, in their order. */
  tables(...names: string[]): Table[] {
    const { text } = this.draft;
    const starts = [0];
    // A line in a string or a list may start with a bracket too, but then what comes before it is not whole.
    for (const { index } of text.matchAll(/(?<=^|\n)[ \t]*\[/g))
      if (parsed(text.slice(starts.at(-1), index))) starts.push(index);
    return starts
      .slice(1)
      .map((start, at) => tableIn(text.slice(start, starts[at + 2]), start))
      .filter(({ path }) => names.every((name, at) => path[at] === name));
  }

  /** At the end of the file. With `isItem` it is one more of a list of tables. */
  add(path: readonly string[], values: Fields, isItem = false): void {
    const { eol } = this.draft;
    const header = `[${path.map(bare).join('.')}]`;
    const pairs = Object.entries(values).map(([key, value]) => `${key} = ${toml(value)}`);
    const table = [isItem ? `[${header}]` : header, ...pairs].join(eol);
    const at = this.draft.text.replace(/\r?\n$/, '').length;
    if (this.draft.text.trim()) this.draft.splice(at, at, eol + eol + table);
    else this.draft.text = table + eol;
    if (!parsed(this.draft.text)) throw this.inlineRefusal(path.slice(0, -1));
  }

  /** Tables that `tables` gave since the last change. */
  remove(tables: readonly Table[]): void {
    for (const { start, end } of tables.toReversed()) {
      const { text } = this.draft;
      const from = text.slice(0, start).replace(/(\r?\n){1,2}$/, '').length;
      this.draft.splice(from, from > 0 ? end : end + /^(\r?\n){0,2}/.exec(text.slice(end))![0].length, '');
    }
  }

  /** Changes the end of a table's last name, which must be in quotes. */
  rename({ start }: Table, oldEnd: string, newEnd: string): void {
    const header = this.draft.text.slice(start).split('\n', 1)[0]!;
    const at = start + header.search(/["']\s*\]\s*(#.*)?\s*$/);
    this.draft.splice(at - oldEnd.length, at, newEnd);
  }

  inlineRefusal(path: readonly string[]): Error {
    const name = path.map(bare).join('.');
    return this.draft.refusal(`${name} is written on one line. Write it as tables, each under a [${name}.NAME] header`);
  }
}
