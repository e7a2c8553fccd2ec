// A private `codex app-server`, and our connection to it: JSON-RPC over a WebSocket on a unix socket.
import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';
import { Emitter } from '../../events.ts';
import { isOnline, untilOnline } from '../../machines/link.ts';
import type { Machine, Pty } from '../../machines/machine.ts';
import { NEW_TERMINAL_SIZE } from '../../terminal/terminal.ts';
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

/** The server's process. */
interface Helper {
  isRunning: boolean;
  end(): Promise<void>;
}

function heldIn(pty: Pty): Helper {
  const helper = { isRunning: true, end: () => pty.kill() };
  pty.exited.on(() => (helper.isRunning = false));
  return helper;
}

/** With a key it is held in a terminal, so that it outlives the link as the interface does. */
function startHelper(
  { machine, dir, env }: AgentHost,
  folder: string,
  command: readonly string[],
  key?: string,
): Helper {
  const launch = (script: string) => ({ file: '/bin/sh', args: ['-c', script, folder, ...command], dir, env });
  if (key) return heldIn(machine.openPty(launch('exec "$@" </dev/null >/dev/null 2>&1'), NEW_TERMINAL_SIZE, key));
  const child = machine.spawn(launch(GUARDED));
  const helper = { isRunning: true, end: () => child.end() };
  child.on('exit', () => (helper.isRunning = false)).on('error', () => (helper.isRunning = false));
  return helper;
}

async function dial(machine: Machine, path: string): Promise<WebSocket | undefined> {
  const socket = await machine.connect({ path }).catch(() => undefined);
  if (!socket) return undefined;
  return new Promise((resolve) => {
    const options = { createConnection: () => socket as Socket, perMessageDeflate: false };
    const connection = new WebSocket('ws://localhost/', options);
    const timer = setTimeout(() => connection.terminate(), CALL_TIMEOUT_MS);
    const settle = (outcome?: WebSocket) => (clearTimeout(timer), resolve(outcome));
    connection.on('open', () => settle(connection)).on('error', () => settle());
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
  /** The connection is a new one, after a cut. It has joined no thread, and what was said meanwhile is lost. */
  readonly rejoined = new Emitter();
  readonly #line: { connection?: WebSocket };
  readonly #closed = new AbortController();
  #closing: Promise<void> | undefined;

  private constructor(
    private readonly machine: Machine,
    readonly socket: string,
    private readonly helper: Helper,
  ) {
    const line: { connection?: WebSocket } = {};
    super((message) => line.connection?.send(JSON.stringify(message)));
    this.#line = line;
  }

  /**
   * Gives nothing if the server does not come up, as with a Codex too old to have one, or a broken config. With a key,
   * it outlives the link and Octopus.
   */
  static async start(host: AgentHost, args: readonly string[], key?: string): Promise<AppServer | undefined> {
    const { machine } = host;
    const run = path.dirname(machine.home.socket);
    const parent = Buffer.byteLength(run) <= LONGEST_PARENT_BYTES ? run : '/tmp';
    const folder = path.join(parent, `codex-${randomUUID().slice(0, 6)}`);
    // In /tmp, another account may have made it first.
    if (await machine.files.lstat(folder)) return AppServer.start(host, args, key);
    await machine.files.makeFolder(folder);
    const socket = path.join(folder, 'sock');
    const helper = startHelper(host, folder, ['codex', 'app-server', '--listen', `unix://${socket}`, ...args], key);
    return new AppServer(machine, socket, helper).#orNothing();
  }

  /** The one that was started with this key, if it still runs. */
  static async find(machine: Machine, socket: string, key: string): Promise<AppServer | undefined> {
    const pty = await machine.findPty(key, NEW_TERMINAL_SIZE);
    return pty && new AppServer(machine, socket, heldIn(pty)).#orNothing();
  }

  get address(): string {
    return `unix://${this.socket}`;
  }

  get isConnected(): boolean {
    return this.#line.connection !== undefined;
  }

  close(): Promise<void> {
    const close = async () => {
      this.#closed.abort();
      this.#line.connection?.terminate();
      await this.helper.end();
      await this.machine.files.remove(path.dirname(this.socket)).catch(() => {});
    };
    return (this.#closing ??= close());
  }

  async #orNothing(): Promise<AppServer | undefined> {
    if (await this.#connect()) return this;
    if (this.helper.isRunning && !isOnline(this.machine)) await this.machine.ready();
    await this.close();
    return undefined;
  }

  async #connect(): Promise<boolean> {
    const deadline = performance.now() + START_TIMEOUT_MS;
    const isWanted = () => this.helper.isRunning && !this.#closed.signal.aborted && isOnline(this.machine);
    for (; isWanted() && performance.now() < deadline; await sleep(CONNECT_RETRY_MS)) {
      const connection = (this.#line.connection = await dial(this.machine, this.socket));
      if (!connection) continue;
      let isUp = false;
      connection.on('message', (data: Buffer) => this.receive(parsed(data)));
      connection.on('close', () => {
        this.#line.connection = undefined;
        this.failCalls("The connection to Codex's app-server was lost");
        if (isUp) void this.#reconnect();
      });
      await this.introduce(UNWANTED).then(
        () => (isUp = true),
        () => connection.terminate(),
      );
      return isUp;
    }
    return false;
  }

  async #reconnect(): Promise<void> {
    while (!isOnline(this.machine) && (await untilOnline(this.machine, this.#closed.signal))) {
      if (await this.#connect()) return this.rejoined.emit();
    }
    this.end();
  }
}
