// Labels that fit their boxes. The room inside a shape is as Excalidraw reckons it, so its editor agrees.
import { between, centreOf, isLinear, pathOf, tidy, type Box, type Element, type Point } from '../element.ts';
import { sizeOf, wrapped } from './measure.ts';

const PADDING = 5;
/** What we leave around a label when we choose the size. */
const MARGIN = { x: 11, y: 8 };
/** In multiples of the font's size. Excalidraw wraps an arrow's label at the same width. */
const ARROW_LABEL_WIDTH = 11;
const TRIED_WIDTHS = [4, 5, 6, 7, 8, 10, 12, 15, 20, 30];
/** Of the shapes that need least growth, the one nearest to this is taken. */
const ASPECT = 2.6;

const shareOf = ({ type }: Element) => (type === 'diamond' ? 0.5 : type === 'ellipse' ? Math.SQRT1_2 : 1);

export function roomIn(shape: Element): Box {
  const [width, height] = [shape.width * shareOf(shape) - 2 * PADDING, shape.height * shareOf(shape) - 2 * PADDING];
  const [x, y] = centreOf(shape);
  return { x: x - width / 2, y: y - height / 2, width, height };
}

export const typedText = ({ originalText, text }: Element): string => originalText || text || '';

export function middleOf(path: readonly Point[]): Point {
  const half = path.length >> 1;
  return path.length % 2 ? path[half]! : between(path[half - 1] ?? [0, 0], path[half] ?? [0, 0]);
}

/** Where a label of its present size belongs. */
export function labelPlace({ width, height, textAlign, verticalAlign }: Element, owner: Element) {
  if (isLinear(owner)) {
    const [x, y] = middleOf(pathOf(owner));
    return { x: tidy(x - width / 2), y: tidy(y - height / 2) };
  }
  const room = roomIn(owner);
  const across = textAlign === 'left' ? 0 : textAlign === 'right' ? 1 : 0.5;
  const down = verticalAlign === 'top' ? 0 : verticalAlign === 'bottom' ? 1 : 0.5;
  return { x: tidy(room.x + (room.width - width) * across), y: tidy(room.y + (room.height - height) * down) };
}

function broken(label: Element, width: number) {
  const text = wrapped(typedText(label), label, width);
  return { text, ...sizeOf(text, label) };
}

/** Wraps a label, and grows its shape about the centre if that is not enough. A shape never shrinks. */
export function fitLabel(label: Element, owner: Element): { label: Element; owner: Element } {
  const fontSize = label.fontSize ?? 20;
  const placed = (lines: ReturnType<typeof broken>, shape: Element) => {
    const sized = { ...label, ...lines };
    return { label: { ...sized, ...labelPlace(sized, shape) }, owner: shape };
  };
  if (isLinear(owner)) return placed(broken(label, Math.max(ARROW_LABEL_WIDTH * fontSize, 0.7 * owner.width)), owner);

  const room = roomIn(owner);
  const asItIs = broken(label, room.width);
  if (asItIs.width <= room.width + 1 && asItIs.height <= room.height + 1) return placed(asItIs, owner);

  const share = shareOf(owner);
  // The corners of the other shapes are margin enough.
  const margin = share === 1 ? MARGIN : { x: 2, y: 2 };
  const options = [room.width - 2 * margin.x, ...TRIED_WIDTHS.map((ems) => ems * fontSize)].map((tried) => {
    const lines = broken(label, tried);
    const width = Math.max(owner.width, Math.ceil((lines.width + 2 * (PADDING + margin.x)) / share));
    const height = Math.max(owner.height, Math.ceil((lines.height + 2 * (PADDING + margin.y)) / share));
    return { lines, width, height, cost: width + ASPECT * height };
  });
  const { lines, width, height } = options.reduce((best, option) => (option.cost < best.cost ? option : best));
  const [x, y] = centreOf(owner);
  return placed(lines, { ...owner, x: tidy(x - width / 2), y: tidy(y - height / 2), width, height });
}

/** A text by itself takes the size of its lines. */
export function fitText(text: Element): Element {
  const isFixed = text.autoResize === false && text.width > 0;
  const lines = broken(text, isFixed ? text.width : Infinity);
  const width = isFixed ? Math.max(text.width, lines.width) : lines.width;
  const share = text.textAlign === 'center' ? 0.5 : text.textAlign === 'right' ? 1 : 0;
  return { ...text, ...lines, width, x: tidy(text.x + (text.width ? (text.width - width) * share : 0)) };
}
