// The Node side of the protocol, for when the shell script cannot do the job: no server yet, or no curl.
import fs from 'node:fs';
import http from 'node:http';
import type net from 'node:net';
import path from 'node:path';
import readline from 'node:readline';
import tty from 'node:tty';
import { decodeOutput, encodeCall, PROTOCOL, type CallFields } from '../bridge/wire.ts';
import { Failure } from '../core/failure.ts';
import type { Home } from '../core/home.ts';
import type { Environment } from '../core/machines/machine.ts';

export const bridgeGone = (): Failure =>
  new Failure(
    'unavailable',
    'the bridge is not available: Octopus has stopped, or the link to it is down. Try again once it is back; "octopus status" tells.',
  );

/** In a card, its secret says who calls. To the server of another home it means nothing. */
export function secretFor(home: Home): string {
  const { OCTO_SOCK: own, OCTO_SECRET: secret = '' } = process.env;
  const folder = (socket: string) => fs.statSync(path.dirname(socket), { throwIfNoEntry: false })?.ino;
  return !own || folder(own) === folder(home.socket) ? secret : '';
}

export const callFields = (home: Home, program: CallFields['program'], args: readonly string[]): CallFields => ({
  program,
  secret: secretFor(home),
  cwd: process.cwd(),
  args,
  env: process.env as Environment,
  stdin: tty.isatty(0) ? 'terminal' : 'unread',
  printsToTerminal: tty.isatty(1),
});

export function post(socket: net.Socket, route: string, fields: CallFields): Promise<http.IncomingMessage> {
  return new Promise((resolve, reject) => {
    const request = http.request(
      { method: 'POST', path: `/${PROTOCOL}/${route}`, createConnection: () => socket },
      resolve,
    );
    request.on('error', () => reject(bridgeGone())).end(encodeCall(fields));
  });
}

export async function readStdin(limit: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((size += chunk.length) >= limit) break;
  }
  return Buffer.concat(chunks).subarray(0, limit);
}

export type Print = (stream: 'stdout' | 'stderr', data: Buffer) => void;

/** Makes a call, prints what it prints and gives its exit code. */
export async function sendCall(
  open: () => Promise<net.Socket>,
  fields: CallFields,
  print: Print = (stream, data) => process[stream].write(data),
): Promise<number> {
  const response = await post(await open(), 'call', fields);
  try {
    for await (const line of readline.createInterface({ input: response })) {
      const rest = Number(line.slice(1));
      if (line.startsWith('x')) return rest;
      if (line.startsWith('i')) return sendCall(open, { ...fields, stdin: await readStdin(rest) }, print);
      if (/^[oe]/.test(line)) print(line.startsWith('e') ? 'stderr' : 'stdout', decodeOutput(line));
    }
  } catch {
    // The connection broke, which is reported below.
  }
  throw bridgeGone();
}
