#!/usr/bin/env node
// Times cards on servers, against an sshd of its own on loopback. Arguments are the numbers of hosts and of cards on each,
// then the megabytes and the small files to copy.
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Client } from './lib/client.js';
import { copies, copyRows } from './lib/copies.js';
import { typingLatencies } from './lib/measures.js';
import { median } from './lib/report.js';
import { startSshd } from './lib/sshd.js';
import { PROMPT } from './lib/workspace.js';

const OCTOPUS = process.env.OCTOPUS_BIN ?? path.resolve(import.meta.dirname, '../bin/octopus');
const [HOSTS = 10, CARDS = 5, megabytes = 500, files = 5000] = process.argv.slice(2).map(Number).filter(Boolean);
const ECHO_ROUNDS = 3;
const AS_JSON = process.argv.includes('--json');

const dir = fs.mkdtempSync('/tmp/octopus-bench-');
const [near, far, config] = ['near', 'far', 'config'].map((name) => path.join(dir, name));
const env = { HOME: near, PATH: process.env.PATH, TERM: 'xterm-256color', LANG: 'C.UTF-8', SHELL: '/bin/bash' };
const options = { cwd: near, env: { ...env, OCTOPUS_SSH_CONFIG: config } };
const octopus = async (...args) => (await promisify(execFile)(OCTOPUS, args, options)).stdout;

const show = (rows) => AS_JSON || rows.forEach(([what, figure]) => console.log(what.padEnd(36) + figure));

async function until(what, isMet) {
  for (const deadline = performance.now() + 60_000; !(await isMet()); await sleep(50)) {
    if (performance.now() > deadline) throw new Error(`A minute passed without ${what}.`);
  }
}

async function echoOf(bin, args) {
  const client = new Client(bin, args, options);
  try {
    await client.waitForText(PROMPT);
    await client.settle();
    const latencies = await typingLatencies(client);
    client.type('\x15');
    await client.settle();
    return latencies;
  } finally {
    await client.close();
  }
}

async function echo(host) {
  await octopus('new', 'shell', 'Echo', '--server', host);
  await octopus('focus', 'Echo');
  const tmux = `tmux -f /dev/null -S ${dir}/tmux new-session -A -s bench`;
  const [theirs, ours] = [[], []];
  for (let round = 0; round < ECHO_ROUNDS; round++) {
    theirs.push(...(await echoOf('ssh', ['-F', config, '-t', host, tmux])));
    ours.push(...(await echoOf(OCTOPUS, [])));
  }
  execFileSync('tmux', ['-S', `${dir}/tmux`, 'kill-server']);
  await octopus('close', 'Echo');
  return { host, sshTmuxMs: median(theirs), octopusMs: median(ours), ratio: median(ours) / median(theirs) };
}

async function fleet(sshd) {
  const hosts = Array.from({ length: HOSTS }, (_, at) => `host${at}`);
  const cards = hosts.flatMap((host) => Array.from({ length: CARDS }, (_, at) => ({ host, name: `${host}-${at}` })));
  const servers = async () => JSON.parse(await octopus('servers', 'list', '--json'));
  const isUp = ({ name, state }) => hosts.includes(name) && state === 'online';
  /** From `begin` until every card has run a command on its server, in the shell that it had at first. */
  async function timed(begin) {
    const start = performance.now();
    await begin();
    await until('every link', async () => (await servers()).filter(isUp).length === HOSTS);
    const shells = await Promise.all(cards.map(({ name }) => octopus('run', name, 'echo $$')));
    timed.shells ??= shells;
    if (String(shells) !== String(timed.shells)) throw new Error('A shell was restarted.');
    return performance.now() - start;
  }
  const openMs = await timed(() =>
    Promise.all(cards.map(({ host, name }) => octopus('new', 'shell', name, '--server', host))),
  );
  const afterCutMs = await timed(async () => {
    sshd.cut();
    await sleep(50);
  });
  process.kill(JSON.parse(await octopus('status', '--json')).pid, 'SIGKILL');
  const afterKillMs = await timed(() => octopus('start'));
  for (const { name } of cards) await octopus('close', name);
  return { hosts: HOSTS, cards: cards.length, openMs, afterCutMs, afterKillMs };
}

for (const home of [near, far]) fs.mkdirSync(home);
const sshd = await startSshd({ dir, far, config, env });
try {
  const keys = [await echo('direct'), await echo('lan')];
  for (const { host, sshTmuxMs, octopusMs, ratio } of keys) {
    show([
      [`key echo, ssh -t ${host} tmux`, `${sshTmuxMs.toFixed(2)} ms`],
      ['  a card there', `${octopusMs.toFixed(2)} ms (${ratio.toFixed(2)}x)`],
    ]);
  }
  const many = await fleet(sshd);
  show([
    [`${many.cards} cards on ${HOSTS} hosts: open`, `${many.openMs.toFixed(0)} ms`],
    ['  back after a cut', `${many.afterCutMs.toFixed(0)} ms`],
    ['  back after Octopus is killed', `${many.afterKillMs.toFixed(0)} ms`],
  ]);
  const copied = await copies({ octopus, config, host: 'direct', near, far, megabytes, files });
  show(copyRows(copied));
  if (AS_JSON) console.log(JSON.stringify({ echo: keys, fleet: many, copies: copied }));
} finally {
  await octopus('stop', '--all').catch(() => {});
  // What a failed run left.
  for (const socket of fs.readdirSync(dir, { recursive: true }).filter((file) => path.basename(file) === 'tmux')) {
    await promisify(execFile)('tmux', ['-S', path.join(dir, socket), 'kill-server']).catch(() => {});
  }
  sshd.stop();
  fs.rmSync(dir, { recursive: true, maxRetries: 5 });
}
