#!/usr/bin/env node
// Times `octopus team run` with script workers, beside `xargs -P` doing the same work. Arguments are numbers of tasks.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const OCTOPUS = process.env.OCTOPUS_BIN ?? path.resolve(import.meta.dirname, '../bin/octopus');
const WORKERS = 32;
const ROUNDS_FOR_SMALL = 5;
const given = process.argv.slice(2).map(Number).filter(Boolean);
const sizes = given.length > 0 ? given : [1, 100, 1000, 10_000];

const home = fs.mkdtempSync(path.join(os.tmpdir(), 'octopus-team-bench-'));
process.on('exit', () => fs.rmSync(home, { recursive: true }));
const seen = path.join(home, 'seen');
const options = { cwd: home, env: { HOME: home, PATH: process.env.PATH }, maxBuffer: Infinity };

/** In milliseconds. Throws unless each task was done exactly once. */
function timed(ids, work) {
  const samples = Array.from({ length: ids.length > 100 ? 1 : ROUNDS_FOR_SMALL }, () => {
    fs.writeFileSync(seen, '');
    const start = performance.now();
    work();
    const ms = performance.now() - start;
    const done = fs.readFileSync(seen, 'utf8').trim().split('\n');
    if (done.sort().join() !== ids.toSorted().join()) throw new Error('A task was lost or doubled.');
    return ms;
  });
  return samples.sort((a, b) => a - b)[samples.length >> 1];
}

function measure(count) {
  const ids = Array.from({ length: count }, (_, at) => `t${at}`);
  const workers = Math.min(WORKERS, count);
  const command = 'while t=$(octo inbox --wait); do t=${t#*<}; t=${t%%>*}; echo $t >>seen; octo done $t; done';
  const lines = [
    'cards:',
    ...ids.slice(0, workers).map((_, at) => `  W${at}: { command: '${command}' }`),
    'tasks:',
    ...ids.map((id, at) => `  ${id}: { to: W${at % workers}, prompt: <${id}> }`),
  ];
  fs.writeFileSync(path.join(home, 'team.yaml'), lines.join('\n'));
  const octopus = timed(ids, () => execFileSync(OCTOPUS, ['team', 'run', 'team.yaml', '--report', 'report'], options));
  const { tasks } = JSON.parse(fs.readFileSync(path.join(home, 'report/report.json'), 'utf8'));
  if (tasks.map(({ result }) => result).join() !== ids.join()) throw new Error('A result went to another task.');
  const each = ['-n1', `-P${workers}`, 'sh', '-c', 'echo $0 >>seen'];
  const xargs = timed(ids, () => execFileSync('xargs', each, { ...options, input: ids.join('\n') }));
  return { tasks: count, workers, xargs, octopus, ratio: octopus / xargs, overheadPerTask: (octopus - xargs) / count };
}

const results = sizes.map(measure);
if (process.argv.includes('--json')) console.log(JSON.stringify(results));
else {
  const rows = results.map(({ tasks, workers, xargs, octopus, ratio, overheadPerTask }) => {
    const tenth = results.find((other) => other.tasks * 10 === tasks);
    const figures = [xargs, octopus, ratio, overheadPerTask].map((figure) => figure.toFixed(1));
    return [tasks, workers, ...figures, tenth ? `${(octopus / tenth.octopus).toFixed(1)}x` : ''];
  });
  const head = ['team tasks', 'workers', 'xargs -P, ms', 'Octopus, ms', 'ratio', 'added a task', 'of a tenth'];
  for (const row of [head, ...rows]) console.log(row.map((cell) => String(cell).padStart(14)).join(''));
}
