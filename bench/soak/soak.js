#!/usr/bin/env node
// Keeps the built product under load while parts of it are killed, then checks the ledger and the levels.
// docs/performance.md has the method.
import { randomInt } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { isRunning } from '../lib/processes.js';
import { auditRequests } from './audit-requests.js';
import { openCards, readLog } from './cards.js';
import { kills } from './kills.js';
import { Ledger } from './ledger.js';
import { judgeLevels, sample } from './levels.js';
import { outsideSessions } from './outside.js';
import { castOf, FEWEST_CARDS, scheduleOf } from './plan.js';
import { EXIT, report } from './report.js';
import { Stage } from './stage.js';
import { commandsFile, lookAfter, work } from './work.js';

const USAGE = 'Usage: npm run soak -- [--seed N] [--cards 100] [--minutes 20] [--requests N, by default 500 a minute]';
/** How many acts of a kind may be under way at once; for the other kinds, one. All kills share a lane. */
const LANES = { ask: 32, append: 3, run: 8, client: 4 };
/** A busy machine may fall behind by this share of the run. What has not begun by then is left out. */
const OVERTIME_SHARE = 0.25;
const SAMPLE_MS = 5000;
/** At the end, requests count as stuck once none has moved for this long. */
const QUIET_MS = 30_000;

function readOptions() {
  const names = ['seed', 'cards', 'minutes', 'requests'];
  const { values } = parseArgs({ options: Object.fromEntries(names.map((name) => [name, { type: 'string' }])) });
  const number = (name, least, fallback) => {
    const value = Number(values[name] ?? fallback);
    if (Number.isInteger(value) && value >= least) return value;
    throw new Error(`--${name} takes a whole number of at least ${least}.`);
  };
  const minutes = number('minutes', 1, 20);
  return {
    seed: number('seed', 0, randomInt(2 ** 31)),
    cards: number('cards', FEWEST_CARDS, 100),
    minutes,
    requests: number('requests', 1, 500 * minutes),
  };
}

/** Gives the number of events that there was no time for. */
async function play(events, acts, { ledger, startedAt, endsAt }) {
  const queues = new Map();
  for (const event of events) {
    const lane = event.kind.startsWith('kill') ? 'kill' : event.kind;
    (queues.get(lane) ?? queues.set(lane, []).get(lane)).push(event);
  }
  let tooLate = 0;
  async function drain(queue) {
    while (queue.length > 0 && Date.now() < endsAt) {
      const event = queue.shift();
      await sleep(Math.max(0, startedAt + event.at - Date.now()));
      if (Date.now() > startedAt + (event.notAfter ?? Infinity)) tooLate++;
      else await acts[event.kind](event).catch((error) => ledger.fault(`${event.token} ${error.message}`));
    }
  }
  await Promise.all(
    [...queues].flatMap(([lane, queue]) => Array.from({ length: LANES[lane] ?? 1 }, () => drain(queue))),
  );
  return tooLate + [...queues.values()].flat().length;
}

/** Samples, and plays the user, until `isOver()`. */
async function watch(run, isOver) {
  const { stage, ledger, server, samples, startedAt } = run;
  for (let minute = 1, asked = 0; !isOver();) {
    await sleep(SAMPLE_MS);
    if (ledger.wasKilled(['server'], Date.now())) continue;
    if (!isRunning(server.pid) && !stage.isClosing) {
      ledger.fault('The server died by itself.');
      await stage.json('start');
      server.pid = (await stage.json('status')).pid;
    }
    const now = sample(stage, server.pid);
    // Anything would look level once the requests have stopped.
    if (ledger.asks.length > asked) samples.push(now);
    asked = ledger.asks.length;
    await lookAfter(run);
    if (Date.now() < startedAt + minute * 60_000) continue;
    minute++;
    const levels = `${now.memory.toFixed(0)} MB, ${now.descriptors} descriptors, ${now.processes} processes, ${now.disk.toFixed(1)} MB in ${now.files} files`;
    const state = `${ledger.asks.length} requests, ${ledger.faults.length} faults, load ${os.loadavg()[0].toFixed(1)}`;
    console.log(`${((Date.now() - startedAt) / 60_000).toFixed(1)} min: ${state}; ${levels}`);
  }
}

/** Waits for as long as anything moves, so that what is only late is not taken for lost. */
async function settle(run, readLogs) {
  let [last, movedAt] = ['', Date.now()];
  for (const deadline = Date.now() + 10 * QUIET_MS; Date.now() < deadline; await sleep(1000)) {
    const open = (await lookAfter(run))?.filter(({ reply, error }) => !reply && !error).length;
    const now = `${open} ${[...readLogs().values()].flat().length}`;
    if (now !== last) [last, movedAt] = [now, Date.now()];
    if (Date.now() - movedAt > (open === 0 ? QUIET_MS / 6 : QUIET_MS)) return;
  }
}

async function audit(run, outside) {
  const { stage, cast, ledger } = run;
  const agents = [...cast.pullers, ...cast.farPullers, ...cast.typists];
  const readLogs = () => new Map(agents.map((name) => [name, readLog(stage, name)]));
  const linesOf = (text) => text.split('\n').filter(Boolean);
  const read = (file) => fs.readFileSync(file, { encoding: 'utf8', flag: 'a+' });
  await settle(run, readLogs);
  auditRequests(ledger, readLogs());
  const noteLines = async (note) =>
    linesOf((await stage.octopus('note', 'read', note)).stdout).map((line) => `${note}: ${line}`);
  ledger.audit('note lines', (await Promise.all(cast.notes.map(noteLines))).flat());
  ledger.audit('commands', linesOf(read(commandsFile(stage))));
  ledger.audit('transcript lines', await outside.end());
  const { cards } = await stage.json('canvas');
  ledger.audit(
    'cards',
    cards.flatMap(({ kind, name }) => (kind === 'session' ? [] : name)),
  );
  const { problems, clients } = await stage.json('status');
  for (const problem of problems) ledger.fault(`The server reports: ${problem}`);
  if (clients > 0) ledger.fault(`The server still counts ${clients} clients.`);
  const errors = read(path.join(stage.home, 'server.log'));
  if (errors) ledger.fault(`In server.log: ${errors.slice(0, 2000)}`);
}

async function soak(options, stage, ledger) {
  const cast = castOf(options.cards);
  await stage.open();
  const secrets = await openCards(stage, cast);
  for (const name of Object.values({ ...cast, sessions: [] }).flat()) await ledger.attempt('cards', name, () => true);
  const [server, startedAt] = [{ pid: (await stage.json('status')).pid }, Date.now()];
  const endsAt = startedAt + options.minutes * 60_000 * (1 + OVERTIME_SHARE);
  const run = { stage, cast, ledger, secrets, server, samples: [], startedAt, endsAt };
  const outside = await outsideSessions(run);
  const acts = { ...work(run), ...kills(run), stream: outside.stream };
  let leftOut;
  const playing = play(scheduleOf(options, cast), acts, run).then((count) => (leftOut = count));
  await Promise.all([playing, watch(run, () => leftOut !== undefined)]);
  const minutes = (Date.now() - startedAt) / 60_000;
  await audit(run, outside);
  return { leftOut, minutes, levels: judgeLevels(run.samples) };
}

let options;
try {
  if (process.platform !== 'linux') throw new Error('The soak reads /proc, so it needs Linux.');
  options = readOptions();
} catch (error) {
  console.error(`${error.message}\n${USAGE}`);
  process.exit(EXIT.usage);
}
const stage = new Stage();
const ledger = new Ledger((fault) => ledger.faults.length === 1 && console.log(`The first fault: ${fault}`));
const flags = Object.entries(options).map(([name, value]) => `--${name} ${value}`);
console.log(`npm run soak -- ${flags.join(' ')}\nIn ${stage.root}`);
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    console.log('\nInterrupted. Cleaning up.');
    void stage.close().then(() => process.exit(EXIT.interrupted));
  });
}
const crash = new Promise((_, reject) => process.on('uncaughtException', reject));
const result = await Promise.race([soak(options, stage, ledger), crash]).catch((error) =>
  ledger.fault(`It could not go on: ${error.stack}`),
);
for (const command of await stage.close()) ledger.fault(`Left running after "octopus stop --all": ${command}`);
process.removeAllListeners('uncaughtException');
process.exit(report(options, ledger, result));
