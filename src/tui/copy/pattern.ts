// What a search looks for: its text as it stands, and also as a regular expression if it is one.
import vm from 'node:vm';
import type { Span } from './selection.ts';

/** Matching holds up every pane. A pattern is given up once its slow turns have taken this long between them. */
const MOST_SLOW_MS = 250;
const SLOW_MS = 20;

/** What tmux users know from POSIX and GNU, and JavaScript lacks. */
const POSIX: Readonly<Record<string, string>> = {
  '[:alnum:]': 'a-zA-Z0-9',
  '[:alpha:]': 'a-zA-Z',
  '[:blank:]': ' \\t',
  '[:digit:]': '0-9',
  '[:lower:]': 'a-z',
  '[:space:]': '\\s',
  '[:upper:]': 'A-Z',
  '[:xdigit:]': '0-9a-fA-F',
  '\\<': '\\b(?=\\w)',
  '\\>': '\\b(?<=\\w)',
};

export const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** The flags under which it is a regular expression. Only without `u` may any mark be escaped, as in `\-`. */
const flagsFor = (source: string) =>
  ['gu', 'g'].find((flags) => {
    try {
      return new RegExp(source, flags);
    } catch {
      return false;
    }
  });

let watched: { readonly script: vm.Script; readonly context: vm.Context } | undefined;

/** Only a script's time-out can stop a regular expression. Undefined if it did. */
function within<T>(timeout: number, work: () => T): T | undefined {
  const { script, context } = (watched ??= { script: new vm.Script('work()'), context: vm.createContext() });
  try {
    return script.runInContext(Object.assign(context, { work }), { timeout }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}

/** In any case, unless it has a capital. */
export class Pattern {
  readonly #expression: RegExp;
  readonly #isPlain: boolean;
  #slowMs = 0;

  constructor(text: string) {
    const forms = [...new Set([text, text.normalize('NFC'), text.normalize('NFD')])].map(literal);
    const source = text.replace(/\[:\w+:\]|\\./g, (token) => POSIX[token] ?? token);
    const flags = literal(text) === text ? undefined : flagsFor(source);
    this.#isPlain = !flags;
    const hasCapital = /\p{Lu}/u.test(flags ? text.replace(/\\./g, '') : text);
    this.#expression = new RegExp(
      [...forms, ...(flags ? [source] : [])].join('|'),
      `${flags ?? 'gu'}${hasCapital ? '' : 'i'}`,
    );
  }

  /** From then on it matches nothing. */
  get isTooSlow(): boolean {
    return this.#slowMs >= MOST_SLOW_MS;
  }

  /** The offsets of the matches in each text. Many at once cost less. */
  matchesIn(texts: readonly string[]): Span[][] {
    if (this.#isPlain) return texts.map((text) => this.#spans(text));
    if (this.isTooSlow) return texts.map(() => []);
    // Processor time, so that a busy machine does not make a pattern look slow.
    const before = process.cpuUsage();
    // `$` is the end of the text, not of its padding.
    const found = within(MOST_SLOW_MS, () => texts.map((text) => this.#spans(text.trimEnd())));
    const tookMs = found ? process.cpuUsage(before).user / 1000 : Infinity;
    if (tookMs > SLOW_MS) this.#slowMs += tookMs;
    return found ?? texts.map(() => []);
  }

  #spans(text: string): Span[] {
    const spans: Span[] = [];
    const expression = this.#expression;
    expression.lastIndex = 0;
    for (let match; (match = expression.exec(text));) {
      if (match[0]) spans.push([match.index, expression.lastIndex]);
      else expression.lastIndex += (text.codePointAt(match.index) ?? 0) > 0xffff ? 2 : 1;
    }
    return spans;
  }
}
