// The package as a user gets it: packed, installed outside the checkout, and run by somebody who is not root.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { PNG } from 'pngjs';
import { expect, onTestFinished, test } from 'vitest';
import { webApp } from '../support/portals.ts';
import { runProgram } from '../support/sandbox.ts';
import { ROOT, scratchDir, scrubbedEnv, writeFile } from '../support/scratch.ts';

/** Root becomes `nobody`, who cannot write to the prefix either. */
const NOBODY = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : undefined;
const STALE = 'dist/chunk-OFANOLDBUILD.js';

async function npm(cwd: string, ...args: string[]) {
  // With the user's own settings, which say where the registry is.
  const { code, stdout, stderr } = await runProgram('npm', args, { cwd, env: process.env });
  expect(code, stderr).toBe(0);
  return stdout;
}

/** Packs a copy that has no `prepare`, which would build under the other tests. npm 10 runs it even if told not to. */
async function pack(dir: string) {
  const manifest = JSON.parse(fs.readFileSync(path.join(ROOT, 'package.json'), 'utf8'));
  const copy = path.join(dir, 'checkout');
  for (const part of [...manifest.files, 'README.md', 'LICENSE', '.gitignore'])
    fs.cpSync(path.join(ROOT, part), path.join(copy, part), { recursive: true });
  writeFile(path.join(copy, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));
  writeFile(path.join(copy, STALE), '');
  const tarball = path.join(dir, (await npm(copy, 'pack', '--silent', '--pack-destination', dir)).trim());
  fs.rmSync(copy, { recursive: true });
  return tarball;
}

const coloursIn = (file: string) => new Set(PNG.sync.read(fs.readFileSync(file)).data).size;

test('the tarball installs, works for a user who is not root, and uninstalls', { timeout: 240_000 }, async () => {
  const dir = scratchDir('/tmp');
  const [prefix, home] = [path.join(dir, 'the prefix'), path.join(dir, 'home')];
  const quietly = ['--prefer-offline', '--no-audit', '--no-fund'];
  await npm(dir, 'install', '--global', '--prefix', prefix, '--ignore-scripts', ...quietly, await pack(dir));
  const installed = path.join(prefix, 'lib/node_modules/octopus-mux');
  expect(fs.existsSync(path.join(installed, STALE))).toBe(false);
  // Some releases of node-pty lack this bit, and then no terminal opens on macOS.
  for (const system of ['darwin-arm64', 'darwin-x64'])
    fs.accessSync(path.join(installed, 'node_modules/node-pty/prebuilds', system, 'spawn-helper'), fs.constants.X_OK);

  // The pinned agents may be out of that user's reach, and only their start matters here.
  writeFile(
    path.join(prefix, 'bin/claude'),
    '#!/bin/sh\n[ "$1" = --version ] && echo 99.0.0 || exec sleep 600\n',
    0o755,
  );
  writeFile(path.join(home, '.claude/skills/mine/SKILL.md'), 'Mine.');
  if (NOBODY) {
    // Root's Node may be in root's home.
    const isReachable = (await runProgram(process.execPath, ['-v'], NOBODY).catch(() => undefined))?.code === 0;
    if (!isReachable) fs.copyFileSync(process.execPath, path.join(prefix, 'bin/node'));
    fs.chmodSync(dir, 0o755);
    execFileSync('chown', ['-R', `${NOBODY.uid}:${NOBODY.gid}`, home]);
  }
  const env = { ...scrubbedEnv(home), PATH: `${prefix}/bin:${scrubbedEnv(home).PATH}` };
  const run = (args: string[], more = {}) =>
    runProgram('octopus', args, { cwd: home, env: { ...env, ...more }, ...NOBODY });
  async function octopus(...args: string[]) {
    const { code, stdout, stderr } = await run(args);
    expect(code, `octopus ${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
    return stdout;
  }
  onTestFinished(async () => void (await run(['stop'])));

  expect(await octopus('demo', '--headless')).toContain('Checked:');
  await octopus('new', 'portal', 'Web', (await webApp()).url);
  await octopus('portal', 'screenshot', 'Web', 'page.png');
  await octopus('draw', 'new', 'Flow');
  await octopus('draw', 'mermaid', 'Flow', 'flowchart LR; Pack --> Install');
  await octopus('draw', 'png', 'Flow', 'flow.png');
  await octopus('map', '--png', 'map.png');
  for (const name of ['page', 'flow', 'map']) expect(coloursIn(path.join(home, `${name}.png`))).toBeGreaterThan(20);

  await octopus('new', 'agent', 'Claude', '--agent', 'claude');
  await run(['new', 'agent', 'Work', '--agent', 'claude'], { CLAUDE_CONFIG_DIR: path.join(home, 'work') });
  const skills = () => ['.claude', 'work'].map((folder) => fs.readdirSync(path.join(home, folder, 'skills')).sort());
  expect(skills()).toEqual([
    ['mine', 'octopus', 'octopus-maestro'],
    ['octopus', 'octopus-maestro'],
  ]);
  await octopus('uninstall', '--purge');
  expect(skills()).toEqual([['mine'], []]);
  expect(fs.existsSync(path.join(home, '.octopus'))).toBe(false);
});
