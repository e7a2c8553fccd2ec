import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { planCopy } from '../../../src/core/files/copy/plan.ts';
import { runCopy, type CopyOptions } from '../../../src/core/files/copy/run.ts';
import { scratchDir, scrubbedEnv, writeFile } from '../../support/scratch.ts';
import { startServers } from '../../support/servers.ts';
import { openMachines, reaches } from '../machines/ssh/harness.ts';

const ODD = `-it's "$(odd)" \\n *\n`;
const LONG_AGO = new Date('2020-02-03T04:05:06Z');

async function setUp() {
  // A program put in a server's `bin` stands in for its own, in a copy only.
  const bins = { alpha: scratchDir(), beta: scratchDir() };
  const env = (bin: string) => ({ PATH: `${bin}:${scrubbedEnv('').PATH}` });
  const servers = await startServers({ alpha: { env: env(bins.alpha) }, beta: { env: env(bins.beta) } });
  for (const { home } of [servers.alpha, servers.beta])
    writeFile(path.join(home, '.bashrc'), 'echo noise; printf more\n');
  const { machines, online } = openMachines(servers.env);
  await Promise.all([online('alpha'), online('beta')]);
  const homes = { local: scratchDir(), alpha: servers.alpha.home, beta: servers.beta.home };
  const spot = (place: string) => {
    const [, name, file] = /^(\w+):(.*)$/s.exec(place);
    return { machine: machines.get(name), path: path.join(homes[name as keyof typeof homes], file) };
  };
  async function copy(from: string, to: string, options: Partial<CopyOptions> & { force?: boolean } = {}) {
    const { signal = new AbortController().signal, force = false } = options;
    return runCopy(await planCopy(spot(from), spot(to), force, signal), { machines, ...options, signal });
  }
  return {
    ...servers,
    machines,
    copy,
    at: (place: string) => spot(place).path,
    standIn: (server: keyof typeof bins, name: string, script: string) =>
      writeFile(
        path.join(bins[server], name),
        `#!/bin/sh\nPATH=\${PATH#*:}\n[ -n "$COPYFILE_DISABLE" ] || exec ${name} "$@"\n${script}\n`,
        0o755,
      ),
    /** Gives a server the user's own config, and so a way to the other. */
    letOut: (server: keyof typeof bins) => fs.copyFileSync(servers.config, servers[server].env.OCTOPUS_SSH_CONFIG),
  };
}

function fill(root: string) {
  writeFile(path.join(root, ODD, ODD), randomBytes(300_000), 0o751);
  writeFile(path.join(root, 'é'.repeat(100), '.empty'), '', 0o400);
  fs.symlinkSync('../nowhere', path.join(root, 'link'));
  fs.mkdirSync(path.join(root, 'hollow'), 0o510);
  if (process.platform === 'linux') fs.writeFileSync(Buffer.from(`${root}/\xff`, 'latin1'), 'not UTF-8');
  for (const name of [path.join(ODD, ODD), ODD, '']) fs.utimesSync(path.join(root, name), LONG_AGO, LONG_AGO);
}

function contents(file: string | Buffer): unknown {
  const stats = fs.lstatSync(file);
  if (stats.isSymbolicLink()) return fs.readlinkSync(file);
  const below = (name: Buffer) => [
    name.toString('latin1'),
    contents(Buffer.concat([Buffer.from(file), Buffer.from('/'), name])),
  ];
  const inside = stats.isFile()
    ? fs.readFileSync(file, 'base64')
    : Object.fromEntries(fs.readdirSync(file, 'buffer').map(below));
  return { mode: stats.mode, time: Math.floor(stats.mtimeMs / 1000), inside };
}

test('names, modes, times and links survive every route', async () => {
  const { copy, at, letOut, alpha, beta } = await setUp();
  fill(at(`local:${ODD}`));
  letOut('alpha');
  const hops = [
    ['local', 'alpha', 'relayed'],
    ['alpha', 'alpha', 'same-machine'],
    ['alpha', 'beta', 'direct'],
    // Beta cannot log in to alpha, so alpha fetches.
    ['beta', 'alpha', 'direct'],
    ['alpha', 'local', 'relayed'],
  ];
  let source = ODD;
  for (const [step, [from, to, route]] of hops.entries()) {
    expect(await copy(`${from}:${source}`, `${to}:${step}/${ODD}`)).toBe(route);
    expect(contents(at(`${to}:${step}/${ODD}`)), `${from} to ${to}`).toEqual(contents(at(`local:${ODD}`)));
    await copy(`${from}:${source}/${ODD}/${ODD}`, `${to}:${step}/-one`);
    expect(contents(at(`${to}:${step}/-one`))).toEqual(contents(at(`local:${ODD}/${ODD}/${ODD}`)));
    expect(fs.readdirSync(at(`${to}:${step}`)).sort()).toEqual([ODD, '-one']);
    source = `${step}/${ODD}`;
  }
  expect(alpha.sshd.log() + beta.sshd.log()).not.toMatch(/Failed|fatal/);
});

test('a server whose key the other does not know is reached through Octopus, and stays unknown', async () => {
  const { copy, at, alpha, config, knownHosts } = await setUp();
  const own = writeFile(at('alpha:known'), '');
  const trusting = `StrictHostKeyChecking no\n${fs.readFileSync(config, 'utf8').replace(knownHosts, own)}`;
  writeFile(alpha.env.OCTOPUS_SSH_CONFIG, trusting);
  fill(at('alpha:tree'));
  expect(await copy('alpha:tree', 'beta:tree')).toBe('relayed');
  expect(contents(at('beta:tree'))).toEqual(contents(at('alpha:tree')));
  expect(fs.readFileSync(own, 'utf8')).toBe('');

  writeFile(at(`alpha:tree/${ODD}/new`), 'new');
  writeFile(at(`beta:tree/${ODD}/theirs`), 'theirs');
  await expect(copy('alpha:tree', 'beta:tree')).rejects.toThrow(/ on beta exists. Add --force/);
  await copy('alpha:tree', 'beta:tree', { force: true });
  expect(fs.readdirSync(at(`beta:tree/${ODD}`)).sort()).toEqual([ODD, 'new', 'theirs']);
  expect(fs.readdirSync(at('beta:tree'))).toEqual(fs.readdirSync(at('alpha:tree')));
});

test('an interrupt, a cut link or a full disk leaves what was there, and nothing else', async () => {
  const { copy, at, standIn, beta, machines } = await setUp();
  writeFile(at('alpha:out/big'), randomBytes(400_000));
  writeFile(at('beta:in/big'), 'old');
  const isUntouched = async () => {
    await expect.poll(() => fs.readdirSync(at('beta:in'))).toEqual(['big']);
    expect(fs.readFileSync(at('beta:in/big'), 'utf8')).toBe('old');
  };
  const stalls = (name: string) =>
    standIn('alpha', name, `${name} "$@" | head -c 200000; case $* in */dev/null) ;; *) exec sleep 600; esac`);
  const stalling = [stalls('cat'), stalls('tar')];

  const interrupt = new AbortController();
  const progress = (bytes: number) => bytes === 200_000 && interrupt.abort();
  const interrupted = copy('alpha:out/big', 'beta:in/big', { force: true, signal: interrupt.signal, progress });
  await expect(interrupted).rejects.toThrow(/abort/);
  await isUntouched();

  const cut = copy('alpha:out', 'beta:in', { force: true, progress: (bytes) => bytes > 0 && beta.reset() });
  await expect(cut).rejects.toThrow(/link to beta .* left no partial file/);
  beta.restore();
  await reaches(machines.get('beta'), 'online');
  await isUntouched();

  for (const file of stalling) fs.rmSync(file);
  if (!fs.existsSync('/dev/full')) return;
  standIn('beta', 'cat', 'head -c 1000; exec cat >/dev/full');
  await expect(copy('alpha:out/big', 'beta:in/big', { force: true })).rejects.toThrow(/in on beta is full/);
  await isUntouched();
});

test.runIf(process.platform === 'linux')(
  'what a server sends stays in the destination, and is what was listed',
  async () => {
    const { copy, at, standIn } = await setUp();
    writeFile(at('alpha:clean/a'), 'a');
    const [parts, outside] = [at('alpha:parts'), at('local:outside')];
    const kept = writeFile(path.join(outside, 'kept'), 'kept');
    fs.chmodSync(writeFile(path.join(parts, 'file'), 'sent'), 0o4755);
    fs.symlinkSync(outside, path.join(parts, 'link'));
    const sends = (name: string, ...before: string[]) => {
      execFileSync('tar', [
        '-C',
        parts,
        '-Pcf',
        at('alpha:sent.tar'),
        `--transform=s|^file$|${name}|`,
        ...before,
        'file',
      ]);
      standIn('alpha', 'tar', 'exec cat ~/sent.tar');
      return copy('alpha:clean', 'local:in/got', { force: true });
    };

    await expect(sends('../../../outside/kept')).rejects.toThrow('was not copied');
    await expect(sends('link/kept', 'link')).rejects.toThrow('was not copied');
    await expect(sends('deep/.Git/hooks/pre-commit')).rejects.toThrow('dot folder');
    expect(fs.readdirSync(at('local:in'))).toEqual([]);
    await sends(kept);
    expect(fs.statSync(path.join(at('local:in/got'), kept)).mode & 0o7777).toBe(0o755);
    fs.symlinkSync(outside, at('local:in/got/mine'));
    await expect(sends('mine/kept')).rejects.toThrow('only one of it and its source is a folder');
    expect([fs.readdirSync(outside), fs.readFileSync(kept, 'utf8')]).toEqual([['kept'], 'kept']);
  },
);
