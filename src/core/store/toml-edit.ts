// Changes one value in a TOML text, so that the user's comments, order and line ends stay.
import { stringify } from 'smol-toml';

/** An assignment, or a table's header. Places are offsets in the text. */
export interface Statement {
  /** Dotted from the top, and folded. */
  readonly name: string;
  /** The name of the table that it stands in or opens. */
  readonly table: string;
  readonly start: number;
  /** A header has none. */
  readonly value?: { readonly start: number; end: number };
  /** Whether it stands between braces. */
  readonly isInline?: boolean;
}

/** A comment, a string of any of the four kinds, a bare word, or a sign. A string may lack its end. */
const TOKEN =
  /#[^\r\n]*|"""(?:\\[^]|[^\\])*?(?:"{3,5}|\\?$)|'''[^]*?(?:'{3,5}|$)|"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?|[^\s#"'[\]{}=,]+|[\n[\]{}=,]/g;

export const folded = (key: string): string =>
  key
    .replace(/["'\s]/g, '')
    .toLowerCase()
    .replaceAll('-', '_');

export function statementsIn(text: string): Statement[] {
  const statements: Statement[] = [];
  /** The top level, then each open bracket. A list has no `table`. */
  const levels: { table?: string; keyAt?: number; assignment?: Statement }[] = [{ table: '' }];
  let value: Statement['value'];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const [level, isInline] = [levels.at(-1)!, levels.length > 1];
    const { table, keyAt = index } = level;
    if (token.startsWith('#') || (token === '\n' && isInline)) continue;
    if (token === '\n' || token === ',') level.keyAt = level.assignment = undefined;
    else if (isInline && (token === ']' || token === '}')) {
      levels.pop();
      if ((value = levels.at(-1)!.assignment?.value)) value.end = index + 1;
    } else if (level.assignment || table === undefined) {
      if ((value = level.assignment?.value)) value.end = index + token.length;
      if (token === '[' || token === '{') levels.push({ table: token === '{' ? level.assignment?.name : undefined });
    } else if (token === '=') {
      const name = [table, folded(text.slice(keyAt, index))].filter(Boolean).join('.');
      statements.push(
        (level.assignment = { name, table, start: keyAt, value: { start: index + 1, end: index + 1 }, isInline }),
      );
      level.keyAt = undefined;
    } else if (token === ']') {
      level.table = folded(text.slice(keyAt, index)).replaceAll('[', '') || table;
      statements.push({ name: level.table, table: level.table, start: keyAt });
      level.keyAt = undefined;
    } else level.keyAt = keyAt;
  }
  return statements;
}

/** Rewrites, adds or (with no value) removes one assignment. A new one whose name starts with `keys.` gets a table. */
export function withValue(given: string, name: string, value: unknown): string {
  const lineEnd = given.includes('\r\n') ? '\r\n' : '\n';
  const text = given.trim() && given.trimEnd() + lineEnd;
  const spliced = (start: number, end: number, part = '') => text.slice(0, start) + part + text.slice(end);
  const lineStart = ({ start }: Statement) => text.lastIndexOf('\n', start) + 1;
  const nextLine = (one: Statement) => text.indexOf('\n', one.value?.end ?? one.start) + 1 || text.length;
  const literal = value !== undefined && stringify({ value }).trim().replace('value = ', '');
  const statements = statementsIn(text);

  const old = statements.find((one) => one.name === folded(name));
  if (old?.value) {
    const { start, end } = old.value;
    if (literal) return spliced(start, end, ` ${literal}`);
    if (!old.isInline) return spliced(lineStart(old), nextLine(old));
    const comma = /^(?:\s|#.*\r?\n)*,[ \t]*/.exec(text.slice(end))?.[0];
    if (comma) return spliced(old.start, end + comma.length);
    return text.slice(0, old.start).replace(/,[ \t]*$/, '') + text.slice(end);
  }
  if (!literal) return text;

  const addLine = (at: number, line: string) => spliced(at, at, line + lineEnd);
  const [, table, key] = /^(\w+)\.(.+)/s.exec(name) ?? [];
  const parent = statements.find((one) => one.name === table);
  if (parent?.value) {
    const at = text.indexOf('{', parent.value.start) + 1;
    return spliced(at, at, ` ${key} = ${literal}${statements.some((one) => one.table === table) ? ',' : ''}`);
  }
  if (parent) return addLine(nextLine(parent), `${key} = ${literal}`);
  const lastAtTop = statements.findLast((one) => !one.table && one.name.startsWith(table === 'keys' ? 'keys.' : ''));
  if (lastAtTop) return addLine(nextLine(lastAtTop), `${name} = ${literal}`);
  if (table === 'keys') return addLine(text.length, `${text && lineEnd}[keys]${lineEnd}${key} = ${literal}`);
  return addLine(statements[0] ? lineStart(statements[0]) : text.length, `${name} = ${literal}`);
}
