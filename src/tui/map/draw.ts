// Draws a part of the map. The work is in proportion to what is shown, and not to the whole.
import type { Rect } from '../../core/canvas/tabs.ts';
import type { Style } from '../screen/style.ts';
import type { Surface } from '../screen/surface.ts';
import { span, truncate, widthOf, type Text } from '../screen/text.ts';
import { borderStyle, drawBox, type BoxLook } from './boxes.ts';
import type { Chart } from './chart.ts';
import { armTowards, isHeavy, jointOf } from './lines.ts';
import type { Link } from './links.ts';
import { grown, meet, type GroupFrame, type Plan, type Point, type Wire } from './plan.ts';
import { FRAME, Sheet, type Pen } from './sheet.ts';
import { headOf, lockTags, placeTag, TAG_REACH, urgentTags, waitStyle, type Tag } from './tags.ts';

export interface Emphasis extends Pick<BoxLook, 'previewOf'> {
  readonly selected?: string | undefined;
  readonly marked?: ReadonlySet<string>;
  /** The one link that stands out, in place of all the selected card's, as it is about to be made or cut. */
  readonly proposed?: { readonly link: Link; readonly isCut: boolean } | undefined;
}

const GROUP_COLORS = ['blue', 'green', 'pink', 'orange', 'purple', 'yellow'] as const;

function clipped(rect: Rect, { cols, rows }: Plan): Rect {
  const [x, y] = [Math.max(0, rect.x), Math.max(0, rect.y)];
  const [right, bottom] = [Math.min(cols, rect.x + rect.cols), Math.min(rows, rect.y + rect.rows)];
  return { x, y, cols: Math.max(0, right - x), rows: Math.max(0, bottom - y) };
}

function penOf(chart: Chart, link: Link, plain: Style, { selected, proposed }: Emphasis): Pen {
  const { theme } = chart;
  if (link === proposed?.link) {
    return {
      stroke: proposed.isCut ? 'heavy-dashed' : 'heavy',
      style: proposed.isCut ? theme.bad : theme.good,
      rank: 4,
    };
  }
  const isLit = !proposed && selected !== undefined && link.ends.includes(selected);
  const isDashed = !link.hasCable || link.isPaused;
  const busy = link.isPaused ? theme.alert : link.waits.length > 0 ? waitStyle(chart, link.waits) : undefined;
  return {
    stroke: isLit ? (isDashed ? 'heavy-dashed' : 'heavy') : isDashed ? 'dashed' : 'light',
    style: busy ?? (isLit ? theme.accent : plain),
    rank: isLit ? 3 : busy ? 2 : 1,
  };
}

function ringOf({ x, y, cols, rows }: Rect): Point[] {
  const [start, right, bottom] = [{ x, y }, x + cols - 1, y + rows - 1];
  return [start, { x: right, y }, { x: right, y: bottom }, { x, y: bottom }, start];
}

/** On the frame's top where no cable crosses, or else on its bottom, or else over the fewest cables. */
function titlePlace(sheet: Sheet, frame: GroupFrame, cols: number): Point {
  let [best, least] = [{ x: frame.x + 2, y: frame.y }, Infinity];
  for (const y of [frame.y, frame.y + frame.rows - 1]) {
    for (let x = frame.x + 2; x + cols <= frame.x + frame.cols - 2 && least > 0; x++) {
      let covered = 0;
      for (let col = x; col < x + cols; col++) covered += Number(sheet.at(col, y) !== FRAME);
      if (covered < least) [best, least] = [{ x, y }, covered];
    }
  }
  return best;
}

/** `origin` is the point of the plan that lies at the surface's top left. */
export function drawMap(surface: Surface, chart: Chart, plan: Plan, origin: Point, emphasis: Emphasis = {}): void {
  const shown = { ...origin, cols: surface.cols, rows: surface.rows };
  // Labels are placed with what lies just out of sight in mind, so that they keep still as the view moves.
  const sheet = new Sheet(clipped(grown(shown, TAG_REACH), plan));
  const whole = surface.part({ x: -origin.x, y: -origin.y, cols: plan.cols, rows: plan.rows });
  const write = ({ x, y }: Point, text: Text) => whole.write(x, y, text);
  const colorOf = ({ group }: GroupFrame) => chart.theme.color(GROUP_COLORS[group % GROUP_COLORS.length]!);

  const frames = plan.frames.filter((frame) => meet(frame, sheet.area));
  for (const frame of frames) {
    sheet.trace(ringOf(frame), FRAME, { stroke: 'dotted', style: { ...colorOf(frame), dim: true }, rank: 0 });
  }
  const plain = { ...chart.theme.cable, dim: emphasis.selected !== undefined };
  const pens = chart.links.map((link) => penOf(chart, link, plain, emphasis));
  plan.wires.forEach(({ points }, at) => sheet.trace(points, at, pens[at]!));
  sheet.copyTo(surface, shown);

  const near = new Set<string>();
  for (const [id, box] of plan.boxes) {
    if (!meet(box, sheet.area)) continue;
    near.add(id);
    sheet.reserve(box);
    if (!meet(box, shown)) continue;
    drawBox(whole.part(box), chart, box.card, {
      zoom: plan.scale.zoom,
      isSelected: id === emphasis.selected,
      isMarked: emphasis.marked?.has(id) ?? false,
      previewOf: emphasis.previewOf,
    });
  }

  const nearby = [...chart.links.keys()].filter((at) => chart.links[at]!.ends.some((id) => near.has(id)));
  for (const at of nearby) {
    const [link, wire, pen] = [chart.links[at]!, plan.wires[at]!, pens[at]!];
    for (const end of [0, 1] as const) {
      const box = plan.boxes.get(link.ends[end])!;
      if (!meet(grown(box, 1), shown)) continue;
      const [border, next] = end === 0 ? wire.points : wire.points.slice(-2).reverse();
      const isSelected = box.card.id === emphasis.selected;
      const joint = jointOf(armTowards(border!, next!), isHeavy(pen.stroke), isSelected);
      write(border!, span(joint, borderStyle(chart, box.card, isSelected)));
      if (!link.waits.some(({ to }) => to === box.card.id)) continue;
      const head = headOf(wire, end);
      write(head, span(head.text, pen.style));
      sheet.reserve({ x: head.x, y: head.y, cols: 1, rows: 1 });
    }
  }

  for (const frame of frames) {
    const title = truncate(span(` ${frame.title} `, { ...colorOf(frame), bold: true }), frame.cols - 4);
    const place = titlePlace(sheet, frame, widthOf(title));
    write(place, title);
    sheet.reserve({ ...place, cols: widthOf(title), rows: 1 });
  }

  function drawTags(tagsOf: (link: Link, wire: Wire) => Tag[]): void {
    for (const at of nearby) {
      const [link, wire] = [chart.links[at]!, plan.wires[at]!];
      for (const tag of tagsOf(link, wire)) {
        const placed = near.has(link.ends[tag.end]) && placeTag(sheet, wire, at, tag);
        if (placed) placed.rows.forEach((row, down) => write({ x: placed.x, y: placed.y + down }, row));
      }
    }
  }
  drawTags((link, wire) => urgentTags(chart, link, wire));
  drawTags((link) => lockTags(chart, link, [plan.boxes.get(link.ends[0])!.card, plan.boxes.get(link.ends[1])!.card]));
}
