// Attaches by relaying this process's terminal over the socket. The launcher has a quicker way: see bin/attach.sh.
import http from 'node:http';
import type { Duplex } from 'node:stream';
import tty from 'node:tty';
import { PROTOCOL } from '../bridge/wire.ts';
import { Owner } from '../core/events.ts';
import { Failure } from '../core/failure.ts';
import type { Home } from '../core/home.ts';
import type { Environment } from '../core/machines/machine.ts';
import * as wire from '../tui/link/relay-wire.ts';
import { bridgeGone, callFields } from './call.ts';
import { connectOrStart } from './connection.ts';

const SERVER_GONE = { exit: 1, message: 'The server has gone. "octopus" starts it again, with your cards.' };

async function openRelay(home: Home, env: NodeJS.ProcessEnv): Promise<Duplex> {
  const socket = await connectOrStart(home, env);
  const headers = { Connection: 'Upgrade', Upgrade: wire.RELAY_PROTOCOL };
  return new Promise((resolve, reject) => {
    http
      .request({ path: `/${PROTOCOL}/relay`, headers, createConnection: () => socket })
      .on('upgrade', (_, upgraded) => resolve(upgraded))
      .on('response', () => reject(new Failure('unavailable', 'the server is another version. Run "octopus restart".')))
      .on('error', () => reject(bridgeGone()))
      .end();
  });
}

/** Gives the terminal to the server until `owner` is disposed. */
function relayTerminal(socket: Duplex, restore: string, owner: Owner): void {
  const { stdin, stdout } = process;
  const send = (message: wire.FromClient) => socket.writable && socket.write(wire.encodeMessage(message));
  const sendSize = () => send({ size: { cols: stdout.columns, rows: stdout.rows } });
  const listen = (source: NodeJS.EventEmitter, event: string, listener: (data: Buffer) => void) => {
    source.on(event, listener);
    owner.own(() => source.off(event, listener));
  };
  // A terminal that has been closed fails every call, and there is nobody left to tell.
  stdin.on('error', () => socket.end());
  stdin.setRawMode(true).resume();
  owner.own(() => {
    stdout.write(restore);
    stdin.setRawMode(false).pause();
  });
  listen(stdin, 'data', (bytes) => send({ keys: bytes.toString('base64') }));
  listen(stdout, 'resize', sendSize);
  for (const signal of ['SIGTERM', 'SIGHUP', 'SIGINT']) listen(process, signal, () => socket.end());
  sendSize();
}

/** `args` is a whole command line, such as `[]` or `['attach', '-d']`. Gives the exit code once it has detached. */
export async function attach(home: Home, args: readonly string[], env = process.env): Promise<number> {
  if (!tty.isatty(0) || !tty.isatty(1)) throw new Failure('failed', wire.NO_TERMINAL);
  const socket = await openRelay(home, env);
  const closed = new Promise((resolve) => socket.once('close', resolve));
  const owner = new Owner();
  socket.write(wire.encodeMessage({ call: { ...callFields(home, 'octopus', args), env: env as Environment } }));
  const { exit, message } = await new Promise<typeof SERVER_GONE>((resolve) => {
    void closed.then(() => resolve(SERVER_GONE));
    wire.readMessages<wire.FromServer>(socket, (heard) => {
      if ('out' in heard) process.stdout.write(heard.out);
      else if ('err' in heard) process.stderr.write(heard.err);
      else if ('attached' in heard) relayTerminal(socket, heard.attached, owner);
      else resolve(heard);
    });
  });
  owner.dispose();
  if (exit === wire.FOLLOW) {
    console.log('Octopus is restarting...');
    await closed;
    return attach(home, ['attach'], { ...env, OCTO_PLACE: message });
  }
  socket.destroy();
  if (message) console.log(message);
  return exit;
}
