// Labels that fit their boxes. The room inside a shape is as Excalidraw reckons it, so its editor agrees.
import { between, centreOf, isLinear, pathOf, tidy, type Box, type Element, type Point } from '../element.ts';
import { FONT_SIZE, sizeOf, wrapped, type Font } from './measure.ts';

const PADDING = 5;
/** What we leave around a label when we choose the size. */
const MARGIN = { x: 11, y: 8 };
/** In multiples of the font's size. Excalidraw wraps an arrow's label at the same width. */
const ARROW_LABEL_WIDTH = 11;
/** Of an arrow, this much should show on each side of its label. */
const ARROW_STUB = 45;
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

export function overflows(label: Element, shape: Element): boolean {
  const room = roomIn(shape);
  return [label, sizeOf(label.text ?? '', label)].some(
    ({ width, height }) => width > room.width + 1 || height > room.height + 1,
  );
}

/** How long a level arrow, or an upright one, must be to carry these words. */
export function spanForLabel(words: string, font: Font) {
  const { width, height } = sizeOf(wrapped(words, font, ARROW_LABEL_WIDTH * (font.fontSize ?? FONT_SIZE)), font);
  return words ? { width: width + 2 * ARROW_STUB, height: height + 2 * ARROW_STUB } : { width: 0, height: 0 };
}

/** Wraps a label, and grows its shape about the centre if that is not enough. A shape never shrinks. */
export function fitLabel(label: Element, owner: Element): { label: Element; owner: Element } {
  const fontSize = label.fontSize ?? FONT_SIZE;
  const placed = (lines: ReturnType<typeof broken>, shape: Element) => {
    const sized = { ...label, ...lines };
    return { label: { ...sized, ...labelPlace(sized, shape) }, owner: shape };
  };
  if (isLinear(owner)) {
    const usual = Math.max(ARROW_LABEL_WIDTH * fontSize, 0.7 * owner.width);
    // On a short, level arrow one long line would hide it, and run into the shapes at its ends.
    const isLevel = owner.width > 2 * owner.height;
    return placed(broken(label, isLevel ? Math.min(usual, owner.width - ARROW_STUB / 2) : usual), owner);
  }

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
