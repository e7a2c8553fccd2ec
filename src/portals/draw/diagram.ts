// From what the Mermaid converter gives, a list of partial elements, to elements on the board.
import { randomUUID } from 'node:crypto';
import { withoutControls } from '../../core/text.ts';
import type { Board } from './board.ts';
import { between, boundsOf, distance, isLinear, pathOf, through, type Element, type Point } from './element.ts';
import { laid, meets, trimmed } from './geometry/arrows.ts';
import { sizeOf } from './geometry/measure.ts';
import { freePlace } from './geometry/placement.ts';
import { addLabel, idsFor, lookOf, newElement } from './make.ts';
import { checkCount } from './scene.ts';

export type Skeleton = Partial<Element> & {
  readonly type: string;
  readonly label?: Partial<Element> & { readonly labelPosition?: number };
  readonly start?: { readonly id?: string };
  readonly end?: { readonly id?: string };
  readonly children?: readonly string[];
};

export interface Diagram {
  readonly elements: readonly Skeleton[];
  readonly files?: Readonly<Record<string, object>>;
  /** The Mermaid text. */
  readonly source: string;
}

/** The converter knows heads that are newer than this Excalidraw. */
const HEADS: Readonly<Record<string, string>> = {
  cardinality_one: 'crowfoot_one',
  cardinality_exactly_one: 'crowfoot_one',
  cardinality_zero_or_one: 'circle_outline',
  cardinality_many: 'crowfoot_many',
  cardinality_zero_or_many: 'crowfoot_many',
  cardinality_one_or_many: 'crowfoot_one_or_many',
};
const SHORTEST_LAST_STRETCH = 20;
const headOf = (head: string | null | undefined) => head && (HEADS[head] ?? head);

/** Excalidraw puts a label on the middle point. This adds points along the same way, to make that lie at `share` of it. */
function withMiddleAt(path: readonly Point[], share: number): Point[] {
  const lengthsOf = (points: readonly Point[]) => points.slice(1).map((point, at) => distance(points[at]!, point));
  const lengths = lengthsOf(path);
  let [at, left] = [0, share * lengths.reduce((sum, length) => sum + length, 0)];
  while (at < lengths.length - 1 && left > lengths[at]!) left -= lengths[at++]!;
  const middle = between(path[at]!, path[at + 1]!, left / (lengths[at] || 1));
  const isApart = (point: Point, index: number) => index === 0 || distance(point, middle) > 12;
  const sides = [path.slice(0, at + 1), path.slice(at + 1).reverse()].map((side) => [...side.filter(isApart), middle]);
  const [short, long] = sides.toSorted((a, b) => a.length - b.length) as [Point[], Point[]];
  while (short.length < long.length) {
    const longest = lengthsOf(short).indexOf(Math.max(...lengthsOf(short)));
    short.splice(longest + 1, 0, between(short[longest]!, short[longest + 1]!));
  }
  return [...sides[0]!, ...sides[1]!.reverse().slice(1)];
}

/** Excalidraw makes a head no longer than half of the last stretch. */
function withRoomForHeads(path: readonly Point[], { startArrowhead, endArrowhead }: Element): Point[] {
  const tips = [startArrowhead && path[0], endArrowhead && path.at(-1)].flatMap((tip) => (tip ? [tip] : []));
  const isInner = (at: number) => at > 0 && at < path.length - 1;
  return path.filter((point, at) => !isInner(at) || tips.every((tip) => distance(tip, point) > SHORTEST_LAST_STRETCH));
}

/** The converter takes out icons and most markup, but leaves the spaces around them, and pictures. */
const plain = (text: string) =>
  withoutControls(text)
    .replace(/<img\s[^<>]*>/gi, '')
    .replace(/^ +|(?<! ) +$/gm, '')
    .trim();

/** Gives the ids of the new elements, labels aside. */
export function addDiagram(board: Board, { elements: skeletons, files, source }: Diagram, nearName?: string): string[] {
  checkCount(board.scene.elements.length + skeletons.length);
  const near = nearName === undefined ? undefined : board.find(nearName);
  const [others, newId, look] = [board.live, idsFor(board), lookOf(board.scene)];
  const ids = skeletons.map(({ id, type }) => (id ? newId(id.replace(/\s+/g, '_')) : newId(type[0]!, true)));
  const idOf = new Map(skeletons.map(({ id }, at) => [id, ids[at]!] as const).reverse());
  const groupMark = randomUUID().slice(0, 8);
  const frames = new Map(
    skeletons.flatMap(({ children = [] }, at) => children.map((child) => [child, ids[at]] as const)),
  );

  skeletons.forEach((skeleton, at) => {
    const given = Object.entries(skeleton).filter(([key]) => !['label', 'start', 'end', 'children'].includes(key));
    const { type, x = 0, y = 0, width = 0, height = 0, label, text = '' } = skeleton;
    const points = skeleton.points ?? [[0, 0] as const, [width, height] as const];
    let element = newElement(
      {
        ...(Object.fromEntries(given) as Partial<Element>),
        ...{ type, id: ids[at]!, frameId: frames.get(skeleton.id ?? '') },
        ...(type === 'image' && { customData: { mermaid: source.trim() } }),
        groupIds: skeleton.groupIds?.map((group) => `${group}-${groupMark}`),
        ...((type === 'arrow' || type === 'line') && {
          ...through(points.map(([dx, dy]) => [x + dx, y + dy])),
          startArrowhead: headOf(skeleton.startArrowhead),
          endArrowhead: headOf(skeleton.endArrowhead),
        }),
      },
      look,
    );
    if (type === 'text') {
      // As Excalidraw reads these: the position is where the text is anchored.
      const size = sizeOf(text, element);
      const across = { center: 0.5, right: 1 }[element.textAlign ?? ''] ?? 0;
      const down = { middle: 0.5 }[element.verticalAlign ?? ''] ?? 0;
      element = { ...element, ...size, x: x - size.width * across, y: y - size.height * down };
    }
    board.put(element);
    if (!label?.text || !plain(label.text)) return;
    const style = Object.entries(label).filter(([key, value]) => value && !['groupIds', 'labelPosition'].includes(key));
    addLabel(
      board,
      element,
      { ...Object.fromEntries(style), text: plain(label.text), id: newId(`${element.id}-label`) },
      look,
    );
  });

  const before = new Map(ids.map((id) => [id, board.get(id)!]));
  skeletons.forEach(({ start, end, label }, at) => {
    const arrow = board.get(ids[at])!;
    if (arrow.type !== 'arrow') return;
    const given = pathOf(arrow);
    // A message in a sequence diagram names its actors, but ends at their lifelines.
    const ends = [start, end].map((named, side) => {
      const shape = board.get(named?.id && idOf.get(named.id));
      return shape && !isLinear(shape) && meets(shape, given.at(-side)!) ? shape : undefined;
    });
    const whole = trimmed(arrow, ends) ?? given;
    const path = arrow.elbowed ? whole : withRoomForHeads(whole, arrow);
    const share = arrow.elbowed || path.length < 2 ? undefined : label?.labelPosition;
    board.put(laid(arrow, share === undefined ? path : withMiddleAt(path, share), ends));
    for (const shape of ends) board.bind(shape?.id, arrow);
  });
  for (const id of ids) if (board.get(id)!.type !== 'text') board.fit(id);
  board.follow(before);

  const bounds = boundsOf(board.live.slice(others.length));
  const [x, y] = freePlace(bounds, others, near);
  for (const id of ids) board.shift(id, Math.round(x - bounds.x), Math.round(y - bounds.y));
  const pictures = Object.entries(files ?? {}).map(([id, file]) => [id, { ...file, created: Date.now() }] as const);
  if (pictures.length > 0)
    board.rest = { ...board.rest, files: { ...board.rest.files, ...Object.fromEntries(pictures) } };
  return ids;
}
