// A Node client relays its terminal over the socket: an HTTP upgrade, then one JSON message a line each way.
import type { Duplex } from 'node:stream';
import readline from 'node:readline';
import type { CallFields } from '../../bridge/wire.ts';

export const RELAY_PROTOCOL = 'octopus-relay-1';
export const NO_TERMINAL = 'attaching needs a terminal. "octopus help" lists the commands that work without one.';

/**
 * In place of an exit code, on either route: the server is restarting. The client waits until the link ends, which is
 * when the next server is up, and attaches again with the message in `OCTO_PLACE`.
 */
export const FOLLOW = 77;

/** `call` comes first. `size` follows `attached`, once the terminal is raw. `keys` are in base64. */
export type FromClient = { call: CallFields } | { size: { cols: number; rows: number } } | { keys: string };

/** `attached` carries the sequence that restores the terminal. `exit` is the last. */
export type FromServer = { attached: string } | { out: string } | { err: string } | { exit: number; message: string };

export const encodeMessage = (message: FromClient | FromServer): string => `${JSON.stringify(message)}\n`;

/** A line that is not JSON, as the last one of a killed sender may be, ends the connection. */
export function readMessages<Message>(socket: Duplex, take: (message: Message) => void): void {
  const lines = readline.createInterface({ input: socket }).on('error', () => socket.destroy());
  lines.on('line', (line) => {
    let message: Message;
    try {
      message = JSON.parse(line) as Message;
    } catch {
      return void socket.destroy();
    }
    take(message);
  });
}
