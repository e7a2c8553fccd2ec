#!/usr/bin/env node
// Times Link: a hook, a new line until it shows, and key echo beside tmux while sessions stream through real tails.
// Arguments are the number of sessions, and the megabytes of the large transcript.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CONTENDERS } from './lib/contenders.js';
import { typingLatencies } from './lib/measures.js';
import { megabytes } from './lib/processes.js';
import { median } from './lib/report.js';
import { Session } from './lib/session.js';
import { PROMPT, Workspace } from './lib/workspace.js';

const [SESSIONS = 100, MEGABYTES = 200] = process.argv.slice(2).map(Number).filter(Boolean);
const HOOKS = 40;
const LINES = 20;
/** A busy agent writes about two lines a second, and runs a tool every few. */
const LINE_EVERY_MS = 500;
const LINES_PER_HOOK = 10;
const PATIENCE_MS = 120_000;

const workspace = new Workspace();
const open = (Adapter) => Adapter.locate() && new Session({ bin: Adapter.locate(), Adapter }, workspace);
const [octopus, tmux] = [open(CONTENDERS.octopus), open(CONTENDERS.tmux)];
const { env } = octopus.mux;
const rows = [];
const note = (measure, value, unit, peer, beside) => rows.push({ measure, value, unit, peer, beside });
const worst = (samples) => Math.max(...samples);

const said = (text) =>
  `${JSON.stringify({ type: 'assistant', message: { role: 'assistant', content: [{ type: 'text', text }] } })}\n`;
const FILLER = said('The build passed, and the cache is warm. '.repeat(24));
const fileOf = (id) => path.join(octopus.directory, `${id}.jsonl`);
const payloadOf = (id, event) =>
  JSON.stringify({ session_id: id, transcript_path: fileOf(id), cwd: octopus.directory, hook_event_name: event });

let command;
/** As an agent runs it, with this process for the agent. In milliseconds. */
function hook(id, event = 'PreToolUse', line = command) {
  const start = performance.now();
  const { status } = spawnSync('/bin/sh', ['-c', line], { env, input: payloadOf(id, event) });
  if (status !== 0) throw new Error('A hook failed.');
  return performance.now() - start;
}

async function until(what, isDone) {
  for (const deadline = performance.now() + PATIENCE_MS; !(await isDone()); await sleep(50))
    if (performance.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
}

function storedBytes() {
  const root = path.join(env.OCTOPUS_HOME, 'transcripts');
  const names = fs.existsSync(root) ? fs.readdirSync(root, { recursive: true }) : [];
  return names.reduce((sum, name) => sum + (name.includes('/') ? fs.statSync(path.join(root, name)).size : 0), 0);
}

let writtenBytes = 0;
function write(id, text) {
  fs.appendFileSync(fileOf(id), text);
  writtenBytes += Buffer.byteLength(text);
}
const caughtUp = () => until('the transcripts', () => storedBytes() === writtenBytes);

const tails = (id = '') =>
  execFileSync('ps', ['-axww', '-o', 'pid=,args='], { encoding: 'utf8' })
    .split('\n')
    .flatMap((row) => (row.includes(` tail ${env.OCTOPUS_HOME}/`) && row.endsWith(id) ? parseInt(row) : []));

async function timeHooks(state) {
  const [first, later, bare] = [[], [], []];
  for (let round = 0; round < HOOKS; round++) {
    const isFirst = round % 8 === 0;
    (isFirst ? first : later).push(hook(`${state}${round >> 3}`));
    await sleep(isFirst ? 400 : 30);
    bare.push(hook('', '', 'cat'));
  }
  note(`hook, server ${state}`, median(later), 'ms', median(bare), 'sh -c cat');
  note(`hook that starts the tail, server ${state}`, median(first), 'ms', median(bare), 'sh -c cat');
  note(`slowest hook, server ${state}`, worst([...first, ...later]), 'ms');
  for (let at = 0; at < first.length; at++) hook(`${state}${at}`, 'SessionEnd');
}

let lineCount = 0;
let focus;
async function timeLines(label) {
  const samples = [];
  await focus('session', lineCount > 0 ? `line-${lineCount}-end` : 'first words');
  for (let round = 0; round < LINES; round++) {
    const mark = `line-${++lineCount}-end`;
    const [shown, start] = [octopus.client.waitForText(mark), performance.now()];
    write('shown', said(mark));
    samples.push((await shown) - start);
    await sleep(50 + Math.random() * 100);
  }
  await focus('shell', PROMPT);
  note(`line to screen, ${label}`, median(samples), 'ms');
  note(`slowest line, ${label}`, worst(samples), 'ms');
}

/** Both are typed at together, so that they meet the same load. */
async function timeEcho(label) {
  const clients = [octopus, tmux].flatMap((session) => session?.client ?? []);
  const [ours, theirs] = await Promise.all(clients.map(typingLatencies));
  for (const client of clients) client.type('\x15');
  const p99 = (samples) => samples.toSorted((a, b) => a - b)[Math.floor(samples.length * 0.99)];
  note(`echo p50, ${label}`, median(ours), 'ms', theirs && median(theirs), 'tmux');
  note(`echo p99, ${label}`, p99(ours), 'ms', theirs && p99(theirs), 'tmux');
}

/** The most memory that the processes have while `work` runs. */
async function peakDuring(groups, work) {
  const peaks = groups.map(() => 0);
  const sample = () => groups.forEach((pids, at) => (peaks[at] = Math.max(peaks[at], megabytes(pids, 'Pss'))));
  const timer = setInterval(sample, 500);
  await work().finally(() => clearInterval(timer));
  return (sample(), peaks);
}

async function timeLargeTranscript(server) {
  const label = `${MEGABYTES} MB transcript`;
  const megabyte = FILLER.repeat(Math.ceil(1e6 / FILLER.length));
  for (let count = 0; count < MEGABYTES; count++) write('large', megabyte);
  const [before, start] = [megabytes([server], 'Pss'), performance.now()];
  hook('large', 'SessionStart');
  await until('its tail', () => tails('/large').length > 0);
  const sent = caughtUp().then(() => performance.now() - start);
  const peaks = await peakDuring([[server], tails('/large')], () => Promise.all([timeEcho(label), sent]));
  note(`time to store, ${label}`, (await sent) / 1000, 's');
  note(`server's memory, ${label}`, peaks[0], 'MB', before, 'before');
  note(`tail's memory, ${label}`, peaks[1], 'MB');
}

async function timeManySessions(server) {
  const label = `${SESSIONS} sessions`;
  const ids = Array.from({ length: SESSIONS }, (_, at) => `many${at}`);
  const before = megabytes([server], 'Pss');
  for (const id of ids) {
    write(id, FILLER);
    hook(id, 'UserPromptSubmit');
    await caughtUp();
  }
  // The hooks run in a shell's background, so that waiting for them does not count as echo.
  let turn = 0;
  const streaming = setInterval(() => {
    const id = ids[turn % SESSIONS];
    write(id, FILLER);
    if (turn++ % (LINES_PER_HOOK + 1) === 0) hooks.stdin.write(`${payloadOf(id, 'PreToolUse')}\n`);
  }, LINE_EVERY_MS / SESSIONS);
  const loop = 'while read -r payload; do printf %s "$payload" | sh -c "$1"; done';
  const hooks = spawn('/bin/sh', ['-c', loop, 'sh', command], { env: { ...env, CLAUDE_PID: process.pid } });
  const [peak] = await peakDuring([[server]], () => timeEcho(label).then(() => timeLines(label))).finally(() => {
    clearInterval(streaming);
    hooks.stdin.end();
  });
  await caughtUp();
  note(`server's memory, ${label}`, peak, 'MB', before, 'before');
  note(`each tail's memory, ${label}`, megabytes(tails(), 'Pss') / tails().length, 'MB');
}

try {
  await octopus.mux.run('claude', 'hooks', 'install');
  const settings = JSON.parse(fs.readFileSync(path.join(env.HOME, '.claude/settings.json'), 'utf8'));
  command = settings.hooks.Stop[0].hooks[0].command;
  await timeHooks('down');
  await octopus.open();
  await tmux?.open();
  await timeHooks('up');
  await until('the tails to end', () => tails().length === 0);

  const cards = async () => JSON.parse(await octopus.mux.run('canvas', '--json')).cards;
  const earlier = await cards();
  write('shown', said('first words'));
  hook('shown', 'SessionStart');
  await caughtUp();
  const ids = {
    shell: earlier[0].id,
    session: (await cards()).find(({ id }) => earlier.every((card) => card.id !== id)).id,
  };
  focus = (card, text) => octopus.mux.run('focus', `#${ids[card]}`).then(() => octopus.client.waitForText(text));
  await timeEcho('at rest');
  await timeLines('at rest');
  const server = await octopus.mux.serverPid();
  await timeLargeTranscript(server);
  await timeManySessions(server);
} finally {
  await octopus.mux.run('claude', 'hooks', 'uninstall');
  await Promise.all([octopus.close(), tmux?.close()]);
  workspace.remove();
}

if (process.argv.includes('--json')) console.log(JSON.stringify(rows));
else {
  for (const { measure, value, unit, peer, beside } of rows) {
    const ratio = peer ? `${(value / peer).toFixed(2).padStart(7)}x ${beside} (${peer.toFixed(1)} ${unit})` : '';
    console.log(`link: ${measure.padEnd(44)}${value.toFixed(1).padStart(8)} ${unit.padEnd(2)}${ratio}`);
  }
}
