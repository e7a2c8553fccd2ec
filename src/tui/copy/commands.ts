import { group, onPane, type ViewCommand } from '../command.ts';
import { pasteLastCopy } from './clipboard.ts';
import { enterCopyMode, scrollBack } from './enter.ts';

export const COPY_COMMANDS: readonly ViewCommand[] = group('Copy', 'leader', [
  ['copy-mode', ['['], 'copy mode, search', onPane(enterCopyMode)],
  ['scroll-back', ['PageUp'], 'scroll back', onPane(scrollBack)],
  ['paste', [']'], 'paste the last copy', pasteLastCopy],
]);
