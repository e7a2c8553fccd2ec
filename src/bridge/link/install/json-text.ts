// Adds to and takes from the text of a JSON file, so that taking away gives back the very bytes that were there.
import { createScanner, parse, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { fieldsOf, isFields, type Fields } from '../../../core/agents/json.ts';
import type { Draft } from './drafts.ts';

type Path = readonly (string | number)[];

const LENIENT = { allowTrailingComma: true };

/** Of two members with one name, the last counts. */
const entryIn = (parent: Node | undefined, step: string | number): Node | undefined =>
  typeof step === 'number'
    ? parent?.children?.[step]
    : parent?.children?.findLast(({ children }) => children?.[0]?.value === step);
const valueOf = (entry: Node | undefined) => (entry?.type === 'property' ? entry.children?.[1] : entry);
const endOf = (node: Node) => node.offset + node.length;

/** Where the first thing after `from` is that is neither white space nor a comment. */
function nextToken(text: string, from: number): number {
  const scanner = createScanner(text, true);
  scanner.setPosition(from);
  scanner.scan();
  return scanner.getTokenOffset();
}

export class JsonText {
  constructor(private readonly draft: Draft) {
    if (!draft.text.trim()) return;
    const errors: ParseError[] = [];
    const value: unknown = parse(draft.text, errors, LENIENT);
    const [first] = errors;
    if (first)
      throw draft.refusal(`line ${this.#lineOf(first)} is not valid JSON (${printParseErrorCode(first.error)})`);
    if (!isFields(value)) throw draft.refusal('it is not a JSON object');
  }

  get value(): Fields {
    return fieldsOf(parse(this.draft.text, [], LENIENT));
  }

  /** The agents ignore a whole file that is not plain JSON. Taking our entries out of one still works. */
  checkPlain(): void {
    const errors: ParseError[] = [];
    parse(this.draft.text, errors, { disallowComments: true, allowEmptyContent: true });
    if (!errors[0]) return;
    const what = printParseErrorCode(errors[0].error) === 'InvalidCommentToken' ? 'a comment' : 'a comma too many';
    throw this.draft.refusal(`it has ${what} at line ${this.#lineOf(errors[0])}, so the agent cannot read it`);
  }

  /** A last step that is a number means the end of a list. What is missing on the way is made. */
  add(path: Path, value: unknown): void {
    if (!this.draft.text.trim()) this.draft.text = `{}${this.draft.eol}`;
    const [step, above] = [path.at(-1)!, path.slice(0, -1)];
    const isList = typeof step === 'number';
    const parent = this.#nodeAt(above);
    if (!parent) return this.add(above, isList ? [value] : { [step]: value });
    if (parent.type !== (isList ? 'array' : 'object'))
      throw this.draft.refusal(`"${above.join('.')}" is not ${isList ? 'a list' : 'an object'}`);

    const { text, eol } = this.draft;
    const last = parent.children?.at(-1);
    const close = endOf(parent) - 1;
    const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
    const isInline = last
      ? !text.slice(parent.offset, close).includes('\n')
      : !text.trim().includes('\n') && !!above[0];
    const indent = unit.repeat(path.length);
    const label = isList ? '' : `${JSON.stringify(step)}:${isInline ? '' : ' '}`;
    const entry = isInline
      ? label + JSON.stringify(value)
      : `\n${label}${JSON.stringify(value, undefined, unit)}`.replaceAll('\n', eol + indent);
    // After any comment, which belongs to what is there.
    const at = text.slice(0, close).trimEnd().length;
    if (!last) {
      this.draft.receipt.empties[above.join('/')] = text.slice(at, close);
      return this.draft.splice(at, close, entry + (isInline ? '' : eol + unit.repeat(above.length)));
    }
    const hasComma = text[nextToken(text, endOf(last))] === ',';
    this.draft.splice(at, at, hasComma ? `${entry},` : entry);
    if (!hasComma) this.draft.splice(endOf(last), endOf(last), ',');
  }

  /** What that leaves empty goes too, unless it was there before, empty. */
  remove(path: Path): void {
    const above = path.slice(0, -1);
    const parent = this.#nodeAt(above);
    const entry = entryIn(parent, path.at(-1)!);
    if (!parent?.children || !entry) return;
    const { text } = this.draft;
    const after = nextToken(text, endOf(entry));
    const earlier = parent.children[parent.children.indexOf(entry) - 1];
    const lead = text.slice(0, entry.offset).trimEnd().length;
    // What followed it on its line must not end up in a comment on the line before.
    const isAfterComment = /\/\/[^\n"]*$/.test(text.slice(earlier ? endOf(earlier) : parent.offset, lead));
    const start = isAfterComment && !/^,?[ \t]*\r?\n/.test(text.slice(endOf(entry))) ? entry.offset : lead;
    if (text[after] === ',') this.draft.splice(after, after + 1, '');
    this.draft.splice(start, endOf(entry), '');
    if (earlier && text[after] !== ',') {
      const comma = nextToken(text, endOf(earlier));
      this.draft.splice(comma, comma + 1, '');
    }
    if (parent.children.length === 1) this.#restoreEmpty(above);
  }

  #restoreEmpty(path: Path): void {
    const node = this.#nodeAt(path)!;
    const close = endOf(node) - 1;
    const at = this.draft.text.slice(0, close).trimEnd().length;
    const before = this.draft.receipt.empties[path.join('/')];
    const hasComment = at > node.offset + 1;
    if (before === undefined && path.length > 0 && !hasComment) return this.remove(path);
    if (before !== undefined && (!hasComment || before.includes('\n') || this.draft.text.endsWith('*/', at)))
      this.draft.splice(at, close, before);
    if (/^\s*\{\s*\}\s*$/.test(this.draft.text) && this.draft.wasBlank) this.draft.text = '';
  }

  #lineOf({ offset }: ParseError): number {
    return this.draft.text.slice(0, offset).split('\n').length;
  }

  #nodeAt(path: Path): Node | undefined {
    return path.reduce((node, step) => valueOf(entryIn(node, step)), parseTree(this.draft.text, [], LENIENT));
  }
}
