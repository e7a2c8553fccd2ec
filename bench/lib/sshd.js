// An sshd on loopback, with a key of its own.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { PROMPT } from './workspace.js';

const LAN_DELAY_MS = 1;

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/**
 * Sessions get `far` as their HOME. By the ssh config that it writes to `config`, `direct` reaches it,
 * `lan` with a delay each way, and every `hostN` through a proxy that `cut` resets.
 */
export async function startSshd({ dir, far, config, env }) {
  const key = path.join(dir, 'key');
  fs.writeFileSync(path.join(far, '.bash_profile'), `PS1='${PROMPT} '\n`);
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  const spare = net.createServer();
  const port = await listen(spare);
  await once(spare.close(), 'close');
  const settings = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${key}`,
    `AuthorizedKeysFile ${key}.pub`,
    'PidFile none',
    'StrictModes no',
    'PermitUserRC no',
    'AuthenticationMethods publickey',
    'MaxStartups 100',
    'Subsystem sftp internal-sftp',
    `SetEnv HOME=${far} SHELL=/bin/bash LANG=C.UTF-8`,
  ];
  const sshd = spawn('/usr/sbin/sshd', ['-D', '-e', '-f', '/dev/null', ...settings.flatMap((one) => ['-o', one])], {
    env,
  });
  await once(sshd.stderr, 'data');
  sshd.stderr.resume();

  const sockets = new Set();
  const proxy = net.createServer({ noDelay: true }, (socket) => {
    const onward = net.connect({ port, host: '127.0.0.1', noDelay: true });
    for (const one of [socket, onward]) sockets.add(one.on('error', () => {}).on('close', () => sockets.delete(one)));
    socket.pipe(onward).pipe(socket);
  });
  const lan = net.createServer({ noDelay: true }, (socket) => {
    const onward = net.connect({ port, host: '127.0.0.1', noDelay: true });
    const delay = (from, to) =>
      from
        .on('data', (chunk) => setTimeout(() => to.write(chunk), LAN_DELAY_MS))
        .on('close', () => to.destroy())
        .on('error', () => {});
    delay(socket, onward);
    delay(onward, socket);
  });
  const hosts = [
    'Host lan',
    `Port ${await listen(lan.unref())}`,
    'Host direct',
    `Port ${port}`,
    'Host *',
    `Port ${await listen(proxy.unref())}`,
    'HostName 127.0.0.1',
    `IdentityFile ${key}`,
    `UserKnownHostsFile ${dir}/known`,
    'StrictHostKeyChecking accept-new',
  ];
  fs.writeFileSync(config, hosts.join('\n'));
  return { pid: sshd.pid, stop: () => sshd.kill(), cut: () => sockets.forEach((socket) => socket.resetAndDestroy()) };
}
