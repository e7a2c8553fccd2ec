import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Home } from '../../../../src/core/home.ts';
import { isRunning, ROOT, scratchDir, writeFile } from '../../../support/scratch.ts';
import { startServers } from '../../../support/servers.ts';
import { openMachines, reaches, run, sh, SIZE, watch } from './harness.ts';

const ODD = `-it's "a" $HOME \`b\` \\ é\n;#%`;

test('processes get their words, folder and variables untouched, and end with their trees', async () => {
  const { alpha, env } = await startServers({ alpha: {} });
  fs.appendFileSync(path.join(alpha.home, '.profile'), 'export FROM_PROFILE=yes\n');
  const machine = await openMachines(env).online('alpha');
  expect(machine.env).toMatchObject({ HOME: alpha.home, FROM_PROFILE: 'yes' });

  const dir = path.join(alpha.home, ODD);
  fs.mkdirSync(dir);
  const script = 'printf "%s|" "$PWD" "$0" "$VALUE"; cat; echo oops >&2; exit 7';
  const launch = { file: 'sh', args: ['-c', script, ODD], dir, env: { ...machine.env, VALUE: ODD } };
  expect(await run(machine, launch, 'input')).toEqual({ code: 7, out: `${dir}|${ODD}|${ODD}|input`, err: 'oops\n' });
  expect((await run(machine, sh(machine, 'wc -c'), Buffer.alloc(5e6))).out.trim()).toBe('5000000');
  expect((await run(machine, 'kill -9 $$')).code).toBe(137);
  await expect(run(machine, { ...launch, file: 'no-such-program' })).rejects.toMatchObject({ code: 'ENOENT' });
  expect(await machine.which('sh', { PATH: '/nowhere:/bin' }, '/')).toBe('/bin/sh');
  expect(await machine.which('no-such-program', machine.env, '/')).toBeUndefined();

  const tree = `(trap '' HUP TERM; exec sleep 1000) & a=$!; (setsid sleep 1000 & echo $a $!) ; wait`;
  const child = machine.spawn(sh(machine, tree, { MARK: 'secret-value' }));
  const [stubborn, stray] = String(await once(child.stdout, 'data'))
    .split(' ')
    .map(Number);
  expect(alpha.processes().filter(({ command }) => command.includes('secret-value'))).toEqual([]);
  await child.end();
  await expect.poll(() => [isRunning(stubborn), isRunning(stray)]).toEqual([false, true]);
  expect(await machine.signal(stray, 0)).toBe(true);
  await machine.killStrays(['MARK=secret-value']);
  expect(isRunning(stray)).toBe(false);
});

test('files behave as local ones do, even behind a noisy rc file and a fish login shell', async () => {
  const sftp = ['/usr/lib/openssh/sftp-server', '/usr/libexec/sftp-server'].find((file) => fs.existsSync(file));
  const banner = writeFile(path.join(scratchDir(), 'banner'), 'Authorised use only\n');
  const sshd = `Banner ${banner}\nSubsystem sftp ${sftp}\nForceCommand exec fish -N -c "$SSH_ORIGINAL_COMMAND"`;
  const { alpha, env } = await startServers({ alpha: { sshd, env: { SHELL: 'fish' } } });
  writeFile(path.join(alpha.home, '.config/fish/config.fish'), 'status is-login; and set -x FROM_FISH yes');
  writeFile(path.join(alpha.home, '.bashrc'), 'echo Welcome; printf "no end of line"; echo warning >&2\n');
  const machine = await openMachines(env).online('alpha');
  expect(machine.env.FROM_FISH).toBe('yes');
  expect(machine.facts.noise).toMatch(/Authorised.*Welcome.*warning/s);
  expect(await run(machine, 'echo clean')).toEqual({ code: 0, out: 'clean\n', err: '' });
  const plain = watch(machine.openPty(sh(machine, 'echo clean'), SIZE));
  await plain.exits(0);
  expect(plain.text()).toBe('clean');

  const { files } = machine;
  const [dir, data] = [path.join(alpha.home, ODD), randomBytes(3e6)];
  const file = path.join(dir, 'deep', ODD);
  await files.write(file, data);
  expect(fs.statSync(dir).mode & 0o777).toBe(0o700);
  expect((await files.read(file)).equals(data)).toBe(true);
  expect(Buffer.concat(await (await files.readStream(file, { start: 5, end: 9 })).toArray())).toEqual(
    data.subarray(5, 10),
  );
  await files.setMode(file, 0o751);
  await files.setTime(file, 1e12);
  await files.makeLink(file, `${dir}/link`);
  expect(await files.stat(`${dir}/link`)).toEqual({ kind: 'file', size: 3e6, mode: 0o751, modifiedMs: 1e12 });
  expect([await files.readLink(`${dir}/link`), await files.realPath(`${dir}/link`)]).toEqual([file, file]);
  expect((await files.list(dir)).map(({ name, kind }) => `${name} ${kind}`).sort()).toEqual([
    'deep folder',
    'link link',
  ]);
  await files.write(`${dir}/empty`, '');
  await files.rename(`${dir}/empty`, file);
  expect(await files.read(file)).toHaveLength(0);
  await expect(files.read(`${dir}/missing`)).rejects.toMatchObject({ code: 'ENOENT' });
  await expect(files.read(dir)).rejects.toMatchObject({ code: 'EISDIR' });
  if (process.platform === 'linux')
    await expect(files.write('/dev/full', 'x')).rejects.toMatchObject({ code: 'ENOSPC' });
  await files.remove(dir);
  expect(await files.stat(file)).toBeUndefined();
});

test('there can be more processes than MaxSessions', async () => {
  const { alpha, env } = await startServers({ alpha: { sshd: 'MaxSessions 3' } });
  const machine = await openMachines(env).online('alpha');
  const children = Array.from({ length: 8 }, () => machine.spawn(sh(machine, 'echo up; cat')));
  await Promise.all(children.map((child) => once(child.stdout, 'data')));
  expect(alpha.connections()).toBeLessThanOrEqual(4);
  await Promise.all(children.map((child) => (child.stdin.end(), once(child, 'close'))));
});

test('the bridge comes back after a cut, each home has its own, and far sockets and ports can be reached', async () => {
  const { alpha, env } = await startServers({ alpha: {} });
  const [one, two] = [openMachines(env), openMachines(env, new Home(scratchDir(), true))];
  const [first, second] = await Promise.all([one.online('alpha'), two.online('alpha')]);
  for (const [at, { machines }] of [one, two].entries()) {
    machines.callers.on(({ machine, socket }) => socket.resume().end(`HTTP/1.0 200 OK\r\n\r\n${machine} ${at}`));
  }
  const call = async (machine) => (await run(machine, `curl -s --unix-socket ${machine.home.socket} http://o/`)).out;
  expect([await call(first), await call(second)]).toEqual(['alpha 0', 'alpha 1']);
  expect(fs.statSync(first.home.root).mode & 0o777).toBe(0o700);

  const sleeper = first.spawn(sh(first, 'echo $$; exec sleep 1000'));
  const pid = Number(String(await once(sleeper.stdout, 'data')));
  writeFile(path.join(first.home.bin, 'octo'), 'an older one');
  alpha.reset();
  expect(String(await once(sleeper, 'error'))).toContain('The link to alpha dropped');
  await expect(first.files.stat('/')).rejects.toMatchObject({ kind: 'unavailable' });
  alpha.restore();
  await Promise.all([reaches(first, 'online'), reaches(second, 'online')]);
  expect(await call(first)).toBe('alpha 0');
  expect(isRunning(pid)).toBe(false);
  expect(fs.readFileSync(path.join(first.home.bin, 'octo'))).toEqual(fs.readFileSync(path.join(ROOT, 'bin/octo')));

  for (const address of [{ path: path.join(alpha.home, 'socket') }, { port: 0, host: '127.0.0.1' }]) {
    const server = net.createServer((socket) => socket.end('hello')).listen(address);
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const socket = await first.connect(address.path ? address : { port: (server.address() as net.AddressInfo).port });
    expect(String(await once(socket, 'data'))).toBe('hello');
  }
  await expect(first.connect({ path: path.join(alpha.home, 'none') })).rejects.toMatchObject({ code: 'ECONNREFUSED' });

  // A headless run leaves nothing.
  await watch(second.openPty(sh(second, 'echo up; sleep 1000'), SIZE, 'left')).shows('up');
  await Promise.all([one.stop(), two.stop()]);
  expect(fs.existsSync(second.home.root)).toBe(false);
  await expect.poll(alpha.processes).toEqual([]);
});
