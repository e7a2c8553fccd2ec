import type { EventEmitter } from 'node:events';
import type { Duplex, Readable, Writable } from 'node:stream';
import type { Events } from '../events.ts';
import type { Home } from '../home.ts';

/** The name of the machine that Octopus itself runs on. */
export const LOCAL = 'local';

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

/** It stays the same object while the link is down: `write` refuses meanwhile, and the output that it missed comes late. */
export interface Pty {
  /** Known by the time that `foreground` resolves. */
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
  folder?(): Promise<string | undefined>;
  /** Something nearer to the program answers its questions about the terminal, so the emulator must not. */
  readonly answersQueries?: boolean;
  /** It ended only because the link dropped, on a machine that keeps no terminals. */
  readonly wasCut?: boolean;
  /** Too much was missed during a cut, so the screen was drawn afresh in place of that output. */
  readonly skipped?: Events;
  /** Lets go and leaves the program running, for `findPty`. Only a terminal that its machine keeps has this. */
  detach?(): Promise<void>;
  /** Ends the program and everything that it started. `exited` comes before it resolves. */
  kill(): Promise<void>;
}

type Ending = [code: number | null, signal: NodeJS.Signals | null];
export type ChildEvents = Record<'exit' | 'close', Ending> & { error: [Error] };

/** A process with pipes. Its events are those of Node's child processes. A dropped link ends it with `error`. */
export interface Child extends EventEmitter<ChildEvents> {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Ends it and everything that it started, also after its own exit. */
  end(): Promise<void>;
}

export interface FileInfo {
  readonly kind: 'file' | 'folder' | 'link' | 'other';
  readonly size: number;
  /** The permission bits. */
  readonly mode: number;
  readonly modifiedMs: number;
}

/** Paths are absolute. Errors carry Node's codes, such as ENOENT and ENOSPC. */
export interface Files {
  /** Undefined when nothing is there. */
  stat(file: string): Promise<FileInfo | undefined>;
  /** The same, of a link itself. */
  lstat(file: string): Promise<FileInfo | undefined>;
  list(folder: string): Promise<(FileInfo & { readonly name: string })[]>;
  read(file: string): Promise<Buffer>;
  /** Makes the folders above it as `makeFolder` does. A new file gets `mode`, or else is private. */
  write(file: string, data: string | Uint8Array, mode?: number): Promise<void>;
  /** With the folders above it. New ones get `mode`, or else are private. */
  makeFolder(folder: string, mode?: number): Promise<void>;
  /** With all that is in it. It need not be there. */
  remove(file: string): Promise<void>;
  /** Replaces a file that is at `to`. */
  rename(from: string, to: string): Promise<void>;
  realPath(file: string): Promise<string>;
  readLink(file: string): Promise<string>;
  makeLink(target: string, file: string): Promise<void>;
  setMode(file: string, mode: number): Promise<void>;
  setTime(file: string, modifiedMs: number): Promise<void>;
  /** `end` is the last byte, as in Node. */
  readStream(file: string, range?: { start?: number; end?: number }): Promise<Readable>;
  writeStream(file: string, mode?: number): Promise<Writable>;
}

/** `needs-user` waits for a password or a decision, and tries nothing until `reconnect`. */
export type Link =
  | { readonly state: 'online' }
  | { readonly state: 'connecting' | 'offline' | 'needs-user'; readonly cause?: string; readonly remedy?: string };

/** Where cards run. While the link is down, whatever needs it fails at once with a `Failure` of kind `unavailable`. */
export interface Machine {
  readonly name: string;
  readonly link: Link;
  readonly linkChanged: Events;
  /**
   * Resolves once it is online. Rejects, naming cause and remedy, when the present attempt fails; the machine then goes
   * on trying by itself. Only with `mayPrompt` is the user asked anything, and a pause between attempts cut short.
   */
  ready(options?: { mayPrompt?: boolean }): Promise<void>;

  // These are known once it has been online.
  /** What a login there has. A launch is built on this, never on another machine's variables. */
  readonly env: Environment;
  /** Octopus's private folder there: `bin` holds `octo`, and `socket` is the bridge. */
  readonly home: Home;
  /** As programs there name it. */
  readonly hostname: string;
  /** Whether a terminal with a key outlives the link, and Octopus. */
  readonly keepsTerminals: boolean;
  /** What it lacks, such as tmux or curl, each with its remedy. */
  readonly warnings: readonly string[];

  readonly files: Files;
  /**
   * A key is letters, digits and dashes; a terminal that has it already is ended first. One that cannot start prints why,
   * and exits. `kill` while the link is down takes effect when it is back.
   */
  openPty(launch: Launch, size: Size, key?: string): Pty;
  /**
   * The terminal that was opened with this key, if its program still runs. Its scrollback, screen and modes come as
   * output on a later turn of the event loop, so listen at once.
   */
  findPty(key: string, size: Size): Promise<Pty | undefined>;
  /** Starts a process in a session of its own. */
  spawn(launch: Launch): Child;
  /** To a unix socket or a port, as a program there would. */
  connect(address: { path: string } | { port: number; host?: string }): Promise<Duplex>;
  /** False if there is no such process. Signal 0 only asks. */
  signal(pid: number, signal: NodeJS.Signals | 0): Promise<boolean>;
  /** Ends a process and everything that it started. */
  killTree(pid: number): Promise<void>;
  /** Ends the processes that have one of these `NAME=value` entries in their environment, such as a card's daemons. */
  killStrays(marks: readonly string[]): Promise<void>;
  /** The full path of a program on `env`'s PATH. */
  which(program: string, env: Environment, dir: string): Promise<string | undefined>;
}
