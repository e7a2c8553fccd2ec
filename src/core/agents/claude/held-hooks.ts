// Claude Code shows its dialog while the hook waits, and takes whichever answer comes first.
import type { HookCaller } from '../agent.ts';
import { hookOutput } from '../hook-prompts.ts';
import type { Fields } from '../json.ts';
import type { Answer } from '../prompt.ts';
import type { Ask } from '../signals.ts';
import type { Tracker } from '../tracker.ts';

/** The hooks that wait for an answer, each for as long as its prompt is open. */
export class HeldHooks {
  readonly #held = new Map<string, { hook: Fields; release: (output: string) => void }>();

  constructor(private readonly tracker: Tracker) {
    tracker.stepped.on(() => {
      for (const id of this.#held.keys()) if (!tracker.status.asks.some((ask) => ask.id === id)) this.#release(id, '');
    });
  }

  hold(hook: Fields, ask: Ask, caller: HookCaller): void {
    if (this.#held.has(ask.id)) return;
    caller.awaits(new Promise((release) => this.#held.set(ask.id, { hook, release })));
    caller.signal.addEventListener('abort', () => {
      if (this.#held.get(ask.id)?.hook !== hook) return;
      this.#release(ask.id, '');
      this.tracker.apply({ kind: 'asks', ask });
    });
    this.tracker.apply({ kind: 'asks', ask: { ...ask, isAnswerable: true } });
  }

  answer(id: string, answer: Answer): void {
    this.#release(id, hookOutput(this.#held.get(id)?.hook ?? {}, answer));
  }

  #release(id: string, output: string): void {
    this.#held.get(id)?.release(output);
    this.#held.delete(id);
  }
}
