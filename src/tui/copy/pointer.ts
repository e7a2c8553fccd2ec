import type { Terminal } from '../../core/terminal/terminal.ts';
import type { PointerHandler } from '../input/pointer.ts';
import type { View } from '../view.ts';

/** The mouse over a terminal in a pane. */
export const terminalPointer =
  (view: View, card: string, terminal: Terminal): PointerHandler =>
  () =>
    view && card && terminal ? 'pass' : undefined;
