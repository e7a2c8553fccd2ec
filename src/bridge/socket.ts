import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import type { Duplex } from 'node:stream';
import type { Dispose } from '../core/events.ts';
import { hasCode } from '../core/failure.ts';

/** Socket paths are limited to about 100 bytes, and Node cuts a longer one short without a word. */
function byShortName<T>(socket: string, use: (name: string) => T): T {
  if (Buffer.byteLength(socket) < 100) return use(socket);
  const before = process.cwd();
  process.chdir(path.dirname(socket));
  try {
    return use(`./${path.basename(socket)}`);
  } finally {
    process.chdir(before);
  }
}

/** Undefined when no server listens there. */
export async function connectTo(socket: string): Promise<net.Socket | undefined> {
  try {
    return await new Promise((resolve, reject) => {
      const connection: net.Socket = byShortName(socket, (name) => net.connect(name, () => resolve(connection)));
      connection.once('error', reject);
    });
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ECONNREFUSED')) return undefined;
    throw error;
  }
}

/**
 * Makes `server` the one server of this socket, or returns false if another is.
 * A dead server's file cannot be removed without racing a rival who does the same, so nothing is removed to get in:
 * each server links the next `lock.N` to a socket of its own, which only one can do, once the last one is dead.
 */
export async function claimSocket(server: net.Server, socket: string): Promise<boolean> {
  const dir = path.dirname(socket);
  const own = `server-${process.pid}-${Date.now().toString(36)}.sock`;
  const newest = () => Math.max(0, ...fs.readdirSync(dir).map((name) => Number(/^lock\.(\d+)$/.exec(name)?.[1] ?? 0)));
  await new Promise<void>((resolve, reject) => {
    byShortName(path.join(dir, own), (name) =>
      server.once('error', reject).listen({ path: name, backlog: 1024 }, resolve),
    );
  });

  for (;;) {
    const last = newest();
    const rival = last > 0 && (await connectTo(path.join(dir, `lock.${last}`)));
    if (rival) {
      rival.destroy();
      server.close();
      fs.rmSync(path.join(dir, own), { force: true });
      return false;
    }
    const lock = `lock.${last + 1}`;
    try {
      fs.symlinkSync(own, path.join(dir, lock));
    } catch (error) {
      if (hasCode(error, 'EEXIST')) continue;
      throw error;
    }
    if (newest() !== last + 1) continue;
    for (const name of fs.readdirSync(dir).filter((other) => /^lock\.\d+$/.test(other) && other !== lock)) {
      const target = fs.readlinkSync(path.join(dir, name));
      if (target !== own) fs.rmSync(path.join(dir, target), { force: true });
      fs.rmSync(path.join(dir, name));
    }
    fs.rmSync(socket, { force: true });
    fs.symlinkSync(own, socket);
    return true;
  }
}

/** Made at the first connection: a launcher that starts the server needs none. */
export function speakHttp(
  listener: net.Server,
  onRequest: http.RequestListener,
  onUpgrade: (request: http.IncomingMessage, socket: Duplex) => void,
): Dispose {
  let speaker: http.Server | undefined;
  let isStopped = false;
  // Calls may wait for hours, and the socket is private, so it needs none of Node's guards against slow clients.
  const make = () =>
    http
      .createServer({ requestTimeout: 0, headersTimeout: 0 })
      .on('request', (request, response) => isStopped || onRequest(request, response))
      .on('upgrade', (request, socket) => (isStopped ? socket.destroy() : onUpgrade(request, socket)));
  listener.on('connection', (socket) => (speaker ??= make()).emit('connection', socket));
  return () => (isStopped = true);
}
