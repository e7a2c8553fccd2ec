// A real sshd on loopback, for this user alone, with keys made for the test.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { scratchDir, writeFile } from './scratch.ts';

const SSHD = '/usr/sbin/sshd';

export function makeKey(file: string) {
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', path.basename(file), '-f', file]);
  return file;
}

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as net.AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Sessions get `env`, and so its HOME. `ssh(...options)` gives the arguments that reach it, up to the command. */
export async function startSshd(env: Record<string, string>) {
  const dir = scratchDir();
  const [hostKey, userKey] = ['host', 'user'].map((name) => makeKey(path.join(dir, name)));
  const port = await freePort();
  const variables = Object.entries(env).filter(([name]) => name !== 'TERM');
  const config = `
    ListenAddress 127.0.0.1:${port}
    HostKey ${hostKey}
    AuthorizedKeysFile ${userKey}.pub
    AuthenticationMethods publickey
    PidFile none
    StrictModes no
    PermitUserRC no
    SetEnv ${variables.map(([name, value]) => `"${name}=${value}"`).join(' ')}
  `;
  // Run by root, Debian's sshd wants the empty folder that its service would make.
  if (process.getuid() === 0 && process.platform === 'linux') fs.mkdirSync('/run/sshd', { recursive: true });
  const sshd = spawn(SSHD, ['-D', '-e', '-f', writeFile(path.join(dir, 'sshd_config'), config)], { env });
  onTestFinished(() => void sshd.kill());
  let log = '';
  sshd.stderr.on('data', (chunk) => (log += chunk));
  await expect.poll(() => log).toContain('Server listening');

  const knownHosts = writeFile(path.join(dir, 'known'), `[127.0.0.1]:${port} ${fs.readFileSync(`${hostKey}.pub`)}`);
  const settings = ['BatchMode=yes', 'IdentitiesOnly=yes', `UserKnownHostsFile=${knownHosts}`];
  const common = ['-F', '/dev/null', '-i', userKey, '-p', String(port), ...settings.flatMap((one) => ['-o', one])];
  return { ssh: (...options: string[]) => [...common, ...options, `${os.userInfo().username}@127.0.0.1`] };
}
