// Every connection of every page comes through this SOCKS proxy. Only here are redirects, frames, workers and names that
// resolve to a link-local address all seen alike; and from here `localhost` can be an SSH server's.
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { pipeline, type Duplex } from 'node:stream';
import { hasCode, messageOf } from '../../../core/failure.ts';
import { bareHost, isLinkLocal, isLoopback } from '../../../core/web.ts';
import { isWhatsAppHost, ONLY_IN_PRESET } from '../../../core/whatsapp.ts';
import { CONNECTED, NOT_CONNECTED } from '../socks.ts';

const MOST_REMEMBERED = 200;

export type Route = { via: 'server' | 'proxy' } | { via: 'direct'; addresses: string[] } | { via: 'nothing' };

export interface Rules {
  readonly hasServer: boolean;
  /** Whether it goes through the proxy that the environment names. */
  readonly isProxied: boolean;
  /** The user has allowed this host. */
  readonly isAllowed: boolean;
  readonly resolve: (host: string) => Promise<string[]>;
}

export async function routeTo(host: string, { hasServer, isProxied, isAllowed, resolve }: Rules): Promise<Route> {
  if (isLinkLocal(host) && !isAllowed) return { via: 'nothing' };
  const isOwnName = isLoopback(host) && !net.isIP(host);
  if (isProxied && !isLoopback(host)) return { via: 'proxy' };
  const addresses = isOwnName ? ['127.0.0.1', '::1'] : net.isIP(host) ? [host] : await resolve(host);
  if (addresses.some(isLinkLocal) && !isAllowed) return { via: 'nothing' };
  return hasServer && addresses.some(isLoopback) ? { via: 'server' } : { via: 'direct', addresses };
}

function outerProxyFor(host: string): URL | undefined {
  const variable = (name: string) => process.env[name] || process.env[name.toUpperCase()] || '';
  const named = variable('https_proxy') || variable('http_proxy');
  const isExempt = variable('no_proxy')
    .split(/[\s,]+/)
    .some((entry) => entry === '*' || (entry && `.${host}`.endsWith(`.${entry.replace(/^\*?\./, '')}`)));
  return named && !isExempt ? new URL(named.includes('://') ? named : `http://${named}`) : undefined;
}

async function tunnel({ hostname, port, username, password }: URL, target: string): Promise<Duplex> {
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
  const headers = { host: target, ...(username && { 'proxy-authorization': `Basic ${login}` }) };
  const request = http.request({ host: bareHost(hostname), port, method: 'CONNECT', path: target, headers }).end();
  const [{ statusCode }, socket] = (await once(request, 'connect')) as [http.IncomingMessage, Duplex];
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`the proxy ${hostname} answered ${statusCode}`);
}

/** To the very addresses that were judged, since a second look-up could give others. */
async function dial(addresses: readonly string[], port: number): Promise<Duplex> {
  const all = addresses.map((address) => ({ address, family: net.isIP(address) }));
  const socket = net.connect({
    host: 'judged',
    port,
    noDelay: true,
    autoSelectFamily: true,
    lookup: (_, __, give) => process.nextTick(give, null, all),
  });
  await once(socket, 'connect');
  return socket;
}

/** Node goes on reading a socket that it hands over, and drops what comes, until the receipt is back. `pause` does too. */
const stopReading = (socket: net.Socket) => (socket as unknown as { _handle: { readStop(): void } })._handle.readStop();

function causeOf(error: unknown): string {
  if (hasCode(error, 'ECONNREFUSED')) return 'nothing is listening there';
  return hasCode(error, 'ENOTFOUND', 'EAI_AGAIN')
    ? 'no such host was found'
    : messageOf(error) || 'it cannot be reached';
}

export class Proxy {
  /** The link-local hosts that the user has allowed. */
  readonly allowed = new Set<string>();
  /** WhatsApp's address, in a browser that may not go there. */
  barred: string | undefined;
  readonly #causes = new Map<string, string>();
  readonly #toLoopback = new Set<Duplex>();
  #server: string | undefined;

  constructor(
    private readonly handOver: (socket: net.Socket, to: { server: string; host: string; port: number }) => void,
  ) {}

  set server(name: string | undefined) {
    if (name !== this.#server) for (const socket of this.#toLoopback) socket.destroy();
    this.#server = name;
  }

  async listen(): Promise<number> {
    const listener = net.createServer({ noDelay: true }, (socket) => {
      this.#serve(socket.on('error', () => {})).catch(() => socket.destroy());
    });
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    return (listener.address() as net.AddressInfo).port;
  }

  /** Chromium says only that the proxy failed. */
  whyFailed(url: string): string | undefined {
    const host = bareHost(new URL(url).hostname);
    if (this.#server && isLoopback(host))
      return `nothing is listening there on ${this.#server}, or that server is offline`;
    return this.#causes.get(host);
  }

  /** Chromium sends each message whole, and always a host's name. */
  async #serve(socket: net.Socket): Promise<void> {
    await once(socket, 'data');
    socket.write(Buffer.from([5, 0]));
    const [request] = (await once(socket, 'data')) as [Buffer];
    if (request.readUInt32BE() !== 0x05010003) return void socket.destroy();
    const [host, port] = [
      bareHost(request.toString('latin1', 5, request.length - 2)),
      request.readUInt16BE(request.length - 2),
    ];
    try {
      if (this.barred && isWhatsAppHost(this.barred, host, port)) throw new Error(ONLY_IN_PRESET);
      const [server, outer] = [this.#server, outerProxyFor(host)];
      const route = await routeTo(host, {
        hasServer: server !== undefined,
        isProxied: outer !== undefined,
        isAllowed: this.allowed.has(host),
        resolve: async (name) => (await lookup(name, { all: true })).map(({ address }) => address),
      });
      if (route.via === 'nothing') throw new Error('it is a link-local address, which only the user can allow');
      if (route.via === 'server') {
        stopReading(socket);
        return this.handOver(socket, { server: server!, host: net.isIP(host) ? host : 'localhost', port });
      }
      const far = await (route.via === 'direct'
        ? dial(route.addresses, port)
        : tunnel(outer!, `${net.isIPv6(host) ? `[${host}]` : host}:${port}`));
      if (route.via === 'direct' && route.addresses.some(isLoopback)) this.#toLoopback.add(far);
      socket.write(CONNECTED);
      pipeline(socket, far, socket, () => this.#toLoopback.delete(far));
    } catch (error) {
      if (this.#causes.size >= MOST_REMEMBERED) this.#causes.clear();
      this.#causes.set(host, causeOf(error));
      socket.end(NOT_CONNECTED);
    }
  }
}
