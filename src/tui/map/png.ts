// A grid of cells as a picture. Lines are drawn as lines, so that they join whatever the font.
import { createRequire } from 'node:module';
import type * as resvg from '@resvg/resvg-js';
import { BOLD, COLOR, DIM, INVERSE, WORDS_PER_CELL } from '../../core/terminal/cells.ts';
import { channels, fromChannels, type DefaultColors } from '../../core/terminal/palette.ts';
import { widthOfCell, type Grid } from '../screen/grid.ts';
import { armsOf, type Stroke } from './lines.ts';

const CELL = { width: 10, height: 21, baseline: 16 };
const MARGIN = 32;
/** DejaVu Sans Mono's characters are 1233/2048 of its size wide, which makes them one cell each. */
const FONT = { family: 'DejaVu Sans Mono', size: (CELL.width * 2048) / 1233 };
const FONT_FILES = ['DejaVuSansMono.ttf', 'DejaVuSansMono-Bold.ttf'];
/** What that font is known to have. Anything else is set by itself in its cells, from the system's fonts. */
const IN_FONT = /^[ -~\xa1-\xac\xae-\u017f…≡★✓✕\u25a0-\u25cf]$/;
/** Pictures are drawn at twice their size, for sharpness, but never with more pixels than this. */
const MOST_PIXELS = 36e6;
const DASHES: Partial<Record<Stroke, number>> = { dashed: 2, 'heavy-dashed': 2, dotted: 4 };

const hex = (color: number) => `#${color.toString(16).padStart(6, '0')}`;
const escaped = (text: string) =>
  text.replace(/[<>&]/g, (mark) => `&#${mark.charCodeAt(0)};`).replace(/[\ufffe\uffff]/g, '\ufffd');

function lookAt({ words }: Grid, cell: number, { foreground, background }: DefaultColors) {
  const [fgWord, bgWord] = [words[cell * WORDS_PER_CELL + 1]!, words[cell * WORDS_PER_CELL + 2]!];
  const own = fgWord & COLOR ? fgWord & 0xffffff : foreground;
  const dimmed = () => fromChannels(channels(own).map((value, at) => 0.62 * value + 0.38 * channels(background)[at]!));
  const ink = bgWord & DIM ? dimmed() : own;
  const isBold = (fgWord & BOLD) !== 0;
  return fgWord & INVERSE ? { fg: background, bg: ink, isBold } : { fg: ink, bg: background, isBold };
}

/** Path data for a line character in the cell at `x`, `y`, by the weight of its strokes. */
function strokesOf(character: string, x: number, y: number): [weight: number, path: string][] | undefined {
  const line = armsOf(character);
  if (!line) return undefined;
  const [cx, cy] = [x + CELL.width / 2, y + CELL.height / 2];
  const [up, right, down] = line.weights;
  if ('╭╮╰╯'.includes(character)) {
    const [dx, dy] = [right ? 1 : -1, down ? 1 : -1];
    return [
      [1, `M${cx + (dx * CELL.width) / 2} ${cy}Q${cx} ${cy} ${cx} ${cy + dy * 6}V${cy + (dy * CELL.height) / 2}`],
    ];
  }
  const perCell = DASHES[line.stroke];
  if (perCell) {
    const count = up ? perCell : perCell / 2;
    const pitch = (up ? CELL.height : CELL.width) / count;
    const dash = (at: number) =>
      up ? `M${cx} ${y + (at + 0.25) * pitch}v${pitch / 2}` : `M${x + (at + 0.25) * pitch} ${cy}h${pitch / 2}`;
    return [[Math.max(...line.weights), Array.from({ length: count }, (_, at) => dash(at)).join('')]];
  }
  const arms = [
    `${cx} ${cy + 0.7}V${y}`,
    `${cx - 0.7} ${cy}H${x + CELL.width}`,
    `${cx} ${cy - 0.7}V${y + CELL.height}`,
    `${cx + 0.7} ${cy}H${x}`,
  ];
  return line.weights.flatMap((weight, arm): [number, string][] => (weight ? [[weight, `M${arms[arm]}`]] : []));
}

function svgOf(grid: Grid, colors: DefaultColors) {
  const paths = new Map<string, string[]>();
  const addPath = (attributes: string, data: string) =>
    paths.get(attributes)?.push(data) ?? paths.set(attributes, [data]);
  const runs: { x: number; y: number; end: number; attributes: string; text: string }[] = [];
  let needsSystemFonts = false;
  for (let cell = 0; cell < grid.cols * grid.rows; cell++) {
    const cols = widthOfCell(grid.words[cell * WORDS_PER_CELL]!);
    if (cols === 0 || grid.isEmpty(cell)) continue;
    const [x, y] = [(cell % grid.cols) * CELL.width, Math.floor(cell / grid.cols) * CELL.height];
    const [text, width, { fg, bg, isBold }] = [grid.textAt(cell), cols * CELL.width, lookAt(grid, cell, colors)];
    if (bg !== colors.background) addPath(`fill="${hex(bg)}"`, `M${x} ${y}h${width}v${CELL.height}h${-width}z`);
    const strokes = strokesOf(text, x, y);
    for (const [weight, data] of strokes ?? [])
      addPath(`fill="none" stroke="${hex(fg)}" stroke-width="${1.4 * weight}"`, data);
    if (strokes || text === ' ') continue;
    const attributes = `fill="${hex(fg)}"${isBold ? ' font-weight="bold"' : ''}`;
    const last = runs.at(-1);
    if (!IN_FONT.test(text)) {
      needsSystemFonts = true;
      runs.push({ x: x + width / 2, y, end: NaN, attributes: `${attributes} text-anchor="middle"`, text });
    } else if (last?.end === x && last.y === y && last.attributes === attributes) {
      Object.assign(last, { end: x + width, text: last.text + text });
    } else runs.push({ x, y, end: x + width, attributes, text });
  }
  const [width, height] = [grid.cols * CELL.width + 2 * MARGIN, grid.rows * CELL.height + 2 * MARGIN];
  const svg = [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">`,
    `<g transform="translate(${MARGIN} ${MARGIN})" font-family="${FONT.family}" font-size="${FONT.size}">`,
    ...[...paths].map(([attributes, data]) => `<path ${attributes} d="${data.join('')}"/>`),
    ...runs.map(
      ({ x, y, attributes, text }) => `<text x="${x}" y="${y + CELL.baseline}" ${attributes}>${escaped(text)}</text>`,
    ),
    '</g></svg>',
  ].join('\n');
  return { svg, pixels: width * height, needsSystemFonts };
}

/** The grid's colours must be true colours or the default. */
export async function pngOf(grid: Grid, colors: DefaultColors): Promise<Buffer> {
  // A native module, so it is not bundled.
  const load = createRequire(import.meta.url);
  const { renderAsync } = load('@resvg/resvg-js') as typeof resvg;
  const { svg, pixels, needsSystemFonts } = svgOf(grid, colors);
  const image = await renderAsync(svg, {
    background: hex(colors.background),
    fitTo: { mode: 'zoom', value: Math.min(2, Math.sqrt(MOST_PIXELS / pixels)) },
    font: {
      fontFiles: FONT_FILES.map((file) => load.resolve(`dejavu-fonts-ttf/ttf/${file}`)),
      loadSystemFonts: needsSystemFonts,
    },
    logLevel: 'off',
  });
  return image.asPng();
}
