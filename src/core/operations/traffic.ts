import type { Canvas } from '../canvas/canvas.ts';
import { isPaused, pause } from '../canvas/edits.ts';
import type { Card } from '../canvas/model.ts';
import { Failure } from '../failure.ts';
import type { Journal } from '../store/journal.ts';
import type { Settings } from '../store/settings.ts';
import { quoted } from '../text.ts';

const WINDOW_MS = 10 * 60 * 1000;

/** Stops two agents that answer each other for ever. Replies count, but only a new request is refused. */
export class Traffic {
  /** By pair of cards, the times of recent messages. */
  readonly #recent = new Map<string, number[]>();

  constructor(
    private readonly canvas: Canvas,
    private readonly settings: Settings,
    private readonly journal: Journal,
  ) {}

  /** Records a message, and gives the number in the window. */
  count(a: string, b: string): number {
    const times = this.#recent.get(keyOf(a, b)) ?? [];
    this.#recent.set(keyOf(a, b), times);
    times.push(Date.now());
    while (times[0]! < Date.now() - WINDOW_MS) times.shift();
    return times.length;
  }

  admit(from: Card, to: Card): void {
    const workspace = this.canvas.locate(from.id)?.workspace;
    const limit = this.settings.of(workspace).message_limit;
    if (!workspace) return;
    if (!isPaused(workspace, from.id, to.id)) {
      if (this.count(from.id, to.id) <= limit) return;
      this.canvas.edit(workspace, (current) => pause(current, from.id, to.id, Date.now())).catch(this.journal.report);
      this.#recent.delete(keyOf(from.id, to.id));
    }
    throw new Failure(
      'refused',
      `The cable to ${quoted(to.name)} is paused: more than ${limit} messages crossed it in 10 minutes. ` +
        'This one was not sent. The user has been called, and can resume it.',
    );
  }
}

const keyOf = (a: string, b: string) => [a, b].sort().join();
