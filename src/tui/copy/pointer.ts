import type { Size } from '../../core/machines/machine.ts';
import type { Terminal } from '../../core/terminal/terminal.ts';
import type { PointerHandler } from '../input/pointer.ts';
import type { View } from '../view.ts';

/** The mouse over a terminal in a pane. */
export const terminalPointer =
  (view: View, card: string, terminal: Terminal, room: Size = terminal.size): PointerHandler =>
  () =>
    view && card && room ? 'pass' : undefined;
