// A transcript on disk, as JSON lines in which the last of an id counts. It is not synced: the agent keeps the record.
import fs from 'node:fs';
import * as z from 'zod/mini';
import type { Usage } from '../agent.ts';
import { jsonLines } from './process.ts';
import type { Transcript } from './transcript.ts';

/** The file is written afresh once it has grown by this much. */
const MOST_ADDED = 4_000_000;

const [id, text] = [z.string(), z.string()];
const entrySchema = z.union([
  z.object({ id, kind: z.literal('user'), text }),
  z.object({ id, kind: z.literal('message'), text }),
  z.object({ id, kind: z.literal('answer'), text, isStreaming: z.boolean() }),
  z.object({ id, kind: z.literal('remark'), text, isProblem: z.boolean() }),
  z.object({
    id,
    kind: z.literal('tool'),
    name: text,
    subject: text,
    input: text,
    output: z.optional(text),
    diff: z.optional(text),
    state: z.enum(['running', 'done', 'failed', 'denied']),
  }),
]);
const lineSchema = z.object({
  entry: z.optional(entrySchema),
  usage: z.optional(z.object({ tokens: z.optional(z.number()), costUsd: z.optional(z.number()) })),
});

const asLine = (value: z.infer<typeof lineSchema>): string => `${JSON.stringify(value)}\n`;

/** Fills an empty transcript from the file, and from then on keeps the file up to date. */
export class TranscriptFile {
  #usage: Usage | undefined;
  #added = 0;

  constructor(
    private readonly file: string,
    private readonly transcript: Transcript,
  ) {
    const read = jsonLines((line) => {
      const { entry, usage } = lineSchema.safeParse(line).data ?? {};
      if (entry) transcript.put(entry);
      this.#usage = usage ?? this.#usage;
    });
    this.#attempt(() => read(fs.readFileSync(file, 'utf8')));
    transcript.settle();
    this.#rewrite();
    transcript.changed.on(({ entry, before, added }) => {
      if (added === undefined || !before) this.#append(asLine({ entry }));
    });
    transcript.cleared.on(() => {
      this.#usage = undefined;
      this.#rewrite();
    });
  }

  get usage(): Usage | undefined {
    return this.#usage;
  }

  set usage(usage: Usage | undefined) {
    this.#usage = usage;
    this.#append(asLine({ usage }));
  }

  #append(line: string): void {
    this.#added += line.length;
    if (this.#added > MOST_ADDED) this.#rewrite();
    else this.#attempt(() => fs.appendFileSync(this.file, line, { mode: 0o600 }));
  }

  #rewrite(): void {
    this.#added = 0;
    const lines = [...this.transcript.entries.map((entry) => asLine({ entry })), asLine({ usage: this.#usage })];
    this.#attempt(() => {
      fs.writeFileSync(`${this.file}.new`, lines.join(''), { mode: 0o600 });
      fs.renameSync(`${this.file}.new`, this.file);
    });
  }

  #attempt(use: () => void): void {
    try {
      use();
    } catch {
      // There is no file yet, or the disk is full. Neither may stop the conversation.
    }
  }
}
