// Where and how the service is to listen, from the options of `service serve`.
import { createPrivateKey, X509Certificate } from 'node:crypto';
import dns from 'node:dns/promises';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import tls from 'node:tls';
import { Failure, messageOf } from '../../core/failure.ts';
import { quoted } from '../../core/text.ts';

export interface ServeOptions {
  readonly listen: { readonly host: string; readonly port: number };
  readonly 'tls-cert'?: string;
  readonly 'tls-key'?: string;
  readonly 'behind-proxy': boolean;
}

export interface Endpoint {
  readonly address: string;
  readonly port: number;
  readonly keys?: { readonly cert: Buffer; readonly key: Buffer };
  readonly isBehindProxy: boolean;
}

function keysIn(certFile: string, keyFile: string): Endpoint['keys'] {
  const read = (file: string, part: 'cert' | 'key', what: string) => {
    try {
      const text = fs.readFileSync(file);
      if (!text.includes('-----BEGIN ')) throw new Error('it is not in PEM format');
      tls.createSecureContext({ [part]: text });
      return text;
    } catch (error) {
      throw new Failure('failed', `${file} cannot be used as the ${what}: ${messageOf(error)}.`);
    }
  };
  const keys = { cert: read(certFile, 'cert', 'certificate'), key: read(keyFile, 'key', 'private key') };
  const certificate = new X509Certificate(keys.cert);
  if (!certificate.checkPrivateKey(createPrivateKey(keys.key)))
    throw new Failure('failed', `${keyFile} is not the key of the certificate ${certFile}.`);
  if (Date.parse(certificate.validTo) < Date.now())
    throw new Failure('failed', `The certificate ${certFile} expired on ${certificate.validTo}.`);
  return keys;
}

export async function endpointOf(options: ServeOptions, cwd: string): Promise<Endpoint> {
  const { listen, 'tls-cert': cert, 'tls-key': key, 'behind-proxy': isBehindProxy } = options;
  if (!cert !== !key) throw new Failure('usage', '--tls-cert and --tls-key go together.');
  // What is judged is the address that is bound, whatever its name suggests.
  const { address } = await dns.lookup(listen.host).catch(() => {
    throw new Failure('failed', `The host ${quoted(listen.host)} is not known.`);
  });
  if (!cert && !isBehindProxy && !isLoopback(address)) {
    throw new Failure(
      'usage',
      `${listen.host} is not loopback, so passwords and transcripts would cross the network in the clear. ` +
        'Give --tls-cert and --tls-key, or --behind-proxy if a proxy provides TLS.',
    );
  }
  const keys = cert && key ? keysIn(path.resolve(cwd, cert), path.resolve(cwd, key)) : undefined;
  return { address, port: listen.port, keys, isBehindProxy };
}

function isLoopback(address: string): boolean {
  const loopback = new net.BlockList();
  loopback.addSubnet('127.0.0.0', 8);
  loopback.addAddress('::1', 'ipv6');
  return loopback.check(address, net.isIPv6(address) ? 'ipv6' : 'ipv4');
}
