import { group, onCard, type ViewCommand } from '../command.ts';
import { pasteLastCopy } from './clipboard.ts';
import { enterCopyMode, scrollBack } from './enter.ts';

export const COPY_COMMANDS: readonly ViewCommand[] = group('Copy', 'leader', [
  ['copy-mode', ['['], 'copy mode, search', onCard(enterCopyMode)],
  ['scroll-back', ['PageUp'], 'scroll back', onCard(scrollBack)],
  ['paste', [']'], 'paste the last copy', pasteLastCopy],
]);
