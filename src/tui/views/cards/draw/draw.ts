import { drawingFile } from '../../../../core/drawing-file.ts';
import type { Dispose } from '../../../../core/events.ts';
import type { Surface } from '../../../screen/surface.ts';
import type { View } from '../../../view.ts';
import type { CardView } from '../card-view.ts';
import type { DrawPane } from './pane.ts';

/** A drawing, live. Its code loads when it is first drawn. */
export class DrawView implements CardView {
  readonly scope = 'draw';
  pane: DrawPane | undefined;
  #unwatch: Dispose | undefined;

  constructor(
    private readonly view: View,
    private readonly id: string,
  ) {}

  get note(): string | undefined {
    return this.pane?.more ? `${this.pane.more} more` : undefined;
  }

  get path(): string {
    return drawingFile(this.view.core.home, this.id);
  }

  draw(inside: Surface): void {
    const { view, id } = this;
    if (this.#unwatch) return this.pane?.draw(inside);
    const { drawings } = view.services;
    this.#unwatch = drawings.changed.on((changed) => changed === id && view.changed.emit());
    void view.attempt(async () => {
      const [{ DrawPane }, drawing] = await Promise.all([import('./pane.ts'), drawings.get(id)]);
      this.pane = new DrawPane(view, id, drawing);
    });
  }

  dispose(): void {
    this.#unwatch?.();
  }
}
