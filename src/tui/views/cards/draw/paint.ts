// Puts a drawing's figures on a sheet: boxes of line characters, labels as text, and arrows between them.
import type { Rect } from '../../../../core/canvas/tabs.ts';
import { between, boxOf, endsOf, outlineOf, type Point } from '../../../../portals/draw/element.ts';
import { armTowards, arrowOf, DOWN, HORIZONTAL, LEFT, opposite, RIGHT, UP, VERTICAL } from '../../../map/lines.ts';
import { glyphsOf, truncate, widthOf } from '../../../screen/text.ts';
import type { Theme } from '../../../screen/theme.ts';
import { isLevel, isUpright, rectOf, type Axes, type Detail, type Figure } from './figures.ts';
import { penOf } from './pens.ts';
import { Router, type Cell, type Stop } from './router.ts';
import { Sheet, type Pen } from './sheet.ts';

const BRACKETS: Readonly<Record<string, string>> = { ellipse: '()', diamond: '<>' };
const MOST_DOTS = 2000;
const MOST_PLACES = 60;
const PLAIN = {};

/** Letters keep the terminal's own colour. */
const plainly = ({ lines }: Figure) => lines.map((line) => line.map((glyph) => ({ ...glyph, style: PLAIN })));

function writeLines(sheet: Sheet, { x, y, cols, rows }: Rect, figure: Figure, pen: Pen): void {
  const { textAlign, type } = figure.element;
  const share = type !== 'text' || textAlign === 'center' ? 0.5 : textAlign === 'right' ? 1 : 0;
  const lines = figure.kind === 'box' ? plainly(figure) : figure.lines;
  const top = y + ((rows - lines.length) >> 1);
  lines.forEach((line, at) => sheet.write(x + Math.floor((cols - widthOf(line)) * share), top + at, line, pen));
}

function border(sheet: Sheet, { x, y, cols, rows }: Rect, pen: Pen): void {
  const [right, bottom] = [x + cols - 1, y + rows - 1];
  for (const row of [y, bottom])
    sheet.each({ x, y: row, cols, rows: 1 }, (col) =>
      sheet.line(col, row, (col > x ? LEFT : 0) | (col < right ? RIGHT : 0), pen),
    );
  for (const col of [x, right])
    sheet.each({ x: col, y, cols: 1, rows }, (_, row) =>
      sheet.line(col, row, (row > y ? UP : 0) | (row < bottom ? DOWN : 0), pen),
    );
}

/** In an area's top border, past any box that lies over its start. */
function paintTitle(sheet: Sheet, { x, y, cols }: Rect, figure: Figure, pen: Pen): void {
  const words = plainly(figure).flatMap((line) => [line, ' ']);
  let start = 2;
  while (start < cols - 8 && sheet.isSolid[sheet.indexOf(x + start, y)]) start++;
  const title = truncate(words, cols - 3 - start);
  if (title.length > 0) sheet.write(x + start, y, glyphsOf([' ', title]), pen);
}

function paintBox(sheet: Sheet, rect: Rect, figure: Figure, pen: Pen): void {
  const { x, y, cols, rows } = rect;
  const [right, bottom, middle] = [x + cols - 1, y + rows - 1, y + ((rows - 1) >> 1)];
  const { type } = figure.element;
  const [open, close] = BRACKETS[type] ?? '[]';
  sheet.claim(rect, pen);
  if (rows > 1 && type === 'diamond' && cols > 4) {
    border(sheet, { ...rect, x: x + 1, cols: cols - 2 }, pen);
    for (const [col, row, mark] of [
      [x + 1, y, '╱'],
      [right - 1, y, '╲'],
      [x + 1, bottom, '╲'],
      [right - 1, bottom, '╱'],
    ] as const)
      sheet.mark(col, row, mark, pen);
    for (const col of [x + 1, right - 1]) sheet.mark(col, middle, ' ', pen);
  } else if (rows > 1) border(sheet, rect, pen);
  if (rows === 1 || (type in BRACKETS && rows > 2)) {
    sheet.mark(x, middle, open!, pen);
    sheet.mark(right, middle, close!, pen);
  }
  writeLines(sheet, rect, figure, pen);
}

/** Through cells that are each in line with the last. */
function stroke(sheet: Sheet, path: readonly Cell[], pen: Pen, passesUnder: boolean): void {
  path.slice(1).forEach((to, at) => {
    const from = path[at]!;
    const arm = armTowards(from, to);
    const stretch = {
      x: Math.min(from.x, to.x),
      y: Math.min(from.y, to.y),
      cols: Math.abs(from.x - to.x) + 1,
      rows: Math.abs(from.y - to.y) + 1,
    };
    sheet.each(stretch, (x, y, index) => {
      if (passesUnder && sheet.isSolid[index] && !(at === 0 && sheet.arms[index])) return;
      const [isFirst, isLast] = [x === from.x && y === from.y, x === to.x && y === to.y];
      sheet.line(x, y, (isLast ? 0 : arm) | (isFirst ? 0 : opposite(arm)), pen);
    });
  });
}

function headOf(head: string, arm: number): string {
  if (head.startsWith('crowfoot')) return head === 'crowfoot_one' ? '1' : '*';
  if (/dot|circle/.test(head)) return head.endsWith('outline') ? '○' : '●';
  if (head.startsWith('diamond')) return head.endsWith('outline') ? '◇' : '◆';
  if (head === 'bar') return arm & VERTICAL ? '┼' : '╳';
  return head === 'triangle_outline' ? '△▷▽◁'[[UP, RIGHT, DOWN, LEFT].indexOf(arm)]! : arrowOf(arm);
}

const towards = (from: Cell, to: Cell): Cell => ({
  x: from.x + Math.sign(to.x - from.x),
  y: from.y + Math.sign(to.y - from.y),
});

/** Its ends touch what it joins, so a head lies one cell short of them. */
function paintArrow(sheet: Sheet, given: readonly Cell[], { element }: Figure, pen: Pen): void {
  const path = given.filter((cell, at) => at === 0 || cell.x !== given[at - 1]!.x || cell.y !== given[at - 1]!.y);
  const heads: [Cell, string][] = [];
  const endHead = element.endArrowhead === undefined && element.type === 'arrow' ? 'arrow' : element.endArrowhead;
  for (const head of [element.startArrowhead, endHead]) {
    const [tip, next] = path;
    if (tip && next && typeof head === 'string') {
      path[0] = towards(tip, next);
      heads.push([path[0], headOf(head, armTowards(next, tip))]);
    } else if (tip && next && sheet.arms[sheet.indexOf(tip.x, tip.y)])
      sheet.line(tip.x, tip.y, armTowards(tip, next), pen);
    path.reverse();
  }
  stroke(sheet, path, pen, true);
  for (const [{ x, y }, head] of heads) if (!sheet.isSolid[sheet.indexOf(x, y)]) sheet.mark(x, y, head, pen);
}

/** On the arrow, or else beside it: where it covers least, and is nearest to the middle. */
function paintLabel(sheet: Sheet, path: readonly Cell[], figure: Figure, pen: Pen): void {
  const [cols, rows] = [figure.labelCols, figure.lines.length];
  if (rows === 0) return;
  const middle = (path.length - 1) / 2;
  const first = Math.max(0, Math.floor(middle - MOST_PLACES / 2));
  const places = path.slice(first, first + MOST_PLACES).flatMap(({ x, y }, at) => {
    const [centred, level, away] = [x - (cols >> 1), y - ((rows - 1) >> 1), Math.abs(first + at - middle) / 4];
    const spots = [
      [centred, level, 0],
      [centred, y - rows, 2],
      [x + 2, level, 2],
      [x - 1 - cols, level, 2.5],
      [centred, y + 1, 3],
    ] as const;
    return spots.map(([left, top, extra]) => ({ rect: { x: left, y: top, cols, rows }, cost: away + extra }));
  });
  for (const place of places) {
    let seen = 0;
    sheet.each({ ...place.rect, x: place.rect.x - 1, cols: cols + 2 }, (x, y, at) => {
      const [arms, isMargin] = [sheet.arms[at]!, x < place.rect.x || x >= place.rect.x + cols];
      const isOwnStretch = sheet.penAt(x, y) === pen && (arms === VERTICAL || arms === HORIZONTAL);
      place.cost += sheet.isSolid[at] ? (isMargin ? 6 : 100) : arms && !isOwnStretch ? (isMargin ? 3 : 12) : 0;
      seen++;
    });
    place.cost += ((cols + 2) * rows - seen) * 20;
  }
  const { rect } = places.reduce((best, place) => (place.cost < best.cost ? place : best));
  for (const x of [rect.x - 1, rect.x + cols])
    sheet.each(
      { ...rect, x, cols: 1 },
      (col, y, at) =>
        sheet.penAt(col, y) === pen &&
        sheet.arms[at] === HORIZONTAL &&
        !sheet.isSolid[at] &&
        sheet.mark(col, y, ' ', pen),
    );
  writeLines(sheet, rect, { ...figure, kind: 'box' }, pen);
}

function paintCurve(sheet: Sheet, points: readonly Point[], pen: Pen): void {
  points.slice(1).forEach((to, at) => {
    const from = points[at]!;
    const steps = Math.min(
      MOST_DOTS,
      Math.ceil(Math.max(Math.abs(to[0] - from[0]) * 2, Math.abs(to[1] - from[1]) * 4, 1)),
    );
    for (let step = 0; step <= steps; step++) sheet.dot(...between(from, to, step / steps), pen);
  });
}

/** One that is bound to nothing keeps the place that it was given. */
function paintLine(sheet: Sheet, rect: Rect, figure: Figure, pen: Pen, axes: Axes): void {
  const { element, lines } = figure;
  const [box, points] = [boxOf(element), outlineOf(element)];
  const isStraight = element.type !== 'freedraw' && (isLevel(figure) || isUpright(figure));
  if (!isStraight && element.type !== 'arrow')
    return paintCurve(
      sheet,
      points.map(([x, y]) => [axes[0].toCell(x), axes[1].toCell(y)]),
      pen,
    );
  const [right, bottom] = [rect.x + rect.cols - 1, rect.y + rect.rows - 1];
  const cells = (isStraight ? [points[0]!, points.at(-1)!] : points).map(([x, y]) => ({
    x: Math.round(rect.x + ((x - box.x) / Math.max(1, box.width)) * (rect.cols - 1)),
    y: isLevel(figure) ? bottom : Math.round(rect.y + ((y - box.y) / Math.max(1, box.height)) * (rect.rows - 1)),
  }));
  const path = cells.flatMap((cell, at) => (at > 0 ? [{ x: cell.x, y: cells[at - 1]!.y }, cell] : cell));
  paintArrow(sheet, path, figure, pen);
  const beside = { x: right + 2, y: rect.y, cols: figure.labelCols, rows: rect.rows };
  if (lines.length > 0)
    writeLines(sheet, isLevel(figure) ? { ...rect, rows: lines.length } : beside, { ...figure, kind: 'box' }, pen);
}

export interface Painting {
  readonly sheet: Sheet;
  readonly rects: ReadonlyMap<string, Rect>;
}

export function paint(figures: readonly Figure[], axes: Axes, detail: Detail, area: Rect, theme: Theme): Painting {
  const sheet = new Sheet(area);
  const rects = new Map(figures.map((figure) => [figure.element.id, rectOf(figure, axes, detail)]));
  const all = (kind: Figure['kind'], plain = {}) =>
    figures
      .filter((figure) => figure.kind === kind)
      .map((figure) => ({ figure, rect: rects.get(figure.element.id)!, pen: penOf(figure.element, theme, plain) }));

  const areas = all('area', theme.muted);
  for (const { rect, pen } of areas) border(sheet, rect, pen);
  const lines = all('line', theme.muted).sort((a, b) => Number(isUpright(b.figure)) - Number(isUpright(a.figure)));
  for (const { figure, rect, pen } of lines) paintLine(sheet, rect, figure, pen, axes);
  for (const { figure, rect, pen } of all('box')) paintBox(sheet, rect, figure, pen);
  for (const { figure, rect, pen } of areas) paintTitle(sheet, rect, figure, pen);
  for (const { rect, pen } of all('dot')) sheet.mark(rect.x, rect.y, '●', pen);
  for (const { figure, rect, pen } of all('words')) writeLines(sheet, rect, figure, pen);

  const types = new Map(figures.map(({ element }) => [element.id, element.type]));
  const router = new Router(sheet);
  const lengthOf = ({ box }: Figure) => box.width + box.height;
  const links = all('link', theme.muted).sort((a, b) => lengthOf(a.figure) - lengthOf(b.figure));
  const ways = links.map(({ figure, pen }) => {
    const [ends, points] = [endsOf(figure.element), outlineOf(figure.element)];
    const [from, to] = ends.map((id = '', side): Stop => {
      const [x, y] = points.at(-side)!;
      const rect = rects.get(id) ?? {
        x: Math.floor(axes[0].toCell(x)),
        y: Math.floor(axes[1].toCell(y)),
        cols: 1,
        rows: 1,
      };
      return { rect, isPointed: (types.get(id) ?? '') in BRACKETS, side: ends[0] === ends[1] ? 1 - side : undefined };
    });
    const way = router.way(from!, to!);
    paintArrow(sheet, way, figure, pen);
    return way;
  });
  links.forEach(({ figure, pen }, at) => paintLabel(sheet, ways[at]!, figure, pen));
  return { sheet, rects };
}
