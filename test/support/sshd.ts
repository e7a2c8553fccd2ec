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

export function makeKey(file: string, { type = 'ed25519', passphrase = '' } = {}) {
  // The cheapest that ssh takes: making a key, and unlocking it, would otherwise take seconds.
  const cost = ['-a', '1', ...(type === 'rsa' ? ['-b', '2048'] : [])];
  execFileSync('ssh-keygen', ['-q', ...cost, '-t', type, '-N', passphrase, '-C', path.basename(file), '-f', file]);
  return file;
}

export async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as net.AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/**
 * Sessions get `env`, and so its HOME. `settings` are lines of sshd_config, which win over ours.
 * `ssh(...options)` gives the arguments that reach it, up to the command.
 */
export async function startSshd(env: Record<string, string>, settings = '') {
  const dir = scratchDir();
  const [hostKey, userKey] = ['host', 'user'].map((name) => makeKey(path.join(dir, name)));
  const port = await freePort();
  const variables = Object.entries(env).filter(([name]) => name !== 'TERM');
  const config = `
    ${settings}
    ListenAddress 127.0.0.1:${port}
    HostKey ${hostKey}
    AuthorizedKeysFile ${userKey}.pub
    AuthenticationMethods publickey
    PidFile none
    StrictModes no
    PermitUserRC no
    PrintMotd no
    PrintLastLog no
    ${/^\s*Subsystem/m.test(settings) ? '' : 'Subsystem sftp internal-sftp'}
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
  const options = ['BatchMode=yes', 'IdentitiesOnly=yes', `UserKnownHostsFile=${knownHosts}`];
  const common = ['-F', '/dev/null', '-i', userKey, '-p', String(port), ...options.flatMap((one) => ['-o', one])];
  const ssh = (...more: string[]) => [...common, ...more, `${os.userInfo().username}@127.0.0.1`];
  return { ssh, port, hostKey, userKey, pid: sshd.pid, log: () => log };
}
