// Keeps the values of secret-looking variables out of logs and reports.
import { stripVTControlCharacters } from 'node:util';
import type { Environment } from '../machines/machine.ts';
import { shellWord, withoutControls } from '../text.ts';

const SECRET_WORD =
  /(?:SECRETS?|TOKEN|PASSW(?:OR)?D|PASSPHRASE|CREDENTIALS?|APIKEY|(?:^|_)(?:KEY|PASS|PAT|AUTH|AUTHORIZATION|COOKIE|DSN|WEBHOOK))(?:_|$)/i;
/** These say where a secret is. */
const POINTER = /_(?:FILE|PATH|DIR|SOCK)$|^GIT_CONFIG_KEY_/i;
const URL_PASSWORD = /^[a-z][\w+.-]*:\/\/[^/:@\s]*:([^/@\s]+)@/i;
/** A shorter value turns up in ordinary text, and hiding it there would give it away. */
const SHORTEST = 6;
const SHORTEST_LINE = 16;

export const isSecretName = (name: string): boolean => SECRET_WORD.test(name) && !POINTER.test(name);

/** The ways in which programs commonly print a value. */
function spellings(value: string): string[] {
  const lines = value.split(/\r?\n/).map((line) => line.trim());
  return [
    value,
    JSON.stringify(value).slice(1, -1),
    shellWord(value).replace(/^'|'$/g, ''),
    encodeURIComponent(value),
    // Without its last characters, which depend on what follows the value.
    Buffer.from(value).toString('base64').slice(0, Math.floor((Buffer.byteLength(value) * 4) / 3)),
    ...lines.filter((line) => line.length >= SHORTEST_LINE && !line.startsWith('-----')),
  ];
}

export class Secrets {
  /** By spelling, the name of its variable. */
  readonly #names = new Map<string, string>();
  #pattern: RegExp | undefined;

  add(env: Environment): void {
    const before = this.#names.size;
    for (const [name, text] of Object.entries(env)) {
      for (const value of [isSecretName(name) && text.trim(), URL_PASSWORD.exec(text)?.[1]]) {
        if (value && value.length >= SHORTEST) for (const spelling of spellings(value)) this.#names.set(spelling, name);
      }
    }
    if (this.#names.size === before) return;
    const longestFirst = [...this.#names.keys()].sort((a, b) => b.length - a.length);
    this.#pattern = new RegExp(longestFirst.map((one) => one.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'g');
  }

  /** The variables whose values are in the text. */
  foundIn(text: string): string[] {
    return [...new Set((this.#pattern && text.match(this.#pattern))?.map((spelling) => this.#names.get(spelling)!))];
  }

  /** Control characters go first, or taking them out later could join up a secret. */
  mask(text: string): string {
    const plain = withoutControls(stripVTControlCharacters(text));
    return this.#pattern ? plain.replace(this.#pattern, '***') : plain;
  }

  /** Masks every string in JSON data, but for the words that programs go by. */
  maskAll<T>(data: T): T {
    const masked = (key: string, value: unknown) =>
      typeof value === 'string' && !['type', 'status', 'id', 'task'].includes(key) ? this.mask(value) : value;
    return JSON.parse(JSON.stringify(data, masked)) as T;
  }
}
