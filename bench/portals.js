#!/usr/bin/env node
// Times `octo portal` beside playwright-mcp and agent-browser on the tests' React application, and key echo beside a
// page that never stops moving.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { PASSWORD, serveWebApp } from '../test/support/web-app/serve.js';
import { agentBrowser, installPeers, octo, playwrightMcp, runner } from './lib/browsers.js';
import { Client } from './lib/client.js';
import { typingLatencies } from './lib/measures.js';
import { formatTable, summarise } from './lib/report.js';
import { PROMPT, quote, Workspace } from './lib/workspace.js';

const OCTOPUS = process.env.OCTOPUS_BIN ?? path.resolve(import.meta.dirname, '../bin/octopus');
const CALLS = { unmeasured: 3, measured: 20 };
const ECHO_ROUNDS = 2;

const workspace = new Workspace();
const cwd = workspace.newSessionDirectory();
const options = { cwd, env: { ...workspace.env, OCTOPUS_HOME: path.join(cwd, 'octopus') } };
const octopus = runner(OCTOPUS, options);

/** One Chromium for all, which finds no host but this one. */
function localChromium() {
  const find = 'command -v chromium || command -v chromium-browser || command -v google-chrome';
  const program = process.env.CHROMIUM_BIN ?? execFileSync('sh', ['-c', find], { encoding: 'utf8' }).trim();
  const rules = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1';
  const file = path.join(cwd, 'chromium');
  fs.writeFileSync(file, `#!/bin/sh\nexec ${quote(program)} ${quote(rules)} "$@"\n`, { mode: 0o755 });
  return file;
}

/** The drivers take turns. Each click toggles something, which the next snapshot must show. */
async function steps(page, drivers, { control, isToggled }) {
  const rounds = Object.fromEntries(Object.keys(drivers).map((label) => [label, []]));
  const name = control.replace(/.*?"/, '"');
  for (let at = 0; at < CALLS.unmeasured + CALLS.measured; at++) {
    for (const [label, driver] of Object.entries(drivers)) {
      const started = performance.now();
      const seen = await driver.snapshot();
      const looked = performance.now();
      const line = seen.split(/\n|(?=\[e\d+\] )/).find((one) => one.includes(control));
      if (!line || (isToggled && isToggled(line) !== (at % 2 === 1)))
        throw new Error(`${label} does not show ${name} as it should be after ${at} clicks:\n${seen.slice(0, 1000)}`);
      await driver.click(/\b(f\d+)?e\d+\b/.exec(line)[0]);
      if (at >= CALLS.unmeasured) rounds[label].push({ snapshot: looked - started, click: performance.now() - looked });
    }
  }
  const metrics = ['snapshot', 'click'].map((key) => ({ id: key, key, unit: 'ms' }));
  return summarise(page, metrics, rounds, {}).map((result) => {
    const { octo: ours, ...peers } = result.values;
    return { ...result, ratios: { octo: ours / Math.min(...Object.values(peers)) } };
  });
}

async function calls(app, chromium) {
  const drivers = {};
  const openAll = async (url) => {
    for (const driver of Object.values(drivers)) await driver.open(url);
  };
  try {
    drivers['playwright-mcp'] = await playwrightMcp(chromium, options);
    drivers['agent-browser'] = agentBrowser(chromium, options);
    drivers.octo = await octo(octopus, options);
    await openAll(app.url);
    const small = await steps('a small form:', drivers, { control: 'button "Show"' });
    await openAll(`${app.url}/login?${new URLSearchParams({ user: 'ana', password: PASSWORD })}`);
    await openAll(app.url);
    const isToggled = (line) => /checked(?!=false)/.test(line);
    return [...small, ...(await steps('1,000 links:', drivers, { control: 'checkbox "Gift wrap"', isToggled }))];
  } finally {
    await Promise.allSettled(Object.values(drivers).map((driver) => driver.stop()));
  }
}

/** A shell and a portal side by side. The page is still in one round, and repaints 30 times a second in the next. */
async function echo(app) {
  const cards = { Echo: { kind: 'shell' }, Live: { kind: 'portal' } };
  fs.writeFileSync(path.join(cwd, 'team.yaml'), JSON.stringify({ cards, tabs: [{ row: ['Echo', 'Live'] }] }));
  await octopus('team', 'up', 'team.yaml');
  await octopus('focus', 'Echo');
  const client = new Client(OCTOPUS, [], options);
  const rounds = { still: [], moving: [] };
  try {
    await client.waitForText(PROMPT);
    for (let round = 0; round < ECHO_ROUNDS; round++) {
      for (const [label, page, title] of [
        ['still', 'about', 'Be kind'],
        ['moving', 'moving', '/moving'],
      ]) {
        await octopus('portal', 'open', 'Live', `${app.url}/${page}`);
        await client.waitForText(title);
        await client.settle();
        rounds[label].push({ latency: await typingLatencies(client) });
        client.type('\x15');
        await client.settle();
      }
    }
  } finally {
    await client.close();
    await octopus('close', 'Live');
  }
  const metrics = [50, 99].map((percentile) => ({ id: `p${percentile}`, key: 'latency', unit: 'ms', percentile }));
  return summarise('key echo beside a page', metrics, rounds, {}).map((result) => ({
    ...result,
    ratios: { moving: result.values.moving / result.values.still },
  }));
}

installPeers();
const app = await serveWebApp();
try {
  const chromium = localChromium();
  await octopus('config', 'set', 'chromium', chromium);
  const results = { echo: await echo(app), calls: await calls(app, chromium) };
  const tables = Object.values(results).map((rows) => formatTable(rows, Object.keys(rows[0].values)));
  console.log(process.argv.includes('--json') ? JSON.stringify(results) : tables.join('\n\n'));
} finally {
  await octopus('stop').catch(() => {});
  app.close();
  workspace.remove();
}
