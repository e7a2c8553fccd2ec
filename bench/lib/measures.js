// The measures. `run` is one round in a fresh session and returns a number or an array of samples per key.
// A metric pools a key's samples over all rounds and reports their median, or the percentile it names.
// `noRatio` marks a metric on which tmux scores about zero.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { AGENT_DONE, AGENT_FRAME_PATTERN, AGENT_FRAMES, AGENT_SCRIPT } from './agent-repaint.js';
import { cpuTimeBetween, cpuTimeByThread, megabytes } from './processes.js';
import { END_OF_LOG, PROMPT, quote } from './workspace.js';

const CTRL_C = '\x03';
const CTRL_U = '\x15';
const TYPED_LINE = 'thequickbrownfoxjumpsoverthelazydog';
const TYPING_MS = 3500;
const AGENTS = 10;

/** Types at the shell prompt, one key at a time, with uneven pauses so as not to lock on to a frame timer. */
export async function typingLatencies(client) {
  const latencies = [];
  const deadline = performance.now() + TYPING_MS;
  let typed = '';
  while (performance.now() < deadline) {
    if (typed === TYPED_LINE) {
      client.type(CTRL_U);
      await client.waitUntil('an empty line', (screen) => screen.includes(`${PROMPT}  `));
      typed = '';
    }
    await sleep(10 + Math.random() * 20);
    const key = TYPED_LINE[typed.length];
    typed += key;
    latencies.push(await client.timeKeys(key, `${PROMPT} ${typed}`));
  }
  return latencies;
}

/** Runs a shell command until `endMarker` shows; reports the time and the bytes the client was sent. */
async function runInShell(client, command, endMarker) {
  client.type(command);
  await client.settle();
  const bytesBefore = client.bytesReceived;
  const ms = await client.timeKeys('\r', endMarker);
  await client.settle();
  return { ms, kilobytes: (client.bytesReceived - bytesBefore) / 1000 };
}

const catLog = ({ client, workspace }) => runInShell(client, `cat ${quote(workspace.log20MB)}`, END_OF_LOG);

async function echo(session) {
  return { latency: await typingLatencies(await session.open()) };
}

// Also reports how fast the flood drained, so that stalling the hidden pane does not pass for a win.
async function echoFlood(session) {
  const client = await session.open();
  const log = session.workspace.log250kB;
  const tally = path.join(session.directory, 'tally'); // Grows by one byte per copy of the log.
  const megabytesDrained = () => (fs.statSync(tally).size * fs.statSync(log).size) / 1e6;
  await session.addHiddenPanes(1, {
    first: `: > ${quote(tally)}`,
    afterwards: `while cat ${quote(log)}; do echo >> ${quote(tally)}; done`,
  });
  await session.showFirstPane();

  const [startedAt, drainedBefore] = [performance.now(), megabytesDrained()];
  const latency = await typingLatencies(client);
  const drained = megabytesDrained() - drainedBefore;
  if (drained === 0) throw new Error('the hidden pane stalled');
  return { latency, drain: (performance.now() - startedAt) / drained };
}

const QUIET_AGENT = `printf '\\033]7501;state=working:app=bench\\007'; exec sleep 300`;
// It repaints its status line and its title ten times a second, as the real ones do, without starting a process.
const WORKING_AGENT = `exec bash -c ${quote(
  `printf '\\033]7501;state=working:app=bench\\007'; for ((n = 0; ; n++)); do read -t 0.1; ` +
    `printf '\\033]0;%d Thinking\\007\\r\\033[2K\\033[33m* Thinking\\033[m (%d tokens)' $((n % 2)) $n; done`,
)}`;

/** Octopus turns a spinner in its sidebar for each; the others have nothing to draw. Gives a check that they still turn. */
async function addWorkingAgents(session, command = WORKING_AGENT) {
  const { mux, client } = session;
  const names = Array.from({ length: AGENTS }, (_, index) => `agent${index + 1}`);
  await mux.addWorkingAgents(names.map((name) => ({ name, command })));
  await session.showFirstPane();
  const areTurning = (screen) => (mux.spinnersOn?.(screen) ?? AGENTS) >= AGENTS;
  await client.waitUntil(`${AGENTS} spinners`, areTurning);
  await client.settle();
  return () => {
    if (!areTurning(client.screen())) throw new Error('the spinners stopped');
  };
}

async function cpuPercent(session, { afterMs = 1500, forMs = 4000 } = {}) {
  const pids = session.processes();
  await sleep(afterMs);
  const [startedAt, before] = [performance.now(), cpuTimeByThread(pids)];
  await sleep(forMs);
  return (100 * cpuTimeBetween(before, cpuTimeByThread(pids))) / (performance.now() - startedAt);
}

async function echoSpinners(session) {
  const client = await session.open();
  const check = await addWorkingAgents(session);
  const latency = await typingLatencies(client);
  check();
  return { latency };
}

// In a new server V8 is still compiling for the first half minute, so `later` is a second time to measure at.
const cpuWith = (agent, later) => async (session) => {
  await session.open();
  const check = await addWorkingAgents(session, agent);
  const cpu = await cpuPercent(session);
  const warm = later && (await cpuPercent(session, later));
  check();
  return { cpu, warm };
};

// Among ten others that work, one agent asks by an escape sequence, and another ends its turn by a hook.
async function alert(session) {
  const client = await session.open();
  const { mux } = session;
  await addWorkingAgents(session);
  const pipe = path.join(session.directory, 'signals');
  await mux.runProgram('mkfifo', [pipe], mux.env);
  await mux.addWorkingAgents([
    { name: 'asker', command: `exec cat ${quote(pipe)}` },
    { name: 'finisher', command: 'exec sleep 300' },
  ]);
  const signals = await fs.promises.open(pipe, 'r+');
  const report = (state) => signals.write(`\x1b]7501;state=${state}:app=bench\x07`);
  const hook = await mux.hookOf('finisher');
  const isAlerted = (screen) => screen.includes('1 waiting');
  async function time(raise, clear) {
    const times = [];
    for (let attempt = 0; attempt < 10; attempt++) {
      await clear();
      await client.waitUntil('no alert', (screen) => !isAlerted(screen));
      await sleep(100 + Math.random() * 50);
      const [shown, sentAt] = [client.waitUntil('the alert', isAlerted), performance.now()];
      times.push((await Promise.all([shown, raise()]))[0] - sentAt);
    }
    await clear();
    return times;
  }
  const asked = await time(
    () => report('blocked:kind=permission'),
    () => report('working'),
  );
  const done = await time(
    () => hook({ hook_event_name: 'Stop', last_assistant_message: 'All done.' }),
    () => hook({ hook_event_name: 'UserPromptSubmit', prompt: 'Go on.' }),
  );
  // Only now, since an agent that ends in its turn is an alert too.
  await signals.close();
  return { asked, done };
}

async function cat(session) {
  await session.open();
  return { time: (await catLog(session)).ms };
}

// Also counts the frames never shown, so that dropping them does not pass for a win.
async function wire(session) {
  const client = await session.open();
  const framesSeen = new Set();
  const stopWatching = client.watch((screen) => {
    const match = screen.match(AGENT_FRAME_PATTERN);
    if (match) framesSeen.add(match[1]);
  });
  const repaint = await runInShell(client, `${quote(process.execPath)} ${quote(AGENT_SCRIPT)}`, AGENT_DONE);
  stopWatching();
  const log = await catLog(session);
  return { repaint: repaint.kilobytes, missed: AGENT_FRAMES - framesSeen.size, cat: log.kilobytes };
}

async function interrupt(session) {
  const client = await session.open();
  const time = [];
  for (let attempt = 0; attempt < 4; attempt++) {
    client.type('yes\r');
    await client.waitUntil('the prompt to scroll away', (screen) => !screen.includes(PROMPT));
    await sleep(500 + Math.random() * 50);
    time.push(await client.timeKeys(CTRL_C, PROMPT));
    await client.settle({ quietMs: 60 });
  }
  return { time };
}

async function start(session) {
  const cold = await session.attach();
  await session.client.settle();
  await session.client.timeKeys('still-here', 'still-here');
  const reattach = [];
  for (let attempt = 0; attempt < 2; attempt++) {
    await session.client.close();
    await sleep(100);
    reattach.push(await session.attach('still-here'));
    await session.client.settle({ quietMs: 100 });
  }
  return { cold, reattach };
}

// PSS splits shared program code with other processes, this one included; anonymous memory does not move.
async function memory(session) {
  const weigh = async () => {
    await sleep(1000);
    const pids = session.processes();
    return [megabytes(pids, 'Pss'), megabytes(pids, 'Anonymous')];
  };
  const client = await session.open();
  const [pssOne, anonymousOne] = await weigh();

  const printLines = `cat ${quote(session.workspace.log2000Lines)}`;
  await client.timeKeys(`${printLines}\r`, '0002000');
  await client.waitForText(PROMPT);
  await session.addHiddenPanes(29, { first: printLines });
  await session.showFirstPane();
  const [pssThirty, anonymousThirty] = await weigh();
  return { pssOne, anonymousOne, pssThirty, anonymousThirty };
}

async function idle(session) {
  await session.open();
  await session.addHiddenPanes(9);
  await session.showFirstPane();
  return { cpu: await cpuPercent(session) };
}

async function timeCommand(command, expected) {
  const time = [];
  for (let attempt = 0; attempt < 10; attempt++) {
    const startedAt = performance.now();
    const answer = await command();
    time.push(performance.now() - startedAt);
    if (!answer.includes(expected)) throw new Error(`"${expected}" was not in the answer`);
  }
  return time;
}

async function cli(session) {
  await session.open();
  const [name] = await session.addHiddenPanes(1, { first: `cat ${quote(session.workspace.log2000Lines)}` });
  const read = await timeCommand(() => session.mux.readPane(name), '0002000');
  return { read, list: await timeCommand(await session.mux.listerFor(name), name) };
}

const LATENCY_METRICS = [
  { id: 'p50', key: 'latency', unit: 'ms' },
  { id: 'p99', key: 'latency', unit: 'ms', percentile: 99 },
];

export const MEASURES = {
  echo: { run: echo, rounds: 3, metrics: LATENCY_METRICS },
  'echo-flood': {
    run: echoFlood,
    rounds: 3,
    metrics: [...LATENCY_METRICS, { id: 'hidden-drain', key: 'drain', unit: 'ms/MB' }],
  },
  'echo-spinners': { run: echoSpinners, rounds: 3, metrics: LATENCY_METRICS },
  spinners: {
    run: cpuWith(QUIET_AGENT),
    rounds: 2,
    needsLinux: true,
    metrics: [{ id: 'cpu-10-agents', key: 'cpu', unit: '%', noRatio: true }],
  },
  working: {
    run: cpuWith(WORKING_AGENT, { afterMs: 25_000, forMs: 15_000 }),
    rounds: 1,
    needsLinux: true,
    metrics: [
      { id: 'cpu-10-agents', key: 'cpu', unit: '%' },
      { id: 'cpu-10-agents-after-30s', key: 'warm', unit: '%' },
    ],
  },
  alert: {
    run: alert,
    rounds: 2,
    needsAlerts: true,
    metrics: [
      { id: 'asked-p50', key: 'asked', unit: 'ms' },
      { id: 'asked-p99', key: 'asked', unit: 'ms', percentile: 99 },
      { id: 'done-by-hook-p50', key: 'done', unit: 'ms' },
      { id: 'done-by-hook-p99', key: 'done', unit: 'ms', percentile: 99 },
    ],
  },
  cat: { run: cat, rounds: 5, metrics: [{ id: '20MB', key: 'time', unit: 'ms' }] },
  wire: {
    run: wire,
    rounds: 2,
    metrics: [
      { id: 'repaint', key: 'repaint', unit: 'kB' },
      { id: 'repaint-missed', key: 'missed', unit: 'frames', noRatio: true },
      { id: 'cat', key: 'cat', unit: 'kB' },
    ],
  },
  interrupt: { run: interrupt, rounds: 3, metrics: [{ id: 'to-prompt', key: 'time', unit: 'ms' }] },
  start: {
    run: start,
    rounds: 7,
    metrics: [
      { id: 'cold', key: 'cold', unit: 'ms' },
      { id: 'reattach', key: 'reattach', unit: 'ms' },
    ],
  },
  memory: {
    run: memory,
    rounds: 2,
    needsLinux: true,
    metrics: [
      { id: 'pss-1-pane', key: 'pssOne', unit: 'MB' },
      { id: 'pss-30-panes', key: 'pssThirty', unit: 'MB' },
      { id: 'anon-1-pane', key: 'anonymousOne', unit: 'MB' },
      { id: 'anon-30-panes', key: 'anonymousThirty', unit: 'MB' },
    ],
  },
  idle: {
    run: idle,
    rounds: 2,
    needsLinux: true,
    metrics: [{ id: 'cpu-10-panes', key: 'cpu', unit: '%', noRatio: true }],
  },
  cli: {
    run: cli,
    rounds: 3,
    metrics: [
      { id: 'read-pane', key: 'read', unit: 'ms' },
      { id: 'octo-list', key: 'list', unit: 'ms' },
    ],
  },
};
