import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Events } from '../events.ts';

export type Environment = Readonly<Record<string, string>>;

export interface Size {
  readonly cols: number;
  readonly rows: number;
}

/** A program to start, with no shell in between. */
export interface Launch {
  readonly file: string;
  readonly args: readonly string[];
  readonly dir: string;
  readonly env: Environment;
}

export interface ProcessInfo {
  readonly pid: number;
  readonly argv: readonly string[];
}

export interface Pty {
  readonly pid: number;
  readonly output: Events<string>;
  /** The exit code, or 128 plus the signal. Comes after the last output. */
  readonly exited: Events<number>;
  /** Bytes that the program has not yet taken. */
  readonly backlog: number;
  /** Queues input. Returns false, having queued none of it, when the queue is full or the program has ended. */
  write(data: string | Uint8Array): boolean;
  resize(size: Size): void;
  /** The processes that hold the keyboard, oldest first. */
  foreground(): Promise<ProcessInfo[]>;
  /** The program's present folder, where the system tells it. */
  folder?(): string | undefined;
  /** Ends the program and everything that it started. */
  kill(): Promise<void>;
}

export interface Machine {
  readonly name: string;
  openPty(launch: Launch, size: Size): Pty;
  /** Starts a process with pipes, in a session of its own. */
  spawn(launch: Launch): ChildProcessWithoutNullStreams;
  /** Ends a process from `spawn` and everything that it started. */
  killTree(pid: number): Promise<void>;
  /** Ends the processes that have one of these `NAME=value` entries in their environment, such as a card's daemons. */
  killStrays(marks: readonly string[]): Promise<void>;
  /** The full path of a program on `env`'s PATH. */
  which(program: string, env: Environment, dir: string): string | undefined;
}
