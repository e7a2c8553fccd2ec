// `octopus copy` beside `scp -rp`, to a server and back. Every copy is compared with its source.
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { median } from './report.js';

const ROUNDS = 3;
const FILES_IN_A_FOLDER = 100;
const MEMORY_EVERY_MS = 100;

const run = promisify(execFile);

function makeLoads(dir, megabytes, files) {
  const block = randomBytes(1e6);
  for (let at = 0; at < megabytes; at++) fs.appendFileSync(path.join(dir, 'large'), block);
  for (let at = 0; at < files; at++) {
    const folder = path.join(dir, 'small', String(Math.floor(at / FILES_IN_A_FOLDER)));
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, `${at}.txt`), block.subarray(at % 1000, (at % 1000) + 2000));
  }
  return { large: `${megabytes} MB`, small: `${files} small files` };
}

/** `host` is a server of `config` whose home is `far`. */
export async function copies({ octopus, config, host, near, far, megabytes, files }) {
  await octopus('new', 'shell', 'Copy', '--server', host);
  const { pid } = JSON.parse(await octopus('status', '--json'));
  const memoryMb = async () => Number((await run('ps', ['-o', 'rss=', '-p', String(pid)])).stdout) / 1024;
  const loads = makeLoads(near, megabytes, files);
  makeLoads(far, megabytes, files);

  async function timed(copy, from, to) {
    const before = await memoryMb();
    let most = before;
    const watch = setInterval(async () => (most = Math.max(most, await memoryMb())), MEMORY_EVERY_MS);
    const start = performance.now();
    await copy().finally(() => clearInterval(watch));
    const ms = performance.now() - start;
    await run('diff', ['-rq', from, to]);
    fs.rmSync(to, { recursive: true });
    return { ms, grownMb: most - before };
  }

  const rows = [];
  for (const [name, load] of Object.entries(loads)) {
    for (const way of ['up', 'down']) {
      const [from, to] = way === 'up' ? [path.join(near, name), `${far}/got`] : [path.join(far, name), `${near}/got`];
      const ends = (here, there) => (way === 'up' ? [here + from, there + to] : [there + from, here + to]);
      const [theirs, ours] = [[], []];
      for (let round = 0; round < ROUNDS; round++) {
        theirs.push(await timed(() => run('scp', ['-F', config, '-qrp', ...ends('', `${host}:`)]), from, to));
        ours.push(await timed(() => octopus('copy', ...ends('here:', 'Copy:')), from, to));
      }
      const [scpMs, octopusMs] = [theirs, ours].map((samples) => median(samples.map(({ ms }) => ms)));
      const grownMb = Math.max(...ours.map((sample) => sample.grownMb));
      rows.push({ load, way, scpMs, octopusMs, ratio: octopusMs / scpMs, grownMb });
    }
  }
  await octopus('close', 'Copy');
  return rows;
}

export const copyRows = (rows) =>
  rows.flatMap(({ load, way, scpMs, octopusMs, ratio, grownMb }) => [
    [`${load} ${way}, scp -rp`, `${scpMs.toFixed(0)} ms`],
    ['  octopus copy', `${octopusMs.toFixed(0)} ms (${ratio.toFixed(2)}x), memory +${grownMb.toFixed(0)} MB`],
  ]);
