import type http from 'node:http';
import type { Duplex } from 'node:stream';
import type { Call } from '../../bridge/call.ts';
import type { Gate } from '../../bridge/gate.ts';
import { Emitter } from '../../core/events.ts';
import type { Size } from '../../core/machines/machine.ts';
import { RESTORE } from '../screen/modes.ts';
import { checkedSize, type Link } from './link.ts';
import { encodeMessage, FOLLOW, readMessages, RELAY_PROTOCOL, type FromClient, type FromServer } from './relay-wire.ts';

export interface RelayedCall extends Call {
  /** Takes the caller's terminal. */
  readonly openRelay: () => Link;
}

class Relay implements Link {
  readonly input = new Emitter<Buffer>();
  readonly resized = new Emitter<Size>();
  readonly left = new Emitter();
  readonly drained = new Emitter();

  constructor(private readonly socket: Duplex) {
    socket.on('end', () => this.left.emit()).on('close', () => this.left.emit());
  }

  get isStalled(): boolean {
    return this.socket.writableLength > 0;
  }

  send(message: FromServer): void {
    if (this.socket.writable) this.socket.write(encodeMessage(message), () => this.drained.emit());
  }

  write(text: string): void {
    this.send({ out: text });
  }

  close(code: number, message: string, lastSequences = ''): void {
    this.write(lastSequences);
    this.send({ exit: code, message });
    if (code !== FOLLOW) this.socket.end();
  }
}

/** For the socket's `upgrade` event. The client's call goes through the gate like any other. */
export const acceptRelay = (gate: Gate) => (request: http.IncomingMessage, socket: Duplex) => {
  socket.on('error', () => socket.destroy());
  if (request.headers.upgrade !== RELAY_PROTOCOL) return void socket.end('HTTP/1.1 400 Bad Request\r\n\r\n');
  socket.write(`HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: ${RELAY_PROTOCOL}\r\n\r\n`);
  const relay = new Relay(socket);
  const left = new AbortController();
  relay.left.on(() => left.abort());
  let isTaken = false;
  socket.on('end', () => isTaken || socket.end());

  readMessages<FromClient>(socket, (message) => {
    if ('keys' in message) return relay.input.emit(Buffer.from(message.keys, 'base64'));
    if ('size' in message) return relay.resized.emit(checkedSize(message.size.cols, message.size.rows));
    const call: RelayedCall = {
      ...message.call,
      signal: left.signal,
      out: (data) => relay.write(Buffer.from(data).toString()),
      err: (text) => relay.send({ err: text }),
      openRelay() {
        isTaken = true;
        relay.send({ attached: RESTORE });
        return relay;
      },
    };
    void gate
      .handle(call)
      .catch(() => 1)
      .then((code) => isTaken || relay.close(code, ''));
  });
};
