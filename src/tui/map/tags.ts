// The labels on cables: what each says, and where there is room for it.
import type { Card } from '../../core/canvas/model.ts';
import type { Rect } from '../../core/canvas/tabs.ts';
import type { Style } from '../screen/style.ts';
import { span, widthOf, type Span } from '../screen/text.ts';
import { solid } from '../screen/theme.ts';
import { ALERT_MARK } from '../views/labels.ts';
import type { Chart } from './chart.ts';
import { armTowards, arrowOf, DOWN, HORIZONTAL, LEFT, opposite, UP } from './lines.ts';
import { ageOf, lockBetween, type Link, type Wait } from './links.ts';
import type { Point, Wire } from './plan.ts';
import { FRAME, NOTHING, SOLID, type Sheet } from './sheet.ts';

export interface Tag {
  /** Ways to write it, best first, each as its rows. The first row lies on the cable. */
  readonly forms: readonly (readonly Span[])[];
  /** Which end of the wire it stays near, and whether it lies as close to that end as it can. */
  readonly end: 0 | 1;
  readonly isAtEnd?: boolean;
  /** It may cover other cables if it must. */
  readonly isUrgent?: boolean;
  /** Whether what it names goes out from its end, or comes in. */
  readonly way?: 'out' | 'in';
}

export interface PlacedTag extends Point {
  readonly rows: readonly Span[];
}

/** How far along its cable a tag may lie from its end. */
export const TAG_REACH = 48;
const COSTS = { form: 14, frame: 3, cable: 30, corner: 6, offCentre: 0.6 };

export function waitText([oldest, ...others]: readonly Wait[], now: number): { what: string; age: string } {
  const what = oldest!.kind === 'request' ? `#${oldest!.id}` : `${ALERT_MARK} approve`;
  return { what: others.length > 0 ? `${what}+${others.length}` : what, age: ageOf(now - oldest!.since).text };
}

export const waitStyle = ({ theme }: Chart, waits: readonly Wait[]): Style =>
  waits.some(({ kind }) => kind === 'approval') ? theme.alert : theme.color('blue');

const lengthOf = (points: readonly Point[]) =>
  points.slice(1).reduce((sum, { x, y }, before) => sum + Math.abs(x - points[before]!.x + y - points[before]!.y), 0);

/** Requests, approvals and a pause, which matter more than locks and are given room first. */
export function urgentTags(chart: Chart, link: Link, { points }: Wire): Tag[] {
  const tags: Tag[] = [];
  const pill = (style: Style, forms: string[][]) => forms.map((rows) => rows.map((row) => span(row, solid(style))));
  if (link.isPaused) {
    tags.push({
      forms: pill(chart.theme.alert, [[` ${ALERT_MARK} paused `], ['paused'], [ALERT_MARK]]),
      end: 0,
      isUrgent: true,
    });
  }
  for (const end of [0, 1] as const) {
    for (const kind of ['approval', 'request']) {
      const waits = link.waits.filter((wait) => wait.from === link.ends[end] && wait.kind === kind);
      if (waits.length === 0) continue;
      const { what, age } = waitText(waits, chart.now);
      const forms =
        kind === 'request'
          ? [[` ${what} ${age} `], [`${what} ${age}`], [what, age], [what]]
          : [[` ${what} ${age} `], [` ${what} `], [what], ['approve'], [`${ALERT_MARK} ok?`], [ALERT_MARK]];
      const tag = { forms: pill(waitStyle(chart, waits), forms), isUrgent: true };
      tags.push({ ...tag, end, way: 'out' });
      // The two ends of a long cable are seldom in view together.
      if (lengthOf(points) > 2 * TAG_REACH) tags.push({ ...tag, end: end === 0 ? 1 : 0, way: 'in' });
    }
  }
  return tags;
}

export function lockTags(chart: Chart, link: Link, cards: readonly [Card, Card]): Tag[] {
  if (!link.hasCable || link.waits.some(({ kind }) => kind === 'approval')) return [];
  const locks = [lockBetween(cards[1], cards[0]), lockBetween(cards[0], cards[1])];
  return ([0, 1] as const).flatMap((end): Tag | [] => {
    const lock = locks[end];
    if (!lock || chart.statusOf(cards[end]).guest || (end === 0 && lock === locks[1])) return [];
    const style = lock === 'ask' ? chart.theme.muted : chart.theme.bad;
    return { forms: [[span(`[${lock}]`, style)], [span(lock, style)]], end, isAtEnd: locks[0] !== locks[1] };
  });
}

export interface Step extends Point {
  /** The way on. */
  readonly arm: number;
  readonly isCorner: boolean;
}

/** The cells of a wire from one end, less the two on borders. */
export function stepsOf({ points }: Wire, end: 0 | 1, most: number): Step[] {
  const corners = end === 0 ? points : points.toReversed();
  const steps: Step[] = [];
  for (let at = 1; at < corners.length; at++) {
    const [from, to] = [corners[at - 1]!, corners[at]!];
    const [dx, dy, arm] = [Math.sign(to.x - from.x), Math.sign(to.y - from.y), armTowards(from, to)];
    for (let step = at === 1 ? 1 : 0; step < Math.abs(to.x - from.x + to.y - from.y); step++) {
      if (steps.push({ x: from.x + dx * step, y: from.y + dy * step, arm, isCorner: step === 0 }) === most)
        return steps;
    }
  }
  return steps;
}

/** On a cable too long for its arrowhead to be seen with the tag, the tag has one too. */
const NEAR_HEAD = 14;

function withArrow([first, ...rest]: readonly Span[], arm: number): Span[] {
  const [text, arrow] = [first!.text, arrowOf(arm)];
  const pad = text.startsWith(' ') ? ' ' : '';
  return [span(arm === LEFT ? pad + arrow + text : text + arrow + pad, first!.style), ...rest];
}

/** Finds the best room on the wire, and takes it. */
export function placeTag(sheet: Sheet, wire: Wire, holder: number, tag: Tag): PlacedTag | undefined {
  const steps = stepsOf(wire, tag.end, TAG_REACH);
  const corners = wire.points.slice(1, -1);
  const hasArrow = tag.way && steps.length > NEAR_HEAD;
  const ideal = tag.isAtEnd ? 0 : (steps.length - 1) / 2;
  let best: { rect: Rect; form: readonly Span[]; arm: number } | undefined;
  let least = tag.isUrgent ? Infinity : COSTS.cable;

  function coverCost({ x, y, cols, rows }: Rect, limit: number): number {
    let cost = 0;
    for (let row = y; row < y + rows; row++) {
      for (let col = x; col < x + cols && cost < limit; col++) {
        const held = sheet.at(col, row);
        if (held === SOLID) return Infinity;
        cost += held === FRAME ? COSTS.frame : held === NOTHING || held === holder ? 0 : COSTS.cable;
      }
      // A gap at each side keeps it from reading as part of a box, or of another tag.
      cost += 2 * (Number(sheet.at(x - 1, row) === SOLID) + Number(sheet.at(x + cols, row) === SOLID));
    }
    const covered = corners.filter((at) => at.x >= x - 1 && at.x <= x + cols && at.y >= y && at.y < y + rows);
    return cost + COSTS.corner * covered.length;
  }

  tag.forms.forEach((form, rank) => {
    const cols = Math.max(...form.map((row) => widthOf(row))) + (hasArrow ? 1 + Number(form[0]!.text[0] === ' ') : 0);
    steps.forEach((step, at) => {
      const base = rank * COSTS.form + Math.abs(at - ideal) / (tag.isAtEnd ? 1.5 : 4);
      const slack = step.arm & HORIZONTAL ? 0 : cols >> 1;
      for (let shift = -slack; shift <= slack && base < least && !step.isCorner; shift++) {
        const rect = { x: step.x - (cols >> 1) + shift, y: step.y, cols, rows: form.length };
        if (rect.x + cols <= step.x) continue;
        const cost = base + COSTS.offCentre * Math.abs(shift) + coverCost(rect, least - base);
        if (cost < least) [best, least] = [{ rect, form, arm: tag.way === 'in' ? opposite(step.arm) : step.arm }, cost];
      }
    });
  });
  if (!best) return undefined;
  sheet.reserve(best.rect);
  return { ...best.rect, rows: hasArrow ? withArrow(best.form, best.arm) : best.form };
}

/** The head of an arrow at one end of a wire: just off the box if the wire is straight there, or else on its border. */
export function headOf(wire: Wire, end: 0 | 1): Point & { text: string } {
  const [border, next] = end === 0 ? wire.points : wire.points.slice(-2).reverse();
  const [step, after] = stepsOf(wire, end, 2);
  const arm = armTowards(next!, border!);
  const isShort = !after && (arm === UP || arm === DOWN);
  return { ...(step && !step.isCorner && !isShort ? step : border!), text: arrowOf(arm) };
}
