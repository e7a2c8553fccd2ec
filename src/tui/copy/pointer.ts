import type { Size } from '../../core/machines/machine.ts';
import type { Terminal } from '../../core/terminal/terminal.ts';
import { encodeKey } from '../input/encode.ts';
import { MOUSE_SHIFT, type Pointer, type PointerHandler } from '../input/pointer.ts';
import type { View } from '../view.ts';
import { pasteLastCopy } from './clipboard.ts';
import { copyModeOf } from './enter.ts';
import { CopyMode } from './mode.ts';
import { encodePointer } from './reports.ts';
import { clamp } from './viewport.ts';

const WHEEL_ROWS = 3;

/** Straight to the pty, since nobody typed it. A drag that has left the pane stays at its edge. */
function tellProgram({ emulator, pty, size }: Terminal, room: Size, pointer: Pointer): void {
  // A terminal taller than the pane is shown from where its cursor can be seen.
  const cutOff = Math.max(0, emulator.picture.cursor.y + 1 - room.rows);
  const [x, y] = [clamp(pointer.x, 0, size.cols - 1), clamp(pointer.y + cutOff, 0, size.rows - 1)];
  const report = encodePointer({ ...pointer, x, y }, emulator.mouse);
  if (report) pty.write(report);
}

function pressArrow({ emulator, pty }: Terminal, dy: number): void {
  pty.write(encodeKey({ type: 'key', name: dy < 0 ? 'Up' : 'Down', modifiers: 0 }, emulator).repeat(WHEEL_ROWS));
}

/** The mouse over a terminal in a pane that has this much room for it. */
export function terminalPointer(view: View, card: string, terminal: Terminal, room: Size): PointerHandler {
  /** Who took the press, and so gets the rest of the gesture. */
  let holder: CopyMode | 'program' | undefined;
  return (pointer) => {
    const { kind, button, dy } = pointer;
    if (kind === 'drag' || kind === 'up') {
      if (holder === 'program') return tellProgram(terminal, room, pointer);
      return kind === 'drag' ? holder?.dragTo(pointer) : holder?.release();
    }
    const mode = copyModeOf(view, card);
    const { mouse, isAlternateScreen } = terminal.emulator;
    const isShifted = (pointer.report.button & MOUSE_SHIFT) !== 0;
    const mayBeItsOwn = terminal.exitCode === undefined && !isShifted && (mode?.seemsLive ?? true);
    if (kind === 'down') holder = undefined;

    // The oldest form of tracking has no wheel.
    if (mayBeItsOwn && mouse.tracking !== 'none' && !(kind === 'wheel' && mouse.tracking === 'x10')) {
      if (kind !== 'move') mode?.leave();
      if (kind === 'down') holder = 'program';
      return tellProgram(terminal, room, pointer);
    }
    if (dy !== 0 && mayBeItsOwn && isAlternateScreen) {
      mode?.leave();
      return pressArrow(terminal, dy);
    }
    if (dy > 0) return mode?.wheel(WHEEL_ROWS);
    if (dy < 0) return (mode ?? new CopyMode(view, card, terminal, room)).wheel(-WHEEL_ROWS);
    if (kind !== 'down' || button === 'right') return 'pass';
    if (button === 'middle') return pasteLastCopy(view);
    holder = mode ?? new CopyMode(view, card, terminal, room);
    holder.press(pointer);
  };
}
