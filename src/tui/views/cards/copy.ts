import { Failure } from '../../../core/failure.ts';
import type { Bytes } from '../../../core/files/open-file.ts';
import { byteSize, counted, withoutControls } from '../../../core/text.ts';
import type { View } from '../../view.ts';

/** Terminals drop a longer copy without a word. */
export const MOST_COPIED = 1_000_000;

/** Undefined stands for a text that is too long. */
export function copyText(view: View, text: string | undefined, what?: string): void {
  if (text === undefined || text.length > MOST_COPIED)
    return view.complain(`That is over ${byteSize(MOST_COPIED)}, too much for the clipboard. Select a part of it.`);
  if (!text) throw new Failure('failed', 'There is nothing to copy.');
  view.copied.emit(withoutControls(text));
  const lines = text.replace(/\n$/, '').split('\n').length;
  view.say(`Copied ${what ?? (lines > 1 ? counted(lines, 'line') : counted([...text].length, 'character'))}.`);
}

export const copyBytes = (view: View, bytes: Bytes): void =>
  copyText(view, bytes.size > MOST_COPIED ? undefined : new TextDecoder().decode(bytes.read(0, bytes.size)));
