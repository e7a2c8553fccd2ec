import type { Core } from '../../../core/core.ts';
import { oneLine } from '../../../core/text.ts';
import { span, wrap } from '../../screen/text.ts';
import type { CardView } from './card-view.ts';

/** A shell or an agent. Its terminal stays after the program has ended. */
export const programView = ({ cards }: Core, id: string): CardView => ({
  get terminal() {
    return cards.program(id)?.terminal;
  },
  get scope() {
    return this.terminal?.exitCode !== undefined || cards.failure(id) ? 'ended' : undefined;
  },
  draw(inside, { theme }) {
    const failure = cards.failure(id);
    if (cards.outage(id)) return;
    const rows = wrap(failure ? oneLine(failure.slice(0, 2000)) : span('Starting…', theme.muted), inside.cols - 4);
    const block = inside.place(inside.cols, rows.length, 0, 0.4);
    rows.forEach((row, y) => block.centre(y, row));
  },
});
