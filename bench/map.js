#!/usr/bin/env node
// Times the map in this process: a move, a pan and a full layout, at several sizes.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const VIEW = { cols: 160, rows: 46 };
const SIZES = [20, 100, 200, 1000];
const PARTS = [
  'src/core/canvas/placement.ts',
  'src/tui/map/camera.ts',
  'src/tui/map/draw.ts',
  'src/tui/map/minimap.ts',
  'src/tui/map/plan.ts',
  'src/tui/map/scales.ts',
  'src/tui/map/undo.ts',
  'src/tui/screen/compositor.ts',
  'src/tui/screen/frame.ts',
  'src/tui/screen/surface.ts',
  'test/tui/map/charts.ts',
];

async function load() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'octopus-map-bench-'));
  const outfile = path.join(folder, 'map.mjs');
  const contents = [
    ...PARTS.map((part) => `export * from './${part}';`),
    "export { sketchOf } from './src/tui/map/chart.ts';",
  ].join('\n');
  const banner = {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  };
  const stdin = { contents, resolveDir: path.resolve(import.meta.dirname, '..') };
  try {
    await build({ stdin, outfile, banner, bundle: true, format: 'esm', platform: 'node', external: ['node-pty'] });
    return await import(pathToFileURL(outfile));
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

const map = await load();

/** In milliseconds, after as many runs again to warm up. */
function timed(runs, work) {
  const samples = Array.from({ length: 2 * runs }, (_, run) => {
    const start = performance.now();
    work(run);
    return performance.now() - start;
  });
  const sorted = samples.slice(runs).sort((a, b) => a - b);
  return { p50: sorted[runs >> 1], p95: sorted[Math.floor(runs * 0.95)] };
}

function measure(count) {
  const given = map.crowd(count, 2 * count);
  let workspace = map.laidOut(given);
  const selected = workspace.cards[count >> 1].id;
  const waits = workspace.cables.filter((_, at) => at % 20 === 0).map(([a, b], at) => map.request(at + 1, a, b, at));
  const [frame, compositor] = [new map.Frame(VIEW), new map.Compositor('true')];
  const planned = () => map.planOf(map.sketchOf(map.chartOf(workspace, { waits })), map.SCALES.boxes[0]);
  let plan = planned();

  /** From the workspace to the bytes for the terminal. */
  function draw(shift) {
    const chart = map.chartOf(workspace, { waits });
    const middle = map.middleOf(plan.boxes.get(selected));
    const origin = map.centredOn({ x: middle.x + 3 * shift, y: middle.y + shift }, VIEW);
    frame.clear();
    map.drawMap(map.Surface.of(frame), chart, plan, origin, { selected });
    map.drawMinimap(map.Surface.of(frame), chart, plan, origin, selected);
    compositor.update(frame.grid, undefined, []);
  }

  const pan = timed(60, (run) => draw(run % 10));
  const move = timed(60, (run) => {
    const [before, { x, y }] = [workspace, plan.boxes.get(selected).slot];
    workspace = map.movedTo(before, selected, { x: x + (run % 4 < 2 ? 1 : -1), y });
    map.editBetween('the move', before, workspace);
    plan = planned();
    draw(0);
  });
  return { pan, move, layout: timed(3, () => map.laidOut(given)) };
}

const results = new Map(SIZES.map((count) => [count, measure(count)]));
const MEASURES = [
  ['pan', 'p50'],
  ['pan', 'p95'],
  ['move', 'p50'],
  ['move', 'p95'],
  ['layout', 'p50'],
];
const rows = [
  ['map, ms', ...SIZES.map((count) => `${count} cards`), '20 to 200', '100 to 1000'],
  ...MEASURES.map(([name, part]) => {
    const at = (count) => results.get(count)[name][part];
    const growth = [20, 100].map((count) => `${(at(10 * count) / at(count)).toFixed(1)}x`);
    return [`${name} ${part}`, ...SIZES.map((count) => at(count).toFixed(1)), ...growth];
  }),
];
if (process.argv.includes('--json')) console.log(JSON.stringify(Object.fromEntries(results)));
else {
  for (const [title, ...cells] of rows) console.log(title.padEnd(12) + cells.map((cell) => cell.padStart(13)).join(''));
  console.log(`Twice as many cables as cards, in a view of ${VIEW.cols}x${VIEW.rows}.`);
}
