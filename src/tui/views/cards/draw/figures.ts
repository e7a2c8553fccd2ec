// What each element of a drawing becomes in text cells, and the room that this takes.
import type { Rect } from '../../../../core/canvas/tabs.ts';
import { oneLine } from '../../../../core/text.ts';
import type { Board } from '../../../../portals/draw/board.ts';
import {
  boxOf,
  centreOf,
  endsOf,
  grown,
  holds,
  isFrame,
  isLinear,
  type Box,
  type Element,
} from '../../../../portals/draw/element.ts';
import { truncate, widthOf, wrap, type Glyph } from '../../../screen/text.ts';
import { Axis, type Need } from './axis.ts';

/** From the most legible to the most compact. A flat box is one row, with no border above or below. */
export const DETAILS = [
  { labelCols: 40, isFlat: false },
  { labelCols: 18, isFlat: false },
  { labelCols: 11, isFlat: false },
  { labelCols: 24, isFlat: true },
  { labelCols: 8, isFlat: true },
] as const;
export type Detail = (typeof DETAILS)[number];

/** In cells for each pixel: a letter of a label is then about one cell. */
export const NATURAL = { x: 1 / 10, y: 1 / 24 };
const MOST_LINES = 40;
/** Every pair of figures is compared, up to this many. More are only kept in their order. */
const MOST_COMPARED = 400;
/** A shape no larger than this, with no label, is a dot. */
const DOT = 32;

export interface Figure {
  readonly element: Element;
  /** An `area` is a box around other figures, and a `link` is an arrow that is bound at an end. */
  kind: 'box' | 'area' | 'dot' | 'words' | 'line' | 'link';
  readonly box: Box;
  readonly lines: readonly Glyph[][];
  readonly labelCols: number;
}

function linesOf(words: string, { labelCols, isFlat }: Detail, isFree: boolean): Glyph[][] {
  if (!words.trim()) return [];
  if (isFlat) return [truncate(oneLine(words.slice(0, 200)), labelCols)];
  const longestWord = words.split(/\s+/).reduce((most, word) => Math.max(most, word.length), 0);
  const cols = isFree ? labelCols * 2 : Math.max(labelCols, Math.min(30, longestWord));
  const lines = words
    .split('\n')
    .slice(0, MOST_LINES)
    .map((line) => oneLine(line.slice(0, 1000)));
  return lines.flatMap((line) => (line ? wrap(line, cols) : [[]])).slice(0, MOST_LINES);
}

/** A diagram that came as a picture can still be read in its own words. */
const captionOf = ({ customData }: Element) =>
  typeof customData?.mermaid === 'string' ? `(picture)\n${customData.mermaid}` : '(picture)';

/** Across only: along it, a line that divides a box would stick out of that box. */
const thickened = (box: Box): Box =>
  box.width > box.height
    ? { ...box, y: box.y - 2, height: box.height + 4 }
    : { ...box, x: box.x - 2, width: box.width + 4 };

function kindOf(element: Element, hasLabel: boolean, board: Board): Figure['kind'] {
  if (isLinear(element)) return endsOf(element).some((id) => board.get(id)) ? 'link' : 'line';
  if (element.type === 'text' || (hasLabel && element.strokeColor === 'transparent' && element.type !== 'image'))
    return 'words';
  return !hasLabel && Math.max(element.width, element.height) <= DOT ? 'dot' : 'box';
}

export function figuresOf(board: Board, detail: Detail): Figure[] {
  const figures = board.things.map((element): Figure => {
    const words = board.wordsOf(element) || (element.type === 'image' ? captionOf(element) : '');
    const lines = linesOf(words, detail, element.type === 'text');
    const kind = kindOf(element, lines.length > 0, board);
    const own = boxOf(kind === 'words' ? (board.labelOf(element) ?? element) : element);
    // Lines of text touch each other, and a straight line has no thickness: neither could be told from its neighbour.
    const box =
      kind === 'words'
        ? grown(own, -Math.min(3, own.height / 4, own.width / 4))
        : kind === 'line'
          ? thickened(own)
          : own;
    return { element, kind, box, lines, labelCols: Math.max(0, ...lines.map(widthOf)) };
  });
  for (const figure of figures.filter(({ kind }) => kind === 'box').slice(0, MOST_COMPARED)) {
    const isWithin = ({ kind, box }: Figure) =>
      kind !== 'link' && kind !== 'line' && holds(figure.box, box) && !holds(box, figure.box);
    if (isFrame(figure.element) || figures.some(isWithin)) figure.kind = 'area';
  }
  return figures;
}

export const isLevel = ({ box }: Figure) => box.height <= 12 && box.width > box.height;
export const isUpright = ({ box }: Figure) => box.width <= 12 && box.height > box.width;

function leastSize(figure: Figure, { isFlat }: Detail): { cols: number; rows: number } {
  const { kind, element, labelCols, lines } = figure;
  switch (kind) {
    case 'box':
      if (lines.length === 0) return { cols: 2, rows: isFlat ? 1 : 2 };
      if (isFlat) return { cols: labelCols + 2, rows: 1 };
      return { cols: labelCols + (element.type === 'diamond' ? 6 : 4), rows: lines.length + 2 };
    case 'area':
      return { cols: labelCols + 6, rows: 3 };
    case 'words':
      return { cols: labelCols, rows: lines.length };
    case 'line':
      if (isLevel(figure)) return { cols: labelCols + (labelCols ? 5 : 3), rows: lines.length + 1 };
      return isUpright(figure) ? { cols: 1, rows: 2 } : { cols: 4, rows: Math.max(2, lines.length) };
    case 'dot':
    case 'link':
      return { cols: 1, rows: 1 };
  }
}

const SIDES = [
  { start: 'x', size: 'width', cells: 'cols', gap: 2, margin: 2 },
  { start: 'y', size: 'height', cells: 'rows', gap: 0, margin: 1 },
] as const;

function needsOf(figures: readonly Figure[], detail: Detail, direction: 0 | 1): Need[] {
  const [side, other] = [SIDES[direction], SIDES[1 - direction]!];
  const spanOf = ({ box }: Figure, { start, size }: (typeof SIDES)[number] = side) =>
    [box[start], box[start] + box[size]] as const;
  const gapOf = (a: Figure, b: Figure, along: (typeof SIDES)[number]) =>
    Math.max(spanOf(b, along)[0] - spanOf(a, along)[1], spanOf(a, along)[0] - spanOf(b, along)[1]);
  const solid = figures.filter(({ kind }) => kind !== 'link');
  const needs = solid.flatMap((figure): Need[] => {
    const [[low, high], cells] = [spanOf(figure), leastSize(figure, detail)[side.cells]];
    const isCentred =
      figure.kind !== 'area' && (figure.kind !== 'words' || direction === 1 || figure.element.textAlign !== 'left');
    const middle = (low + high) / 2;
    return isCentred
      ? [
          [low, middle, cells / 2],
          [middle, high, cells / 2],
          [low, high, cells],
        ]
      : [[low, high, cells]];
  });

  const compared = solid.slice(0, MOST_COMPARED);
  for (const a of compared) {
    for (const b of compared) {
      const [[low, high], [otherLow, otherHigh]] = [spanOf(a), spanOf(b)];
      const isDivider = b.kind === 'line' && direction === 0 && isLevel(b);
      if (a.kind === 'area' && a !== b && !isDivider && holds(a.box, b.box))
        needs.push([low, otherLow, side.margin], [otherHigh, high, side.margin]);
      else if (high <= otherLow && gapOf(a, b, other) < 0)
        needs.push([high, otherLow, a.kind === 'line' || b.kind === 'line' ? 0 : side.gap]);
    }
  }

  const byId = new Map(solid.map((figure) => [figure.element.id, figure]));
  for (const link of figures.filter(({ kind }) => kind === 'link')) {
    const ends = endsOf(link.element).flatMap((id) => byId.get(id ?? '') ?? []);
    const [a, b] = ends.sort((one, two) => spanOf(one)[0] - spanOf(two)[0]);
    const [from, to] = a && b && a !== b ? [spanOf(a)[1], spanOf(b)[0]] : spanOf(link);
    // Boxes that are apart both ways get their room from the rows, which cost a label least.
    const isApart =
      a &&
      b &&
      a !== b &&
      (direction === 1
        ? gapOf(a, b, side) > 0 && (gapOf(a, b, other) < 0 || gapOf(a, b, side) * 2 > gapOf(a, b, other))
        : gapOf(a, b, side) > 0 && gapOf(a, b, other) * 2 <= gapOf(a, b, side));
    const room = direction === 0 ? link.labelCols + (link.labelCols ? 6 : 4) : link.lines.length + 2;
    needs.push([from, to, isApart || !b ? room : 0]);
  }
  return needs;
}

export type Axes = readonly [x: Axis, y: Axis];

export const axesFor = (figures: readonly Figure[], detail: Detail): Axes => [
  new Axis(needsOf(figures, detail, 0), NATURAL.x),
  new Axis(needsOf(figures, detail, 1), NATURAL.y),
];

/** A box keeps its own size about its centre, so that it is not stretched by the labels of others. */
export function rectOf(figure: Figure, axes: Axes, detail: Detail): Rect {
  const least = leastSize(figure, detail);
  const [[x, cols], [y, rows]] = SIDES.map(({ start, size, cells }, direction) => {
    const [axis, { box, kind, lines, element }] = [axes[direction]!, figure];
    const [low, high] = [box[start], box[start] + box[size]].map((edge) => Math.round(axis.toCell(edge) - 0.01)) as [
      number,
      number,
    ];
    const isThin = kind === 'line' && (direction === 0 ? isUpright(figure) : isLevel(figure));
    if (kind === 'area' || (kind === 'line' && !isThin) || (kind === 'box' && lines.length === 0))
      return [low, Math.max(high - low, least[cells])];
    if (kind === 'words' && direction === 0 && element.textAlign === 'left') return [low, least.cols];
    const spare = kind === 'box' && !detail.isFlat ? Math.min(high - low, box[size] * axis.scale) - least[cells] : 0;
    // By twos, which keeps the label in the middle.
    const length = least[cells] + 2 * Math.max(0, Math.floor(spare / 2));
    return [Math.round(axis.toCell(centreOf(box)[direction]!) - length / 2 - 0.01), length];
  }) as [[number, number], [number, number]];
  return { x, y, cols, rows };
}
