// An agent's config files while they are being edited. Nothing is written until all of them could be.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { Failure, hasCode, messageOf } from '../../../core/failure.ts';
import { realPath } from '../../../core/files/paths.ts';
import type { Receipt } from '../../../core/link.ts';
import { writeDurably } from '../../../core/store/durable.ts';

/** Claude Code's own state, with years of projects in it, is a few megabytes. */
const FILE_BYTES = 64 * 1024 * 1024;
const BOM = '\uFEFF';

export const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);

export class Draft {
  /** Without a byte-order mark. A file that Link made goes once this is blank. */
  text: string;
  readonly eol: string;
  readonly #before: string | undefined;

  constructor(readonly receipt: Receipt) {
    this.#before = this.#read();
    this.text = (this.#before ?? '').replace(/^\uFEFF/, '');
    this.eol = /\r?\n/.exec(this.text)?.[0] ?? '\n';
    if (!this.text.trim()) receipt.blank = this.#before ?? null;
  }

  get file(): string {
    return this.receipt.file;
  }

  get exists(): boolean {
    return this.#before !== undefined;
  }

  get hasBom(): boolean {
    return this.#before?.startsWith(BOM) ?? false;
  }

  get wasBlank(): boolean {
    return this.receipt.blank !== undefined;
  }

  get isChanged(): boolean {
    return this.#after !== this.#before;
  }

  splice(start: number, end: number, text: string): void {
    this.text = this.text.slice(0, start) + text + this.text.slice(end);
  }

  refusal(why: string): Failure {
    return new Failure('failed', `${this.file} cannot be edited: ${why}. Nothing was changed.`);
  }

  /** Call it before the receipt is stored. */
  noteMissingFolders(): void {
    for (let dir = path.dirname(realPath(this.file)); !fs.existsSync(dir); dir = path.dirname(dir))
      if (!this.receipt.madeFolders.includes(dir)) this.receipt.madeFolders.push(dir);
  }

  async save(): Promise<void> {
    // The file may be a link into the user's dotfiles.
    const [file, after] = [realPath(this.file), this.#after];
    // Its program may be running, and write it too.
    if (this.#read() !== this.#before) throw new Failure('failed', `${this.file} changed just now. Try again.`);
    if (after === undefined) return fs.rmSync(file);
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    const mode = fs.statSync(file, { throwIfNoEntry: false })?.mode ?? 0o600;
    await writeDurably(file, after, mode);
    fs.chmodSync(file, mode);
  }

  get #after(): string | undefined {
    if (!this.text.trim() && this.wasBlank) return this.receipt.blank ?? undefined;
    return (this.hasBom ? BOM : '') + this.text;
  }

  #read(): string | undefined {
    try {
      const stats = fs.statSync(this.file);
      if (!stats.isFile() || stats.size > FILE_BYTES) throw new Error('it is not a file of at most 64 MB');
      return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(fs.readFileSync(this.file));
    } catch (error) {
      if (hasCode(error, 'ENOENT')) return undefined;
      throw this.refusal(hasCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA') ? 'it is not UTF-8' : messageOf(error));
    }
  }
}
