// A TCP proxy on loopback, by which a test cuts a link.
import { once } from 'node:events';
import net from 'node:net';
import { onTestFinished } from 'vitest';

export async function startProxy(target: number) {
  let state: 'open' | 'reset' | 'silent' = 'open';
  const sockets = new Set<net.Socket>();
  const track = (socket: net.Socket) => {
    sockets.add(socket);
    return socket.on('error', () => {}).on('close', () => sockets.delete(socket));
  };
  const silenced = new WeakSet<net.Socket>();
  let connections = 0;
  const server = net.createServer({ noDelay: true }, (near) => {
    track(near);
    connections++;
    if (state === 'reset') return void near.resetAndDestroy();
    if (state === 'silent') return;
    const far = track(net.connect({ port: target, host: '127.0.0.1', noDelay: true }));
    near.pipe(far).pipe(near);
    near.on('close', () => silenced.has(near) || far.destroy());
    far.on('close', () => silenced.has(far) || near.end());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return {
    port: (server.address() as net.AddressInfo).port,
    /** How many have come, in any state. */
    connections: () => connections,
    /** Resets both ends of each connection, and each new one until `restore`. */
    reset() {
      state = 'reset';
      for (const socket of sockets) socket.resetAndDestroy();
    },
    /** Passes nothing on, and tells neither end. Those connections stay dead after `restore`, as behind a NAT. */
    silence() {
      state = 'silent';
      for (const socket of sockets) silenced.add(socket.unpipe().pause());
    },
    restore: () => void (state = 'open'),
  };
}
