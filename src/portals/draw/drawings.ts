// The drawings of a server. Nothing is loaded, watched or started until one is used.
import type { Core } from '../../core/core.ts';
import { drawingFile } from '../../core/drawing-file.ts';
import { Emitter, type Dispose } from '../../core/events.ts';
import { watchFolder } from '../../core/files/watch.ts';
import type { Drawing } from './drawing.ts';
import type { Renderer } from './renderer.ts';

/** An editor saves in several steps. */
const SETTLE_MS = 50;

export class Drawings {
  /** Carries the card's id. */
  readonly changed = new Emitter<string>();
  readonly #open = new Map<string, Promise<Drawing>>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  #unwatch: Dispose | undefined;
  #renderer: Promise<Renderer> | undefined;

  constructor(private readonly core: Pick<Core, 'home' | 'journal' | 'settings' | 'cards'>) {
    core.cards.closed.on(
      (id) =>
        void this.#open
          .get(id)
          ?.then((one) => one.settled())
          .then(() => this.#open.delete(id)),
    );
  }

  /** As its file is now. */
  async get(id: string): Promise<Drawing> {
    const { home, journal } = this.core;
    this.#unwatch ??= watchFolder(home.path('drawings'), (name) =>
      this.#saved(name?.replace(/\.excalidraw$/, '') ?? ''),
    );
    if (!this.#open.has(id)) {
      const tell = { changed: () => this.changed.emit(id), problem: journal.report };
      this.#open.set(
        id,
        import('./drawing.ts').then(({ Drawing }) => new Drawing(drawingFile(home, id), tell)),
      );
    }
    return (await this.#open.get(id)!).refresh();
  }

  renderer(): Promise<Renderer> {
    return (this.#renderer ??= import('./renderer.ts').then(({ Renderer }) => new Renderer(this.core)));
  }

  async pictureOf(id: string): Promise<Buffer> {
    const [{ scene }, renderer] = await Promise.all([this.get(id), this.renderer()]);
    return (await renderer.png(scene, {})).data;
  }

  async stop(): Promise<void> {
    this.#unwatch?.();
    this.#timers.forEach(clearTimeout);
    await Promise.all([...this.#open.values()].map(async (drawing) => (await drawing).settled()));
    await (await this.#renderer)?.dispose();
  }

  #saved(id: string): void {
    if (!this.#open.has(id)) return;
    clearTimeout(this.#timers.get(id));
    this.#timers.set(
      id,
      setTimeout(() => void this.get(id).catch(this.core.journal.report), SETTLE_MS),
    );
  }
}
