import type { Surface } from '../../screen/surface.ts';
import { span, wrap } from '../../screen/text.ts';
import type { Theme } from '../../screen/theme.ts';

/** What a pane says in place of its content. */
export function drawNotice(surface: Surface, theme: Theme, text: string, more?: string): void {
  const cols = Math.max(2, Math.min(60, surface.cols - 4));
  const rows = [...wrap(text, cols), ...(more ? wrap(span(more, theme.muted), cols) : [])];
  const block = surface.place(surface.cols, rows.length, 0, 0.4);
  rows.forEach((row, y) => block.centre(y, row));
}
