import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { placesOf } from '../../../src/core/canvas/placement.ts';
import { sketchOf } from '../../../src/tui/map/chart.ts';
import { drawMap } from '../../../src/tui/map/draw.ts';
import { armsOf } from '../../../src/tui/map/lines.ts';
import { mapMermaid } from '../../../src/tui/map/mermaid.ts';
import { contains, meet, planOf } from '../../../src/tui/map/plan.ts';
import { gridOf, linesOf, mapText } from '../../../src/tui/map/print.ts';
import { SCALES } from '../../../src/tui/map/scales.ts';
import { Frame } from '../../../src/tui/screen/frame.ts';
import { Surface } from '../../../src/tui/screen/surface.ts';
import { widthOf } from '../../../src/tui/screen/text.ts';
import { cardOf, chartOf, crowd, request, workspaceOf } from './charts.ts';

const anyScale = fc.constantFrom(...Object.values(SCALES).flat());
const NAMES = ['a', 'Révision', '設計レビュー', 'a name that is much too long for any box on the map', '👩‍💻 pair'];

/** Cards in any slots, however badly they suit the cables and groups. */
const anyWorkspace = fc
  .record({
    slots: fc.uniqueArray(fc.nat(35), { minLength: 1, maxLength: 24, size: 'max' }),
    pairs: fc.array(fc.tuple(fc.nat(), fc.nat()), { maxLength: 70, size: 'max' }),
    teams: fc.array(fc.nat(4), { maxLength: 24, size: 'max' }),
  })
  .map(({ slots, pairs, teams }) => {
    const cards = slots.map((slot, at) =>
      cardOf(`${NAMES[slot % 5]} ${at}`, 'note', { place: { x: (slot % 6) - 2, y: Math.floor(slot / 6) - 3 } }),
    );
    const cables = pairs.map((pair) => pair.map((end) => cards[end % cards.length].id));
    const team = (number: number) => [`G${number}`, cards.filter((_, at) => teams[at] === number).map(({ id }) => id)];
    return workspaceOf(cards, cables, Object.fromEntries([0, 1].map(team).filter(([, ids]) => ids.length > 0)));
  });

function cellsOf({ points }) {
  const cells = [points[0]];
  for (const to of points.slice(1)) {
    const from = cells.at(-1);
    if ((from.x === to.x) === (from.y === to.y)) throw new Error('A stretch of cable is slanted or has no length.');
    const [dx, dy] = [Math.sign(to.x - from.x), Math.sign(to.y - from.y)];
    while (cells.at(-1).x !== to.x || cells.at(-1).y !== to.y)
      cells.push({ x: cells.at(-1).x + dx, y: cells.at(-1).y + dy });
  }
  return cells;
}

const inner = ({ x, y, cols, rows }) => ({ x: x + 1, y: y + 1, cols: cols - 2, rows: rows - 2 });

/** What is wrong with a plan, in words. */
function faultsOf(plan): string[] {
  const faults = [];
  const boxes = [...plan.boxes.values()];
  for (const shapes of [boxes, plan.frames]) {
    if (shapes.some((one, at) => shapes.slice(0, at).some((other) => meet(one, other)))) faults.push('overlap');
  }
  const boxAt = new Map();
  for (const box of boxes) {
    for (let y = box.y; y < box.y + box.rows; y++)
      for (let x = box.x; x < box.x + box.cols; x++) boxAt.set(`${x},${y}`, box);
  }
  const ways = new Map();
  for (const wire of plan.wires) {
    const cells = cellsOf(wire);
    cells.forEach((cell, at) => {
      const [key, before, after] = [`${cell.x},${cell.y}`, cells[at - 1], cells[at + 1]];
      const end = !before ? wire.ends[0] : !after ? wire.ends[1] : undefined;
      const box = boxAt.get(key);
      if (box?.card.id !== end || (box && contains(inner(box), cell)))
        faults.push(`${wire.ends} meets a box wrongly at ${key}`);
      if (!contains({ x: 0, y: 0, cols: plan.cols, rows: plan.rows }, cell)) faults.push(`${wire.ends} leaves the map`);
      const way = end ? 'end' : before.x === after.x ? 'down' : before.y === after.y ? 'across' : 'corner';
      const all = [...(ways.get(key) ?? []), way].sort();
      ways.set(key, all);
      if (all.length > 1 && all.join() !== 'across,down') faults.push(`${wire.ends} shares ${key}: ${all}`);
    });
  }
  return faults;
}

function drawn(chart, emphasis = {}, scale = SCALES.boxes[0]) {
  const plan = planOf(sketchOf(chart), scale);
  const frame = new Frame(plan);
  drawMap(Surface.of(frame), chart, plan, { x: 0, y: 0 }, emphasis);
  return linesOf(frame.grid).join('\n');
}

const at = (x: number, y: number) => ({ place: { x, y } });

describe('a plan', () => {
  test('has no boxes that overlap, no cable through a box, and no two cables on one track', () => {
    fc.assert(
      fc.property(anyWorkspace, anyScale, (workspace, scale) => {
        expect(faultsOf(planOf(sketchOf(chartOf(workspace)), scale))).toEqual([]);
      }),
      { numRuns: 300 },
    );
  });

  test('is as sound with 200 cards and 400 cables, and with a card cabled to 150 others', () => {
    const { cards } = crowd(151, 0);
    const hub = workspaceOf(
      cards,
      cards.slice(1).map(({ id }) => [cards[0].id, id]),
    );
    for (const workspace of [crowd(200, 400), hub]) {
      for (const [scale] of [SCALES.chips, SCALES.boxes]) {
        expect(faultsOf(planOf(sketchOf(chartOf(workspace)), scale))).toEqual([]);
      }
    }
  });

  test('frames each card of a group, and no other card', () => {
    fc.assert(
      fc.property(anyWorkspace, anyScale, (workspace, scale) => {
        const plan = planOf(sketchOf(chartOf(workspace)), scale);
        for (const [id, box] of plan.boxes) {
          const framedBy = plan.frames.filter((frame) => meet(frame, box)).map(({ group }) => workspace.groups[group]);
          expect(framedBy).toEqual(workspace.groups.filter(({ cards }) => cards.includes(id)));
        }
      }),
    );
  });
});

describe('a drawing', () => {
  test('lets the eye follow each cable from its joint on one card to its joint on the other', () => {
    const STEPS = [
      [0, -1],
      [1, 0],
      [0, 1],
      [-1, 0],
    ];
    fc.assert(
      fc.property(anyWorkspace, anyScale, (given, scale) => {
        const chart = chartOf({ ...given, groups: [] });
        const plan = planOf(sketchOf(chart), scale);
        const grid = gridOf(chart, plan);
        const armsAt = (x: number, y: number) =>
          armsOf(grid.textAt(y * grid.cols + x)).weights.flatMap((weight, arm) => (weight ? [arm] : []));
        for (const { points, ends } of plan.wires) {
          let { x, y } = points[0];
          let way = armsAt(x, y).find((arm) => !armsAt(x, y).includes((arm + 2) % 4));
          for (;;) {
            [x, y] = [x + STEPS[way][0], y + STEPS[way][1]];
            const arms = armsAt(x, y);
            if (arms.length > 2) break;
            const back = (way + 2) % 4;
            if (arms.includes(back)) way = arms.find((arm) => arm !== back);
            else if (arms[1] - arms[0] !== 2) throw new Error(`A cable runs into another's corner at ${x},${y}.`);
          }
          expect(contains(plan.boxes.get(ends[1]), { x, y })).toBe(true);
        }
      }),
    );
  });

  test('is the same wherever the view is', () => {
    const chart = chartOf(crowd(12, 18), { waits: [request(7, 'agent 0', 'agent 9', 5)] });
    const plan = planOf(sketchOf(chart), SCALES.boxes[0]);
    const whole = linesOf(gridOf(chart, plan));
    fc.assert(
      fc.property(fc.nat(plan.cols), fc.nat(plan.rows - 12), (x, y) => {
        const frame = new Frame({ cols: 50, rows: 12 });
        drawMap(Surface.of(frame), chart, plan, { x, y });
        expect(linesOf(frame.grid)).toEqual(whole.slice(y, y + 12).map((line) => line.slice(x, x + 50).trimEnd()));
      }),
      { numRuns: 30 },
    );
  });

  const pair = [cardOf('Ann', 'agent', at(0, 0)), cardOf('Bob', 'agent', at(1, 0))];

  test('shows an open request on its cable with its number, age and direction', () => {
    const workspace = workspaceOf(pair, [['Ann', 'Bob']]);
    expect(drawn(chartOf(workspace, { waits: [request(12, 'Ann', 'Bob', 41)] }))).toMatch(/├─+ #12 41s ─*►┤/);
    expect(drawn(chartOf(workspace, { waits: [request(3, 'Bob', 'Ann', 7300)] }))).toMatch(/├◄─* #3 2h ─+┤/);
  });

  test("shows a Maestro's request on a dashed line where there is no cable, and the user's in the box", () => {
    const text = drawn(
      chartOf(workspaceOf(pair), { waits: [request(1, 'Ann', 'Bob', 90), request(2, null, 'Ann', 3)] }),
    );
    expect(text).toMatch(/├╌+ #1 1m ╌*►┤/);
    expect(text).toMatch(/idle +#2 3s │/);
  });

  test('shows a lock, an approval and a pause in words', () => {
    const withShell = (lock: string) =>
      workspaceOf([pair[0], cardOf('Tests', 'shell', { lock, ...at(1, 0) })], [['Ann', 'Tests']]);
    expect(drawn(chartOf(withShell('ask')))).toMatch(/─\[ask\]─/);
    expect(drawn(chartOf(withShell('blocked')))).toMatch(/─\[blocked\]─/);
    expect(drawn(chartOf(withShell('free')))).toMatch(/├─+┤/);
    const approval = { ...request(1, 'Ann', 'Tests', 2), kind: 'approval' };
    expect(drawn(chartOf(withShell('ask'), { waits: [approval] }))).toMatch(/▲ approve.*►┤/);
    const paused = workspaceOf(pair, [['Ann', 'Bob']], {}, { paused: [{ pair: ['Bob', 'Ann'], since: 0 }] });
    expect(drawn(chartOf(paused))).toMatch(/╌ ▲ paused ╌/);
  });

  test('draws the selected card and its cables in heavy lines', () => {
    const workspace = workspaceOf(
      [...pair, cardOf('Cy', 'agent', at(2, 0))],
      [
        ['Ann', 'Bob'],
        ['Bob', 'Cy'],
      ],
    );
    expect(drawn(chartOf(workspace), { selected: 'Ann' })).toMatch(/┣━+┥.*├─+┤/);
  });

  test('numbers the frames of a group that another card divides', () => {
    const text = drawn(chartOf(workspaceOf([...pair, cardOf('Cy', 'agent', at(2, 0))], [], { Ends: ['Ann', 'Cy'] })));
    expect(text).toMatch(/Ends 1\/2.*Ends 2\/2/);
  });
});

describe('the printed map', () => {
  test('fits any width, and has every name in full', () => {
    fc.assert(
      fc.property(anyWorkspace, fc.integer({ min: 2, max: 200 }), (workspace, width) => {
        const text = mapText(chartOf(workspace), width);
        expect(Math.max(...text.split('\n').map((line) => widthOf(line)))).toBeLessThanOrEqual(width);
        const squashed = text.replace(/\s/g, '');
        for (const { name } of [...workspace.cards, ...workspace.groups])
          expect(squashed).toContain(name.replace(/\s/g, ''));
      }),
      { numRuns: 25 },
    );
  });

  test('is laid out afresh, and still in boxes, when the arrangement is too wide', () => {
    const cards = Array.from({ length: 9 }, (_, x) => cardOf(`card ${x}`, 'agent', at(x, 0)));
    const workspace = workspaceOf(
      cards,
      cards.slice(1).map(({ id }, before) => [cards[before].id, id]),
    );
    expect(mapText(chartOf(workspace), 80).match(/Claude Code/g)).toHaveLength(9);
    expect(placesOf(workspace).get('card 8')).toEqual({ x: 8, y: 0 });
  });

  test('keeps odd names as text in Mermaid', () => {
    const name = 'a"] --> x["<b>`*_%%{init}#;|&\\é日';
    const text = mapMermaid(
      chartOf(workspaceOf([cardOf(name, 'note'), cardOf('end')], [[name, 'end']], { [name]: ['end'] })),
    );
    const labels = [...text.matchAll(/"(a#[^"]*?)(?:<br>|")/g)].map(([, label]) => label);
    expect(labels.map((label) => label.replace(/#(\d+);/g, (_, code) => String.fromCharCode(code)))).toEqual([
      name,
      name,
    ]);
    expect(labels.join().replace(/#\d+;/g, '')).not.toMatch(/[<>`*_%{#;|&\\[\]]/);
    expect(text).toContain('n1 --- n2');
  });
});
