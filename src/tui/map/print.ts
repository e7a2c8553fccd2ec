// The whole map at once, for a pipe or a file.
import { isMaestro, type Card } from '../../core/canvas/model.ts';
import { layOut } from '../../core/canvas/layout.ts';
import { placesOf } from '../../core/canvas/placement.ts';
import type { Places } from '../../core/canvas/slots.ts';
import { Frame } from '../screen/frame.ts';
import type { Grid } from '../screen/grid.ts';
import { Surface } from '../screen/surface.ts';
import { glyphsOf, wrap, type Text } from '../screen/text.ts';
import { KIND_MARKS, MAESTRO_MARK } from '../views/labels.ts';
import { sketchOf, type Chart } from './chart.ts';
import { drawMap } from './draw.ts';
import { aboutOf, hostOf, colsForName } from './faces.ts';
import { notesOn } from './notes.ts';
import { planOf, type Plan } from './plan.ts';
import { SCALES, type Scale } from './scales.ts';

/** In place of the spinner, which a still picture cannot turn. */
const WORKING = '●';
/** There is no pane to open a printed card in, so a box grows further to show its name. */
const LONGEST_BOX = 47;

/** Several layouts may be tried while typing waits, so for a large map each is a rough one. */
const MOST_SWAPS = 60_000;
const BOXES = [{ ...SCALES.boxes[0], mostCols: LONGEST_BOX }, ...SCALES.boxes];

/** The same arrangement, less its empty rows and columns. */
function closedUp(places: Places): Places {
  const ranks = (values: number[]) =>
    new Map([...new Set(values)].sort((a, b) => a - b).map((value, at) => [value, at]));
  const slots = [...places.values()];
  const [columns, rows] = [ranks(slots.map(({ x }) => x)), ranks(slots.map(({ y }) => y))];
  return new Map([...places].map(([id, { x, y }]) => [id, { x: columns.get(x)!, y: rows.get(y)! }]));
}

/** The user's arrangement if it fits, and else a narrower one; boxes if they fit, and else chips. */
export function planWithin(chart: Chart, width: number): Plan | undefined {
  const own = closedUp(placesOf(chart.workspace));
  const ownColumns = new Set([...own.values()].map(({ x }) => x)).size;
  const narrower = new Map<number, Places>();
  function* arrangements({ leastCols, gap }: Scale): Generator<Places> {
    yield own;
    let columns = Math.min(ownColumns - 1, Math.floor((width + gap.cols) / (leastCols + gap.cols)));
    for (; columns >= 1; columns = Math.min(columns - 1, Math.ceil(columns * 0.7))) {
      if (!narrower.has(columns))
        narrower.set(columns, closedUp(layOut(chart.workspace, { columns, mostSwaps: MOST_SWAPS })));
      yield narrower.get(columns)!;
    }
  }
  for (const scales of [BOXES, SCALES.chips]) {
    const tightest = scales.at(-1)!;
    for (const places of arrangements(tightest)) {
      const planAt = (scale: Scale) => planOf(sketchOf(chart, places), scale);
      const { cols } = planAt(tightest);
      if (cols <= width) return planAt(scales.find((scale) => planAt(scale).cols <= width)!);
      // It is the cables that are too wide, and fewer columns would only crowd them more.
      if (places !== own && cols > 2 * width) break;
    }
  }
  return undefined;
}

export function gridOf(chart: Chart, plan: Plan): Grid {
  const frame = new Frame(plan);
  const surface = Surface.of(frame);
  const still = (text: Text) =>
    glyphsOf(text).map((glyph) => (glyph.isSpinner ? { ...glyph, text: WORKING, isSpinner: false } : glyph));
  const statusOf = (card: Card) => {
    const status = chart.statusOf(card);
    return { ...status, mark: still(status.mark)[0], label: still(status.label) };
  };
  drawMap(surface, { ...chart, statusOf }, plan, { x: 0, y: 0 });
  return frame.grid;
}

export const linesOf = (grid: Grid): string[] =>
  Array.from({ length: grid.rows }, (_, y) =>
    Array.from({ length: grid.cols }, (_, x) => grid.textAt(y * grid.cols + x))
      .join('')
      .trimEnd(),
  );

const plain = (text: Text) =>
  glyphsOf(text)
    .map((glyph) => (glyph.isSpinner ? WORKING : glyph.text))
    .join('');

const titleOf = (card: Card) => `${KIND_MARKS[card.kind]} ${card.name}${isMaestro(card) ? ` ${MAESTRO_MARK}` : ''}`;

/** For a width that no drawing fits: each card, and under it its cables. */
function outlineOf(chart: Chart): string[] {
  const { workspace, links } = chart;
  const cards = new Map(workspace.cards.map((card) => [card.id, card]));
  const groupOf = new Map(workspace.groups.flatMap((group) => group.cards.map((id) => [id, `in ${group.name}`])));
  return workspace.cards.flatMap((card) => {
    const facts = [
      aboutOf(card, chart.statusOf(card).guest),
      plain(chart.statusOf(card).label),
      hostOf(card),
      groupOf.get(card.id),
    ];
    const cables = links
      .filter(({ ends }) => ends.includes(card.id))
      .map((link, at, all) => {
        const other = cards.get(link.ends.find((id) => id !== card.id)!)!;
        const notes = notesOn(chart, link, card, other);
        return `${at === all.length - 1 ? '╰' : '├'}${link.hasCable ? '─' : '╌'} ${[other.name, ...notes].join(' ')}`;
      });
    return [`${titleOf(card)} (${facts.filter(Boolean).join(' · ')})`, ...cables];
  });
}

/** No line is wider than `width`, and every name is there in full. */
export function mapText(chart: Chart, width: number): string {
  const wrapped = (lines: string[]) => lines.flatMap((line) => wrap(line, width, 3).map((row) => plain(row).trimEnd()));
  if (chart.workspace.cards.length === 0) return wrapped(['No cards yet. "octopus new" makes one.']).join('\n');
  const plan = planWithin(chart, width);
  if (!plan) return wrapped(outlineOf(chart)).join('\n');
  const drawing = linesOf(gridOf(chart, plan));
  const cut = [...plan.boxes.values()].filter(({ card, cols }) => colsForName(card, plan.scale.zoom) > cols);
  const text = drawing.join('\n');
  const groups = chart.workspace.groups.filter(({ name }) => !text.includes(name)).map(({ name }) => `┊ ${name}`);
  const whole = [...cut.map(({ card }) => titleOf(card)), ...groups];
  return [text, ...(whole.length > 0 ? ['', ...wrapped(['Names in full:', ...whole])] : [])].join('\n');
}
