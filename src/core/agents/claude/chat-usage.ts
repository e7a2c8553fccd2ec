// Tokens are counted as each request reports them. A turn's result then gives the totals, and the only word on cost.
import type { Chat } from '../chat/chat.ts';
import { fieldsOf, stringOf, type Fields } from '../json.ts';

const OF_A_REQUEST = ['input_tokens', 'output_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'];
const OF_A_MODEL = ['inputTokens', 'outputTokens', 'cacheCreationInputTokens', 'cacheReadInputTokens'];

const amount = (value: unknown): number => (typeof value === 'number' && value > 0 && value < Infinity ? value : 0);
const sum = (usage: Fields, keys: readonly string[]): number => keys.reduce((all, key) => all + amount(usage[key]), 0);

export const tokensOf = (usage: unknown): number => sum(fieldsOf(usage), OF_A_REQUEST);

export class UsageMeter {
  /** This turn's requests. Each is reported several times, with more tokens as it goes on. */
  readonly #counted = new Map<unknown, number>();
  #streamed: Fields = {};

  /** What the conversation had used beyond Claude Code's totals. It saves those only when it ends in good order. */
  #forgotten: { tokens: number; costUsd: number } | undefined;

  constructor(private readonly chat: Chat) {
    chat.transcript.cleared.on(() => (this.#forgotten = undefined));
  }

  onEvent({ type, message, usage }: Fields): void {
    if (type === 'message_start') this.#streamed = fieldsOf(message);
    else if (type === 'message_delta')
      this.onMessage({ id: this.#streamed.id, usage: { ...fieldsOf(this.#streamed.usage), ...fieldsOf(usage) } });
  }

  onMessage({ id, usage }: Fields): void {
    const tokens = tokensOf(usage);
    const added = tokens - (this.#counted.get(stringOf(id)) ?? 0);
    if (added <= 0) return;
    this.#counted.set(stringOf(id), tokens);
    const before = this.chat.facts.usage;
    this.chat.learn({ usage: { ...before, tokens: (before?.tokens ?? 0) + added } });
  }

  onResult({ modelUsage, total_cost_usd }: Fields): void {
    const ofTurn = [...this.#counted.values()].reduce((all, one) => all + one, 0);
    this.#counted.clear();
    const tokens = Object.values(fieldsOf(modelUsage)).reduce<number>(
      (all, one) => all + sum(fieldsOf(one), OF_A_MODEL),
      0,
    );
    const before = this.chat.facts.usage;
    const cost = amount(total_cost_usd);
    if (tokens > 0 && !this.#forgotten) {
      const earlier = (before?.tokens ?? 0) - ofTurn;
      const share = earlier > 0 ? Math.min(1, Math.max(0, earlier + ofTurn - tokens) / earlier) : 0;
      this.#forgotten = { tokens: Math.round(share * earlier), costUsd: share * (before?.costUsd ?? 0) };
    }
    this.chat.learn({
      usage: {
        tokens: tokens ? tokens + (this.#forgotten?.tokens ?? 0) : before?.tokens,
        costUsd: cost ? cost + (this.#forgotten?.costUsd ?? 0) : before?.costUsd,
      },
    });
  }
}
