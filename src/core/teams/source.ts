// A team file's YAML as plain nodes, each with its line. Scalars stay text, so that `007` and `1.10` arrive as typed.
import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import type * as Yaml from 'yaml';
import { Failure, messageOf } from '../failure.ts';
import { oneLine, quoted } from '../text.ts';
import { loadYaml } from '../yaml.ts';

export const TEAM_FILE_BYTES = 4 * 2 ** 20;
/** With every alias written out. A few lines of aliases can otherwise stand for billions of values. */
const MOST_VALUES = 500_000;
const MOST_CHARACTERS = 8 * TEAM_FILE_BYTES;
const DEEPEST = 64;
/** Words, signs and line ends. The parser spends up to a kilobyte on each, and a card takes about fifty. */
const MOST_TOKENS = 150_000;

export interface Entry {
  readonly key: string;
  readonly line: number;
  readonly value: Node;
}

export type Node = { readonly line: number } & (
  | { readonly type: 'empty' }
  | { readonly type: 'text'; readonly text: string }
  | { readonly type: 'list'; readonly items: readonly Node[] }
  | { readonly type: 'map'; readonly entries: readonly Entry[] }
);

/** Something wrong at a line of the file. */
export class Problem extends Error {
  constructor(
    readonly line: number,
    cause: string,
  ) {
    super(cause);
  }
}

export function readTeamText(file: string): string {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new Failure('usage', `There is no team file ${file}. Check the path.`);
  if (!stats.isFile()) throw new Failure('usage', `${file} is not a file. Give a team file, such as team.yaml.`);
  if (stats.size > TEAM_FILE_BYTES)
    throw new Failure('usage', `${file} is over the limit of ${TEAM_FILE_BYTES / 2 ** 20} MB for a team file.`);
  const bytes = fs.readFileSync(file);
  const marked = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  const encoding = marked ?? (isUtf8(bytes) ? 'utf-8' : 'windows-1252');
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n');
}

function adviceFor({ code, message }: Yaml.YAMLError, line: string): string {
  if (code === 'MULTIPLE_DOCS') return 'A team file holds one document. Remove this "---".';
  if (code === 'TAB_AS_INDENT') return 'YAML is indented with spaces, not tabs.';
  if (line.includes('\u00a0')) return 'This line has a no-break space, as pasted text may. Type a plain one.';
  if (line.startsWith('```')) return 'Remove the Markdown fence around the text.';
  const cause = `This is not valid YAML: ${oneLine(message)}.`;
  if (code === 'BAD_SCALAR_START') return `${cause} Put the value in quotes, as in dir: "@Dev".`;
  if (code === 'BLOCK_AS_IMPLICIT_KEY') return `${cause} Check the indentation, and put text with ": " in quotes.`;
  return /^[^[{]*[[{].*\$\{/.test(line) ? `${cause} Between brackets, text with \${…} needs quotes.` : cause;
}

const tooDeep = (line: number) => new Problem(line, `This is nested more than ${DEEPEST} deep.`);

/** The lexer holds nothing, so it can refuse what the parser would fill the memory with. */
function checkBulk(yaml: typeof Yaml, text: string): void {
  let [tokens, depth, offset] = [0, 0, 0];
  const line = () => text.slice(0, offset).split('\n').length;
  for (const token of new yaml.Lexer().lex(text)) {
    const type = yaml.CST.tokenType(token);
    if (type === 'scalar' || type === 'doc-mode' || type === 'flow-error-end') continue;
    if (token === '[' || token === '{') depth++;
    else if (token === ']' || token === '}') depth--;
    if (depth > DEEPEST + 1) throw tooDeep(line());
    if (token.trim() !== '' || token.includes('\n')) tokens++;
    if (tokens > MOST_TOKENS)
      throw new Problem(line(), `A team file has at most ${MOST_TOKENS} values, signs and lines.`);
    offset += token.length;
  }
}

export function parseNodes(text: string): Node {
  const yaml = loadYaml();
  checkBulk(yaml, text);
  const lineCounter = new yaml.LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;
  // The package's own search for a repeated key takes the square of a map's size.
  const document = yaml.parseDocument(text, { lineCounter, uniqueKeys: false, prettyErrors: false });
  const [error] = document.errors;
  if (error) {
    const line = lineAt(Math.min(error.pos[0], text.trimEnd().length));
    if (error.code === 'RESOURCE_EXHAUSTION') throw tooDeep(line);
    throw new Problem(line, adviceFor(error, text.split('\n')[line - 1] ?? ''));
  }

  const anchors = new Map<string, { node: Node; values: number; characters: number }>();
  const total = { values: 0, characters: 0 };
  function count(values: number, characters: number, line: number): void {
    if ((total.values += values) <= MOST_VALUES && (total.characters += characters) <= MOST_CHARACTERS) return;
    throw new Problem(
      line,
      `With its aliases written out, the file is too large (over ${MOST_VALUES} values or 32 MB).`,
    );
  }

  function entriesOf(map: Yaml.YAMLMap.Parsed, line: number, depth: number): Entry[] {
    const [own, merged]: [Entry[], Entry[]] = [[], []];
    for (const pair of map.items) {
      const key = convert(pair.key, line, depth);
      if (key.type !== 'text') throw new Problem(key.line, 'A key must be plain text. Put it in quotes.');
      const value = convert(pair.value, key.line, depth);
      if (key.text !== '<<') own.push({ key: key.text, line: key.line, value });
      else
        for (const source of value.type === 'list' ? value.items : [value]) {
          if (source.type !== 'map') throw new Problem(key.line, '"<<" takes the alias of a map.');
          for (const entry of source.entries) merged.push(entry);
        }
    }
    const keys = new Set(own.map(({ key }) => key));
    return [...merged.filter(({ key }) => !keys.has(key) && keys.add(key)), ...own];
  }

  function contentOf(given: Exclude<Yaml.ParsedNode, Yaml.Alias>, line: number, depth: number): Node {
    if (yaml.isMap(given)) return { line, type: 'map', entries: entriesOf(given, line, depth + 1) };
    if (yaml.isSeq(given))
      return { line, type: 'list', items: given.items.map((item) => convert(item, line, depth + 1)) };
    return given.value === null ? { line, type: 'empty' } : { line, type: 'text', text: given.source };
  }

  function convert(given: Yaml.ParsedNode | null, fallbackLine: number, depth: number): Node {
    if (!given) return { line: fallbackLine, type: 'empty' };
    const line = lineAt(given.range[0]);
    if (depth > DEEPEST) throw tooDeep(line);
    if (yaml.isAlias(given)) {
      const anchor = anchors.get(given.source);
      if (!anchor)
        throw new Problem(line, `No anchor ${quoted(given.source)} ends above. Text that starts with * needs quotes.`);
      count(anchor.values, anchor.characters, line);
      return anchor.node;
    }
    // Unquoted, `! grep -q TODO file` would lose its "!" and check the opposite.
    if (given.tag?.startsWith('!')) throw new Problem(line, 'Text that starts with ! needs quotes.');
    const before = { ...total };
    const node = contentOf(given, line, depth);
    count(1, node.type === 'text' ? node.text.length : 0, line);
    const size = { values: total.values - before.values, characters: total.characters - before.characters };
    if (given.anchor) anchors.set(given.anchor, { node, ...size });
    return node;
  }

  return convert(document.contents, 1, 0);
}

const MOST_SHOWN = 20;

/** Gathers what is wrong with a file, so that one look mends it all. */
export class Problems {
  readonly #found: Problem[] = [];

  constructor(private readonly file: string) {}

  add(line: number, cause: string): void {
    if (this.#found.push(new Problem(line, cause)) >= MOST_SHOWN) this.throwIfAny();
  }

  /** Undefined if the step finds a problem. A Failure, which knows no line, is given this one. */
  attempt<T>(line: number, step: () => T): T | undefined {
    try {
      return step();
    } catch (error) {
      if (error instanceof BadTeamFile || !(error instanceof Problem || error instanceof Failure)) throw error;
      this.add(error instanceof Problem ? error.line : line, messageOf(error));
      return undefined;
    }
  }

  throwIfAny(): void {
    const lines = this.#found.toSorted((a, b) => a.line - b.line).map((at) => `${this.file}:${at.line}: ${at.message}`);
    if (lines.length > 0) throw new BadTeamFile('usage', [...new Set(lines)].join('\n'));
  }
}

class BadTeamFile extends Failure {}
