// Styled text, measured in columns as the panes measure it.
import { NARROW_TEXT, unicode } from '../../core/terminal/unicode.ts';
import type { Style } from './style.ts';

/** What a click does: it calls a function, or presses the key of that name. */
export type Click = (() => void) | string;

export interface Span {
  readonly text: string;
  readonly style?: Style;
  /** One cell that the frame keeps turning. */
  readonly isSpinner?: boolean;
}

/** Nests freely, and `condition && part` leaves a part out. */
export type Text = string | Span | false | undefined | readonly Text[];

/** What one cell shows, or two if it is wide. */
export interface Glyph extends Span {
  readonly width: number;
  readonly click?: Click;
}

const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029]/gu;
const ELLIPSIS = '…';

export const span = (text: string, style?: Style): Span => ({ text, style });
export const spinner = (style?: Style): Span => ({ text: ' ', style, isSpinner: true });

function addGlyphs(glyphs: Glyph[], { text, style, isSpinner }: Span): void {
  if (NARROW_TEXT.test(text)) {
    for (const character of text) glyphs.push({ text: character, width: 1, style, isSpinner });
    return;
  }
  const first = glyphs.length;
  let state = 0;
  for (const character of text.replace(UNPRINTABLE, '\ufffd')) {
    // xterm.js packs these: the lowest bit joins the character to the last, and the next two are their width.
    state = unicode.charProperties(character.codePointAt(0)!, state);
    const width = (state >> 1) & 3;
    const joined = state & 1 && glyphs.length > first ? glyphs.pop()! : undefined;
    if (joined) glyphs.push({ text: joined.text + character, width: Math.max(width, joined.width), style });
    else if (width > 0) glyphs.push({ text: character, width, style });
  }
}

export function glyphsOf(text: Text, glyphs: Glyph[] = []): Glyph[] {
  if (!text) return glyphs;
  if (typeof text === 'string') addGlyphs(glyphs, { text });
  else if ('width' in text) glyphs.push(text as Glyph);
  else if ('text' in text) addGlyphs(glyphs, text);
  else for (const part of text) glyphsOf(part, glyphs);
  return glyphs;
}

export const clickable = (text: Text, click: Click | undefined): Text =>
  click ? glyphsOf(text).map((glyph) => ({ ...glyph, click })) : text;

export const widthOf = (text: Text): number => glyphsOf(text).reduce((sum, { width }) => sum + width, 0);

/** Ends in an ellipsis if it had to be cut. */
export function truncate(text: Text, cols: number): Glyph[] {
  const glyphs = glyphsOf(text);
  let width = widthOf(glyphs);
  if (width <= cols) return glyphs;
  if (cols < 1) return [];
  let style: Style | undefined;
  while (width >= cols) {
    const dropped = glyphs.pop()!;
    width -= dropped.width;
    style = dropped.style;
  }
  return [...glyphs, { text: ELLIPSIS, width: 1, style }];
}

export const padded = (text: Text, cols: number): Text => [text, ' '.repeat(Math.max(0, cols - widthOf(text)))];

export const joined = (parts: readonly Text[], separator: Text): Text =>
  parts.filter(Boolean).map((part, at) => [at > 0 && separator, part]);

/** As many of the parts as fit whole, from the first on. */
export function fitting(parts: readonly Text[], separator: Text, cols: number): Text {
  let width = -widthOf(separator);
  return joined(
    parts.filter((part) => part && (width += widthOf([separator, part])) <= cols),
    separator,
  );
}

/** Breaks one line after spaces, or anywhere in a word that is too long. Only a space at a break is left out. */
export function wrap(text: Text, cols: number, hangingIndent = 0): Glyph[][] {
  const indent = glyphsOf(' '.repeat(hangingIndent * 2 < cols ? hangingIndent : 0));
  const lines: Glyph[][] = [];
  let line: Glyph[] = [];
  let width = 0;
  let breakAt = 0;
  for (const glyph of glyphsOf(text)) {
    const isSpace = glyph.text === ' ';
    if (width + glyph.width > cols && line.length > 0) {
      const fitsBelow = breakAt > 0 && indent.length + widthOf(line.slice(breakAt)) + glyph.width <= cols;
      const carried = fitsBelow && !isSpace ? line.splice(breakAt) : [];
      lines.push(line);
      line = [...indent, ...carried];
      width = widthOf(line);
      breakAt = 0;
      if (isSpace) continue;
    }
    line.push(glyph);
    width += glyph.width;
    if (isSpace && width > hangingIndent) breakAt = line.length;
  }
  return [...lines, line];
}
