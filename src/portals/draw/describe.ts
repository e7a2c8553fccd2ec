// A drawing as `draw read` tells it.
import { counted, oneLine, quoted } from '../../core/text.ts';
import { Board } from './board.ts';
import { endsOf, INK, isLinear, pathOf } from './element.ts';
import type { Scene } from './scene.ts';

/** With `ids`, only those. */
export function describe(scene: Scene, ids?: readonly string[]) {
  const board = new Board(scene);
  const arrows = new Map<string, string[]>();
  for (const arrow of board.live)
    for (const id of new Set(endsOf(arrow))) if (id) arrows.set(id, [...(arrows.get(id) ?? []), arrow.id]);
  return (ids?.flatMap((id) => board.get(id) ?? []) ?? board.things).map((element) => {
    const { id, type, strokeColor, backgroundColor } = element;
    const [x = 0, y = 0, width = 0, height = 0] = [element.x, element.y, element.width, element.height].map(Math.round);
    const [from, to] = endsOf(element).map((end) => board.get(end)?.id);
    const hasPoints = isLinear(element) && type !== 'freedraw';
    return {
      ...{ id, type, label: board.wordsOf(element) || undefined, x, y, width, height, from, to },
      points: hasPoints ? pathOf(element).map((point) => point.map(Math.round)) : undefined,
      arrows: arrows.get(id),
      color: strokeColor === INK ? undefined : strokeColor,
      fill: backgroundColor === 'transparent' || backgroundColor === '#ffffff' ? undefined : backgroundColor,
      frame: board.get(element.frameId)?.id,
    };
  });
}

export type Described = ReturnType<typeof describe>[number];

const LONGEST_SHOWN = 200;

export function lineOf({
  id,
  type,
  label,
  x,
  y,
  width,
  height,
  from,
  to,
  points,
  color,
  fill,
  frame,
}: Described): string {
  const words = label && quoted(label.length > LONGEST_SHOWN ? `${label.slice(0, LONGEST_SHOWN)}…` : label);
  const place = points?.length
    ? `${from ?? points[0]!.join()} -> ${to ?? points.at(-1)!.join()}`
    : `at ${x},${y}  ${width}x${height}`;
  const parts = [id, type, words, place, color && `color ${color}`, fill && `fill ${fill}`, frame && `in ${frame}`];
  return parts.flatMap((part) => (part ? oneLine(part) : [])).join('  ');
}

/** What was just made or changed; of many, the first. */
export function linesOf(elements: readonly Described[], most = Infinity): string[] {
  const rest = elements.length - most;
  return [
    ...elements.slice(0, most).map(lineOf),
    ...(rest > 0 ? [`…and ${counted(rest, 'more element')}: "draw read" lists all.`] : []),
  ];
}
