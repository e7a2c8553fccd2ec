import { Failure } from '../failure.ts';
import type { Launch, Machine } from '../machines/machine.ts';

export interface Captured {
  readonly code: number | null;
  readonly output: Buffer;
  /** The start of what it said on standard error. */
  readonly complaint: string;
  /** It had more to say than was allowed, and was ended. */
  readonly isCut: boolean;
}

export interface Limits {
  readonly mostBytes: number;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  /** For the message when it takes too long. */
  readonly name: string;
  readonly input?: Uint8Array;
}

const COMPLAINT_CHARACTERS = 2000;

/** Runs a program to its end, and gives its output. */
export function capture(machine: Machine, launch: Launch, limits: Limits): Promise<Captured> {
  const { mostBytes, timeoutMs, signal, name } = limits;
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const child = machine.spawn(launch);
    const chunks: Buffer[] = [];
    let [bytes, complaint, isOver, hasExited] = [0, '', false, false];
    child.on('exit', () => (hasExited = true));
    function finish(outcome: Pick<Captured, 'code' | 'isCut'> | Error): void {
      if (isOver) return;
      isOver = true;
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
      for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
      if (!hasExited) child.end().catch(reject);
      if (outcome instanceof Error) reject(outcome);
      else resolve({ ...outcome, output: Buffer.concat(chunks).subarray(0, mostBytes), complaint });
    }
    const giveUp = () => finish(new Failure('timeout', `${name} did not finish in ${timeoutMs / 1000} seconds.`));
    const timer = setTimeout(giveUp, timeoutMs);
    signal.addEventListener('abort', giveUp);
    child.on('error', finish).on('close', (code) => finish({ code, isCut: false }));
    child.stdin.on('error', () => {}).end(limits.input);
    child.stderr.on(
      'data',
      (chunk: Buffer) => (complaint = (complaint + String(chunk)).slice(0, COMPLAINT_CHARACTERS)),
    );
    child.stdout.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      if ((bytes += chunk.length) > mostBytes) finish({ code: null, isCut: true });
    });
  });
}
