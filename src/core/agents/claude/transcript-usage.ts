// In a terminal, Claude Code tells its tokens only to its transcripts: one for the session, and one for each subagent.
import type { Files } from '../../machines/machine.ts';
import { fieldsOf, stringOf, type Fields } from '../json.ts';
import { tokensOf } from './chat-usage.ts';

interface Progress {
  /** Where the next whole row starts. */
  offset: number;
  /** A request has a row for each block of its answer, with more tokens as it goes on. */
  request?: string;
  tokens: number;
}

const NEW_LINE = 10;

export class TranscriptUsage {
  /** Since this launch. */
  tokens = 0;
  readonly #progress = new Map<string, Progress>();
  /** Those that have had a hook in this turn. */
  readonly #active = new Set<string>();
  #work = Promise.resolve();

  constructor(private readonly files: Files) {}

  onHook(hook: Fields): void {
    const [session, subagent] = [stringOf(hook.transcript_path), stringOf(hook.agent_id)];
    if (!session) return;
    if (hook.hook_event_name === 'UserPromptSubmit') {
      // A subagent's last request is followed by no hook of its own.
      void this.count();
      this.#active.clear();
    }
    const file = subagent ? session.replace(/\.jsonl$/, () => `/subagents/agent-${subagent}.jsonl`) : session;
    this.#active.add(file);
    if (this.#progress.has(file)) return;
    const progress = { offset: 0, tokens: 0 };
    this.#progress.set(file, progress);
    // What a resumed session holds already was spent before.
    if (!subagent) void this.#inTurn(async () => void (progress.offset = (await this.files.stat(file))?.size ?? 0));
  }

  /** Reads what has been added. What cannot be read now is tried again next time. */
  count(): Promise<void> {
    for (const file of this.#active) void this.#inTurn(() => this.#read(file, this.#progress.get(file)!));
    return this.#work;
  }

  #inTurn(step: () => Promise<void>): Promise<void> {
    return (this.#work = this.#work.then(step).catch(() => {}));
  }

  async #read(file: string, progress: Progress): Promise<void> {
    let parts: Buffer[] = [];
    for await (let chunk of (await this.files.readStream(file, { start: progress.offset })) as AsyncIterable<Buffer>) {
      for (let end; (end = chunk.indexOf(NEW_LINE)) >= 0; chunk = chunk.subarray(end + 1), parts = []) {
        const row = Buffer.concat([...parts, chunk.subarray(0, end + 1)]);
        progress.offset += row.length;
        if (row.includes('"usage"')) this.#take(fieldsOf(JSON.parse(String(row))), progress);
      }
      parts.push(chunk);
    }
  }

  #take({ type, message }: Fields, progress: Progress): void {
    if (type !== 'assistant') return;
    const { id, usage } = fieldsOf(message);
    const before = stringOf(id) === progress.request ? progress.tokens : 0;
    Object.assign(progress, { request: stringOf(id), tokens: Math.max(before, tokensOf(usage)) });
    this.tokens += progress.tokens - before;
  }
}
