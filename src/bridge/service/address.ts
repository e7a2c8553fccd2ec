import net from 'node:net';
import type { Exchange } from './exchange.ts';

/** What counts as one caller: an IPv4 address, or the /64 of an IPv6 one, all of which a single machine may hold. */
export function callerOf(given: string): string {
  const address = given.replace(/^::ffff:(?=\d+\.)|%.*$/gi, '');
  if (!net.isIPv6(address)) return address;
  const [head = [], tail = []] = new URL(`http://[${address}]`).hostname
    .slice(1, -1)
    .split('::')
    .map((half) => half.split(':').filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  return `${groups.slice(0, 4).join(':')}::/64`;
}

/** Only the last entry of X-Forwarded-For is the proxy's own word. Those before it are the caller's. */
export function addressOf({ env, req }: Exchange): string {
  const last = (env.via === 'proxy' && req.header('X-Forwarded-For')?.split(',').at(-1)?.trim()) || '';
  const forwarded = last.replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');
  return callerOf(net.isIP(forwarded) ? forwarded : (env.incoming.socket.remoteAddress ?? 'socket'));
}
