import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

/** A copy of the last text of a user's file that could be read, so that a typo does not cost it across a restart. */
export class LastGood {
  readonly #copy: string;

  constructor(dir: string, file: string) {
    this.#copy = path.join(dir, `last-good-${createHash('sha256').update(file).digest('hex').slice(0, 16)}`);
  }

  read(): string {
    return fs.existsSync(this.#copy) ? fs.readFileSync(this.#copy, 'utf8') : '';
  }

  keep(text: string): void {
    try {
      if (text === this.read()) return;
      fs.mkdirSync(path.dirname(this.#copy), { recursive: true, mode: 0o700 });
      fs.writeFileSync(`${this.#copy}.new`, text, { mode: 0o600 });
      fs.renameSync(`${this.#copy}.new`, this.#copy);
    } catch {
      // On a full disk the file itself still applies.
    }
  }
}
