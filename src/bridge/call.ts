import type { Environment } from '../core/machines/machine.ts';
import type { Waiter } from '../core/operations/waiter.ts';

/** One command, as it reaches the gate by any route. */
export interface Call {
  /** `octo` is always a card; `octopus` is the user unless its secret says otherwise. */
  readonly program: 'octo' | 'octopus';
  readonly secret: string;
  /** Set when it came by the socket that is forwarded to this server. */
  readonly server?: string;
  /** Set when it is a tool call of a session that runs outside Octopus. */
  readonly session?: { readonly user: string; readonly id: string };
  readonly cwd: string;
  readonly args: readonly string[];
  /** Left out until a command asks for it. */
  readonly env?: Environment;
  /** `unread` until a command asks for it; `terminal` when there is nothing to read. */
  readonly stdin: Buffer | 'unread' | 'terminal';
  readonly printsToTerminal: boolean;
  /** Aborts when the caller goes away. */
  readonly signal: AbortSignal;
  /** Left out on routes whose client cannot outlive its caller. */
  readonly ifLost?: Waiter['ifLost'];
  /** The promise, if any, resolves when the caller has room for more. */
  readonly out: (data: string | Uint8Array) => Promise<void> | void;
  readonly err: (text: string) => void;
}

/** Thrown before a command has done anything: the client must call again with this. */
export class Resend extends Error {
  constructor(
    readonly wanted: 'stdin' | 'env',
    readonly limit = 0,
  ) {
    super(`the call must come again with its ${wanted}`);
  }
}

export function environmentOf(call: Call): Environment {
  if (!call.env) throw new Resend('env');
  return call.env;
}

/** Undefined when there is nothing to read. It may run past `limit`, which the command then refuses. */
export function stdinOf(call: Call, limit: number): Buffer | undefined {
  if (call.stdin === 'unread') throw new Resend('stdin', limit);
  return call.stdin === 'terminal' ? undefined : call.stdin;
}

export const waiterOf = ({ signal, ifLost = () => {} }: Call, timeoutMs: number): Waiter => ({
  timeoutMs,
  signal,
  ifLost,
});
