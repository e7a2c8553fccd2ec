// Samples of what the product holds, and the rule by which they must level off.
import fs from 'node:fs';
import path from 'node:path';
import { descriptorCount, megabytes } from '../lib/processes.js';
import { median } from '../lib/report.js';

/** Of the server's last life, this share is left for it to warm up in. */
const WARM_UP_SHARE = 0.25;
/** In a shorter run the stores of requests and commands are still filling. */
export const FEWEST_MINUTES = 5;
const FEWEST_SAMPLES = 9;
/** By how much the median of the last third may pass that of the first. */
const MEASURES = {
  memory: { label: "Server's memory (RSS), MB", allowance: (first) => first * 0.1 },
  descriptors: { label: "Server's descriptors", allowance: () => 10 },
  processes: { label: 'Processes', allowance: () => 10 },
  files: { label: 'Files', allowance: (first) => first * 0.05 },
  disk: { label: 'Disk, without the three below, MB', allowance: (first) => first * 0.1 },
};
/** What the soak asked to have kept, which the ledger checks. */
const MEANT_TO_GROW = /\/\.octopus\/(notes|transcripts)$/;
/** These fill and are dropped, megabytes at a time, so they have no trend to judge. Each is held to its limit. */
const ROTATING = {
  journal: { label: 'Journal, MB', paths: /\/journal\.jsonl(\.1)?$/, limit: 8.1 },
  spool: { label: 'Output kept on the server, MB', paths: /\/terminals\/\w+\/out\.[\d.]+$/, limit: 11 },
  metrics: { label: "Chromium's metrics files, MB", paths: /\.pma$/, limit: 8.1 },
};

function filesUnder(file) {
  try {
    const stat = fs.lstatSync(file);
    if (!stat.isDirectory()) return [{ file, size: stat.size }];
    const inside = fs.readdirSync(file).map((name) => path.join(file, name));
    return inside.filter((one) => !MEANT_TO_GROW.test(one)).flatMap(filesUnder);
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
    return [];
  }
}

function diskUse(files) {
  const use = { disk: 0, ...Object.fromEntries(Object.keys(ROTATING).map((key) => [key, 0])) };
  for (const { file, size } of files)
    use[Object.keys(ROTATING).find((key) => ROTATING[key].paths.test(file)) ?? 'disk'] += size / 2 ** 20;
  return use;
}

export function sample(stage, pid) {
  const files = [stage.near, stage.far].flatMap(filesUnder);
  const processes = stage.processes();
  // The soak's own calls come and go with the machine's load.
  const own = new Set([process.pid]);
  for (const one of own)
    for (const { pid, parent } of processes) if (parent === one && pid !== stage.sshd.pid) own.add(pid);
  own.delete(pid);
  return {
    pid,
    memory: megabytes([pid], 'Rss'),
    descriptors: descriptorCount(pid),
    processes: processes.filter((one) => !own.has(one.pid)).length,
    files: files.length,
    ...diskUse(files),
  };
}

/** `[{label, thirds, limit, isLevel}]`, from the samples of the server's last life; nothing if they are too few. */
export function judgeLevels(samples) {
  const life = samples.filter(({ pid }) => pid === samples.at(-1).pid);
  const warm = life.slice(life.length * WARM_UP_SHARE);
  if (warm.length < FEWEST_SAMPLES) return undefined;
  const thirdsOf = (key) =>
    [0, 1, 2].map((at) =>
      median(warm.slice((at * warm.length) / 3, ((at + 1) * warm.length) / 3).map((one) => one[key])),
    );
  const row = (label, thirds, limit) => ({ label, thirds, limit, isLevel: thirds[2] <= limit });
  const rows = Object.entries(MEASURES).map(([key, { label, allowance }]) => {
    const thirds = thirdsOf(key);
    return row(label, thirds, thirds[0] + allowance(thirds[0]));
  });
  return [...rows, ...Object.entries(ROTATING).map(([key, { label, limit }]) => row(label, thirdsOf(key), limit))];
}
