#!/usr/bin/env node
// Times whole `octo draw` calls on flowcharts. Arguments are numbers of boxes.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { PNG } from 'pngjs';
import { median } from './lib/report.js';
import { OCTOPUS, scratchHome } from './lib/scratch-home.js';

const ROUNDS = 9;
const GOAL_MS = 500;
const given = process.argv.slice(2).map(Number).filter(Boolean);
const sizes = given.length > 0 ? given : [5, 25, 100];

const home = scratchHome();
const env = { HOME: home, OCTOPUS_HOME: path.join(home, '.octopus'), PATH: process.env.PATH };
const options = { cwd: home, env, encoding: 'utf8', stdio: 'pipe' };
const octopus = (...args) => execFileSync(OCTOPUS, args, options);

const { id } = JSON.parse(octopus('new', 'agent', 'Ann', '--command', 'sleep 3600', '--json'));
const { secret } = JSON.parse(fs.readFileSync(path.join(env.OCTOPUS_HOME, 'launches', `${id}.json`), 'utf8')).data;
const own = { ...env, OCTO_SECRET: secret, OCTO_SOCK: path.join(env.OCTOPUS_HOME, 'run/octopus.sock') };

/** In milliseconds, as the agent would wait for it. */
function draw(...args) {
  const start = performance.now();
  execFileSync(path.join(env.OCTOPUS_HOME, 'bin/octo'), ['draw', ...args], { ...options, env: own });
  return performance.now() - start;
}

/** A tree with three branches at each box, and a label on every third arrow. */
function flowchart(boxes) {
  const arrowTo = (at) => `n${Math.floor((at - 1) / 3)} -->${at % 3 ? '' : '|then|'} n${at}[Step ${at}]`;
  return ['flowchart LR', 'n0[Start]', ...Array.from({ length: boxes - 1 }, (_, at) => arrowTo(at + 1))].join('\n');
}

function measure(boxes) {
  const samples = { mermaid: [], update: [], png: [] };
  let picture = Buffer.alloc(0);
  for (let round = 0; round < ROUNDS; round++) {
    samples.mermaid.push(draw('mermaid', '--replace', flowchart(boxes)));
    samples.update.push(draw('update', 'n0', '--label', `Round ${round}`));
    samples.png.push(draw('png', 'out.png', '--force'));
    const previous = picture;
    picture = fs.readFileSync(path.join(home, 'out.png'));
    if (picture.equals(previous)) throw new Error('The picture did not follow the drawing.');
  }
  const { width, height } = PNG.sync.read(picture);
  const [mermaid, update, png] = Object.values(samples).map(median);
  return { boxes, width, height, mermaid, update, png };
}

draw('new', 'Plan');
const first = draw('png', 'out.png', '--force');
const results = sizes.map(measure);
if (process.argv.includes('--json')) console.log(JSON.stringify({ first, results }));
else {
  const head = ['drawing, boxes', 'pixels', 'mermaid, ms', 'update, ms', 'png, ms', 'of the goal'];
  const rows = results.map(({ boxes, width, height, mermaid, update, png }) => [
    ...[boxes, `${width}x${height}`],
    ...[mermaid, update, png].map(Math.round),
    (png / GOAL_MS).toFixed(2),
  ]);
  for (const row of [head, ...rows]) console.log(row.map((cell) => String(cell).padStart(14)).join(''));
  console.log(`The first picture, which starts Chromium: ${Math.round(first)} ms`);
}
