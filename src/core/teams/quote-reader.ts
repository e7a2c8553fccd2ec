// Follows a POSIX shell's quoting through a command line, far enough to say how a value must be written at its end.
// What shells read in different ways, or read twice, is not followed: no value may go there.

type Open = "'" | '"' | '(';
export type ValuePlace = { readonly quote: '' | "'" | '"' } | { readonly unsafe: string };

const UNFOLLOWED: readonly [start: RegExp, where: string, isAlsoInQuotes: boolean][] = [
  [/`/y, 'after a backquote; write $(…)', true],
  [/\$\(\(|\$\[/y, 'after arithmetic', true],
  [/\$\{(?![\w\s#%:=+?*@!/.,~^-]*\})/y, "in or after a shell's own ${…}", true],
  [/\(\(|\[\[\s/y, 'after (( or [[', false],
  [/<</y, 'after a here-document', false],
  [/\$['"]/y, "after $'…'", false],
];

/** The start of a simple command whose next word is run as code. */
const RUNS_TEXT =
  /(?:^|[\s/])(?:eval\s[^]*|(?:(?:ba|da|z|k|fi)?sh(?:\s+-\S+|\s+pipefail){0,50}\s+-[a-z]*c|node\s+(?:-[ep]|--eval|--print)|python[\d.]*\s+-c|(?:perl|ruby)\s+-e)\s+(?:"(?:[^"\\]|\\[^])*"|'[^']*'|[^\s'"])*(?:"(?:[^"\\]|\\[^])*|'[^']*)?)$/;

export class QuoteReader {
  readonly #open: Open[] = [];
  /** The simple command so far. */
  #command = '';
  #unsafe: string | undefined;
  #isInComment = false;
  #isAtWordStart = true;

  read(text: string): void {
    for (let at = 0; at < text.length && !this.#unsafe;) at += this.#step(text, at);
  }

  /** Takes a value to stand at the present place. */
  placeValue(): ValuePlace {
    if (this.#unsafe) return { unsafe: this.#unsafe };
    if (this.#isInComment) return { unsafe: 'in a comment' };
    if (RUNS_TEXT.test(this.#command)) return { unsafe: 'in text that eval, sh -c or the like runs as code' };
    this.#isAtWordStart = false;
    this.#command += 'v';
    const inner = this.#open.at(-1);
    return { quote: inner === "'" || inner === '"' ? inner : '' };
  }

  /** Gives how many characters it took. */
  #step(text: string, at: number): number {
    const [character, inner] = [text.charAt(at), this.#open.at(-1)];
    const startsHere = (pattern: RegExp) => ((pattern.lastIndex = at), pattern.test(text));
    const wasAtWordStart = this.#isAtWordStart;
    if (this.#isInComment && character !== '\n') return 1;
    this.#isInComment = this.#isAtWordStart = false;
    this.#command += character;

    if (inner === "'") {
      if (character === "'") this.#open.pop();
      return 1;
    }
    this.#unsafe = UNFOLLOWED.find(([start, , inQuotes]) => (inQuotes || inner !== '"') && startsHere(start))?.[1];
    if (startsHere(/[\\$]$/y)) this.#unsafe = `straight after "${character}"`;
    if (character === '\\' || startsHere(/\$\$/y)) {
      this.#isAtWordStart = wasAtWordStart && text[at + 1] === '\n';
      this.#command += text.charAt(at + 1);
      return 2;
    }
    if (startsHere(/\$\(/y)) {
      this.#open.push('(');
      this.#command += ' ';
      this.#isAtWordStart = true;
      return 2;
    }
    if (inner === '"') {
      if (character === '"') this.#open.pop();
      return 1;
    }

    // Its patterns close brackets that nothing opened.
    if (inner && wasAtWordStart && startsHere(/case\s/y)) this.#unsafe = 'after a "case" in brackets';
    if (startsHere(/\)#/y)) this.#unsafe = 'after ")#"';
    if (character === "'" || character === '"' || character === '(') this.#open.push(character);
    if (character === ')') this.#open.pop();
    if (character === '#') this.#isInComment = wasAtWordStart;
    if (!inner && ';&|\n'.includes(character)) this.#command = '';
    this.#isAtWordStart = ' \t\n;&|(<>'.includes(character);
    return 1;
  }
}
