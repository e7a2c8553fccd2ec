// A jump host that wants a password and then a one-time code. A real sshd takes those only for a real account.
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import ssh2 from 'ssh2';
import { onTestFinished } from 'vitest';
import { scratchDir } from './scratch.ts';
import { makeKey } from './sshd.ts';

export const [PASSWORD, CODE] = ['correct-horse', '492817'];

/** `jump` is a line for the ssh config of the hosts behind it. Its own host key is not known. */
export async function startGatekeeper() {
  const hostKeys = [fs.readFileSync(makeKey(path.join(scratchDir(), 'host')))];
  /** Every password and code that it was sent. */
  const heard: string[] = [];
  const server = new ssh2.Server({ hostKeys }, (client) => {
    let hasPassword = false;
    client.on('error', () => {});
    client.on('authentication', (attempt) => {
      if (attempt.method === 'password') {
        heard.push(attempt.password);
        hasPassword = attempt.password === PASSWORD;
        attempt.reject([hasPassword ? 'keyboard-interactive' : 'password'], hasPassword);
      } else if (attempt.method === 'keyboard-interactive' && hasPassword) {
        attempt.prompt([{ prompt: 'Verification code: ', echo: false }], 'Second \x1b[31mstep', ([code]) => {
          if (typeof code === 'string') heard.push(code);
          if (code === CODE) attempt.accept();
          else attempt.reject(['keyboard-interactive']);
        });
      } else attempt.reject(['password']);
    });
    client.on('tcpip', (accept, _, { destPort }) => {
      const channel = accept();
      const onward = net.connect(destPort, '127.0.0.1').on('error', () => {});
      channel.pipe(onward).pipe(channel);
      client.on('close', () => onward.destroy());
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address() as net.AddressInfo;
  return { heard, jump: `ProxyJump gatekeeper:${port}` };
}
