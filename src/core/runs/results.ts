import type { Canvas } from '../canvas/canvas.ts';
import { Emitter } from '../events.ts';
import { asData, type Letter, type LetterSource } from '../operations/outbox.ts';
import type { Settings } from '../store/settings.ts';
import type { Ledger } from './ledger.ts';
import { resultText, RUN_PHRASES } from './messages.ts';
import { hasEnded, type EndedRun } from './run.ts';

/** Results on their way to the cards that own them. One that a call waits for is not also sent as a message. */
export class Results implements LetterSource {
  readonly changed = new Emitter();
  readonly #undelivered = new Map<number, EndedRun>();
  readonly #watchers = new Map<number, number>();

  constructor(
    private readonly ledger: Ledger,
    private readonly services: { readonly canvas: Canvas; readonly settings: Settings },
  ) {
    for (const { id } of ledger.all()) this.#follow(id);
    ledger.changed.on((id) => this.#follow(id));
  }

  async holding<T>(ids: readonly number[], wait: () => Promise<T>): Promise<T> {
    const count = (by: number) => {
      for (const id of ids) {
        const watchers = (this.#watchers.get(id) ?? 0) + by;
        if (watchers > 0) this.#watchers.set(id, watchers);
        else this.#watchers.delete(id);
      }
      this.changed.emit();
    };
    count(1);
    return wait().finally(() => count(-1));
  }

  isDueTo(card: string): boolean {
    return [...this.#undelivered.values()].some(({ owner, mail }) => owner === card && mail !== 'written');
  }

  letters(): Letter[] {
    const { canvas, settings } = this.services;
    return [...this.#undelivered.values()].flatMap((run): Letter | [] => {
      const { id, owner, mail } = run;
      if (!owner || !mail || this.#watchers.has(id)) return [];
      return {
        to: owner,
        at: run.result.at,
        origin: 'outcome',
        causedAt: run.createdAt,
        state: mail,
        message: () => ({
          header: RUN_PHRASES[settings.of(canvas.locate(owner)?.workspace).language].result(run.name, id),
          body: asData(resultText(run)),
          footer: '',
        }),
        mark: (state) => this.ledger.change(id, { mail: state }),
        drop: () => this.ledger.change(id, { mail: 'done' }),
      };
    });
  }

  #follow(id: number): void {
    const run = this.ledger.get(id);
    if (run?.mail && run.mail !== 'done' && hasEnded(run)) this.#undelivered.set(id, run);
    else if (!this.#undelivered.delete(id)) return;
    this.changed.emit();
  }
}
