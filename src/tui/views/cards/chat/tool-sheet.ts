// A tool call: one line and a glimpse of what came of it, or, opened, all that went in and came out.
import { stripVTControlCharacters } from 'node:util';
import type { Entry } from '../../../../core/agents/conversation.ts';
import { parseDiff, type DiffLine } from '../../../../core/files/git-diff.ts';
import { counted, oneLine, withoutControls } from '../../../../core/text.ts';
import { span, spinner, truncate, widthOf, type Text } from '../../../screen/text.ts';
import type { Theme } from '../../../screen/theme.ts';
import { linesOf } from '../../../widgets/pager.ts';
import type { Block } from '../reader/document.ts';
import { layOutDiffLine } from '../tree/diff-document.ts';
import { piecesOf, type Piece, type Sheet } from './sheet.ts';

export type Tool = Extract<Entry, { kind: 'tool' }>;

export interface Fold {
  readonly isOpen: boolean;
  readonly isChosen: () => boolean;
  readonly toggle: () => void;
}

const GLIMPSE = { output: 3, diff: 14 };

const plainLines = (text = '') => {
  const plain = withoutControls(stripVTControlCharacters(text)).replace(/^\n+/, '').trimEnd();
  return plain ? linesOf(plain) : [];
};

const clipped = (text: string, cols: number) =>
  truncate(text.slice(0, 4 * cols).replaceAll('\t', '  '), cols)
    .map((glyph) => glyph.text)
    .join('');

function markOf({ state }: Tool, theme: Theme): Text {
  switch (state) {
    case 'running':
      return spinner(theme.color('coral'));
    case 'done':
      return span('✓', theme.good);
    case 'failed':
      return span('✕', theme.bad);
    case 'denied':
      return span('✕', theme.muted);
  }
}

/** With a heading for each file only where there are several. */
function diffOf({ diff = '', name: tool, state }: Tool): DiffLine[] {
  // Until Claude Code has made an edit, it does not say where in the file that is.
  const isPlaced = tool !== 'Edit' || state === 'done';
  const files = diff.split(/^(?=--- .*\n\+\+\+ .*\n@@ )/m).filter((part) => /^@@ /m.test(part));
  return files.flatMap((part): DiffLine[] => {
    const name = /^\+\+\+ (.*)/m.exec(part)?.[1] ?? '';
    const lines = parseDiff(part, 'not staged')
      .filter(({ kind }) => kind !== 'file')
      .map((line) => (isPlaced || !('number' in line) ? line : { ...line, number: 0 }));
    const body = lines.slice(1).map((line): DiffLine => (line.kind === 'hunk' ? { kind: 'remark', text: '⋯' } : line));
    return files.length > 1 ? [{ kind: 'hunk', text: name }, ...body] : body;
  });
}

function headOf(tool: Tool, diff: readonly DiffLine[], fold: Fold): Piece {
  const [name, subject] = [oneLine(tool.name.slice(0, 100)), oneLine(tool.subject.slice(0, 1000))];
  const [added, removed] = ['added', 'removed'].map((kind) => diff.filter((line) => line.kind === kind).length);
  function write(block: Block): void {
    const { theme } = block;
    const facts = [
      span(added ? ` +${added}` : '', theme.good),
      span(removed ? ` -${removed}` : '', theme.bad),
      span(tool.state === 'failed' || tool.state === 'denied' ? ` · ${tool.state}` : '', theme.muted),
    ];
    const room = block.cols - widthOf([name, facts]) - 1;
    const title = span(name, fold.isChosen() ? { ...theme.key, inverse: true } : theme.strong);
    block.line([title, span(` ${fold.isOpen ? subject : clipped(subject, room)}`), ...facts]);
  }
  return {
    source: `${name} ${subject}`,
    layOut: (block) => block.nest([markOf(tool, block.theme), ' '], '  ', write, fold.toggle),
  };
}

export function toolSheet(tool: Tool, fold: Fold): Sheet {
  const { isOpen } = fold;
  const isFailed = tool.state === 'failed';
  const diff = diffOf(tool);
  const digits = String(diff.reduce((most, line) => Math.max(most, 'number' in line ? line.number : 0), 10)).length;
  // What a tool says of an edit that worked adds nothing to its diff.
  const output = diff.length > 0 && !isFailed && !isOpen ? [] : plainLines(tool.output);
  const input = isOpen && diff.length === 0 && tool.input !== tool.subject ? plainLines(tool.input) : [];
  const glimpse = <Line>(lines: Line[], most: number) =>
    isOpen || lines.length <= most + 1 ? lines : lines.slice(0, most);
  const [shownDiff, shownOutput] = [glimpse(diff, GLIMPSE.diff), glimpse(output, GLIMPSE.output)];
  const hidden = diff.length + output.length - shownDiff.length - shownOutput.length;

  const textPieces = (lines: string[], first: string, rest: string, color: 'muted' | 'bad') =>
    piecesOf(lines, String, (line, block, at) => {
      const [faint, style] = [block.theme.faint, block.theme[color]];
      const margin = { first: span(at === 0 ? first : rest, faint), rest: span(rest, faint) };
      block.line([span(isOpen ? line : clipped(line, block.cols - rest.length), style)], margin);
    });
  const more: Piece = {
    source: '',
    layOut(block) {
      const text = span(`… ${counted(hidden, 'more line')}`, { ...block.theme.veil, italic: true });
      block.nest('    ', '    ', (inner) => inner.row(text), fold.toggle);
    },
  };
  return [
    headOf(tool, diff, fold),
    ...textPieces(input, '  │ ', '  │ ', 'muted'),
    ...piecesOf(
      shownDiff,
      ({ text }) => text,
      (line, block) => block.nest('  ', '  ', (inner) => layOutDiffLine(line, digits, inner)),
    ),
    ...textPieces(shownOutput, '  └ ', '    ', isFailed ? 'bad' : 'muted'),
    ...(hidden > 0 ? [more] : []),
  ];
}
