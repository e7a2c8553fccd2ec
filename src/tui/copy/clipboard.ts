import type { Core } from '../../core/core.ts';
import { INPUT_QUEUE_BYTES } from '../../core/machines/input-queue.ts';
import { counted } from '../../core/text.ts';
import type { View } from '../view.ts';

/** More could not be pasted. */
export const MOST_COPIED_BYTES = INPUT_QUEUE_BYTES;

interface Memory {
  copy?: string;
  search?: string;
}

const memories = new WeakMap<Core, Memory>();

/** The last copy and the last search, which all the clients of a server share. */
export function memoryOf({ core }: View): Memory {
  if (!memories.has(core)) memories.set(core, {});
  return memories.get(core)!;
}

/** A terminal never says whether it took the text, so neither do we. */
export function copyOut(view: View, text: string): void {
  memoryOf(view).copy = text;
  view.copied.emit(text);
  const lines = text.split('\n').length;
  const amount = lines > 1 ? counted(lines, 'line') : 'the selection';
  view.say(`Sent ${amount} to your terminal. ${view.keymap.chordOf('paste')} pastes it.`);
}

export function pasteLastCopy(view: View): void {
  const { copy } = memoryOf(view);
  // Terminals paste a line break as the Enter key.
  if (copy) view.pasteAsked.emit(copy.replaceAll('\n', '\r'));
  else view.say(`Nothing has been copied yet. ${view.keymap.chordOf('copy-mode')} starts copy mode.`);
}
