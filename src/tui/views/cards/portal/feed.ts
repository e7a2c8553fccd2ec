import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, messageOf } from '../../../../core/failure.ts';
import type { PortalCard } from '../../../../portals/browser/portals.ts';
import type { Sight, Wish } from '../../../../portals/browser/wire.ts';
import type { PanePicture } from '../../../pictures/pane-picture.ts';
import type { View } from '../../../view.ts';

/** The shortest time between two sights: while the user works in the pane, and while they only watch. */
const FRAME_MS = { working: 40, watching: 200 };
const WORKING_MS = 2000;
/** A browser that fails again this soon is left alone until the user asks. */
const FAILING_MS = 15_000;

/** Fetches what a portal shows, for as long as its pane can be seen. */
export class Feed {
  sight: Sight | undefined;
  /** Why there is no browser. */
  problem: string | undefined;
  workedAt = -Infinity;
  #running: { form: Wish['form']; end: AbortController } | undefined;
  #failedAt = -Infinity;

  constructor(
    private readonly view: View,
    private readonly card: () => PortalCard,
    private readonly picture: PanePicture,
  ) {}

  run(form: Wish['form']): void {
    if (this.#running?.form === form || this.problem) return;
    this.stop();
    const { end } = (this.#running = { form, end: new AbortController() });
    this.#follow(form, end.signal).catch((error: unknown) => {
      if (end.signal.aborted) return;
      if (!(error instanceof Failure)) this.view.core.journal.report(error);
      if (performance.now() - this.#failedAt < FAILING_MS) this.problem = messageOf(error);
      this.#failedAt = performance.now();
      this.stop();
      this.view.changed.emit();
    });
  }

  stop(): void {
    this.#running?.end.abort();
    this.#running = undefined;
  }

  async #follow(form: Wish['form'], signal: AbortSignal): Promise<void> {
    const { view } = this;
    for (;;) {
      const sight = await view.services.portals.sight(this.card(), { form, has: this.sight?.key }, signal);
      const started = performance.now();
      await view.graphics.pauseInTyping();
      signal.throwIfAborted();
      this.sight = { ...sight, lines: sight.lines ?? this.sight?.lines };
      if (sight.png) await this.picture.show({ png: sight.png, labels: sight.writings });
      else view.changed.emit();
      const frameMs = started - this.workedAt < WORKING_MS ? FRAME_MS.working : FRAME_MS.watching;
      await sleep(Math.max(0, started + frameMs - performance.now()), undefined, { signal });
    }
  }
}
