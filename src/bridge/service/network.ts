// The product's only listener on the network.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { Failure, hasCode, messageOf } from '../../core/failure.ts';
import { callerOf } from './address.ts';
import type { Endpoint } from './endpoint.ts';

/** Each is a descriptor, of which the panes need their share. No one address can take them all. */
const MOST_CONNECTIONS = { inAll: 1024, forAddress: 512 };
/** None of these bounds the wait for an answer, which may take hours. */
const PATIENCE = {
  handshakeTimeout: 10_000,
  headersTimeout: 10_000,
  requestTimeout: 60_000,
  connectionsCheckingInterval: 1000,
  // Longer than the time between a tail's heartbeats.
  keepAliveTimeout: 30_000,
};

export interface Listening {
  readonly url: string;
  /** Also cuts the calls that are under way. */
  close(): void;
}

const hostAndPort = (address: string, port: number) => `${net.isIPv6(address) ? `[${address}]` : address}:${port}`;

function whyNot(error: unknown): string {
  if (hasCode(error, 'EADDRINUSE')) return 'the port is in use. Choose another with --listen';
  if (hasCode(error, 'EADDRNOTAVAIL')) return 'that is not an address of this machine';
  return hasCode(error, 'EACCES') ? 'your account may not use that port' : messageOf(error);
}

export async function listenOn(
  { address, port, keys, isBehindProxy }: Endpoint,
  onRequest: http.RequestListener,
  report: (problem: unknown) => void,
): Promise<Listening> {
  const server = keys
    ? https.createServer({ ...PATIENCE, ...keys }, onRequest)
    : http.createServer(PATIENCE, onRequest);
  server.maxConnections = MOST_CONNECTIONS.inAll;
  const byCaller = new Map<string, Set<net.Socket>>();
  server.on('connection', (socket: net.Socket) => {
    const caller = callerOf(socket.remoteAddress ?? '');
    const own = byCaller.get(caller) ?? new Set();
    if (!isBehindProxy && own.size >= MOST_CONNECTIONS.forAddress) return void socket.destroy();
    byCaller.set(caller, own.add(socket));
    socket.once('close', () => own.delete(socket) && own.size === 0 && byCaller.delete(caller));
  });
  await once(server.listen(port, address), 'listening').catch((error: unknown) => {
    throw new Failure('failed', `Cannot listen on ${hostAndPort(address, port)}: ${whyNot(error)}.`);
  });
  server.on('error', report);
  return {
    url: `${keys ? 'https' : 'http'}://${hostAndPort(address, (server.address() as net.AddressInfo).port)}`,
    close() {
      server.close();
      for (const own of byCaller.values()) for (const socket of own) socket.destroy();
    },
  };
}
