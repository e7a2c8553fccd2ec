import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { NEVER } from '../events.ts';
import { Home } from '../home.ts';
import { childProcess } from './child-process.ts';
import { LOCAL_FILES } from './local-files.ts';
import { LocalPty } from './local-pty.ts';
import { LOCAL, type Child, type Environment, type Launch, type Machine, type Pty, type Size } from './machine.ts';
import { killStrays, killTree, signal } from './processes.ts';

export function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The full path of a program on `env`'s PATH, for what only ever runs on this machine. */
export function findProgram(program: string, env: Environment, dir: string): string | undefined {
  const folders = program.includes('/') ? ['.'] : (env.PATH ?? '').split(':');
  return folders.map((folder) => path.resolve(dir, folder, program)).find(isProgram);
}

export class LocalMachine implements Machine {
  readonly name = LOCAL;
  readonly link = { state: 'online' } as const;
  readonly linkChanged = NEVER;
  readonly keepsTerminals = false;
  readonly warnings = [];
  readonly files = LOCAL_FILES;
  readonly killTree = killTree;
  readonly killStrays = killStrays;
  readonly #ptys = new Set<LocalPty>();

  constructor(
    readonly env: Environment = {},
    readonly home = Home.from(env),
  ) {}

  get hostname(): string {
    return os.hostname();
  }

  ready(): Promise<void> {
    return Promise.resolve();
  }

  findPty(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  openPty(launch: Launch, size: Size): Pty {
    const pty = new LocalPty(launch, size);
    this.#ptys.add(pty);
    pty.exited.on(() => this.#ptys.delete(pty));
    return pty;
  }

  spawn({ file, args, dir, env }: Launch): Child {
    // Pty masters stay open across exec, and would let the child type into every pane. Cover each with /dev/null.
    const nothing = fs.openSync('/dev/null', 'r');
    const masters = new Set([...this.#ptys].flatMap(({ fd }) => fd ?? []));
    const stdio = Array.from({ length: Math.max(2, ...masters) + 1 }, (_, fd) =>
      fd <= 2 ? 'pipe' : masters.has(fd) ? nothing : 'ignore',
    );
    try {
      const child = childProcess().spawn(file, args, {
        cwd: dir,
        env,
        stdio,
        detached: true,
      });
      const end = () => (child.pid ? killTree(child.pid) : Promise.resolve());
      return Object.assign(child, { end }) as unknown as Child;
    } finally {
      fs.closeSync(nothing);
    }
  }

  async connect(address: Parameters<Machine['connect']>[0]): Promise<net.Socket> {
    const socket = net.connect(address);
    await once(socket, 'connect');
    return socket;
  }

  signal(pid: number, name: NodeJS.Signals | 0): Promise<boolean> {
    return Promise.resolve(signal(pid, name));
  }

  which(program: string, env: Environment, dir: string): Promise<string | undefined> {
    return Promise.resolve(findProgram(program, env, dir));
  }
}
