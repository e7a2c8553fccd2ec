// The bridge as one server sees it. There is no attach route here, and every call is marked with the server's name.
import http from 'node:http';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Dispose } from '../../core/events.ts';
import { EXIT, Failure } from '../../core/failure.ts';
import { isOnline, untilOnline } from '../../core/machines/link.ts';
import type { Machine } from '../../core/machines/machine.ts';
import { identify } from '../access.ts';
import type { Gate } from '../gate.ts';
import { createListener, failureFrames, readBody, type Listener } from '../listener.ts';
import { decodeCall, decodeOutput, PROTOCOL } from '../wire.ts';
import { HeldCall } from './held-call.ts';
import { emptySpool } from './spool.ts';

/** How long after the link is back a client has to ask again. One that hangs on a silent link takes 13 s to notice. */
const RETURN_MS = 20_000;
/** The caller of a spooled call has left, unless it is making its last try just now. */
const SPOOLED_MS = 3000;
/** A spooled call holds up the next for no longer, since `ask` would wait for its reply. */
const TURN_MS = 500;
const MOST_HELD = 2000;
const KEPT_IDS = 20_000;
/** These only wait, so after a restart they are simply made again. */
const REPEATABLE = ['hook', 'inbox', 'wait', 'gather'];

const LOST = new Failure(
  'unavailable',
  'Octopus was restarted, or the link was down for long, while this was under way. Do not repeat it: a reply or ' +
    'an outcome still comes as a message, and "octo requests" and "octo run --wait" tell how it stands.',
);

interface Held {
  readonly call: HeldCall;
  /** Once it is over: puts back the reply or the outcome that it took. */
  readonly handBack: Promise<() => void>;
  timer?: NodeJS.Timeout;
}

class FarBridge {
  readonly http = http.createServer({ requestTimeout: 0, headersTimeout: 0, keepAliveTimeout: 0 });
  readonly #listener: Listener;
  readonly #held = new Map<string, Held>();
  /** Every call that was begun, so that none is begun twice. */
  readonly #begun = new Set<string>();
  /** Calls wait for those that were spooled before them. */
  #emptied: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly gate: Gate,
    readonly machine: Machine,
  ) {
    this.#listener = createListener(gate, { server: machine.name });
    this.http.on('request', (request, response) => {
      this.#serve(request, response).catch((error: unknown) => response.end(failureFrames(error)));
    });
    machine.linkChanged.on(() => this.#onLink());
    this.#onLink();
  }

  /** What no client has had goes by message, after the next start. */
  stop(): void {
    this.http.removeAllListeners('request');
    for (const [id, { call }] of this.#held) if (!call.client) this.#abandon(id);
  }

  #onLink(): void {
    const { machine } = this;
    for (const [id, held] of this.#held) {
      clearTimeout(held.timer);
      held.call.client = undefined;
      if (isOnline(machine)) this.#awaitClient(id, RETURN_MS);
    }
    if (!isOnline(machine) || !machine.keepsTerminals) return;
    const { journal } = this.gate.core;
    this.#emptied = this.#emptied
      .then(() => emptySpool(machine, (id, body) => this.#takeSpooled(id, body)))
      .catch((error: unknown) => journal.record('spool-unread', { machine: machine.name, error: String(error) }));
  }

  async #serve(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const [, id, seen] = /^(\w{1,64}) (\d{1,12})$/.exec(String(request.headers['x-octo-call'])) ?? [];
    const { socket } = request;
    let hasLeft = false;
    socket.once('end', () => (hasLeft = true));
    const body = id && (await readBody(request));
    await untilOnline(this.machine);
    await this.#emptied;
    if (!id || !body) return this.#listener.onRequest(request, response);

    if (!this.#begun.has(id)) {
      if (Number(seen) > 1 || (Number(seen) > 0 && !REPEATABLE.includes(decodeCall(body).args[0] ?? ''))) throw LOST;
      this.#begin(id, body, { isMcp: request.url === `/${PROTOCOL}/mcp`, seen: Number(seen) });
    }
    const held = this.#held.get(id);
    if (held && hasLeft) return this.#awaitClient(id, RETURN_MS);
    if (!held?.call.attach(response, Number(seen))) throw LOST;
    clearTimeout(held.timer);
    // A moment later, since a link that drops closes its sockets too.
    socket.once('end', () => setImmediate(() => held.call.client === response && this.#onClientGone(id, held)));
  }

  #begin(id: string, body: Buffer, { isMcp = false, seen = 0 } = {}): Held {
    if (this.#held.size >= MOST_HELD) throw new Failure('failed', `${MOST_HELD} calls from this server are open.`);
    if (this.#begun.add(id).size > KEPT_IDS) this.#begun.delete(this.#begun.values().next().value!);
    const call = new HeldCall(seen);
    const serve = isMcp ? this.#listener.serveMcp : this.#listener.serveCall;
    const handBack = serve(body, call, call.left).catch((error: unknown) => (call.end(failureFrames(error)), () => {}));
    const held = { call, handBack };
    this.#held.set(id, held);
    return held;
  }

  /** With the link up: it has its answer, or was killed. After a mere stall it asks again, so the answer stays a while. */
  #onClientGone(id: string, held: Held): void {
    held.call.client = undefined;
    if (!held.call.writableEnded) held.call.left.abort();
    this.#held.set(id, { call: held.call, handBack: Promise.resolve(() => {}) });
    this.#awaitClient(id, SPOOLED_MS);
  }

  #awaitClient(id: string, ms: number): void {
    const held = this.#held.get(id)!;
    clearTimeout(held.timer);
    held.timer = setTimeout(() => held.call.client || this.#abandon(id), ms).unref();
  }

  #abandon(id: string): void {
    const held = this.#held.get(id);
    this.#held.delete(id);
    clearTimeout(held?.timer);
    held?.call.left.abort();
    void held?.handBack.then((handBack) => handBack());
  }

  async #takeSpooled(id: string, body: Buffer): Promise<void> {
    if (this.#begun.has(id)) return;
    const { call, handBack } = this.#begin(id, body);
    this.#awaitClient(id, SPOOLED_MS);
    const told = handBack.then(() => this.#tellFailure(id, body, call)).catch(() => {});
    await Promise.race([told, sleep(TURN_MS, undefined, { ref: false })]);
    // Days of hooks must not fill the table.
    if (call.writableEnded && this.#held.size > MOST_HELD / 2) this.#abandon(id);
  }

  /** Its caller was told that it would be sent, and must not go on believing so. */
  async #tellFailure(id: string, body: Buffer, { ending, client }: HeldCall): Promise<void> {
    const { core } = this.gate;
    const [fields, last] = [decodeCall(body), ending.at(-1)];
    if (client || fields.args[0] === 'hook' || last === 'x0\n' || last === `x${EXIT.timeout}\n`) return;
    const { caller } = identify(core, { ...fields, server: this.machine.name });
    const why = ending.filter((line) => line.startsWith('e')).map((line) => decodeOutput(line.trimEnd()));
    const text = `Your "octo ${fields.args[0]}" from while the link was down did not go through. ${why.join('')}`;
    if (caller) await core.notices.post(caller.id, `spooled ${id}`, text.trim());
  }
}

/** Answers the calls from every server. */
export function serveServers(gate: Gate): Dispose {
  const { machines } = gate.core;
  const bridges = new Map<string, FarBridge>();
  const bridgeOf = (name: string) => {
    const machine = machines.get(name);
    if (bridges.get(name)?.machine !== machine) bridges.set(name, new FarBridge(gate, machine));
    return bridges.get(name)!;
  };
  const accept = ({ machine, socket }: { machine: string; socket: Duplex }) =>
    bridgeOf(machine).http.emit('connection', socket);
  const stops = [machines.callers.on(accept), machines.changed.on(() => machines.names().forEach(bridgeOf))];
  return () => {
    for (const stop of stops) stop();
    for (const bridge of bridges.values()) bridge.stop();
  };
}
