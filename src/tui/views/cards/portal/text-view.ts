// A page as text that is wrapped to the pane, with links, buttons and fields to click.
import { withoutControls } from '../../../../core/text.ts';
import type { Element, PageLine } from '../../../../portals/browser/wire.ts';
import type { Surface } from '../../../screen/surface.ts';
import { clickable, glyphsOf, span, widthOf, wrap, type Glyph, type Text } from '../../../screen/text.ts';
import type { Theme } from '../../../screen/theme.ts';

const FIELD_COLS = 18;
const MOST_COLS = 110;
/** Spaces in a field must not be where a line breaks. */
const KEPT_SPACE = '\xa0';

type Row = (Glyph & { isCursor?: boolean })[];

const plain = (text: string) => withoutControls(text).replace(/[\n\t\u2002]/g, ' ');
const hasFocus = (piece: string | Element): piece is Element =>
  typeof piece !== 'string' && piece.states?.includes('focused') === true;

function fieldText(element: Element, theme: Theme): Text {
  const { role, name, value = '', states = [], caret } = element;
  const shown = role === 'password' && states.includes('filled') ? '•'.repeat(Math.max(1, caret ?? 8)) : plain(value);
  const words = shown || (caret === undefined ? plain(name) : '');
  const style = { underline: true, ...(shown ? {} : theme.muted) };
  const filled = words + KEPT_SPACE.repeat(Math.max(1, FIELD_COLS - widthOf(words)));
  const glyphs = glyphsOf(span(filled, style)).map((glyph, at) =>
    at === caret ? { ...glyph, isCursor: true } : glyph,
  );
  return [span('[', theme.muted), glyphs, span(']', theme.muted)];
}

function elementText(element: Element, theme: Theme): Text {
  const { role, value, states = [], isGroup } = element;
  const name = plain(element.name);
  const own = { inverse: hasFocus(element), dim: states.includes('disabled') };
  const isOn = states.includes('checked');
  if (role === 'frame') return span(`┌ ${name || 'frame'}`, theme.muted);
  if (isGroup) return span('› ', { ...theme.color('blue'), ...own });
  if (role === 'link') return span(name || '↗', { ...theme.color('blue'), underline: true, ...own });
  if (role === 'checkbox' || role === 'switch') return span(isOn ? '[x]' : `[${KEPT_SPACE}]`, { ...theme.key, ...own });
  if (role === 'radio') return span(isOn ? '(•)' : `(${KEPT_SPACE})`, { ...theme.key, ...own });
  if (role === 'select') return span(`[${plain(value ?? '')} ▾]`, { ...theme.key, ...own });
  if (role === 'file') return span(`[${plain(value || 'Choose a file')}]`, { ...theme.key, ...own });
  if (role === 'password' || value !== undefined) return fieldText(element, theme);
  return span(`[${KEPT_SPACE}${name || '·'}${KEPT_SPACE}]`, { ...theme.key, ...own });
}

export class TextView {
  isAtEnd = true;
  /** The first line that shows, and the first of its rows. Only what shows is laid out. */
  #top = { line: 0, row: 0 };
  #lines: readonly PageLine[] = [];
  #rowsOf: (line: number) => Row[] = () => [];
  #focus: string | undefined;
  rows = 1;

  constructor(private readonly activate: (element: Element) => void) {}

  get focused(): Element | undefined {
    return this.#lines.flatMap(({ pieces }) => pieces).find(hasFocus);
  }

  toStart(): void {
    this.#top = { line: 0, row: 0 };
  }

  scroll(rows: number): void {
    let { line, row } = this.#top;
    for (row += rows; row < 0 && line > 0;) row += this.#rowsOf(--line).length;
    for (; line < this.#lines.length - 1 && row >= this.#rowsOf(line).length;) row -= this.#rowsOf(line++).length;
    this.#top = { line, row: Math.max(0, Math.min(row, this.#rowsOf(line).length - 1)) };
  }

  draw(surface: Surface, lines: readonly PageLine[], theme: Theme, hasCursor: boolean): void {
    const area = surface.inset(1).part({ cols: Math.min(MOST_COLS, surface.cols - 2) });
    [this.#lines, this.rows] = [lines, area.rows];
    this.#rowsOf = (at) => (lines[at] ? this.#layOut(lines[at], at === 0, Math.max(4, area.cols), theme) : []);
    this.#top.line = Math.max(0, Math.min(this.#top.line, lines.length - 1));
    const focusedAt = lines.findIndex(({ pieces }) => pieces.some(hasFocus));
    const focus = lines[focusedAt]?.pieces.find(hasFocus)?.ref;
    let shown = this.#shown();
    if (focus && focus !== this.#focus && (focusedAt < this.#top.line || focusedAt >= shown.end - 1)) {
      this.#top = { line: focusedAt, row: 0 };
      this.scroll(-(area.rows >> 1));
      shown = this.#shown();
    }
    this.#focus = focus;
    if (shown.rows.length < area.rows) {
      this.scroll(shown.rows.length - area.rows);
      shown = this.#shown();
    }
    this.isAtEnd = shown.end >= lines.length && shown.rows.length <= area.rows;
    area.lines(shown.rows);
    shown.rows.forEach((row, y) => {
      const at = hasCursor ? row.findIndex(({ isCursor }) => isCursor) : -1;
      if (at >= 0) area.cursor(widthOf(row.slice(0, at)), y);
    });
  }

  #shown(): { rows: Row[]; end: number } {
    const rows = this.#rowsOf(this.#top.line).slice(this.#top.row);
    let end = this.#top.line + 1;
    while (rows.length < this.rows && end < this.#lines.length) rows.push(...this.#rowsOf(end++));
    return { rows, end };
  }

  #layOut(
    { pieces, heading, isListed, isRemark, depth = 0 }: PageLine,
    isFirst: boolean,
    cols: number,
    theme: Theme,
  ): Row[] {
    const style = heading ? { ...(heading <= 2 ? theme.accent : {}), bold: true } : isRemark ? theme.muted : undefined;
    const isLabelled = ({ role, name }: Element) =>
      /^(textbox|password)$/.test(role) && pieces.some((other) => typeof other === 'string' && other.trim() === name);
    const text = pieces.map((piece, at) =>
      typeof piece === 'string'
        ? span(plain(at === 0 ? piece.replace(/^ /, '') : piece), style)
        : clickable(elementText(isLabelled(piece) ? { ...piece, name: '' } : piece, theme), () => this.activate(piece)),
    );
    const rule = glyphsOf(span('│ '.repeat(depth), theme.muted));
    const rows = wrap([isListed && span('• ', theme.muted), text], Math.max(4, cols - rule.length), isListed ? 2 : 0);
    return [...(heading && !isFirst ? [[]] : []), ...rows].map((row) => [...rule, ...row]);
  }
}
