// The size of text in Excalidraw's fonts, from tables that the build takes from those fonts.
import fs from 'node:fs';
import path from 'node:path';
import { PACKAGE_ROOT } from '../../../core/home.ts';
import type { Element } from '../element.ts';

export const FONTS = { virgil: 1, helvetica: 2, excalifont: 5, nunito: 6, liberation: 9 };
export const FONT_SIZE = 20;
export const LINE_HEIGHT = 1.25;

export type Font = Pick<Element, 'fontSize' | 'fontFamily' | 'lineHeight'>;

let tables: Record<number, Record<number, number>> | undefined;

/** For what another font will draw, in thousandths. Each errs on the wide side. */
function guessedWidth(character: string): number {
  if (/[\p{M}\p{Cf}\p{Emoji_Modifier}]/u.test(character)) return 0;
  if (/\p{Extended_Pictographic}/u.test(character)) return 1250;
  return character >= '\u1100' ? 1000 : 650;
}

export function lineWidth(line: string, { fontSize, fontFamily }: Font): number {
  tables ??= JSON.parse(fs.readFileSync(path.join(PACKAGE_ROOT, 'dist/draw/widths.json'), 'utf8')) as NonNullable<
    typeof tables
  >;
  const table =
    tables[fontFamily === FONTS.liberation ? FONTS.helvetica : (fontFamily ?? 0)] ?? tables[FONTS.excalifont]!;
  let sum = 0;
  for (const character of line) sum += table[character.codePointAt(0)!] ?? guessedWidth(character);
  return (sum * (fontSize ?? FONT_SIZE)) / 1000;
}

export function sizeOf(text: string, font: Font): { width: number; height: number } {
  const lines = text.split('\n');
  return {
    width: Math.ceil(lines.reduce((most, line) => Math.max(most, lineWidth(line, font)), 0)),
    height: Math.ceil(lines.length * (font.fontSize ?? FONT_SIZE) * (font.lineHeight ?? LINE_HEIGHT)),
  };
}

/** A word with the spaces after it, or one character of a script that is written without spaces. */
const PIECE = /[\u2e80-\u9fff\uff00-\uffef]|[^ \u2e80-\u9fff\uff00-\uffef]{1,40} *| +/gu;

/** Breaks lines between words. A word that is too wide stays whole, up to 40 characters. */
export function wrapped(text: string, font: Font, width: number): string {
  const wrapLine = (line: string) => {
    const rows = [''];
    let used = 0;
    for (const piece of line.match(PIECE) ?? []) {
      if (used > 0 && used + lineWidth(piece.trimEnd(), font) > width) [used, rows[rows.length]] = [0, ''];
      rows[rows.length - 1] += piece;
      used += lineWidth(piece, font);
    }
    return rows.map((row) => row.trimEnd());
  };
  return text.split('\n').flatMap(wrapLine).join('\n');
}
