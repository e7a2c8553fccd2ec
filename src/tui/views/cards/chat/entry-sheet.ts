// How each entry looks. The first two columns say who speaks, and no entry's own text is ever drawn in them.
import type { Entry } from '../../../../core/agents/conversation.ts';
import { counted, withoutControls } from '../../../../core/text.ts';
import { span } from '../../../screen/text.ts';
import { linesOf } from '../../../widgets/pager.ts';
import type { Block } from '../reader/document.ts';
import { piecesOf, type Piece, type Sheet } from './sheet.ts';
import { toolSheet, type Fold } from './tool-sheet.ts';

export { markdownSheet } from './markdown-sheet.ts';

/** Of what the user or Octopus sent, more lines than this are folded. */
const OPEN_LINES = 12;

type Worded = Exclude<Entry, { kind: 'answer' | 'tool' }>;

function layOutLine(entry: Worded, line: string, block: Block, isFirst: boolean): void {
  const { theme } = block;
  switch (entry.kind) {
    case 'user': {
      const { bg } = theme.selected;
      const band = bg === undefined ? undefined : { x: 0, style: { bg } };
      const first = isFirst ? span('❯ ', theme.key) : '  ';
      return block.line([span(line, { bold: !band })], { first, rest: '  ', band });
    }
    case 'message': {
      const rest = span('▏ ', theme.cable);
      const first = isFirst ? span('⇄ ', theme.cable) : rest;
      return block.line([span(line, isFirst ? theme.cable : undefined)], { first, rest });
    }
    case 'remark': {
      const style = entry.isProblem ? theme.bad : { ...theme.muted, italic: true };
      const first = isFirst ? span(entry.isProblem ? '! ' : '· ', { ...style, bold: true }) : '  ';
      return block.line([span(line, style)], { first, rest: '  ' });
    }
  }
}

export function entrySheet(entry: Exclude<Entry, { kind: 'answer' }>, fold: Fold): Sheet {
  if (entry.kind === 'tool') return toolSheet(entry, fold);
  const lines = linesOf(withoutControls(entry.text).trimEnd());
  const shown = fold.isOpen || lines.length <= OPEN_LINES + 1 ? lines : lines.slice(0, OPEN_LINES);
  const pieces = piecesOf(shown, String, (line, block, at) => layOutLine(entry, line, block, at === 0));
  const label = fold.isOpen ? 'fold' : `… ${counted(lines.length - shown.length, 'more line')}`;
  const more: Piece = {
    source: '',
    layOut(block) {
      const text = span(label, { ...block.theme.veil, italic: true });
      block.nest('  ', '  ', (inner) => inner.row(text), fold.toggle);
    },
  };
  return lines.length > OPEN_LINES + 1 ? [...pieces, more] : pieces;
}
