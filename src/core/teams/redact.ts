// Text for a saved team file: it reads back as itself, but a secret becomes `${NAME}`, for the environment to fill.
import type { Environment } from '../machines/machine.ts';
import { isSecretName, Secrets } from './secrets.ts';
import { escaped } from './variables.ts';

/** `API_KEY=…` and `--api-key …`, as people type them into commands and notes. */
const ASSIGNED =
  /(?:(?<![\w-])(?:--)?([a-z][\w-]{0,60})=|--([a-z][\w-]{0,60}) +)["']?([^\s"'$;&|<>()-][^\s"';&|<>()]{5,})/gi;
const WELL_KNOWN =
  /\b(?:(?:sk|xox[abp]|glpat)-|gh[pousr]_|github_pat_|npm_|AKIA|AIza)(?=[\w-]*\d)[\w-]{16,}|(?<=\bBearer )[\w.~+/=-]{16,}/g;
const URL_PASSWORD = /:\/\/[^/:@\s]*:([^/@\s$]{6,})@/g;
const SHORTEST = 6;

export class Redactor {
  /** The variables that the saved file now needs. */
  readonly needed = new Set<string>();
  readonly #secrets = new Secrets();
  /** By value. */
  readonly #names = new Map<string, string>();

  constructor(environments: readonly Environment[]) {
    for (const env of environments) {
      this.#secrets.add(env);
      for (const [name, value] of Object.entries(env))
        if (isSecretName(name) && value.length >= SHORTEST && !this.#names.has(value)) this.#names.set(value, name);
    }
  }

  /** Looks for secrets that no variable holds. `text` does so too, but sees one piece of a command line at a time. */
  scan(text: string): void {
    for (const [, assigned, flag, value = ''] of text.matchAll(ASSIGNED)) {
      const name = (assigned ?? flag ?? '').toUpperCase().replaceAll('-', '_');
      if (isSecretName(name)) this.#learn(value, name);
    }
    for (const [value] of text.matchAll(WELL_KNOWN)) this.#learn(value, 'TOKEN');
    for (const [, value = ''] of text.matchAll(URL_PASSWORD)) this.#learn(value, 'PASSWORD');
  }

  readonly text = (given: string): string => {
    this.scan(given);
    const held = [...this.#names.keys()].filter((value) => given.includes(value));
    const longest = held.sort((a, b) => b.length - a.length)[0];
    if (longest)
      return given
        .split(longest)
        .map(this.text)
        .join(this.#placeholder(this.#names.get(longest)!));
    // What is left may hold one in another spelling, which no variable gives back.
    return escaped(this.#secrets.foundIn(given).length > 0 ? this.#secrets.mask(given) : given.replaceAll('\0', ''));
  };

  /** For a card's `env`. */
  variable(name: string, value: string): string {
    return isSecretName(name) ? this.#placeholder(this.#names.get(value) ?? name) : this.text(value);
  }

  #placeholder(name: string): string {
    this.needed.add(name);
    return `\${${name}}`;
  }

  #learn(value: string, wanted: string): void {
    if (this.#names.has(value)) return;
    const taken = new Set(this.#names.values());
    let name = wanted;
    for (let number = 2; taken.has(name); number++) name = `${wanted}_${number}`;
    this.#names.set(value, name);
  }
}
