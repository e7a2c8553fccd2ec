// Arranges cards: cabled ones near each other, each group in a rectangle of its own, Maestros at the top.
import { Board, OPEN_GROUND, seeded, type Problem, type Tie } from './annealing.ts';
import { isMaestro, type Card, type Workspace } from './model.ts';
import { boundsOf, groupBlocks, slotsIn, type Block, type Places, type Slot } from './slots.ts';

export type Graph = Pick<Workspace, 'cards' | 'cables' | 'groups'>;

const WEIGHTS = { cable: 1, recruiter: 0.4, group: 0.5 };
const SWAPS_PER_CARD = 1500;
/** Beyond this many ties to a card, on average, it gets fewer swaps, since each takes longer to judge. */
const USUAL_TIES = 8;
/** A small map is laid out several times over and the best is kept, since there every flaw shows. */
const MOST_TRIES = 6;
const CARDS_OF_ALL_TRIES = 100;
const FRAMED = -1;

function tiesOf({ cables, groups }: Graph, cards: readonly Card[], numbers: Map<string, number>): Tie[][] {
  const ties = cards.map((): Tie[] => []);
  function tie(one: string | undefined, other: string | undefined, weight: number): void {
    const [a, b] = [numbers.get(one ?? ''), numbers.get(other ?? '')];
    if (a === undefined || b === undefined || a === b) return;
    ties[a]!.push({ to: b, weight });
    ties[b]!.push({ to: a, weight });
  }
  for (const [a, b] of cables) tie(a, b, WEIGHTS.cable);
  for (const { id, recruiter } of cards) tie(id, recruiter, WEIGHTS.recruiter);
  for (const { cards: members } of groups) {
    members.forEach((id, at) => [at - 1, (at - 1) >> 1].forEach((other) => tie(id, members[other], WEIGHTS.group)));
  }
  return ties;
}

/** The free rectangle for a group that is most like where its cards have drifted. */
function zoneFor(members: readonly Slot[], board: Board, { cols, rows }: Problem): Block | undefined {
  const mean = (part: (slot: Slot) => number) => members.reduce((sum, slot) => sum + part(slot), 0) / members.length;
  const middle = { x: mean(({ x }) => x), y: mean(({ y }) => y) };
  const lean = mean(({ x, y }) => Math.abs(x - middle.x) - Math.abs(y - middle.y));
  const side = Math.min(cols, Math.ceil(Math.sqrt(members.length)));
  let best: { block: Block; cost: number } | undefined;
  for (let width = Math.max(1, side - 1); width <= Math.min(cols, side + 1); width++) {
    const height = Math.ceil(members.length / width);
    const shapeCost = 0.5 * (width * height - members.length) + 0.5 * Math.abs((width - height) / 3 - lean);
    for (let top = 0; top + height <= rows; top++) {
      const rowCost = shapeCost + Math.abs(top + (height - 1) / 2 - middle.y);
      for (let left = 0; left + width <= cols && rowCost < (best?.cost ?? Infinity); left++) {
        const cost = rowCost + Math.abs(left + (width - 1) / 2 - middle.x);
        if (best && cost >= best.cost) continue;
        const block = { left, top, right: left + width - 1, bottom: top + height - 1 };
        if ([...slotsIn(block)].every(({ x, y }) => board.isFree(x, y, OPEN_GROUND))) best = { block, cost };
      }
    }
  }
  return best?.block;
}

function putNear(board: Board, { cols, rows }: Problem, card: number, wanted: Slot, zone: number): void {
  for (let distance = 0; distance < cols + rows; distance++) {
    for (let x = Math.max(0, wanted.x - distance); x <= Math.min(cols - 1, wanted.x + distance); x++) {
      const rest = distance - Math.abs(x - wanted.x);
      const y = [wanted.y + rest, wanted.y - rest].find((row) => row >= 0 && row < rows && board.isFree(x, row, zone));
      if (y !== undefined) return board.put(card, x, y);
    }
  }
}

/** The grid to lay out on, and the point in it that cards gather round. There is room to spare for every group. */
function groundFor(count: number, fixed: Places, columns: number | undefined) {
  const cols = columns ?? Math.ceil(Math.sqrt(count));
  const rows = Math.ceil(count / cols);
  if (fixed.size === 0) {
    return { left: 0, top: 0, cols, rows: 3 * rows + 2, middle: { x: (cols - 1) / 2, y: (rows - 1) / 2 } };
  }
  const { left, top, right, bottom } = boundsOf([...fixed.values()]);
  const size = { cols: right - left + 1 + 2 * cols, rows: bottom - top + 1 + 2 * cols };
  return { left: left - cols, top: top - cols, ...size, middle: { x: (size.cols - 1) / 2, y: (size.rows - 1) / 2 } };
}

export interface Limits {
  /** Cards that keep their slots. */
  readonly fixed?: Places;
  /** The width in slots, when no card is fixed. */
  readonly columns?: number;
  readonly mostSwaps?: number;
}

/** Slots for all of the graph's cards. */
export function layOut(graph: Graph, { fixed = new Map(), columns, mostSwaps = Infinity }: Limits = {}): Places {
  const loose = graph.cards.filter(({ id }) => !fixed.has(id));
  if (loose.length === 0) return fixed;
  const cards = [...loose, ...graph.cards.filter(({ id }) => fixed.has(id))];
  const numbers = new Map(cards.map(({ id }, number) => [id, number]));
  const ties = tiesOf(graph, cards, numbers);
  const { left, top, cols, rows, middle } = groundFor(loose.length, fixed, columns);
  const radius = Math.sqrt(cards.length);
  const lift = cards.map((card, at) => (isMaestro(card) && fixed.size === 0 ? 2.5 + ties[at]!.length / 2 : 0));
  const rent = (card: number, x: number, y: number) =>
    (0.5 * ((x - middle.x) ** 2 + (y - middle.y) ** 2)) / radius + lift[card]! * (y + 0.2 * Math.abs(x - middle.x));
  const problem: Problem = { cols, rows, movable: loose.length, ties, rent };

  const frames = groupBlocks(graph.groups, fixed);
  function emptyBoard(): Board {
    const board = new Board(problem);
    for (const [id, { x, y }] of fixed) board.put(numbers.get(id)!, x - left, y - top);
    for (const frame of frames)
      for (const { x, y } of slotsIn(frame)) board.zones[(y - top) * cols + x - left] = FRAMED;
    return board;
  }
  const groups = graph.groups
    .map((group) => group.cards.flatMap((id) => numbers.get(id) ?? []))
    .filter((members) => members.length > 1 && members.every((card) => card < loose.length))
    .sort((a, b) => b.length - a.length);
  const swaps =
    Math.min(mostSwaps, SWAPS_PER_CARD * loose.length) * Math.min(1, (USUAL_TIES * cards.length) / ties.flat().length);
  const random = seeded(1);

  /** First every card drifts freely. Then each group gets a rectangle near its cards, and all settle again. */
  function attempt(): Board {
    const free = emptyBoard();
    loose.forEach((_, card) => putNear(free, problem, card, { x: Math.round(middle.x), y: Math.round(middle.y) }, 0));
    free.anneal(random, swaps, 1 + radius / 2, Math.max(cols, Math.ceil(loose.length / cols)));
    if (groups.length === 0) return free;
    const drifted = (card: number) => ({ x: free.xs[card]!, y: free.ys[card]! });
    const board = emptyBoard();
    const zoneOf = new Map<number, number>();
    groups.forEach((members, at) => {
      const block = zoneFor(members.map(drifted), board, problem);
      if (!block) return;
      for (const { x, y } of slotsIn(block)) board.zones[y * cols + x] = at + 1;
      for (const card of members) zoneOf.set(card, at + 1);
    });
    loose.forEach((_, card) => putNear(board, problem, card, drifted(card), zoneOf.get(card) ?? OPEN_GROUND));
    board.anneal(random, swaps / 2, 1.5, radius);
    return board;
  }

  const tries = Math.max(1, Math.min(MOST_TRIES, Math.floor(CARDS_OF_ALL_TRIES / loose.length)));
  const best = Array.from({ length: tries }, attempt).reduce((a, b) => (b.cost < a.cost ? b : a));
  return new Map(cards.map(({ id }, card) => [id, { x: best.xs[card]! + left, y: best.ys[card]! + top }]));
}
