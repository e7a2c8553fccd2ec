import { isIgnored, type Change, type GitStatus } from '../../../../core/files/git-status.ts';
import type { Style } from '../../../screen/style.ts';
import type { Surface } from '../../../screen/surface.ts';
import { span, truncate, widthOf } from '../../../screen/text.ts';
import type { Theme } from '../../../screen/theme.ts';
import { drawChoice } from '../../../widgets/dialog.ts';
import { visible } from '../text-document.ts';
import type { TreeRow } from './rows.ts';

const LETTERS: Readonly<Record<Change, string>> = {
  conflict: '!',
  modified: 'M',
  deleted: 'D',
  added: 'A',
  untracked: '?',
};

function colorOf(change: Change, theme: Theme): Style {
  if (change === 'modified') return theme.color('yellow');
  return change === 'conflict' || change === 'deleted' ? theme.bad : theme.good;
}

export function drawRow(
  line: Surface,
  theme: Theme,
  row: TreeRow,
  status: GitStatus | undefined,
  isChosen: boolean,
): void {
  const { path, name, kind, depth, isUnfolded } = row;
  const file = status?.files.get(path);
  const change = file?.change ?? (kind === 'folder' ? status?.folders.get(path) : undefined);
  const color = change && colorOf(change, theme);
  const own = kind === 'folder' ? theme.color('blue') : { ...color, strike: change === 'deleted' };
  const style =
    kind === 'remark' ? { ...theme.muted, italic: true } : !change && isIgnored(status, path) ? theme.veil : own;
  const left = [
    // Names keep half the width, however deep they lie.
    span('│ '.repeat(Math.min(depth, line.cols >> 2)), { ...theme.faint, bold: false }),
    span(kind !== 'folder' ? '  ' : isUnfolded ? '▾ ' : '▸ ', theme.muted),
    visible(name.replaceAll('\t', '^I'), theme, style),
    span({ folder: '/', link: ' →', file: '', remark: '' }[kind], theme.muted),
  ];
  // Beside the name, where the eye is, and not across a wide pane.
  const mark = change && [
    span(`  ${file ? LETTERS[change] : '•'}`, color),
    file?.isStaged && span(' staged', theme.muted),
  ];
  drawChoice(line, theme, isChosen, [truncate(left, line.cols - 2 - widthOf(mark)), mark]);
}
