// Three ways for an agent to drive a page. Each is `{open, snapshot, click, stop}`, and every step is a whole call.
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const PEERS = { '@playwright/mcp': '0.0.88', 'agent-browser': '0.41.2' };
const FOLDER = path.resolve(import.meta.dirname, '../../.scratch/bench-browsers');

const inPeer = (name, file) => path.join(FOLDER, 'node_modules', name, file);

export const runner =
  (program, options) =>
  async (...args) =>
    (await promisify(execFile)(program, args, options)).stdout;

export function installPeers() {
  const isThere = ([name, version]) =>
    fs.existsSync(inPeer(name, 'package.json')) &&
    JSON.parse(fs.readFileSync(inPeer(name, 'package.json'), 'utf8')).version === version;
  if (Object.entries(PEERS).every(isThere)) return;
  const wanted = Object.entries(PEERS).map((peer) => peer.join('@'));
  execFileSync('npm', ['install', '--prefix', FOLDER, '--ignore-scripts', '--no-audit', '--no-fund', ...wanted]);
}

/** The installed `octo`, as an agent with a cable to the portal "Web" runs it. */
export async function octo(octopus, { cwd, env }) {
  await octopus('new', 'agent', 'Ann', '--command', 'sleep 3600');
  await octopus('new', 'portal', 'Web');
  await octopus('connect', 'Ann', 'Web');
  const { id } = JSON.parse(await octopus('canvas', '--json')).cards.find(({ name }) => name === 'Ann');
  const inHome = (file) => path.join(env.OCTOPUS_HOME, file);
  const { secret } = JSON.parse(fs.readFileSync(inHome(`launches/${id}.json`), 'utf8')).data;
  const run = runner(inHome('bin/octo'), {
    cwd,
    env: { ...env, OCTO_SECRET: secret, OCTO_SOCK: inHome('run/octopus.sock') },
  });
  return {
    open: (url) => run('portal', 'open', url),
    snapshot: () => run('portal', 'snapshot', '--all'),
    click: (ref) => run('portal', 'click', ref),
    stop: () => octopus('close', 'Web'),
  };
}

/** A tool call on a connection that stays open, so no process is started for it. */
export async function playwrightMcp(chromium, { cwd, env }) {
  const client = new Client({ name: 'bench', version: '1' });
  const flags = ['--headless', '--isolated', '--no-sandbox', '--executable-path', chromium];
  const args = [inPeer('@playwright/mcp', 'cli.js'), ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env }));
  async function call(name, given = {}) {
    const { content, isError } = await client.callTool({ name, arguments: given });
    if (isError) throw new Error(content[0].text);
    return content[0].text;
  }
  return {
    open: (url) => call('browser_navigate', { url }),
    snapshot: () => call('browser_snapshot'),
    click: (target) => call('browser_click', { target }),
    stop: () => call('browser_close').finally(() => client.close()),
  };
}

/** Its native program, which is quicker than the Node script that npm links. */
export function agentBrowser(chromium, { cwd, env }) {
  const program = inPeer('agent-browser', `bin/agent-browser-${process.platform}-${process.arch}`);
  // Its install script, which is not run, would do this.
  fs.chmodSync(program, 0o755);
  const run = runner(program, { cwd, env: { ...env, AGENT_BROWSER_EXECUTABLE_PATH: chromium } });
  return {
    open: (url) => run('open', url),
    snapshot: () => run('snapshot'),
    click: (ref) => run('click', `@${ref}`),
    stop: () => run('close'),
  };
}
