import os from 'node:os';

export const EXIT = { failed: 1, usage: 2, timeout: 124, unavailable: 125, refused: 126 } as const;

const MARK = Symbol.for('octopus.failure');

/** An error meant for the caller: its message names the cause and what to do next. */
export class Failure extends Error {
  /** Each bundle in the server's process has its own copy of this class, and must know the others' failures. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    if (this !== Failure) return super[Symbol.hasInstance](value);
    return value instanceof Error && MARK in value;
  }

  get [MARK](): true {
    return true;
  }

  constructor(
    readonly kind: keyof typeof EXIT,
    message: string,
  ) {
    super(message);
  }
}

/** Something began, and nobody can tell how it ended. */
export class UnknownOutcome extends Failure {
  constructor(why: string) {
    super('failed', `Outcome unknown: ${why}. It was not repeated; check its effects.`);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const exitCodeOf = (error: unknown): number => EXIT[error instanceof Failure ? error.kind : 'failed'];

export const hasCode = (error: unknown, ...codes: string[]): boolean =>
  error instanceof Error && 'code' in error && codes.includes(String(error.code));

/** The exit code that a shell gives to a program which this signal ended. */
export const exitCodeOfSignal = (signal: NodeJS.Signals): number => 128 + os.constants.signals[signal];
