// A private `codex app-server`, and our connection to it: JSON-RPC over a WebSocket on a unix socket.
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';
import type { AgentHost } from '../agent.ts';
import { fieldsOf, type Fields } from '../json.ts';
import { CALL_TIMEOUT_MS, Rpc } from './rpc.ts';

export type { RequestId, ServerEvent } from './rpc.ts';

const START_TIMEOUT_MS = 30_000;
const CONNECT_RETRY_MS = 25;
/** A socket's whole path has 104 bytes on macOS. */
const LONGEST_PARENT_BYTES = 80;
/** Streams that we have no use for, and that would wake us for every token. */
const UNWANTED = [
  ...['item/agentMessage/delta', 'item/plan/delta', 'item/commandExecution/outputDelta', 'turn/diff/updated'],
  ...['item/reasoning/summaryTextDelta', 'item/reasoning/textDelta', 'item/fileChange/outputDelta'],
];

/**
 * Runs the server beside a guard that reads our end of a pipe. The pipe closes however we die, and the guard then ends
 * the process group. The first SIGTERM only asks the server to finish its turn.
 */
const GUARDED = `exec 3<&0 </dev/null >/dev/null 2>&1
(trap '' TERM; read -r _ <&3; kill 0; sleep 1; kill 0; sleep 1; rm -rf "$0"; kill -9 0) &
exec "$@" 3<&-`;

function dial(socket: string): Promise<WebSocket | undefined> {
  return new Promise((resolve) => {
    const options = { createConnection: () => net.connect(socket), perMessageDeflate: false };
    const connection = new WebSocket('ws://localhost/', { ...options, handshakeTimeout: CALL_TIMEOUT_MS });
    connection.on('open', () => resolve(connection)).on('error', () => resolve(undefined));
  });
}

function parsed(data: Buffer): Fields {
  try {
    return fieldsOf(JSON.parse(data.toString()));
  } catch {
    return {};
  }
}

export class AppServer extends Rpc {
  private constructor(
    readonly address: string,
    connection: WebSocket,
    readonly close: () => Promise<void>,
  ) {
    super((message) => connection.send(JSON.stringify(message)));
    connection.on('message', (data: Buffer) => this.receive(parsed(data))).on('close', () => this.end());
  }

  /** Gives nothing if the server does not come up, as with a Codex too old to have one, or a broken config. */
  static async start({ machine, home, dir, env }: AgentHost, args: readonly string[]): Promise<AppServer | undefined> {
    const run = path.dirname(home.socket);
    const parent = Buffer.byteLength(run) <= LONGEST_PARENT_BYTES ? run : '/tmp';
    fs.mkdirSync(parent, { recursive: true, mode: 0o700 });
    const folder = fs.mkdtempSync(path.join(parent, 'codex-'));
    const socket = path.join(folder, 'sock');
    const address = `unix://${socket}`;
    const command = ['codex', 'app-server', '--listen', address, ...args];
    const child = machine.spawn({ file: '/bin/sh', args: ['-c', GUARDED, folder, ...command], dir, env });
    let isRunning = true;
    child.on('exit', () => (isRunning = false)).on('error', () => (isRunning = false));

    let connection: WebSocket | undefined;
    let closing: Promise<void> | undefined;
    const close = async () => {
      connection?.terminate();
      await child.end();
      fs.rmSync(folder, { recursive: true, force: true });
    };
    for (const deadline = performance.now() + START_TIMEOUT_MS; isRunning && performance.now() < deadline;) {
      connection = await dial(socket);
      if (connection) break;
      await sleep(CONNECT_RETRY_MS);
    }
    const server = connection && new AppServer(address, connection, () => (closing ??= close()));
    const isUp = await server?.introduce(UNWANTED).then(
      () => true,
      () => false,
    );
    if (isUp) return server;
    await close();
    return undefined;
  }
}
