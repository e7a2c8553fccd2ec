// Half blocks cannot show writing, so a picture's words are written over them as text.
import { channels } from '../../core/terminal/palette.ts';
import { oneLine } from '../../core/text.ts';
import type { Writing } from '../../portals/browser/page-api.ts';
import { rgb } from '../screen/style.ts';
import { glyphsOf, span, truncate, widthOf, type Glyph } from '../screen/text.ts';
import { isLight } from '../screen/theme.ts';
import type { Box } from './convert.ts';

export interface Lettering {
  readonly label: Writing;
  readonly x: number;
  readonly y: number;
  readonly glyphs: readonly Glyph[];
}

const LEAST_CONTRAST = 70;
const lightOf = (color: number) => channels(color).reduce((sum, value, at) => sum + value * [0.3, 0.59, 0.11][at]!, 0);

function glyphsFor(label: Writing, behind: number, cols: number, isPlain: boolean): Glyph[] {
  const { color, isShaded, isCentred } = label;
  const isGrey = Math.max(...channels(behind)) - Math.min(...channels(behind)) < 16;
  const bg =
    isShaded && isGrey ? (lightOf(behind) > 235 ? 0xe0e3e8 : lightOf(behind) < 48 ? 0x3c4048 : behind) : behind;
  const stands = color !== undefined && Math.abs(lightOf(color) - lightOf(bg)) >= LEAST_CONTRAST;
  const colors = isPlain
    ? { inverse: isShaded }
    : { fg: rgb(stands ? color : isLight(bg) ? 0 : 0xffffff), bg: rgb(bg) };
  const text = isShaded && !isCentred ? label.text.replace(/[\s\p{Cc}]/gu, ' ') : oneLine(label.text);
  const spare = isShaded ? Math.max(0, cols - widthOf(text)) : 0;
  const before = isCentred ? spare >> 1 : 0;
  const style = { ...colors, bold: label.isBold, underline: label.isUnderlined };
  return glyphsOf(span(' '.repeat(before) + text + ' '.repeat(spare - before), style));
}

/** Text is often wider in cells than it was in pixels. It then pushes its neighbours along, or is cut at the edge. */
export function letter(
  labels: readonly Writing[],
  behind: readonly number[],
  grid: { cols: number; rows: number; cellWidth: number; cellHeight: number; isPlain: boolean },
): Lettering[] {
  const { cols, rows, cellWidth, cellHeight, isPlain } = grid;
  const lines: { label: Writing; x: number; y: number; glyphs: Glyph[]; gap: number }[][] = [];
  const isUnder = (a: Box, b: Box) => a.x < b.x + b.width - 2 && b.x < a.x + a.width - 2 && a.y > b.y + b.height / 2;
  for (const [at, label] of [...labels.entries()].sort(([, a], [, b]) => a.y - b.y)) {
    let y = Math.max(0, Math.floor((label.y + label.height / 2) / cellHeight));
    const isTaken = () => lines[y]?.some((other) => isUnder(label, other.label));
    if (isTaken()) y++;
    // Two lines in one row would read as words that the picture does not have.
    if (isTaken()) continue;
    const glyphs = glyphsFor(label, behind[at] ?? 0xffffff, Math.round(label.width / cellWidth), isPlain);
    const x = Math.round(
      label.isCentred ? (label.x + label.width / 2) / cellWidth - widthOf(glyphs) / 2 : label.x / cellWidth,
    );
    if (y < rows) (lines[y] ??= []).push({ label, x, y, glyphs, gap: 0 });
  }
  return lines.flatMap((line) => {
    line.sort((a, b) => a.label.x - b.label.x);
    let end = 0;
    line.forEach((one, at) => {
      const before = line[at - 1]?.label;
      const space = before ? one.label.x - before.x - before.width : Infinity;
      one.gap = Number(before !== undefined && space > 1.5);
      // Words that follow one another in a sentence stay together.
      const follows = space < one.label.height / 2 && !one.label.isShaded;
      if (follows && one.gap && one.label.caret === undefined && one.glyphs[0]) {
        one.glyphs.unshift(...glyphsOf(span(' ', { ...one.glyphs[0].style, underline: false })));
        one.gap = 0;
      }
      one.x = follows ? end + one.gap : Math.max(one.x, end + one.gap);
      end = one.x + widthOf(one.glyphs);
    });
    let [room, needed] = [cols, line.reduce((sum, one) => sum + one.gap + widthOf(one.glyphs), 0)];
    for (const one of line.toReversed()) {
      needed -= widthOf(one.glyphs);
      one.x = Math.max(needed, Math.min(one.x, room - widthOf(one.glyphs)));
      [room, needed] = [one.x - one.gap, needed - one.gap];
    }
    return line.filter(({ x }) => x < cols).map((one) => ({ ...one, glyphs: truncate(one.glyphs, cols - one.x) }));
  });
}
