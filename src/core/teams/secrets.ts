// Keeps the values of secret-looking variables out of logs and reports.
import { stripVTControlCharacters } from 'node:util';
import { base64Forms } from '../base64-forms.ts';
import type { Environment } from '../machines/machine.ts';
import { literally, shellWord, withoutControls } from '../text.ts';

const SECRET_WORD =
  /(?:SECRETS?|TOKEN|PASSW(?:OR)?D|PASSPHRASE|CREDENTIALS?|(?:API|ACCESS|PRIVATE|SECRET)_?KEYS?|(?:SQL|DB)_PWD|(?:^|_)(?:KEY|SK|PASS|PAT|AUTH|AUTHORIZATION|COOKIE|DSN|WEBHOOK))\d*(?:_|$)/i;
/** These say where a secret is. */
const POINTER = /_(?:FILE|PATH|DIR|SOCK)$|^GIT_CONFIG_KEY_/i;
/** How the big services start their keys, whatever the variable is called. */
const KNOWN_KEY = /^(?:[sr]k[-_]|gh[opsur]_|github_pat_|glpat-|xox[abprs]-|npm_|AIza)[\w-]{16,}$/;
const URL_PASSWORD = /^[a-z][\w+.-]*:\/\/[^/:@\s]*:([^/@\s]+)@/i;
/** A shorter value turns up in ordinary text, and hiding it there would give it away. */
const SHORTEST = 6;
const SHORTEST_LINE = 16;
/** A text may have been cut short in the middle of a value. This much of either end of one is hidden. */
const SHORTEST_END = 12;

export const isSecretName = (name: string): boolean => SECRET_WORD.test(name) && !POINTER.test(name);

/** The ways in which programs commonly print a value. */
function spellings(value: string): string[] {
  const lines = value.split(/\r?\n/).map((line) => line.trim());
  return [
    value,
    JSON.stringify(value).slice(1, -1),
    shellWord(value).replace(/^'|'$/g, ''),
    encodeURIComponent(value),
    ...base64Forms(value),
    ...lines.filter((line) => line.length >= SHORTEST_LINE && !line.startsWith('-----')),
  ];
}

const anyOf = (texts: readonly string[]): RegExp =>
  new RegExp(
    texts
      .toSorted((a, b) => b.length - a.length)
      .map(literally)
      .join('|'),
    'g',
  );

function withoutEnds(text: string, value: string): string {
  const [head, tail] = [value.slice(0, SHORTEST_END), value.slice(-SHORTEST_END)];
  if (text.includes(head)) {
    const after = (piece: string, at: number) => {
      let length = 0;
      while (at > 0 && length < piece.length && piece[length] === value[SHORTEST_END + length]) length++;
      return piece.slice(length);
    };
    text = text.split(head).map(after).join('***');
  }
  if (!text.includes(tail)) return text;
  const before = (piece: string, at: number, all: string[]) => {
    let length = 0;
    while (
      at < all.length - 1 &&
      length < piece.length &&
      piece.at(-1 - length) === value.at(-SHORTEST_END - 1 - length)
    )
      length++;
    return piece.slice(0, piece.length - length);
  };
  return text.split(tail).map(before).join('***');
}

export class Secrets {
  /** By spelling, the name of its variable. */
  readonly #names = new Map<string, string>();
  readonly #long = new Set<string>();
  #pattern: RegExp | undefined;

  add(env: Environment): void {
    const before = this.#names.size;
    for (const [name, text] of Object.entries(env)) {
      for (const value of [
        (isSecretName(name) || KNOWN_KEY.test(text.trim())) && text.trim(),
        URL_PASSWORD.exec(text)?.[1],
      ]) {
        if (!value || value.length < SHORTEST) continue;
        for (const spelling of spellings(value)) this.#names.set(spelling, name);
        if (value.length > SHORTEST_END) this.#long.add(value);
      }
    }
    if (this.#names.size > before) this.#pattern = anyOf([...this.#names.keys()]);
  }

  /** The variables whose values are in the text. */
  foundIn(text: string): string[] {
    return [...new Set((this.#pattern && text.match(this.#pattern))?.map((spelling) => this.#names.get(spelling)!))];
  }

  /** Control characters go first, or taking them out later could join up a secret. */
  mask(text: string): string {
    const plain = withoutControls(stripVTControlCharacters(text));
    return this.#pattern ? [...this.#long].reduce(withoutEnds, plain.replace(this.#pattern, '***')) : plain;
  }

  /** Masks every string in JSON data, but for the words that programs go by. */
  maskAll<T>(data: T): T {
    const masked = (key: string, value: unknown) =>
      typeof value === 'string' && !['type', 'status', 'id', 'task'].includes(key) ? this.mask(value) : value;
    return JSON.parse(JSON.stringify(data, masked)) as T;
  }
}
