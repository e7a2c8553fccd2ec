// The map's grid. Each card has a slot of its own, so boxes cannot overlap at any zoom.
import type { Workspace } from './model.ts';

export interface Slot {
  readonly x: number;
  readonly y: number;
}

/** By card id. */
export type Places = ReadonlyMap<string, Slot>;

/** A rectangle of slots, with both ends included. */
export interface Block {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

export interface GroupBlock extends Block {
  /** Its index among the workspace's groups. */
  readonly group: number;
}

/** How far the grid reaches from its origin each way. */
export const GRID_REACH = 1000;

export const isOnGrid = ({ x, y }: Slot): boolean => Math.max(Math.abs(x), Math.abs(y)) <= GRID_REACH;

export const slotKey = (x: number, y: number): number => y * 8 * GRID_REACH + x;

export const covers = (block: Block, x: number, y: number): boolean =>
  x >= block.left && x <= block.right && y >= block.top && y <= block.bottom;

const overlap = (a: Block, b: Block) =>
  a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom;

const blockOf = ({ x, y }: Slot): Block => ({ left: x, top: y, right: x, bottom: y });

const union = (a: Block, b: Block): Block => ({
  left: Math.min(a.left, b.left),
  top: Math.min(a.top, b.top),
  right: Math.max(a.right, b.right),
  bottom: Math.max(a.bottom, b.bottom),
});

export const boundsOf = (slots: readonly Slot[]): Block =>
  slots.map(blockOf).reduce(union, blockOf(slots[0] ?? { x: 0, y: 0 }));

export function* slotsIn({ left, top, right, bottom }: Block): Generator<Slot> {
  for (let y = top; y <= bottom; y++) for (let x = left; x <= right; x++) yield { x, y };
}

/**
 * The rectangles that frame each group. None holds a stranger or meets another, so a group whose cards lie apart,
 * with others between them, has several.
 */
export function groupBlocks(groups: Workspace['groups'], places: Places): GroupBlock[] {
  const groupOf = new Map(groups.flatMap(({ cards }, group) => cards.map((id) => [id, group] as const)));
  const everyone = [...places].map(([id, slot]) => ({ ...slot, group: groupOf.get(id) }));
  const found: GroupBlock[] = [];
  groups.forEach(({ cards }, group) => {
    const isClear = (block: Block) =>
      !found.some((other) => overlap(other, block)) &&
      !everyone.some((card) => card.group !== group && covers(block, card.x, card.y));
    const members = cards.flatMap((id) => (groupOf.get(id) === group && places.get(id)) || []);
    if (members.length === 0) return;
    const whole = boundsOf(members);
    found.push(...(isClear(whole) ? [whole] : pieces(members, isClear)).map((block) => ({ ...block, group })));
  });
  return found;
}

function pieces(members: readonly Slot[], isClear: (block: Block) => boolean): Block[] {
  const blocks: Block[] = [];
  for (const slot of members.toSorted((a, b) => a.y - b.y || a.x - b.x)) {
    if (blocks.some((block) => covers(block, slot.x, slot.y))) continue;
    const near = { left: slot.x - 1, top: slot.y - 1, right: slot.x + 1, bottom: slot.y + 1 };
    let piece = blockOf(slot);
    for (let at = blocks.length - 1; at >= 0; at--) {
      if (!overlap(blocks[at]!, near)) continue;
      const grown = union(piece, blocks[at]!);
      if (blocks.some((other, index) => index !== at && overlap(other, grown)) || !isClear(grown)) continue;
      piece = grown;
      blocks.splice(at, 1);
    }
    blocks.push(piece);
  }
  return blocks;
}
