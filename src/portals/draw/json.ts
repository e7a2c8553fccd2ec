// JSON whose errors name their line. Node's own parser does the reading; only a fault calls in the slower one.
import { findNodeAtLocation, parseTree, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { Failure } from '../../core/failure.ts';
import { checkJsonSize } from '../../core/json-size.ts';

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Drops a byte order mark, and reads the UTF-16 that Windows tools write. */
export const decoded = (bytes: Uint8Array): string =>
  new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);

export class JsonText {
  readonly value: unknown;
  readonly #text: string;

  constructor(
    bytes: Uint8Array,
    private readonly source: string,
  ) {
    this.#text = checkJsonSize(decoded(bytes), source);
    try {
      this.value = JSON.parse(this.#text);
    } catch {
      const errors: ParseError[] = [];
      this.#tree(errors);
      const { error, offset = 0 } = errors[0] ?? {};
      const words = error && printParseErrorCode(error).replace(/\B[A-Z]/g, ' $&');
      const cause =
        offset >= this.#text.trimEnd().length ? 'it ends too early' : (words?.toLowerCase() ?? 'unreadable');
      throw this.#problem(offset, `this is not JSON (${cause}).`);
    }
  }

  problemAt(path: (string | number)[], problem: string): Failure {
    const tree = this.#tree([]);
    return this.#problem((tree && findNodeAtLocation(tree, path)?.offset) ?? 0, problem);
  }

  #tree(errors: ParseError[]) {
    try {
      return parseTree(this.#text, errors, { disallowComments: true });
    } catch {
      // Nested too deeply for it.
      return undefined;
    }
  }

  #problem(offset: number, problem: string): Failure {
    const lines = this.#text.slice(0, offset).split('\n');
    return new Failure('usage', `${this.source}, line ${lines.length}, column ${lines.at(-1)!.length + 1}: ${problem}`);
  }
}
