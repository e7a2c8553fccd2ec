import type { DiffLine } from '../../../../core/files/git-diff.ts';
import { channels, fromChannels } from '../../../../core/terminal/palette.ts';
import { rgb, type Style } from '../../../screen/style.ts';
import { span } from '../../../screen/text.ts';
import type { Theme } from '../../../screen/theme.ts';
import type { Block, Document } from '../reader/document.ts';
import { visible } from '../text-document.ts';

const SIGNS = { added: '+', removed: '-', same: ' ' };
const TINT = 0.13;

/** A wash of a colour, where the terminal has told its background. */
function washOf({ selected }: Theme, { fg = 0 }: Style): Style | undefined {
  if (selected.bg === undefined) return undefined;
  const color = channels(fg);
  return { bg: rgb(fromChannels(channels(selected.bg).map((value, at) => value + (color[at]! - value) * TINT))) };
}

export function layOutDiffLine(line: DiffLine, digits: number, block: Block): void {
  const { theme } = block;
  const blank = ' '.repeat(digits + 1);
  switch (line.kind) {
    case 'file': {
      const stage = span(line.stage ? `  ${line.stage}` : '', line.stage === 'staged' ? theme.good : theme.muted);
      return block.line([...visible(line.text, theme, theme.key), stage]);
    }
    case 'hunk':
    case 'remark': {
      const style = line.kind === 'hunk' ? theme.cable : { ...theme.muted, italic: true };
      return block.line(visible(line.text, theme, style), { first: blank, rest: blank });
    }
    default: {
      const color = { added: theme.good, removed: theme.bad, same: undefined }[line.kind];
      const wash = color && washOf(theme, color);
      block.line(visible(line.text, theme, wash ? undefined : color), {
        first: [
          span(`${String(line.number || '').padStart(digits)} `, theme.veil),
          span(`${SIGNS[line.kind]} `, color),
        ],
        rest: `${blank}  `,
        copied: SIGNS[line.kind],
        band: wash && { x: digits + 1, style: wash },
      });
    }
  }
}

export const diffText = (lines: readonly DiffLine[]): string =>
  lines.map((line) => `${'number' in line ? SIGNS[line.kind] : ''}${line.text}\n`).join('');

/** Each line is a place, and a block. */
export function diffDocument(lines: readonly DiffLine[]): Document {
  const digits = String(lines.reduce((most, line) => Math.max(most, 'number' in line ? line.number : 0), 10)).length;
  return {
    size: lines.length,
    around: (at) => ({ start: at, end: at + 1 }),
    source: ({ start, end }) => diffText(lines.slice(start, end)),
    layOut({ start }, block) {
      if (start > 0 && lines[start]!.kind === 'file') block.line([]);
      layOutDiffLine(lines[start]!, digits, block);
    },
  };
}
